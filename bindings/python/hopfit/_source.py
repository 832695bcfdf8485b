"""The user's data, whichever container holds them, as columns with names."""

from __future__ import annotations

from typing import Any, Callable, Hashable, Mapping, Optional, Sequence

import numpy as np

from ._coding import is_pandas, label_of, object_array
from .errors import InputError


def _as_column(values: Any, key: Hashable) -> Any:
    if is_pandas(values, "Series", "Index"):
        values = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    elif isinstance(values, (list, tuple, range)):
        is_numeric = {type(value) for value in values} in ({int}, {float}, {int, float}, {bool})
        values = np.array(values) if is_numeric else object_array(values)
    elif not hasattr(values, "factorize") and not isinstance(values, np.ndarray):
        values = np.asarray(values)
    if values.ndim != 1:
        raise InputError(f"column {key!r} must have one value a row, and its shape is {values.shape}")
    return values


def _frame_columns(frame: Any) -> Callable[[int], Any]:
    # The public way makes a Series of each column, which takes longer than a small fit.
    quick = getattr(frame, "_get_column_array", None)
    return quick or (lambda position: _as_column(frame.iloc[:, position], frame.columns[position]))


def _as_matrix(data: Any) -> np.ndarray:
    if isinstance(data, (list, tuple)):
        data = np.array(data, object)
    if not isinstance(data, np.ndarray):
        raise TypeError(f"the data must be a pandas data frame, a numpy array or a dict of columns, and not "
                        f"{type(data).__name__}; hopfit.read() reads a file")
    if data.ndim != 2:
        raise InputError(f"an array of data has a row for each observation and a column for each variable, and this "
                         f"one's shape is {data.shape}")
    return data if isinstance(data, np.ma.MaskedArray) else np.asarray(data)


class Source:
    """`keys` are the user's labels of the columns, and `names` are the library's, which are text."""

    def __init__(self, data: Any, names_of_keys: Optional[Mapping[Hashable, str]] = None,
                 layouts: Sequence[Sequence[str]] = ()) -> None:
        """A model gives the names that it has for keys, and the lists of names that an array's columns may have."""
        self.index: Any = None
        self.labels: Any = None
        self._added: list[Any] = []
        if hasattr(data, "to_pandas"):
            data = data.to_pandas()
        if isinstance(data, np.ndarray) and data.dtype.names:
            data = {name: data[name] for name in data.dtype.names}
        if is_pandas(data, "DataFrame"):
            self._open_frame(data)
        elif isinstance(data, Mapping):
            self._open_dict(data)
        else:
            self._open_array(_as_matrix(data))
        self.width = len(self.keys)
        self.names = self._names(names_of_keys or {}, layouts)

    def _open_frame(self, frame: Any) -> None:
        self.container, self.rows, self.index, self.labels = "frame", len(frame), frame.index, frame.columns
        self.keys: list[Hashable] = frame.columns.tolist()
        self._column = _frame_columns(frame)

    def _open_array(self, array: np.ndarray) -> None:
        self.container, self.rows, self.keys = "array", array.shape[0], list(range(array.shape[1]))
        self._column = lambda position: array[:, position]

    def _open_dict(self, columns: Mapping[Hashable, Any]) -> None:
        if not columns:
            raise InputError("the data have no columns")
        self.container, self.keys = "dict", list(columns)
        values = list(columns.values())
        self.rows = len(values[0] if hasattr(values[0], "__len__") else _as_column(values[0], self.keys[0]))
        self._column = lambda position: self._checked(values[position], self.keys[position])

    def _names(self, names_of_keys: Mapping[Hashable, str], layouts: Sequence[Sequence[str]]) -> list[str]:
        if self.container != "array":
            return [names_of_keys.get(key) or label_of(key) for key in self.keys]
        for names in layouts:
            if len(names) == self.width:
                return list(names)
        if layouts:
            raise InputError(f"the array has {self.width} columns, and the model has {len(layouts[-1])} variables; "
                             "give a column for each in their order, or a data frame with their names")
        return [f"V{position + 1}" for position in range(self.width)]

    def _checked(self, values: Any, key: Hashable) -> Any:
        column = _as_column(values, key)
        if len(column) != self.rows:
            raise InputError(f"column {key!r} has {len(column)} values, and the data have {self.rows} rows")
        if is_pandas(values, "Series"):
            if self.index is not None and not values.index.equals(self.index):
                raise InputError(f"column {key!r} has another index than the rest of the data; align them, or give "
                                 "its .to_numpy() to match the rows by position")
            self.index = values.index
        return column

    def column(self, position: int) -> Any:
        return self._column(position) if position < self.width else self._added[position - self.width]

    def add(self, role: str, values: Any) -> str:
        """Takes in a column that was given by itself, such as the weights. Returns its name."""
        self._added.append(self._checked(values, role))
        self.keys.append(f"({role})")
        self.names.append(f"({role})")
        return self.names[-1]

    def namer(self) -> Callable[[Any], str]:
        """From a column's key to its name. Other text is left for the library, which knows ranges and globs."""
        names = dict(zip(self.keys, self.names))

        def name_of(key: Any) -> str:
            if key not in names and not isinstance(key, str):
                raise InputError(f"the data have no column {key!r}")
            return names.get(key) or label_of(key)

        return name_of
