"""A fitted or loaded model, and what can be asked of it."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Hashable, Mapping, Optional, Sequence, TypeVar

import numpy as np

from . import _core, _display, _frames
from ._alignments import alignment_of, holds_sequences, mutant_list, one_sequence
from ._coding import Coding, is_missing, label_of
from ._completing import Completion
from ._messages import all_worded, log, warn
from ._observed import Observed
from ._options import Path, configure, is_list, path_bytes, take_runner, whole_number
from ._source import Source
from ._terms import cell_of
from .results import Answer, FittedCounts, Report, Result, Scores

_Result = TypeVar("_Result", bound=Result)


@dataclass
class Origin:
    """What the data of a fit looked like, so that results can look the same."""

    container: str = "frame"
    names: list[str] = field(default_factory=list)  # of all their columns
    codings: dict[str, Coding] = field(default_factory=dict)
    roles: dict[str, str] = field(default_factory=dict)  # the columns of counts and weights, by option
    reading: dict[str, Any] = field(default_factory=dict)  # the options that say what their labels mean


def _runner() -> _core.Runner:
    return take_runner({})


def _finished(result: _Result) -> _Result:
    """Puts its messages in Python's words, and gives its warnings."""
    for key in result.keys() & {"notes", "warnings", "attention"}:
        result[key] = all_worded(result[key])
    warn(result.get("warnings", ()))
    return result


def _statistic(name: str, meaning: str) -> Any:
    def get(model: Model) -> Optional[float]:
        value = model._core.statistics().get(name, math.nan)
        return None if math.isnan(value) else value

    return property(get, doc=f"{meaning}, or None unless the fit was of the full likelihood and has one.")


