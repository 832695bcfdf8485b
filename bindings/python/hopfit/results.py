"""Answers with several parts. Each is a dict, with the keys of the program's --json, whose keys are attributes too."""

from __future__ import annotations

import html
from typing import Any, Dict, Hashable, Optional

import numpy as np


class Result(Dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"{type(self).__name__} has no {name!r}; it has {', '.join(self)}") from None

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        with np.printoptions(threshold=6):
            lines = [f"    {key}={value!r}".replace("\n", "\n        ") for key, value in self.items()]
        return type(self).__name__ + "(\n" + ",\n".join(lines) + ")"


class Scores(Result):
    """From `Model.score`. Means are in nats per observation, and the arrays have one entry a row.

    The log-likelihoods are None where the model is too large for exact inference.
    """

    rows: int
    mean_log_likelihood: Optional[float]
    mean_pseudo_log_likelihood: float
    incomplete_rows: int
    impossible_rows: int
    log_likelihood: Optional[np.ndarray]
    pseudo_log_likelihood: np.ndarray
    mean_log_weight: float  # this and the next, only under the model of an alignment
    log_weight: np.ndarray
    notes: list[str]
    warnings: list[str]


class Answer(Result):
    """From `Model.query`. `marginals[variable][level]` is a probability, given the evidence."""

    exact: bool
    method: str
    log_z: Optional[float]
    evidence: dict[Hashable, Any]
    marginals: dict[Hashable, dict[Any, float]]
    joint: Any
    joint_draws: int
    most_probable: Optional[dict[Hashable, Any]]
    most_probable_log_weight: Optional[float]
    std_error: float
    reliable: bool
    notes: list[str]
    warnings: list[str]


class FittedCounts(Result):
    """From `Model.fitted_counts`. `table` has a row for each cell, with its counts and residuals."""

    table: Any
    pearson_chi_square: float
    notes: list[str]


class GroupComparison(Result):
    """From `groups`. `differences` has a row for each interaction, and `pooled` is the Model of all rows."""

    overall_p_value: float
    groups: list[str]
    differences: Any
    pooled: Any
    notes: list[str]


class Report(Result):
    """From `Model.report`. A notebook shows the page.

    `verdict` says what the model can be trusted for, and `attention` lists the checks that need it.
    """

    html: str
    verdict: str
    attention: list[str]
    notes: list[str]

    def __repr__(self) -> str:
        return f"Report(verdict={self.verdict!r}, attention={self.attention!r})"

    def _repr_html_(self) -> str:
        return (f'<iframe sandbox="allow-scripts allow-downloads" style="width:100%;height:720px;border:0" '
                f'srcdoc="{html.escape(self.html)}"></iframe>')
