"""Bayesian induction over probabilistic grammars: a grammar and a table in, a posterior out.

    result = gramarye.infer("rr_dnf", table, set={"b": 6}, seed=1)
    result.merged_rules

Each function is a command of the program, and its keyword arguments are that command's options,
with underscores for dashes: `gramarye infer --help` lists them. Every job also takes `progress`,
which is called with the fraction done, and `functions`, a list of `Primitive` and `Likelihood`.
"""

from typing import TYPE_CHECKING, Any

# Before _core, so that a conda environment's C++ library is the one loaded. The system's may be too
# old for packages that are imported later.
import pandas as _pandas  # noqa: F401

from . import _core
from ._errors import InputError, RunWarning
from ._functions import Likelihood, Observations, Primitive
from ._jobs import (
    check,
    compare,
    curve,
    fit,
    infer,
    load,
    predict,
    presets,
    report,
    reproduce,
    sample,
    score,
    simulate,
    stimuli,
)
from ._result import Result

if TYPE_CHECKING:
    from ._classifier import RuleClassifier as RuleClassifier
    from ._regressor import RuleRegressor as RuleRegressor
else:

    def __getattr__(name: str) -> Any:
        """scikit-learn is optional, and slow to import."""
        if name not in ("RuleClassifier", "RuleRegressor"):
            raise AttributeError(f"module 'gramarye' has no attribute {name!r}")
        from ._classifier import RuleClassifier
        from ._regressor import RuleRegressor

        return RuleClassifier if name == "RuleClassifier" else RuleRegressor


__version__ = _core.version()
__all__ = [
    "InputError",
    "Likelihood",
    "Observations",
    "Primitive",
    "Result",
    "RunWarning",
    "check",
    "compare",
    "curve",
    "fit",
    "infer",
    "load",
    "predict",
    "presets",
    "report",
    "reproduce",
    "sample",
    "score",
    "simulate",
    "stimuli",
]

# Pickles and tracebacks then use the public names, which will not move.
for _public in (InputError, Likelihood, Observations, Primitive, Result, RunWarning):
    _public.__module__ = __name__
