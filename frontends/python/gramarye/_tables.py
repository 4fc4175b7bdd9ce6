"""DataFrames and arrays as columns of text, which the library then reads as it reads a file.

So one set of rules decides what a column is, and Python and the program cannot disagree.
"""

import datetime
import json
import numbers
import os
from collections.abc import Collection, Mapping
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt
import pandas as pd

from ._errors import InputError

Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = (
    Path | pd.DataFrame | Mapping[str, Any] | npt.NDArray[Any] | tuple[Any, npt.ArrayLike]
)

# Text that the library takes for a missing cell.
MISSING = frozenset({"", "?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NAN", "NULL"})


def kept_as_written(texts: Collection[str]) -> bool:
    """Whether the library neither trims any cell of this column nor takes one for missing."""
    if any(text in MISSING or text == "#NULL!" or text != text.strip() for text in texts):
        return False
    rest = [text.lower().replace(",", ".") for text in texts if text not in ("null", "None")]
    numeric = pd.to_numeric(pd.Series(rest, dtype=object), errors="coerce").notna().all()
    plain = numeric or set(rest) <= {"true", "false"} or set(rest) == {"yes", "no"}
    return len(rest) == len(texts) or not plain


def text_of(cell: object) -> str:
    """A number becomes the shortest text that reads back as itself."""
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, float | np.floating):
        # Past this, a run of digits would be read as a code.
        return str(cell).removesuffix(".0") if abs(float(cell)) < 1e15 else str(cell)
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, str | numbers.Number | datetime.date | datetime.timedelta | pd.Interval):
        return str(cell)
    raise TypeError(f"argument must be a string, a number or a Boolean, not {type(cell).__name__}")


def is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | range) or (
        isinstance(cell, np.ndarray) and cell.ndim > 0
    )


def is_missing(cell: Any) -> bool:
    return cell is np.ma.masked or (pd.api.types.is_scalar(cell) and bool(pd.isna(cell)))


def _item_text(item: object) -> str:
    if is_list(item):
        raise InputError("a list cannot hold lists")
    if is_missing(item):
        raise InputError(f"a list cannot hold a missing item, such as {item}")
    text = text_of(item)
    if isinstance(item, numbers.Number | np.bool_):
        return text
    return json.dumps(text, ensure_ascii=False)


def _cell_text(cell: Any) -> str:
    """A list is written whole, as in `[2,4,3]` or `["a","b"]`."""
    return f"[{','.join(map(_item_text, cell))}]" if is_list(cell) else text_of(cell)


def texts_of(name: str, column: "pd.Series[Any] | pd.Index[Any]") -> list[str]:
    """The empty string goes as a space, which only a stochastic grammar tells from a gap."""
    # Asking for the values keeps a float32 from gaining digits.
    cells = column.astype(object) if column.dtype.kind in "OMm" else column.array
    try:
        return [
            "" if gap else _cell_text(cell) or " "
            for cell, gap in zip(cells, column.isna(), strict=True)
        ]
    except (TypeError, InputError) as error:
        raise type(error)(f"column `{name}`: {error}") from None


def _column_of(cells: Any) -> Any:
    """Each row of a two-dimensional array is a list, where pandas would refuse it."""
    return list(cells) if isinstance(cells, np.ndarray) and cells.ndim == 2 else cells


def _labels_of(y: Any) -> npt.NDArray[Any]:
    """Lists stay one label each, even if they all have the same length."""
    if isinstance(y, list | tuple):
        return np.fromiter(y, dtype=object)
    return np.asarray(y, dtype=object)


def frame_of(table: object, names: Collection[str] | None = None) -> pd.DataFrame:
    """The columns of a bare array are `names`, or else f1, f2, ...; `(X, y)` adds `label`."""
    if isinstance(table, tuple) and len(table) == 2:
        frame, labels = frame_of(table[0], names), _labels_of(table[1])
        if labels.shape != (len(frame),):
            raise InputError(f"X has {len(frame)} rows, but y has the shape {labels.shape}")
        if "label" in frame.columns:
            raise InputError("X has a column `label` already: pass it without y, or rename it")
        return frame.assign(label=labels)
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, Mapping):
        return pd.DataFrame({name: _column_of(cells) for name, cells in table.items()})
    if isinstance(table, np.ndarray) and table.dtype.names:
        return pd.DataFrame({name: _column_of(table[name]) for name in table.dtype.names})
    array = table if isinstance(table, np.ndarray) else np.asarray(table, dtype=object)
    if array.ndim != 2:
        raise InputError(
            "a table is a path, a DataFrame, a dict of columns, a two-dimensional array or (X, y), "
            f"not {type(table).__name__} of the shape {array.shape}"
        )
    width = array.shape[1]
    if names is not None and len(names) != width:
        raise InputError(f"`columns` has {len(names)} names, but the array has {width} columns")
    return pd.DataFrame(array, columns=list(names or (f"f{i + 1}" for i in range(width))))


def columns_of(frame: pd.DataFrame, mentioned: Collection[str]) -> list[tuple[str, list[str]]]:
    """An index names the rows, as a column with no name does in a file.

    It is an ordinary column instead if it has several levels, or an option mentions its name.
    """
    columns = [(str(name), texts_of(str(name), cells)) for name, cells in frame.items()]
    index = frame.index
    if index.nlevels > 1 or (index.name in mentioned and index.name not in frame.columns):
        for level, name in enumerate(index.names):
            if name is not None and name not in frame.columns:
                columns.append((str(name), texts_of(str(name), index.get_level_values(level))))
    elif index.name is not None or not index.equals(pd.RangeIndex(len(frame))):
        columns.append(("", texts_of("the index", index)))
    return columns


def coded_categories(frame: pd.DataFrame, numeric: Collection[str]) -> list[str]:
    """The categorical columns, which might pass for quantities, unless named as `numeric`."""
    return [
        str(name)
        for name, kind in frame.dtypes.items()
        if isinstance(kind, pd.CategoricalDtype)
        # An option cannot name a column with a comma, and text seldom needs it to.
        and (kind.categories.dtype.kind in "iuf" or "," not in str(name))
        and name not in numeric
    ]


def with_numbers(texts: "pd.Series[Any]") -> "pd.Series[Any]":
    """A column of text as numbers, if that loses nothing: 0101 stays text."""
    try:
        found = pd.to_numeric(texts)
    except ValueError:
        return texts
    return found if list(map(text_of, found.dropna())) == list(texts.dropna()) else texts
