"""A copy of the user's data with the imputed values put in. No observed cell changes."""

from __future__ import annotations

from typing import Any, Sequence

import numpy as np

from . import _core
from ._coding import Coding, is_pandas
from ._frames import assemble, choices_of, is_plain, with_codes
from ._observed import Observed


def _filled(column: Any, gaps: np.ndarray, values: Any) -> Any:
    """`column` is a copy already. It takes the values' dtype where that is wider."""
    if isinstance(column, np.ndarray):
        column = column.astype(np.result_type(column, values) if values.dtype.kind == column.dtype.kind or
                               values.dtype.kind in "fO" else object, copy=False)
    elif is_pandas(column.dtype, "SparseDtype"):
        return type(column)(_filled(column.to_dense(), gaps, np.asarray(values)), fill_value=column.fill_value)
    elif column.dtype != values.dtype:
        column = column.astype(values.dtype)
    column[gaps] = values
    return column


def _coding_for(own: Coding, model: Coding) -> Coding:
    """A level that these data lack is given as the model's data had it, unless these are text or numbers."""
    if own.dtype.kind in "biuf" or any(isinstance(value, str) for value in own.known.values()):
        return own
    return own._replace(known={**model.known, **own.known})


class Completion:
    def __init__(self, observed: Observed, completed: _core.Data, origins: np.ndarray) -> None:
        self.observed, self.completed, source = observed, completed, observed.source
        self.origins = origins.astype(np.intp) if len(origins) != source.rows else None  # if rows were split
        self.keys = source.keys[:source.width]
        self.columns = [self._rows_of(source.column(position)) for position in range(source.width)]
        self.variables = {name: variable for variable, (name, _) in enumerate(observed.data.variables())}

    def _rows_of(self, column: Any) -> Any:
        return column.copy() if self.origins is None else column.take(self.origins)

    def _put(self, variable: int, name: str, levels: list[str], coding: Coding) -> None:
        own = self.observed.name_for(name)
        if own is None:
            self.keys.append(coding.key)
            self.columns.append(choices_of(coding, levels).take(self.completed.codes(variable)))
            return
        is_gap = self.observed.data.codes(self.variables[own]) < 0
        if is_gap.any():
            position = self.observed.positions[own]
            self.columns[position] = self._fill(self.columns[position], variable, levels,
                                                _coding_for(self.observed.codings[own], coding),
                                                is_gap if self.origins is None else is_gap[self.origins])

    def _fill(self, column: Any, variable: int, levels: list[str], coding: Coding, is_gap: np.ndarray) -> Any:
        """Numbers, and the codes of a categorical that has every level, are written in place."""
        if is_pandas(column, "Categorical"):
            codes = {value: code for code, value in enumerate(column.categories.tolist())}
            picks = [codes.get(value, -1) for value in coding.values(levels)]
            if -1 not in picks:
                filled = column.codes.copy()
                self.completed.decode(variable, np.array(picks + [-1], filled.dtype), filled, is_gap)
                return with_codes(column, filled)
        choices = choices_of(coding, levels)
        if type(column) is np.ndarray and is_plain(column) and column.dtype == choices.dtype:
            self.completed.decode(variable, choices, column, is_gap)
            return column
        return _filled(column, is_gap, choices.take(self.completed.codes(variable)[is_gap]))

    def _put_counts(self) -> None:
        position = self.observed.positions[self.observed.name_for(self.observed.options.count) or ""]
        counts = self.completed.counts().astype(np.int64)
        if position >= self.observed.source.width:
            self.keys.append("count")
            self.columns.append(counts)
        else:
            column = self.columns[position]
            self.columns[position] = counts.astype(column.dtype) if isinstance(column, np.ndarray) else counts

    def result(self, codings: Sequence[Coding]) -> Any:
        for variable, ((name, levels), coding) in enumerate(zip(self.completed.variables(), codings)):
            self._put(variable, name, levels, coding)
        source = self.observed.source
        index = source.index
        if self.origins is not None:
            self._put_counts()
            index = None if index is None else index.take(self.origins)
        is_unchanged = source.labels is not None and len(self.keys) == source.width
        return assemble(source.container, source.labels if is_unchanged else self.keys, self.columns, index)
