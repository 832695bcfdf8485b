"""The columns that a call needs, handed to the library."""

from __future__ import annotations

from typing import Callable

from . import _core
from ._coding import Coding
from ._columns import as_amounts, convert
from ._source import Source


class Observed:
    """`data` is the library's packed copy. `codings` and `positions` are those of the user's columns, by name."""

    def __init__(self, runner: _core.Runner, source: Source, options: _core.DataOptions,
                 needed: Callable[[list[str], _core.DataOptions], list[int]]) -> None:
        self.source, self.options = source, options
        self.positions: dict[str, int] = {}
        self.codings: dict[str, Coding] = {}
        self.columns: list[_core.Column] = []
        positions = needed(source.names, options)
        amounts = (options.count, options.weights)
        for position in positions:
            name, key, values = source.names[position], source.keys[position], source.column(position)
            column, self.codings[name] = convert(name, key, as_amounts(key, values) if name in amounts else values)
            self.positions[name] = position
            self.columns.append(column)
        self.data = _core.Data(runner, source.rows, self.columns, options)

    def name_for(self, variable: str) -> str | None:
        """The column of a model's variable, whose name may differ from it in letter case."""
        if variable in self.positions:
            return variable
        loose = variable.strip().casefold()
        return next((name for name in self.positions if name.strip().casefold() == loose), None)