class Model:
    """A distribution over categorical variables, from `fit`, `learn` or `load`. It never changes.

    Tables are pandas data frames, or dicts of arrays if pandas is not installed. Methods that compute take
    `memory` (gigabytes for exact inference), `seed`, `threads` and `progress`, and those that take data also take
    `count`, `weights`, `na` and the other options for data.
    """

    log_likelihood: Optional[float] = _statistic("log_likelihood", "The sum of the observations' log-probabilities")
    deviance: Optional[float] = _statistic("deviance", "Twice the log-likelihood's gap to the saturated model")
    df: Optional[float] = _statistic("df", "The deviance's degrees of freedom")
    p_value: Optional[float] = _statistic("p_value", "The deviance's p-value")
    aic: Optional[float] = _statistic("aic", "Akaike's information criterion")
    bic: Optional[float] = _statistic("bic", "The Bayesian information criterion")

    def __init__(self, core: _core.Model, origin: Optional[Origin] = None) -> None:
        if not isinstance(core, _core.Model):
            raise TypeError("a Model comes from hopfit.fit(), hopfit.learn() or hopfit.load()")
        self._core, self._origin = core, origin or Origin()

    @cached_property
    def _levels(self) -> dict[str, list[str]]:
        return dict(self._core.variables())

    @cached_property
    def _codings(self) -> dict[str, Coding]:
        known = self._origin.codings
        return {name: known.get(name) or Coding.guessed(name, levels) for name, levels in self._levels.items()}

    @cached_property
    def _names(self) -> dict[Hashable, str]:
        return {coding.key: name for name, coding in self._codings.items()}

    @cached_property
    def _values(self) -> dict[str, dict[str, Any]]:
        return {name: dict(zip(levels, self._codings[name].values(levels))) for name, levels in self._levels.items()}

    @cached_property
    def _choices(self) -> list[Any]:
        return [_frames.choices_of(self._codings[name], levels) for name, levels in self._levels.items()]

    @property
    def variables(self) -> dict[Hashable, list[Any]]:
        """Each variable's levels, the baseline first."""
        return {key: list(self._values[name].values()) for key, name in self._names.items()}

    @property
    def terms(self) -> list[tuple[Hashable, ...]]:
        """The terms that are in no larger one, as `fit(data, model=...)` takes them."""
        keys = list(self._names)
        return [tuple(keys[variable] for variable in term) for term in self._core.generators()]

    @property
    def parameters(self) -> Any:
        """term, levels, estimate, std_error, status: a row for each parameter, in treatment coding."""
        return self.table("parameters")

    def confint(self, level: float = 0.95) -> Any:
        """term, levels, lower, upper: Wald's interval for each parameter. With clusters or strata it uses t."""
        reach = self._core.interval_reach(level)
        columns = dict(self._core.table(_runner(), "parameters"))
        estimate, margin = columns["estimate"], reach * columns.get("std_error", math.nan)
        return _frames.table([("term", columns["term"]), ("levels", columns["levels"]),
                              ("lower", estimate - margin), ("upper", estimate + margin)])

    @property
    def edges(self) -> Any:
        """from, to, strength, sign, weight: a row for each pair of neighbours."""
        return self.table("edges")

    @property
    def table_names(self) -> list[str]:
        """The tables that this model has, such as "regions" and "evidence". Each is an attribute too."""
        return self._core.table_names()

    def table(self, name: str) -> Any:
        """A new copy of a table, with the columns of the model folder's file of that name."""
        return _frames.table(self._core.table(_runner(), label_of(name)))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.table_names:
            raise AttributeError(f"the model has no attribute or table {name!r}")
        return self.table(name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.table_names})

    @property
    def method(self) -> Optional[str]:
        """The estimator that was used, or None if hopfit did not fit the model."""
        return self._core.method() or None

    @property
    def observations(self) -> float:
        """How many the model was fitted to."""
        return self._core.observations()

    @property
    def converged(self) -> bool:
        """Whether the fit converged everywhere."""
        return self._core.converged()

    @property
    def notes(self) -> list[str]:
        """What a reader should know of the fit."""
        return all_worded(self._core.notes())

    @property
    def warnings(self) -> list[str]:
        """Why the estimates should not be used as they are."""
        return all_worded(self._core.warnings())

    @property
    def run(self) -> dict[str, Any]:
        """The record of the fit: what run.json holds."""
        return json.loads(self._core.run_json() or "{}")

    def covariance(self, **options: Any) -> Any:
        """The covariance matrix of a maximum likelihood fit's estimates, labelled by term and levels."""
        runner = take_runner(options)
        configure("covariance", options)
        size = self._core.parameter_count()
        matrix = _core.covariance(runner, self._core).reshape(size, size)
        pandas = _frames.pandas_if_installed()
        return _frames.square(matrix, pandas and pandas.MultiIndex.from_frame(self.parameters[["term", "levels"]]))

    def adjacency(self) -> Any:
        """The symmetric matrix of the edges' weights. One without a sign is at its strength, with a warning."""
        matrix = np.zeros((len(self._levels), len(self._levels)))
        edges = self._core.edges(_runner())
        if unsigned := sum(not is_signed for *_, is_signed in edges):
            warn([f"Edges without a sign ({unsigned} of {len(edges)}) are given at their strength, which looks "
                  "positive. They have no weight in model.edges."])
        for a, b, weight, _ in edges:
            matrix[a, b] = matrix[b, a] = weight
        return _frames.square(matrix, list(self._names))

    def to_networkx(self) -> Any:
        """The graph, with every variable as a node. Each edge has `strength`, `weight` and `signed`."""
        import networkx

        keys = list(self._names)
        graph = networkx.Graph()
        graph.add_nodes_from(keys)
        for (a, b, weight, signed), strength in zip(self._core.edges(_runner()), self.edges["strength"]):
            graph.add_edge(keys[a], keys[b], weight=weight, strength=float(strength), signed=signed)
        return graph

    def to_svg(self, groups: Optional[Mapping[Any, Any]] = None) -> str:
        """A picture of the network. Of a large one, the strongest part is drawn.

        The variables are coloured by their communities, or by `groups`, such as {"A1": "agreeableness"}.
        """
        return self._core.svg(_runner(), self._groups_of(groups))

    def _groups_of(self, groups: Optional[Mapping[Any, Any]]) -> dict[str, str]:
        given = {} if groups is None else dict(groups)
        return {self._name_of(key): label_of(group) for key, group in given.items() if not is_missing(group)}

    def _name_of(self, key: Any) -> str:
        return self._names.get(key) or label_of(key)

    def _names_of(self, keys: Any) -> list[str]:
        is_many = is_list(keys) or (isinstance(keys, tuple) and keys not in self._names)
        return [] if keys is None else [self._name_of(key) for key in (keys if is_many else [keys])]

    def _observe(self, function: str, data: Any, options: dict[str, Any],
                 computing: _core.Computing) -> tuple[_core.Runner, Observed]:
        runner = take_runner(options)
        source = Source(data, self._names, [names for names in (self._origin.names, list(self._levels)) if names])
        data_options = _core.DataOptions()
        configure(function, {**self._origin.reading, **options}, computing, data_options, source=source)
        observed = Observed(runner, source, data_options, self._core.columns_needed)
        used = (data_options.count, data_options.weights)
        warn(f"The fit had {option}={name!r}, and this call does not use that column. Give it again, or {option}=None."
             for option, name in self._origin.roles.items()
             if option not in options and name in source.names and name not in used)
        return runner, observed

    def _cell_table(self, columns: list[tuple[str, Any]]) -> Any:
        """Its columns of text are variables, which get the user's values."""
        def restored(name: str, labels: list[str]) -> tuple[Hashable, Any]:
            codes = {label: code for code, label in enumerate(self._levels[name])}
            choices = _frames.choices_of(self._codings[name], self._levels[name])
            return self._codings[name].key, choices.take(np.fromiter(map(codes.get, labels), np.intp, len(labels)))

        return _frames.table([restored(*column) if isinstance(column[1], list) else column for column in columns])

    def score(self, data: Any, **options: Any) -> Scores:
        """How well the model predicts some rows, as means and row by row. Missing values are summed out.

        Columns and levels are matched by name. Other columns are ignored, and an unknown level is refused.
        The model of an alignment also takes sequences, as `couplings` does, and gives each one's `log_weight`.
        """
        computing = _core.Computing()
        if _core.is_family(self._core) and holds_sequences(data):
            runner = take_runner(options)
            configure("score", options, computing)
            return _finished(Scores(_core.score_sequences(runner, self._core, alignment_of(runner, data))))
        runner, observed = self._observe("score", data, options, computing)
        return self._scores(runner, observed.data, computing)

    def _scores(self, runner: _core.Runner, data: _core.Data, computing: _core.Computing) -> Scores:
        return _finished(Scores(_core.score(runner, self._core, data, computing)))

    def sample(self, rows: int, given: Optional[Mapping[Any, Any]] = None, **options: Any) -> Any:
        """Independent rows from the model, given any variables' values, in the form of the data that were fitted.

        The same `seed`, which is 1 by default, gives the same rows. `sweeps` sets the length of any Gibbs chains.
        """
        runner, computing = take_runner(options), _core.Computing()
        configure("sample", options, computing)
        cell = [] if given is None else cell_of(given, self._name_of)
        draws, notes, warnings = _core.sample(runner, self._core, whole_number("rows", rows, 0, 2**53), cell, computing)
        log(notes)
        warn(all_worded(warnings))
        return _frames.assemble(self._origin.container, list(self._names), _frames.decoded(draws, self._choices))

    def impute(self, data: Any, draw: bool = False, **options: Any) -> Any:
        """A copy of the data, with their index and other columns, in which each missing value is its likeliest level.

        With `draw`, a row's missing values are drawn jointly instead: repeat it with several seeds for multiple
        imputation. That splits a row with a count into one for each different result.
        """
        computing = _core.Computing()
        runner, observed = self._observe("impute", data, options, computing)
        completed, origins, notes, warnings = _core.impute(runner, self._core, observed.data, bool(draw), computing)
        log(notes)
        warn(all_worded(warnings))
        return Completion(observed, completed, origins).result(list(self._codings.values()))

    def query(self, given: Optional[Mapping[Any, Any]] = None, joint: Any = None, most_probable: bool = False,
              **options: Any) -> Answer:
        """Each variable's probabilities, given the values of some: `query({"smoke": "yes"}).marginals["cough"]`.

        `joint` names variables whose joint distribution is wanted, as a table. With `most_probable`, the answer
        also has the most probable state of all the variables.
        """
        runner, computing = take_runner(options), _core.Computing()
        configure("query", options, computing)
        cell = [] if given is None else cell_of(given, self._name_of)
        raw = _core.query(runner, self._core, cell, self._names_of(joint), bool(most_probable), computing)
        return _finished(self._answer(raw, most_probable))

    def _answer(self, raw: dict[str, Any], has_state: bool) -> Answer:
        codings, values = self._codings, self._values
        return Answer(
            raw,
            evidence={codings[name].key: values[name][level] for name, level in raw["evidence"]},
            marginals={codings[name].key: {values[name][level]: share for level, share in shares}
                       for name, shares, _ in raw["marginals"]},
            joint=self._cell_table(raw["joint"]) if raw["joint"] else None,
            most_probable={codings[name].key: values[name].get(level)
                           for name, _, level in raw["marginals"]} if has_state else None,
            most_probable_log_weight=raw["most_probable_log_weight"] if has_state else None)

    def mutants(self, mutants: Any = None, sequence: Any = None, **options: Any) -> Any:
        """mutant, effect: the changes in log-probability under the model of an alignment.

        `mutants` is a list such as ["A23G", "A23G,L40F"], and by default every single substitution. `sequence` is
        the aligned sequence to mutate, as a string, and by default the focus. Either may be a file's path.
        """
        runner = take_runner(options)
        configure("mutants", options)
        table, notes, warnings = _core.mutants(runner, self._core, one_sequence(runner, sequence), mutant_list(mutants))
        warn(all_worded(warnings + notes))
        return _frames.table(table)

    def potts_parameters(self) -> tuple[np.ndarray, np.ndarray]:
        """The fields[site, letter] and couplings[pair, letter, letter] of the model of an alignment.

        The pairs are in the order of `numpy.triu_indices(sites, 1)`, and the letters in that of `variables`.
        """
        fields = _core.potts_array(self._core, False).reshape(len(self._levels), -1)
        return fields, _core.potts_array(self._core, True).reshape(-1, fields.shape[1], fields.shape[1])

    def fitted_counts(self, data: Any, margin: Any = None, **options: Any) -> FittedCounts:
        """Observed and fitted counts with their residuals, for the whole table or for the variables in `margin`."""
        computing = _core.Computing()
        runner, observed = self._observe("fitted_counts", data, options, computing)
        raw = _core.fitted_counts(runner, self._core, observed.data, self._names_of(margin), computing)
        return _finished(FittedCounts(raw, table=self._cell_table(raw["table"])))

    def report(self, data: Any = None, title: str = "Model", groups: Optional[Mapping[Any, Any]] = None,
               **options: Any) -> Report:
        """A web page about the model, which is checked against any data. `groups` is as in `to_svg`."""
        computing, options = _core.Computing(), {"memory": 1, **options}
        if data is None:
            runner, rows = take_runner(options), None
            configure("report", options, computing)
        else:
            runner, observed = self._observe("report", data, options, computing)
            rows = observed.data
        raw = _core.report(runner, self._core, rows, label_of(title), computing, self._groups_of(groups))
        return _finished(Report(raw))

    def save(self, folder: Path, force: bool = False) -> None:
        """Writes a model folder, which the program and R open too. It replaces one only with `force`."""
        self._core.save(_runner(), path_bytes(folder), bool(force))

    def export(self, path: Path, format: Optional[str] = None, force: bool = False) -> None:
        """Writes a file for another program, in the format that its name ends with, such as .uai or .graphml."""
        options = _core.ExportOptions()
        configure("export", {"format": format}, options)
        warn(all_worded(self._core.export(_runner(), path_bytes(path), options, bool(force))))

    def __getstate__(self) -> dict[str, Any]:
        return {"files": self._core.to_files(_runner()), "origin": self._origin}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._core, self._origin = _core.Model.from_files(_runner(), state["files"]), state["origin"]

    def __copy__(self) -> Model:
        return self

    def __deepcopy__(self, memo: object) -> Model:
        return self

    def __repr__(self) -> str:
        return _display.as_text(self._core)

    def _repr_html_(self) -> str:
        return _display.as_html(self._core, self.to_svg())


def load(path: Path) -> Model:
    """Opens a model folder that any release of hopfit saved, or a .uai file.

    The folder holds levels as text. Those that spell numbers, or False and True, come back as such.
    """
    model = Model(_core.Model.load(_runner(), path_bytes(path)))
    warn(model.warnings)
    return model


def compare(*models: Model, names: Optional[Sequence[str]] = None) -> Any:
    """The analysis of deviance of full-likelihood fits to the same data: a row for each, against the one before."""
    if not all(isinstance(model, Model) for model in models):
        raise TypeError("compare() takes models, as in compare(smaller, larger)")
    labels = [f"model {i + 1}" for i in range(len(models))] if names is None else [label_of(name) for name in names]
    if len(models) < 2 or len(labels) != len(models):
        raise TypeError("compare() takes two or more models, and as many `names` if any")
    rows, notes = _core.compare(_runner(), [model._core for model in models], labels)
    warn(all_worded(notes))
    return _frames.table([("model", labels), *((key, np.array([row[key] for row in rows])) for key in rows[0])])
