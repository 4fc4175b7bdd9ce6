"""Primitives and likelihoods written in Python. They enter the library as a plugin's do."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, ParamSpec, TypeVar

import numpy as np
import numpy.typing as npt
import pandas as pd

from . import _core
from ._errors import InputError

_TYPE_NAMES: dict[object, str] = {bool: "boolean", int: "integer", float: "real", str: "text"}
_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


def _type_name(kind: object) -> str:
    if kind not in _TYPE_NAMES:
        raise InputError(f"a type is bool, int, float or str, not {kind!r}")
    return _TYPE_NAMES[kind]


def _noting(
    function: Callable[_Arguments, _Value], faults: list[BaseException]
) -> Callable[_Arguments, _Value]:
    """An exception cannot cross the library, so it is kept to be raised again on the far side."""

    def noted(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Value:
        try:
            return function(*arguments, **keywords)
        except BaseException as fault:
            faults.append(fault)
            raise

    return noted


@dataclass(frozen=True)
class Primitive:
    """A function that a grammar may call, by `name` or else by its own.

    It gets an array for each of `parameters`, and gives an array of the same length, with NaN or
    None where it is undefined. Equal arguments must give equal results.
    """

    function: Callable[..., npt.ArrayLike]
    parameters: Sequence[type]
    result: type
    name: str | None = None

    def _add_to(self, job: _core.Job, faults: list[BaseException]) -> None:
        types = [_type_name(kind) for kind in self.parameters]
        call = _noting(self._call, faults)
        job.with_primitive(_name_of(self), types, _type_name(self.result), call)

    def _call(self, columns: list[bytes | list[str]], count: int) -> bytes | list[str | None]:
        arrays = [
            np.frombuffer(column).astype(kind) if isinstance(column, bytes) else np.array(column)
            for column, kind in zip(columns, self.parameters, strict=True)
        ]
        results = np.asarray(self.function(*arrays), dtype=object if self.result is str else float)
        if not arrays:
            results = np.broadcast_to(results, count)
        if results.shape != (count,):
            raise InputError(
                f"`{_name_of(self)}` gave the shape {results.shape} for {count} values\n"
                "hint: it gets whole arrays, and must give one result for each element"
            )
        if self.result is str:
            return [None if pd.isna(text) else str(text) for text in results]
        return results.tobytes()


class Observations(NamedTuple):
    """What a likelihood must explain, with one element for each labelled row."""

    objects: npt.NDArray[np.intp]
    """The row's place in a rule's outputs."""
    trials: npt.NDArray[np.intp]
    labels: npt.NDArray[np.float64]
    """1 or 0, a number, or the index of a class."""


@dataclass(frozen=True)
class Likelihood:
    """A likelihood that a grammar or the option `likelihood` may name.

    `function(outputs, observations, **parameters)` gets a rule's value for each distinct object,
    coded like the labels and NaN where undefined. It gives the log likelihood of each observation,
    or their sum. `parameters` has the default of each, or (default, low, high).
    """

    function: Callable[..., npt.ArrayLike]
    output: Literal["boolean", "real", "classes"] = "boolean"
    parameters: Mapping[str, float | tuple[float, float, float]] = field(default_factory=dict)
    name: str | None = None

    def _add_to(self, job: _core.Job, faults: list[BaseException]) -> None:
        declared = [
            (name, *given) if isinstance(given, tuple) else (name, given, -math.inf, math.inf)
            for name, given in self.parameters.items()
        ]

        def prepare(rows: bytes, values: bytes) -> Callable[[bytes], bytes]:
            objects, trials, labels = np.frombuffer(rows).reshape(-1, 3).T
            seen = Observations(objects.astype(np.intp), trials.astype(np.intp), labels)
            settings = dict(zip(self.parameters, np.frombuffer(values).tolist(), strict=True))
            return _noting(lambda outputs: self._score(outputs, seen, settings), faults)

        job.with_likelihood(_name_of(self), self.output, declared, prepare)

    def _score(self, outputs: bytes, seen: Observations, settings: dict[str, Any]) -> bytes:
        with np.errstate(divide="ignore"):
            terms = np.asarray(self.function(np.frombuffer(outputs), seen, **settings), dtype=float)
        if terms.shape not in ((), seen.labels.shape):
            raise InputError(
                f"`{_name_of(self)}` gave an array of shape {terms.shape}\n"
                f"hint: give one number, or one for each of the {len(seen.labels)} observations"
            )
        if np.isnan(terms).any():
            raise InputError(
                f"`{_name_of(self)}` gave NaN as a log likelihood\n"
                "hint: outputs are NaN where a rule is undefined; give -inf for what is impossible"
            )
        # Counting what is impossible lets a search climb towards rules that have none.
        impossible = np.isneginf(terms)
        return np.array([terms[~impossible].sum(), impossible.sum()], dtype=float).tobytes()


def _name_of(given: Primitive | Likelihood) -> str:
    name = given.name or str(getattr(given.function, "__name__", ""))
    if not name.isidentifier():
        raise InputError(f"{given.function!r} has no name that a grammar could use: pass `name`")
    return name
