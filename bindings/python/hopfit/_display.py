"""A model's summary, as text and for a notebook."""

from __future__ import annotations

import html
import math
from typing import Sequence

from . import _core
from ._messages import all_worded

_COLUMNS = ("term", "levels", "estimate", "std_error", "status")


def _counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def _facts(model: _core.Model) -> str:
    parameters = model.fitted_parameter_count()  # with scores, fewer than model.parameters lists
    facts = f"{_counted(len(model.variables()), 'variable')} and {_counted(parameters, 'parameter')}"
    if model.method():
        facts += f", fitted to {_counted(model.observations(), 'observation')} by the method {model.method()}"
    statistics = model.statistics()
    deviance, df = statistics.get("deviance", math.nan), statistics.get("df", math.nan)
    return facts + (f"; deviance {deviance:.2f} on {df:g} df" if math.isfinite(deviance + df) else "")


def _rows(model: _core.Model) -> list[Sequence[str]]:
    return [(term, levels, f"{estimate:.4f}", "" if math.isnan(error) else f"{error:.4f}", status)
            for term, levels, estimate, error, status in model.highlights()]


def _remarks(model: _core.Model) -> list[str]:
    remarks = ["Warning: " + warning for warning in all_worded(model.warnings())] + all_worded(model.notes())
    if _core.is_family(model):
        remarks.append("model.contacts ranks the pairs of sites.")
    elif len(model.highlights()) < model.parameter_count():
        remarks.append("model.parameters has all the parameters.")
    return remarks


def as_text(model: _core.Model) -> str:
    rows = _rows(model)
    rows = [_COLUMNS, *rows] if rows else []
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>><", widths)).rstrip()
             for row in rows]
    return "\n".join([f"hopfit.Model of {_facts(model)}", *lines, *_remarks(model)])


def as_html(model: _core.Model, svg: str) -> str:
    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    body = "".join(row("td", cells) for cells in _rows(model))
    remarks = "".join(f"<p>{html.escape(remark)}</p>" for remark in _remarks(model))
    # The classes keep MathJax from reading dollar signs in the user's names as formulas.
    return (f"<div class='tex2jax_ignore mathjax_ignore'><p><b>hopfit.Model</b> of {html.escape(_facts(model))}</p>"
            f"<div style='display:flex;flex-wrap:wrap;gap:1em;align-items:flex-start'>"
            f"<table><thead>{row('th', _COLUMNS)}</thead><tbody>{body}</tbody></table>"
            f"<div style='max-width:100%;overflow:auto'>{svg}</div></div>{remarks}</div>")
