"""Between the user's values, such as 1, True or a category, and the labels of levels, which are text."""

from __future__ import annotations

import math
import sys
from typing import Any, Hashable, NamedTuple, Sequence

import numpy as np

from .errors import InputError

_TRUTH = {"False": False, "True": True}
_GUESSES: dict[str, set[type]] = {"bool": {bool}, "int64": {int}, "float64": {int, float}}


def is_pandas(value: object, *types: str) -> bool:
    """Whoever has one of pandas' objects has imported it, so this need not."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, tuple(getattr(pandas, name) for name in types))


def is_missing(value: Any) -> bool:
    pandas = sys.modules.get("pandas")
    return value is None or value is np.ma.masked or (pandas is not None and value is pandas.NA) or bool(value != value)


def label_of(value: object) -> str:
    """As a CSV file would have it."""
    if isinstance(value, (float, np.floating)) and float(value).is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    try:
        text = value.decode() if isinstance(value, bytes) else str(value)
        if not text.isascii():
            text.encode()
    except UnicodeError:
        raise InputError(f"{value!r} is not valid Unicode text; decode it with its own encoding") from None
    return text


def _value_of(label: str) -> Any:
    """The number or truth value that a label spells, or else the label."""
    for number in (int, float):
        try:
            value = number(label)
        except ValueError:
            continue
        return value if abs(value) < math.inf and "_" not in label else label
    return _TRUTH.get(label, label)


def object_array(values: Sequence[Any]) -> np.ndarray:
    """np.array would make rows of tuples."""
    return np.fromiter(values, object, len(values))


def _numpy_array(values: list[Any], dtype: np.dtype) -> np.ndarray:
    """Of that dtype if it holds the values, as an integer dtype does not hold 0.5."""
    types = set(map(type, values))
    if dtype.kind == "b" and types <= {bool}:
        return np.array(values, dtype)
    if dtype.kind in "iu" and types <= {int, bool}:
        limits = np.iinfo(dtype)
        if all(limits.min <= value <= limits.max for value in values):
            return np.array(values, dtype)
    if dtype.kind in "iuf" and types <= {int, bool, float, type(None)}:
        return np.array(values, dtype if dtype.kind == "f" else float)
    if dtype.kind in "USMm" and len(types) == 1 and np.array(values[0]).dtype.kind == dtype.kind:
        return np.array(values)
    return object_array(values)


def _pandas_array(values: list[Any], dtype: Any) -> Any:
    pandas = sys.modules["pandas"]
    if isinstance(dtype, pandas.CategoricalDtype):
        codes = {value: code for code, value in enumerate(dtype.categories.tolist())}
        picks = [-1 if value is None else codes.setdefault(value, len(codes)) for value in values]
        if len(codes) > len(dtype.categories):
            dtype = pandas.CategoricalDtype(list(codes), dtype.ordered)
        return pandas.Categorical.from_codes(picks, dtype=dtype)
    try:
        return pandas.array(values, dtype=dtype)
    except (TypeError, ValueError, OverflowError):
        return object_array(values)


class Coding(NamedTuple):
    """How one column held its values. It keeps none of the rows."""

    key: Hashable  # the column's own label
    dtype: Any
    known: dict[str, Any]  # by label; empty for a column of numbers

    @staticmethod
    def guessed(name: str, levels: Sequence[str]) -> Coding:
        """For a variable from a file: numbers or truth values, if that is exactly what all its labels spell."""
        values = [_value_of(label) for label in levels]
        types = set(map(type, values))
        if [label_of(value) for value in values] == list(levels):
            for dtype, allowed in _GUESSES.items():
                if types <= allowed and all(abs(value) < 2**53 for value in values):
                    return Coding(name, np.dtype(dtype), {})
        return Coding(name, np.dtype(object), dict(zip(levels, levels)))

    def values(self, labels: Sequence[str]) -> list[Any]:
        """A variable that was never observed has one empty label, whose value is None."""
        return [self.known[label] if label in self.known else self._unseen(label) for label in labels]

    def _unseen(self, label: str) -> Any:
        """The library may have tidied the label, as from " 1.0" to "1"."""
        texts = [value for value in self.known.values() if isinstance(value, str)]
        if not label or not texts:
            return _value_of(label) if label else None
        return next((text for text in texts if _value_of(text.strip()) == _value_of(label)), label)

    def array(self, values: list[Any]) -> Any:
        """Of the column's dtype, or of a wider one if the values need it."""
        is_time = self.dtype.kind in "Mm" and is_pandas(values[0], "Timestamp", "Timedelta")
        if isinstance(self.dtype, np.dtype) and not is_time:
            return _numpy_array(values, self.dtype)
        return _pandas_array(values, self.dtype)
