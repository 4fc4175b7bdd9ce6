"""`infer` and `predict` as a scikit-learn estimator."""

import numbers
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import numpy.typing as npt
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from ._errors import InputError
from ._jobs import Grammar, infer, predict
from ._tables import frame_of, kept_as_written, text_of


def _unused(name: str, frame: pd.DataFrame) -> str:
    return name if name not in frame.columns else _unused(name + "_", frame)


def _label_texts(classes: npt.NDArray[Any]) -> list[str]:
    """Rules may give a label by name, so labels keep theirs unless two would be confused."""
    texts = [text_of(label) for label in classes]
    numbers_read = pd.to_numeric(pd.Series(texts), errors="coerce").dropna()
    distinct = len({text.lower() for text in texts}) == len(texts) and numbers_read.is_unique
    return texts if distinct and kept_as_written(texts) else [str(i) for i in range(len(texts))]


def _chance(prediction: Mapping[str, Any]) -> Any:
    """A run that was saved without its learned noise has only the rule's chance, and warns so."""
    chance = prediction["label_probability"]
    return prediction["probability"] if chance is None else chance


class RuleClassifier(ClassifierMixin, BaseEstimator):
    """Predicts by averaging over the posterior over rules.

    Every column of X is a feature, and may hold numbers, text or missing values. With two classes,
    rules describe the second of `classes_`; with more, each class is learned against the rest.

    Parameters
    ----------
    grammar : str or path
        A preset's name, a file's path, or the text of a grammar.
    b : float or None
        How unlikely an outlier is, under the default likelihood. None keeps the grammar's value.
    max_nodes : int or None
        The largest tree that the prior allows.
    tolerance : float
        Sampling stops when every prediction's standard error is below this.
    budget : float
        Or else after this much work for each class; 1 is about 50 s of one core.
    n_jobs : int or None
        Threads: None is one, and -1 is all. The result is the same.
    random_state : int, RandomState or None
        An integer is the program's --seed.
    options : dict or None
        Further keyword arguments for `gramarye.infer`, which win over the above.

    Attributes
    ----------
    classes_ : ndarray
    rules_ : DataFrame
        The most probable rules, with equivalent formulas merged.
    result_ : gramarye.Result
    """

    __module__ = "gramarye"

    def __init__(
        self,
        grammar: Grammar = "rr_dnf",
        *,
        b: float | None = None,
        max_nodes: int | None = None,
        tolerance: float = 0.01,
        budget: float = 0.05,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self.grammar = grammar
        self.b = b
        self.max_nodes = max_nodes
        self.tolerance = tolerance
        self.budget = budget
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.options = options

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: npt.ArrayLike, y: npt.ArrayLike) -> Self:
        if y is None:
            raise ValueError("RuleClassifier requires y to be passed, but the target y is None")
        table = self._table(X, reset=True)
        labels = check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=None, input_name="y"
        )
        check_consistent_length(table, labels)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has only one class, and a classifier needs two or more")
        texts = _label_texts(self.classes_)
        roles = self._roles(table)
        table[roles["label"]] = np.array(texts, dtype=object)[codes]
        self.result_ = infer(self.grammar, table, **self._options(texts) | roles)
        if self.result_["task"] == "real":
            raise InputError("this grammar's rules give numbers, not classes: use gramarye.infer")
        if not self.result_["rules"]:
            raise InputError("no rule was found that can explain y: raise `budget`, or allow noise")
        self.rules_ = pd.DataFrame(self.result_["merged_rules"]).drop(
            columns="tree", errors="ignore"
        )
        return self

    def predict_proba(self, X: npt.ArrayLike) -> npt.NDArray[np.float64]:
        """The chance that a new label is each of `classes_`, noise included."""
        check_is_fitted(self)
        table = self._table(X, reset=False)
        given = self.options or {}
        needed = {name: given[name] for name in ("plugin", "context") if name in given}
        rows = predict(self.result_, table, **needed | self._roles(table))["predictions"]
        names = self.result_["classes"]
        if self.result_["task"] == "binary":
            positive = np.array([_chance(row) for row in rows], float)
            found = np.column_stack([1 - positive, positive])
        else:
            found = np.array([[_chance(each) for each in row["classes"]] for row in rows], float)
        found = found[:, [names.index(text) for text in _label_texts(self.classes_)]]
        # A rule that gives the class itself may give none of them.
        found[found.sum(axis=1) == 0] = 1
        return np.asarray(found / found.sum(axis=1, keepdims=True))

    def predict(self, X: npt.ArrayLike) -> npt.NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def _table(self, X: object, reset: bool) -> pd.DataFrame:
        """A copy of X under the names that rules use. A DataFrame keeps its columns' types."""
        if isinstance(X, pd.DataFrame) and not X.empty:
            validate_data(self, X, reset=reset, skip_check_array=True)
            table = X.reset_index(drop=True)
        else:
            checked = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
            table = frame_of(checked)
        names = getattr(self, "feature_names_in_", [f"f{i + 1}" for i in range(table.shape[1])])
        return table.set_axis(list(names), axis="columns")

    @staticmethod
    def _roles(table: pd.DataFrame) -> dict[str, Any]:
        """Adds columns for the roles, lest a feature called `id` or `label` be taken for one."""
        roles = {"id": _unused("id", table), "label": _unused("label", table)}
        table[roles["id"]] = range(1, len(table) + 1)
        table[roles["label"]] = None
        return roles

    def _options(self, texts: list[str]) -> dict[str, Any]:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = int(check_random_state(seed).randint(2**31))
        options = {
            "positive": texts[1] if len(texts) == 2 else None,
            "max_nodes": self.max_nodes,
            "tolerance": self.tolerance,
            "budget": self.budget,
            "threads": None if (self.n_jobs or 1) < 0 else self.n_jobs or 1,
            "seed": seed,
            **(self.options or {}),
        }
        if self.b is not None:
            options["set"] = {"b": self.b, **(options.get("set") or {})}
        return options
