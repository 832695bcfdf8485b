"""From data to a model."""

from __future__ import annotations

from typing import Any, Optional, Union

import numpy as np

from . import _core, _frames
from ._alignments import alignment_of
from ._coding import Coding
from ._messages import warn
from ._observed import Observed
from ._options import ONE_COLUMN, Path, configure, is_list, knows, path_bytes, take_runner, whole_number
from ._source import Source
from ._terms import graph_terms, impossible_cells, terms_of
from .model import Model, Origin
from .results import GroupComparison


def _model(core: _core.Model, observed: Observed, given: dict[str, Any]) -> Model:
    source, options = observed.source, observed.options
    roles = {role: name for role, name in (("count", options.count), ("weights", options.weights)) if name}
    reading = {name: given[name] for name in ("na", "empty", "case") if name in given}
    model = Model(core, Origin(source.container, source.names[:source.width], observed.codings, roles, reading))
    warn(model.warnings)
    return model


def fit(data: Any, formula: Optional[str] = None, *, model: Any = None, graph: Any = None, lattice: Any = None,
        order: Union[int, str] = 2, periodic: bool = False, graph_base: Optional[int] = None,
        structural_zeros: Any = None, **options: Any) -> Model:
    """Fits a model to categorical data. Give its terms as one of `formula`, `model`, `graph` and `lattice`.

    Parameters
    ----------
    data : data frame, 2-D array or dict of columns
        A row is an observation, or a cell with its count. An array's columns are named V1, V2 and so on.
    formula : str
        As in R: "a*b + b*c*d", or ".^2" for all pairs.
    model : list of lists of columns, or a file's path
        Each list is a term, and so is every subset of it.
    graph : networkx graph, list of pairs, adjacency matrix or a file's path
        Its edges are the terms.
    lattice : tuple of int
        The sides of a lattice over the columns in order, the last index fastest. `periodic` joins opposite sides.
    order : int or "cliques"
        The cliques of the graph or lattice up to this size are terms too.
    graph_base : 0 or 1
        The number of the first vertex, where a graph's file leaves it unclear.
    structural_zeros : list of dicts, or a data frame
        Impossible cells, for method="exact".
    **options
        Those of `hopfit fit`, with _ for -, such as count="n", weights="w", method="exact", ridge=0.1,
        baseline={"a": "no"}, levels={"b": ["low", "high"]}, na=[-9] and threads=1. `progress` is a function of
        the stage, the work done and the total.

    Raises
    ------
    InputError
        If the data, the terms or an option are wrong. A doubtful fit is returned, with a HopfitWarning.
    """
    runner, source = take_runner(options), Source(data)
    data_options, estimator = _core.DataOptions(), _core.EstimatorOptions()
    configure("fit", options, estimator, data_options, source=source)
    terms = terms_of(runner, source, formula, model, graph, lattice, order, periodic, graph_base)
    if structural_zeros is not None:
        terms = terms.without(impossible_cells(structural_zeros, source))
    observed = Observed(runner, source, data_options, terms.columns_needed)
    return _model(_core.fit(runner, observed.data, terms, estimator), observed, options)


def _held_out(runner: _core.Runner, data: Any, training: Source, options: dict[str, Any]) -> _core.Data:
    source = Source(data, dict(zip(training.keys, training.names)), [training.names[:training.width]])
    shared = {name: value for name, value in options.items()
              if knows(_core.DataOptions, name) and not (name in ONE_COLUMN and is_list(value))}
    data_options = _core.DataOptions()
    configure("learn", shared, data_options, source=source)
    return Observed(runner, source, data_options, _core.columns_needed).data


