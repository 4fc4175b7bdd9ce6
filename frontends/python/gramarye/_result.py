"""A job's result. Every view is the library's own, made when first asked for."""

import html
import json
import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from . import _core
from ._errors import InputError
from ._functions import Likelihood, Primitive
from ._tables import Path, with_numbers


class Result:
    """What a job found.

    Each of its `tables` is also an attribute, as in `result.rules` and `result.predictions`, and
    each key of the program's JSON is an item, as in `result["log_evidence"]`. It prints as the
    program would, shows as the report in a notebook, and can be pickled.
    """

    def __init__(
        self, core: _core.Result, functions: Sequence[Primitive | Likelihood] = ()
    ) -> None:
        self._core = core
        self._functions = tuple(functions)

    @cached_property
    def json(self) -> dict[str, Any]:
        """What the program prints with --json."""
        return dict(json.loads(self._core.json()))

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The tidy tables that the program writes with --csv."""
        tables = {
            name: pd.DataFrame(rows, columns=keys) for name, keys, rows in self._core.tables()
        }
        # A search gives no errors at all, and a column of None would not be one of numbers.
        for table in tables.values():
            if "mcse" in table and table["mcse"].isna().all():
                table["mcse"] = table["mcse"].astype(float)
        # These are the cells of a file that `simulate` would write, so they come as text.
        if "responses" in tables:
            tables["responses"] = tables["responses"].apply(with_numbers)
        return tables

    @cached_property
    def _text(self) -> str:
        return self._core.text()

    def __getitem__(self, key: str) -> Any:
        return self.json[key]

    def __contains__(self, key: str) -> bool:
        return key in self.json

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name == "tables":
            raise AttributeError(name)
        if name in self.tables:
            return self.tables[name]
        hint = f'use result["{name}"]' if name in self else f"it has {', '.join(self.tables)}"
        raise AttributeError(f"the result has no table `{name}`: {hint}")

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.tables]

    def __repr__(self) -> str:
        return self._text or f"<gramarye.Result with the tables {', '.join(self.tables)}>"

    def _repr_html_(self) -> str | None:
        if self["command"] in ("check", "score", "sample", "stimuli"):
            return None  # These have no charts, and read better as text.
        try:
            page = html.escape(self._core.html())
        except InputError:
            return None  # This build cannot write reports.
        return (
            f'<iframe srcdoc="{page}" sandbox="allow-scripts allow-downloads"'
            ' title="Gramarye report" style="width: 100%; height: 720px; border: 0"></iframe>'
        )

    @cached_property
    def _saved_run(self) -> str:
        saved = self._core.saved_run()
        if saved is None:
            raise InputError("this result is not a run that can be saved, as that of `infer` is")
        return saved

    def save(self, path: Path) -> None:
        """Writes the run as --out does, for `load`, `predict` and the program."""
        _core.write_file(os.fsencode(path), self._saved_run)

    def to_arviz(self) -> Any:
        """The chains' draws as an `xarray.DataTree`, or as an `InferenceData` before ArviZ 1.

        Where classes have a run each, a variable is named like `nodes[setosa]`, and the runs are
        cut to the length of the shortest. The draws of SMC are resampled particles, which share
        ancestors: ArviZ cannot see that, so its effective sample size is too high for them.
        """
        if self.json.get("engine") == "search":
            raise InputError(
                "this result has only the best rules that a search found, and no chains for ArviZ"
            )
        import arviz

        draws = self.tables.get("draws", pd.DataFrame())
        if ".chain" not in draws or draws.empty:
            raise InputError(
                "this result has no draws from a posterior, as that of `infer` or of a"
                " hierarchical fit does"
            )
        by_class = "category" in draws and draws["category"].notna().any()
        posterior = {}
        for category, rows in draws.groupby("category") if by_class else [(None, draws)]:
            numbers = rows.drop(columns=".draw").set_index([".chain", ".iteration"])
            for name, values in numbers.select_dtypes("number").items():
                label = f"{name}[{category!s}]" if by_class else str(name)
                posterior[label] = values.unstack().to_numpy(dtype=float)
        length = min(values.shape[1] for values in posterior.values())
        ends = {name: values[:, -length:] for name, values in posterior.items()}
        if arviz.__version__.startswith("0."):
            return arviz.InferenceData(posterior=arviz.dict_to_dataset(ends))
        return arviz.from_dict({"posterior": ends})

    def __getstate__(self) -> dict[str, Any]:
        document = self._core.saved_run() or self._core.json()
        return {"document": document, "text": self._text, "functions": self._functions}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._core = _core.Result.read(state["document"], "the pickled run")
        self._functions = state["functions"]
        self._text = state["text"]
