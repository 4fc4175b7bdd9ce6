"""Keyword arguments into a job, and the job into a result.

Values are passed on by their shape. The library alone knows which options a command has.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._errors import InputError, warn
from ._functions import Likelihood, Primitive
from ._result import Result
from ._tables import coded_categories, columns_of, frame_of, text_of

_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Text:
    """A grammar or saved run in memory."""

    text: str
    title: str


@dataclass(frozen=True)
class Rows:
    """Something that is known to be a table, whatever its shape."""

    table: object


def _is_list(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes)


def _values(name: str, value: Any) -> Iterator[object]:
    """A list repeats an option, and a dict gives NAME=VALUE for each of its items."""
    if isinstance(value, pd.DataFrame) or (isinstance(value, np.ndarray) and value.ndim > 1):
        yield Rows(value)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            texts = [
                os.fsdecode(_word(name, each)) for each in (item if _is_list(item) else [item])
            ]
            if not texts:
                raise InputError(f"`{name}` gives no value for `{key}`")
            # Alternatives in `where` may hold commas, so each is a condition of its own.
            yield from (
                f"{key}={text}" for text in (texts if name == "where" else [",".join(texts)])
            )
    elif _is_list(value):
        for item in value:
            yield Rows(item) if isinstance(item, pd.DataFrame) else item
    elif value is not None:
        yield value


def _word(name: str, value: object) -> str | bytes:
    if isinstance(value, str | os.PathLike):
        return os.fsencode(value)
    try:
        return text_of(value)
    except TypeError as error:
        raise TypeError(f"`{name}`: {error}") from None


def _names_in(values: Iterable[object]) -> list[str]:
    """The columns that some values may name, as in `a,b` or `a!=1`."""
    texts = [value.partition("=")[0].rstrip("!") for value in values if isinstance(value, str)]
    return [name for text in texts for name in text.split(",")]


def _make_job(command: str, arguments: dict[str, Any]) -> _core.Job:
    job = _core.Job(command)
    values = {name: list(_values(name, value)) for name, value in arguments.items()}
    if arguments.get("features") is not None and not values["features"]:
        raise InputError("`features` is empty\nhint: leave it out to use every column")
    if arguments.get("missing") is not None and not values["missing"]:
        values["missing"] = [""]
    mentioned = {"id", "label", *_names_in(chain(*values.values()))}
    for name, given in values.items():
        for value in given:
            if isinstance(value, Text):
                job.with_text(name, value.text, value.title)
            elif isinstance(value, Rows):
                frame = frame_of(value.table, _names_in(values.get("columns", [])) or None)
                job.with_table(name, columns_of(frame, mentioned))
                # A saved run has settled the kinds of its features.
                if (name.endswith("data") or name == "join") and command != "predict":
                    for column in coded_categories(frame, _names_in(values.get("numeric", []))):
                        job.with_value("categorical", column)
            else:
                job.with_value(name, _word(name, value))
    return job


def _start(job: _core.Job, watch: _core.Watch) -> Future[_core.Result]:
    """Python handles Ctrl-C only on its main thread, so the job must leave that free."""
    future: Future[_core.Result] = Future()

    def work() -> None:
        try:
            future.set_result(job.run(watch))
        except BaseException as fault:
            future.set_exception(fault)

    threading.Thread(target=work, name="gramarye").start()
    return future


def _follow(
    future: Future[_core.Result], watch: _core.Watch, progress: Callable[[float], object] | None
) -> None:
    running = True
    while running:
        running = bool(wait([future], _POLL_SECONDS).not_done)
        for message in watch.take_warnings():
            warn(message)
        if progress and (running or not future.exception()):
            progress(watch.done() if running else 1.0)


def run(
    command: str,
    /,
    *,
    functions: Sequence[Primitive | Likelihood] = (),
    progress: Callable[[float], object] | None = None,
    **arguments: Any,
) -> Result:
    job = _make_job(command, arguments)
    faults: list[BaseException] = []
    for function in functions:
        if not isinstance(function, Primitive | Likelihood):
            raise TypeError(f"wrap {function!r} in gramarye.Primitive or gramarye.Likelihood")
        function._add_to(job, faults)
    watch = _core.Watch()
    future = _start(job, watch)
    try:
        _follow(future, watch, progress)
    except BaseException as reason:
        watch.stop()
        if future.exception() is None and isinstance(reason, KeyboardInterrupt):
            vars(reason)["result"] = Result(future.result(), functions)
        raise
    if faults and isinstance(future.exception(), InputError):
        raise faults[0]
    return Result(future.result(), functions)
