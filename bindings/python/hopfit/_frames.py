"""Results in the user's containers: data frames where pandas is installed, and otherwise dicts of arrays."""

from __future__ import annotations

from typing import Any, Hashable, Sequence

import numpy as np

from . import _core
from ._coding import Coding, is_pandas, object_array


def pandas_if_installed() -> Any:
    try:
        import pandas
    except ImportError:
        return None
    return pandas


def assemble(container: str, keys: Sequence[Hashable], columns: Sequence[Any], index: Any = None) -> Any:
    """`columns` is a list of them, or a 2-D array with one in each row. They become the result's own."""
    is_block = isinstance(columns, np.ndarray)
    if container == "array":
        return np.transpose(columns) if is_block else _stacked(columns)
    pandas = pandas_if_installed() if container == "frame" else None
    if pandas is None:
        return dict(zip(keys, columns))
    if is_block:
        return pandas.DataFrame(np.transpose(columns), index, keys, copy=False)
    kinds = {column.dtype.kind if isinstance(column, np.ndarray) else "O" for column in columns}
    if hasattr(pandas.DataFrame, "_from_arrays") and "O" in kinds and kinds <= set("biufcO"):
        # The public constructor is slower, and replaces the dtype of objects with one that it infers.
        rows = pandas.RangeIndex(len(columns[0])) if index is None else index
        labels = keys if isinstance(keys, pandas.Index) else pandas.Index(keys)
        return pandas.DataFrame._from_arrays(columns, labels, rows, verify_integrity=False)
    return _frame(pandas, keys, columns, index)


def _frame(pandas: Any, keys: Sequence[Hashable], columns: Sequence[Any], index: Any = None) -> Any:
    frame = pandas.DataFrame(dict(enumerate(columns)), index, copy=False)
    frame.columns = keys  # which may repeat
    return frame


def _stacked(columns: Sequence[Any]) -> np.ndarray:
    """numpy would turn numbers beside text into text."""
    kinds = {column.dtype.kind for column in columns}
    is_uniform = len(kinds) == 1 or kinds <= set("biuf")
    stack: Any = np.ma.stack if any(np.ma.isMaskedArray(column) for column in columns) else np.stack
    return stack(columns if is_uniform else [column.astype(object) for column in columns]).T


def table(columns: Sequence[tuple[Hashable, Any]]) -> Any:
    arrays = [object_array(values) if isinstance(values, list) else values for _, values in columns]
    keys, pandas = [key for key, _ in columns], pandas_if_installed()
    return dict(zip(keys, arrays)) if pandas is None else _frame(pandas, keys, arrays)


def square(matrix: np.ndarray, labels: Any) -> Any:
    pandas = pandas_if_installed()
    return matrix if pandas is None else pandas.DataFrame(matrix, labels, labels, copy=False)


def is_plain(array: Any) -> bool:
    return isinstance(array, np.ndarray) and array.dtype.char in "?bBhHiIlLqQfd" and array.dtype.isnative


def _picked(data: _core.Data, variable: int, choices: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    out = np.empty(data.rows(), choices.dtype) if out is None else out
    data.decode(variable, choices, out, None)
    return out


def with_codes(categorical: Any, codes: np.ndarray) -> Any:
    quick = getattr(categorical, "_from_backing_data", None)  # from_codes() reads them all again, to check them
    return quick(codes) if quick else categorical.from_codes(codes, dtype=categorical.dtype)


def _decoded(data: _core.Data, variable: int, choices: Any) -> Any:
    if is_plain(choices):
        return _picked(data, variable, choices)
    if is_pandas(choices, "Categorical"):
        return with_codes(choices, _picked(data, variable, choices.codes))
    return choices.take(data.codes(variable))


def choices_of(coding: Coding, levels: Sequence[str], has_missing: bool = False) -> Any:
    """The user's value for each level, and lastly the one for a missing value."""
    values = coding.values(levels)
    return coding.array(values + (values[:1] if values and not has_missing else [None]))


def decoded(data: _core.Data, choices: Sequence[Any]) -> Any:
    """Every variable's column in the user's values: a list of them, or a 2-D array if they have one plain dtype."""
    if choices and all(is_plain(values) and values.dtype == choices[0].dtype for values in choices):
        block = np.empty((len(choices), data.rows()), choices[0].dtype)
        for variable, values in enumerate(choices):
            _picked(data, variable, values, block[variable])
        return block
    return [_decoded(data, variable, values) for variable, values in enumerate(choices)]
