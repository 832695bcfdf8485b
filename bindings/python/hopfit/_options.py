"""Keyword arguments as the program's options. The library knows their names and checks their values."""

from __future__ import annotations

import operator
import os
from typing import Any, Callable, Mapping, Optional, Protocol, Union

import numpy as np

from . import _core
from ._coding import is_pandas, label_of
from ._source import Source
from .errors import InputError

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]

# Their values are columns' keys, which need not be text. The first kind may be a column itself.
ONE_COLUMN = {"count", "weights", "cluster", "strata"}
_COLUMNS = ONE_COLUMN | {"columns", "drop", "ordinal", "numeric"}
# Their values are the data's own, and lists of them or statements about them.
_VALUES = {"na", "empty", "levels", "baseline"}


class Target(Protocol):
    def set(self, name: str, value: str, /) -> bool: ...


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def path_bytes(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise InputError(f"the path {path!r} has a null character")
    return encoded


def is_list(value: object) -> bool:
    """A tuple is not one, since it may be the key of a column."""
    return isinstance(value, (list, set, frozenset, range, np.ndarray)) or is_pandas(value, "Series", "Index")


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"`{name}` must be an integer, and not {type(value).__name__}") from None
    if not least <= number <= most:
        raise InputError(f"`{name}` is {number}; give a number from {least} to {most}")
    return number


def take_runner(options: dict[str, Any]) -> _core.Runner:
    """Removes the options that say how to run, which change no result."""
    threads, progress = options.pop("threads", None), options.pop("progress", None)
    if progress is not None and not callable(progress):
        raise TypeError("`progress` must be a function of the stage, the work done and the total")
    wanted = 0 if threads is None else min(whole_number("threads", threads, 0, 2**31 - 1), os.cpu_count() or 1)
    return _core.Runner(wanted, progress)


def _items(value: Any) -> list[Any]:
    return list(value) if is_list(value) or isinstance(value, tuple) else [value]


def _statement(name: str, value: Any) -> str:
    """NAME=LEVEL, or NAME=A,B,C in a CSV file's syntax."""
    if not is_list(value) and not isinstance(value, tuple):
        return f"{name}={label_of(value)}"
    return name + "=" + ",".join('"' + label_of(level).replace('"', '""') + '"' for level in value)


def _texts(name: str, value: Any, source: Optional[Source]) -> list[str]:
    """What follows --name on a command line, once for each time that it is given."""
    if value is None:
        return []
    if name not in _COLUMNS | _VALUES:
        if is_list(value) or isinstance(value, (tuple, Mapping)):
            raise TypeError(f"`{name}` takes one value, and not a {type(value).__name__}")
        return [str(value).lower() if isinstance(value, (bool, np.bool_)) else label_of(value)]
    if source is None or not (name in _COLUMNS or isinstance(value, Mapping)):
        name_of: Callable[[Any], str] = label_of
    elif name in ONE_COLUMN and is_list(value):
        return [source.add(name, value)]
    else:
        name_of = source.namer()
        value = [value] if isinstance(value, tuple) and value in source.keys else value
    if isinstance(value, Mapping):
        return [_statement(name_of(key), levels) for key, levels in value.items()]
    if name == "columns" and not _items(value):
        raise InputError("`columns` is empty; name the columns to use")
    return [name_of(item) for item in _items(value)] or ([""] if name == "na" else [])


def knows(kind: Callable[[], Target], name: str) -> bool:
    try:
        return kind().set(name, "")
    except InputError:
        return True


def configure(function: str, options: Mapping[str, Any], *targets: Target, source: Optional[Source] = None) -> None:
    """Gives each option to the first of the targets that has it."""
    for name, value in sorted(options.items(), key=lambda option: option[0] != "method"):  # `hops` is held against it
        texts = _texts(name, value, source)
        for target in targets:
            if all(target.set(name, text) for text in texts) if texts else knows(type(target), name):
                break
        else:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}")
