"""Aligned sequences, from the forms in which Python holds them."""

from __future__ import annotations

import os
from typing import Any, Mapping, Optional

from . import _core
from ._coding import is_pandas, label_of
from ._options import is_list, is_path, path_bytes


def holds_sequences(data: Any) -> bool:
    """Whether this is a path or some strings, and so no table."""
    if isinstance(data, Mapping):
        return all(isinstance(value, str) for value in data.values())
    return is_path(data) or ((is_list(data) or isinstance(data, tuple)) and all(isinstance(row, str) for row in data))


def alignment_of(runner: _core.Runner, sequences: Any) -> _core.Alignment:
    if is_path(sequences):
        return _core.Alignment.read(runner, path_bytes(sequences))
    if not holds_sequences(sequences):
        raise TypeError("an alignment is a file's path, a dict from names to sequences, or a list of sequences")
    if isinstance(sequences, Mapping) or is_pandas(sequences, "Series"):
        pairs = list(sequences.items())
        return _core.Alignment([label_of(name) for name, _ in pairs], [text for _, text in pairs], "the alignment")
    return _core.Alignment([], list(sequences), "the alignment")


def _is_file(value: Any) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))


def one_sequence(runner: _core.Runner, sequence: Any) -> Optional[_core.Alignment]:
    """A string that names no file is the letters themselves."""
    if isinstance(sequence, str) and not _is_file(sequence):
        return _core.Alignment([], [sequence.strip()], "`sequence`")
    return None if sequence is None else alignment_of(runner, sequence)


def mutant_list(mutants: Any) -> Optional[list[str]]:
    """A string that names no file is one mutant."""
    if _is_file(mutants):
        return _core.read_mutants(path_bytes(mutants))
    return None if mutants is None else [mutants] if isinstance(mutants, str) else [str(item) for item in mutants]
