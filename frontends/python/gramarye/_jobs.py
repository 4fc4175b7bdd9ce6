"""One function for each command. They differ only in their positional arguments."""

import os
import pathlib
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from . import _core
from ._errors import InputError
from ._result import Result
from ._run import Rows, Text, run
from ._tables import Path, Table

Grammar: TypeAlias = Path
"""A preset's name, a file's path, or the text of a grammar."""


def _grammar(grammar: Grammar, title: str = "grammar") -> Path | Text:
    is_text = isinstance(grammar, str) and re.search(r"[;\n→]|->", grammar)
    return Text(str(grammar), title) if is_text and not os.path.exists(grammar) else grammar


def _rows(table: Table | None) -> Path | Rows | None:
    return table if table is None or isinstance(table, str | os.PathLike) else Rows(table)


def _study(command: str, grammar: Grammar, data: Table | None, options: dict[str, Any]) -> Result:
    test = _rows(options.pop("test", None))
    return run(command, grammar=_grammar(grammar), data=_rows(data), test=test, **options)


def infer(grammar: Grammar, data: Table, **options: Any) -> Result:
    """Finds the posterior over rules, and predicts each row."""
    return _study("infer", grammar, data, options)


def curve(grammar: Grammar, data: Table, **options: Any) -> Result:
    """Predicts each trial or block from the earlier ones."""
    return _study("curve", grammar, data, options)


def fit(grammar: Grammar, data: Table, **options: Any) -> Result:
    """Fits a model's parameters to people's responses."""
    return _study("fit", grammar, data, options)


def simulate(grammar: Grammar, data: Table | None = None, **options: Any) -> Result:
    """Makes the responses of synthetic learners."""
    return _study("simulate", grammar, data, options)


def score(grammar: Grammar, data: Table, formula: str, **options: Any) -> Result:
    """Gives one formula's prior and likelihood."""
    return _study("score", grammar, data, {"formula": formula, **options})


def sample(grammar: Grammar, data: Table | None = None, **options: Any) -> Result:
    """Draws formulas from the prior."""
    return _study("sample", grammar, data, options)


def check(grammar: Grammar, data: Table | None = None, **options: Any) -> Result:
    """Finds faults in a grammar, and describes its prior."""
    return _study("check", grammar, data, options)


def _several(grammars: Sequence[Grammar], data: Table) -> list[Path | Text | Rows | None]:
    listed = [grammars] if isinstance(grammars, str | os.PathLike) else grammars
    return [*map(_grammar, listed), _rows(data)]


def compare(grammars: Sequence[Grammar], data: Table, **options: Any) -> Result:
    """Compares several grammars, and any baselines, on one data set."""
    return run("compare", grammars_and_data=_several(grammars, data), **options)


def stimuli(grammars: Sequence[Grammar], data: Table, **options: Any) -> Result:
    """Ranks rows by what they would tell about the rule or, of several models, which is right."""
    return run("stimuli", grammars_and_data=_several(grammars, data), **options)


def reproduce(name: str | None = None, **options: Any) -> Result:
    """Reproduces the tables and figures of Goodman et al. (2008), or the one named."""
    return run("reproduce", name=name, **options)


def predict(saved: Result | Path, data: Table, **options: Any) -> Result:
    """Applies a result of `infer` or `fit`, or a file that holds one, to new rows."""
    if not isinstance(saved, Result):
        return run("predict", run=saved, data=_rows(data), **options)
    options.setdefault("functions", saved._functions)
    return run("predict", run=Text(saved._saved_run, "the run"), data=_rows(data), **options)


def load(path: Path) -> Result:
    """Reads a file that `Result.save`, --out or --json wrote."""
    return Result(_core.Result.read(pathlib.Path(path).read_bytes(), os.fspath(path)))


def report(saved: Result | Path, output: Path | None = None) -> str:
    """Gives a result as one HTML page that needs no network, and writes it to `output` if given."""
    if not isinstance(saved, Result):
        if output is not None and os.path.exists(output) and os.path.samefile(saved, output):
            raise InputError(
                f"the report would overwrite {os.fspath(saved)}, which it is made from"
            )
        saved = load(saved)
    page = saved._core.html()
    if output is not None:
        _core.write_file(os.fsencode(output), page)
    return page


def presets() -> Mapping[str, str]:
    """The text of each built-in grammar, by name."""
    return {preset["name"]: preset["text"] for preset in run("presets")["presets"]}
