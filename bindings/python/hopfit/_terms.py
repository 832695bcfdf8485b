"""A model's terms, from a formula, a graph, a lattice or a list."""

from __future__ import annotations

from typing import Any, Callable, Iterable, Mapping, Optional

import numpy as np

from . import _core
from ._coding import is_missing, is_pandas, label_of
from ._options import is_list, is_path, path_bytes, whole_number
from ._source import Source
from .errors import InputError

Namer = Callable[[Any], str]


def _graph_lists(nodes: Iterable[Any], edges: Iterable[tuple[Any, Any, Any]]) -> list[list[Any]]:
    """As in a graph file, an edge of weight 0 is no edge, and loops are ignored."""
    pairs = [[a, b] for a, b, weight in edges if a != b and (is_missing(weight) or weight != 0)]
    return [[node] for node in nodes] + pairs


def _matrix_lists(nodes: list[Any], matrix: np.ndarray) -> list[list[Any]]:
    if matrix.shape != (len(nodes), len(nodes)) or matrix.dtype.kind not in "biuf":
        raise InputError(f"an adjacency matrix has numbers in a row and a column for each of the {len(nodes)} columns; "
                         "give edges as a list of pairs, or a matrix of some columns as a data frame with their names")
    if np.isnan(matrix[~np.eye(len(nodes), dtype=bool)].astype(float)).any():
        raise InputError("the adjacency matrix has a missing value; give 0 where there is no edge")
    return _graph_lists(nodes, ((nodes[i], nodes[j], 1) for i, j in zip(*np.nonzero(matrix))))


def _frame_lists(frame: Any) -> list[list[Any]]:
    if frame.index.equals(frame.columns):
        return _matrix_lists(frame.columns.tolist(), frame.to_numpy(float))
    for ends in (["from", "to"], ["source", "target"]):
        if set(ends) <= set(frame.columns):
            weights = frame["weight"] if "weight" in frame else [1] * len(frame)
            return _graph_lists(frame[ends].to_numpy().ravel(), zip(frame[ends[0]], frame[ends[1]], weights))
    raise InputError("a graph as a data frame has the columns 'from' and 'to', or else it is an adjacency matrix whose "
                     "rows and columns have the same labels")


def _lists(graph: Any, source: Source) -> list[list[Any]]:
    if hasattr(graph, "adj") and hasattr(graph, "edges"):  # networkx
        return _graph_lists(graph.nodes, graph.edges(data="weight"))
    if is_pandas(graph, "DataFrame"):
        return _frame_lists(graph)
    if isinstance(graph, np.ndarray):
        return _matrix_lists(source.keys[:source.width], np.asarray(graph))
    if isinstance(graph, Mapping) or not isinstance(graph, Iterable):
        raise TypeError(f"terms are a networkx graph, an adjacency matrix, a list of lists of columns or a file's "
                        f"path, and not {type(graph).__name__}")
    return [list(term) if is_list(term) or isinstance(term, tuple) else [term] for term in graph]


def _order(order: Any) -> int:
    return _core.Terms.cliques if order == "cliques" else whole_number("order", order, 1, 2**31)


def graph_terms(runner: _core.Runner, graph: Any, source: Source, order: Any = 2,
                graph_base: Optional[int] = None) -> _core.Terms:
    if is_path(graph):
        base = None if graph_base is None else whole_number("graph_base", graph_base, 0, 1)
        return _core.Terms.read(runner, b"", path_bytes(graph), "", label_of(order), False, base)
    name_of = source.namer()
    return _core.Terms.generators([[name_of(key) for key in term] for term in _lists(graph, source)], _order(order))


def _lattice_terms(runner: _core.Runner, lattice: Any, periodic: bool, order: Any) -> _core.Terms:
    sides = lattice if is_list(lattice) or isinstance(lattice, tuple) else [lattice]
    return _core.Terms.read(runner, b"", b"", "x".join(map(label_of, sides)), label_of(order), periodic, None)


def cell_of(levels: Any, name_of: Namer) -> list[tuple[str, str]]:
    """From {column: value}, or a row of a data frame. A missing value says nothing of its variable."""
    if not hasattr(levels, "items") or is_pandas(levels, "DataFrame"):
        raise TypeError(f"give the variables' values as a dict, and not as {type(levels).__name__}")
    for key, value in levels.items():
        if is_list(value):
            raise TypeError(f"give one value of {key!r}, and not several")
    return [(name_of(key), label_of(value)) for key, value in levels.items() if not is_missing(value)]


def impossible_cells(cells: Any, source: Source) -> list[list[tuple[str, str]]]:
    if is_path(cells):
        raise TypeError("`structural_zeros` must be a list of dicts or a data frame, with a row for each cell")
    if is_pandas(cells, "DataFrame"):
        cells = cells.to_dict("records")
    name_of = source.namer()
    return [cell_of(cell, name_of) for cell in ([cells] if isinstance(cells, Mapping) else cells)]


def terms_of(runner: _core.Runner, source: Source, formula: Optional[str], model: Any, graph: Any, lattice: Any,
             order: Any, periodic: bool, graph_base: Optional[int]) -> _core.Terms:
    if sum(way is not None for way in (formula, model, graph, lattice)) != 1:
        raise TypeError("fit() takes exactly one of `formula`, `model`, `graph` and `lattice`; learn() finds a graph")
    if periodic and lattice is None:
        raise InputError("periodic=True applies only to `lattice`")
    if graph is not None:
        return graph_terms(runner, graph, source, order, graph_base)
    if lattice is not None:
        return _lattice_terms(runner, lattice, bool(periodic), order)
    if order != 2:
        raise InputError("`order` applies only to `graph` and `lattice`")
    if model is not None:
        return (_core.Terms.read(runner, path_bytes(model), b"", "", "2", False, None) if is_path(model) else
                graph_terms(runner, model, source))
    if not isinstance(formula, str):
        raise TypeError(f"`formula` must be text, such as 'a*b + b*c', and not {type(formula).__name__}")
    return _core.Terms.formula(label_of(formula))
