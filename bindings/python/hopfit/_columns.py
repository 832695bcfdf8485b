"""One of the user's columns as the library reads it. Numbers and categoricals are viewed, and others copied once."""

from __future__ import annotations

import sys
from typing import Any, Hashable, NamedTuple, Optional, Sequence

import numpy as np

from . import _core
from ._coding import Coding, is_missing, is_pandas, label_of, object_array
from .errors import InputError

_NUMBERS, _TEXT, _FACTOR, _ORDERED = _core.Kind.numbers, _core.Kind.text, _core.Kind.factor, _core.Kind.ordered
_NO_INTEGER = -2**63


class View(NamedTuple):
    """The arguments of the library's ColumnView, with the user's values in place of its labels."""

    kind: _core.Kind
    numbers: np.ndarray
    missing: Optional[int] = None
    distinct: Sequence[Any] = ()


def _masked_view(numbers: np.ndarray, mask: np.ndarray) -> View:
    if not mask.any():
        return _numpy_view(numbers)
    if numbers.dtype.kind == "f":
        return _numpy_view(np.where(mask, np.nan, numbers))
    if numbers.dtype.kind == "b":
        return View(_TEXT, np.where(mask, np.int8(-1), numbers), -1, (False, True))
    if numbers.dtype.kind in "iu" and np.can_cast(numbers.dtype, np.int64):
        wide = numbers.astype(np.int64)
        wide[mask] = _NO_INTEGER
        return View(_NUMBERS, wide, _NO_INTEGER)
    objects = numbers.astype(object)
    objects[mask] = None
    return _numpy_view(objects)


def _numpy_view(column: np.ndarray) -> View:
    dtype = column.dtype
    if dtype.kind in "iuf":
        if dtype.char in "eg":
            return View(_NUMBERS, column.astype(float))
        is_plain = dtype.isnative and column.flags.aligned
        return View(_NUMBERS, column if is_plain else column.astype(dtype.newbyteorder("=")))
    if dtype.kind == "b":
        return View(_TEXT, column, None, (False, True))
    if dtype.kind not in "OUS":
        column = object_array(list(column))
    codes, distinct = _core.factorize(column, is_missing)
    return View(_TEXT, codes, -1, distinct)


def _pandas_view(column: Any) -> View:
    dtype = column.dtype
    if dtype.name == "category":
        return View(_ORDERED if dtype.ordered else _FACTOR, column.codes, -1, dtype.categories.tolist())
    numbers, mask = getattr(column, "_data", None), getattr(column, "_mask", None)
    if isinstance(numbers, np.ndarray) and isinstance(mask, np.ndarray):  # a nullable dtype
        return _masked_view(numbers, mask)
    if dtype.kind == "f":
        return View(_NUMBERS, column.to_numpy(float, na_value=np.nan))
    if is_pandas(dtype, "SparseDtype") or (dtype.kind in "iu" and not column.isna().any()):
        return _numpy_view(np.asarray(column))
    pandas = sys.modules["pandas"]
    codes, distinct = pandas.factorize(column)
    return View(_TEXT, codes, -1, pandas.Series(distinct).tolist())


def _view(column: Any) -> View:
    if isinstance(column, np.ma.MaskedArray):
        return _masked_view(column.data, np.ma.getmaskarray(column))
    return _numpy_view(column) if isinstance(column, np.ndarray) else _pandas_view(column)


def as_amounts(key: Hashable, column: Any) -> Any:
    """Counts or weights, which a database may have given as objects."""
    try:
        return column if column.dtype.kind in "iuf" else np.asarray(column, float)
    except (TypeError, ValueError):
        raise InputError(f"column {key!r} must have a number in every row") from None


def convert(name: str, key: Hashable, column: Any) -> tuple[_core.Column, Coding]:
    """`column` is a numpy array of one dimension, or one of pandas' extension arrays."""
    try:
        kind, numbers, missing, distinct = _view(column)
        labels = [label_of(value) for value in distinct]
    except (TypeError, ValueError, NotImplementedError) as error:
        raise InputError(f"column {key!r} has values that cannot be levels: {error}") from None
    return (name, kind, numbers, missing, labels), Coding(key, column.dtype, dict(zip(labels, distinct)))