def learn(data: Any, *, require: Any = None, forbid: Any = None, validation: Any = None,
          structural_zeros: Any = None, **options: Any) -> Model:
    """Finds the graph from the data, and fits it as `fit` does.

    Parameters
    ----------
    data : data frame, 2-D array or dict of columns
        Every column is a variable, but for those that `columns` and `drop` leave out.
    require, forbid : graphs, as for `fit`
        Edges that must, or must not, be in the model.
    validation : data
        Held-out rows, whose score then chooses the sparsity and the ridge.
    structural_zeros : as for `fit`
        Impossible cells. The fit is then exact.
    **options
        Those of `fit`, and those of `hopfit learn`: lfdr=0.05, max_degree=4, three_way=True, bootstrap=200 and so on.
    """
    runner, source = take_runner(options), Source(data)
    data_options, estimator, selection = _core.DataOptions(), _core.EstimatorOptions(), _core.SelectionOptions()
    configure("learn", options, selection, estimator, data_options, source=source)
    required, forbidden = (None if graph is None else graph_terms(runner, graph, source) for graph in (require, forbid))
    observed = Observed(runner, source, data_options, _core.columns_needed)
    held_out = None if validation is None else _held_out(runner, validation, source, options)
    zeros = [] if structural_zeros is None else impossible_cells(structural_zeros, source)
    learned = _core.learn(runner, observed.data, selection, estimator, required, forbidden, held_out, zeros)
    return _model(learned, observed, options)


def groups(data: Any, by: Any, formula: Optional[str] = None, *, model: Any = None, graph: Any = None,
           lattice: Any = None, order: Union[int, str] = 2, periodic: bool = False, graph_base: Optional[int] = None,
           resamples: int = 999, **options: Any) -> GroupComparison:
    """Tests whether the interactions differ between groups, whose sizes and main effects may differ freely.

    Parameters
    ----------
    by : a column's name, or an array with a label for each row
        The groups. A difference is the estimate in the second level less that in the first.
    formula, model, graph, lattice
        The terms, as for `fit`. With none of them, they are learned from all rows.
    resamples : int
        For the overall and the adjusted p-values.
    **options
        Those of `fit` and `learn`, such as cluster="person".
    """
    runner, source = take_runner(options), Source(data)
    data_options, estimator, selection = _core.DataOptions(), _core.EstimatorOptions(), _core.SelectionOptions()
    configure("groups", options, selection, estimator, data_options, source=source)
    data_options.by = source.add("by", by) if is_list(by) else source.namer()(by)
    terms = None
    if any(way is not None for way in (formula, model, graph, lattice)):
        terms = terms_of(runner, source, formula, model, graph, lattice, order, periodic, graph_base)
    observed = Observed(runner, source, data_options, _core.columns_needed if terms is None else terms.columns_needed)
    core, labels, overall = _core.groups(runner, observed.data, terms, selection, estimator,
                                         whole_number("resamples", resamples, 0, 2**31))
    pooled = _model(core, observed, options)
    return GroupComparison(overall_p_value=overall, groups=labels, differences=pooled.table("differences"),
                           pooled=pooled, notes=pooled.notes)


def couplings(alignment: Any, **options: Any) -> Model:
    """Fits a Potts model to a protein or RNA family. Its table `contacts` ranks the pairs of sites.

    Parameters
    ----------
    alignment : a file's path, a dict from names to sequences, or a list of sequences
        The file is FASTA, A2M, A3M or Stockholm, gzipped or not.
    **options
        Those of `hopfit couplings`, such as focus="DYR_ECOLI", gaps="level", coupling_ridge=16 and refine=True.
    """
    runner, family = take_runner(options), _core.FamilyOptions()
    configure("couplings", options, family)
    model = Model(_core.couplings(runner, alignment_of(runner, alignment), family))
    warn(model.warnings)
    return model


def read(path: Path, **options: Any) -> Any:
    """A data frame from a CSV file or a packed file, read with the program's checks and its options for data."""
    runner, data_options = take_runner(options), _core.DataOptions()
    configure("read", options, data_options)
    data = _core.Data.read(runner, path_bytes(path), data_options)
    pandas, columns = _frames.pandas_if_installed(), []
    for variable, (name, levels) in enumerate(data.variables()):
        coding, codes = Coding.guessed(name, levels), data.codes(variable)
        columns.append((name, pandas.Categorical.from_codes(codes, coding.values(levels)) if pandas and all(levels) else
                        _frames.choices_of(coding, levels, has_missing=bool((codes < 0).any())).take(codes)))
    extras = [(data_options.count or "count", data.counts().astype(np.int64)),
              (data_options.weights or "weights", data.weights())]
    return _frames.table(columns + [(name, values) for name, values in extras if len(values)])
