"""The library's messages in Python's words: --max-degree 3 becomes max_degree=3."""

from __future__ import annotations

import logging
import sys
import warnings
from typing import Iterable

from . import _core
from .errors import HopfitWarning

_FUNCTIONS = {"fit", "learn", "groups", "compare", "couplings"}
_METHODS = {"fitted": "fitted_counts"}


def _phrase(kind: str, text: str, value: str, is_number: bool) -> str:
    name = text.replace("-", "_")
    if kind == "option" and name == "out":
        return f"the path {value}".strip()
    if kind == "option":
        return f"{name}={value if is_number else repr(value)}" if value else f"`{name}`"
    if kind == "flag":
        return f"{name}=True"
    if kind == "table":
        return f"model.{name}"
    if kind == "command":
        return f"hopfit.{name}()" if name in _FUNCTIONS else f"model.{_METHODS.get(name, name)}()"
    return text


def worded(message: str) -> str:
    phrases = _core.phrases(message)
    words = [_phrase(*phrase) for phrase in phrases]
    for at, (kind, *_) in enumerate(phrases[:-1]):
        if kind == "command" and words[at + 1] == " " and "=" in "".join(words[at + 2:at + 3]):
            words[at:at + 3] = words[at][:-1], "", words[at + 2] + ")"
    return "".join(words)


def all_worded(messages: Iterable[str]) -> list[str]:
    return [worded(message) for message in messages]


def warn(messages: Iterable[str]) -> None:
    """Each warning points at the caller's line, outside this package."""
    for message in messages:
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(message, HopfitWarning, stacklevel=level)


def log(notes: Iterable[str]) -> None:
    """For the notes of a call that returns plain data."""
    for note in notes:
        logging.getLogger(__package__).info("%s", worded(note))
