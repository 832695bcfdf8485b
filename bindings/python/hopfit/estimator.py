"""hopfit as a scikit-learn estimator."""

from __future__ import annotations

from typing import Any, Optional

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from . import _core
from ._messages import warn
from ._observed import Observed
from ._options import knows
from .errors import InputError
from .fitting import fit, learn
from .model import Model
from .results import Scores

_TERMS = ("formula", "model", "graph", "lattice")
_CRITERIA = {"pseudo": "pseudo_log_likelihood", "likelihood": "log_likelihood"}


def _without_unseen(runner: _core.Runner, model: Model, observed: Observed) -> Optional[_core.Data]:
    """The data with each level that the model lacks made missing, or None if they have no such level."""
    columns = {column[0]: column for column in observed.columns}
    unseen: list[str] = []
    for variable, (name, levels) in enumerate(observed.data.variables()):
        known, codes = model._levels.get(name, levels), observed.data.codes(variable)
        recoding = np.array([known.index(level) if level in known else -1 for level in levels] + [-1], np.int32)
        unseen += [f"{name}={levels[code]!r}" for code in np.unique(codes) if code >= 0 > recoding[code]]
        columns[name] = (name, _core.Kind.factor, recoding[codes], -1, known)
    if not unseen:
        return None
    warn([f"The fit never saw {', '.join(unseen[:8])}, which the score takes as missing. To score every level, make "
          "the columns categorical or give `levels`."])
    options = _core.DataOptions()
    for role, name in (("count", observed.options.count), ("weights", observed.options.weights)):
        options.set(role, name)
    return _core.Data(runner, observed.source.rows, list(columns.values()), options)


class MarkovRandomField(BaseEstimator):
    """A density estimator for categorical data, for `cross_val_score`, `GridSearchCV` and the like.

    Parameters
    ----------
    formula, model, graph, lattice
        The terms, as for `hopfit.fit`. With none of them, the graph is learned.
    criterion : "pseudo" or "likelihood"
        What `score` measures. The log-likelihood is the better guide, but is out of reach on large dense graphs.
    **options
        Any option of `hopfit.fit` or `hopfit.learn`. A search may vary those that are not given here too.

    Attributes
    ----------
    model_ : hopfit.Model
    """

    def __init__(self, formula: Optional[str] = None, *, model: Any = None, graph: Any = None, lattice: Any = None,
                 criterion: str = "pseudo", **options: Any) -> None:
        self.formula, self.model, self.graph, self.lattice = formula, model, graph, lattice
        self.criterion = criterion
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with the options that were given."""
        return {**{name: getattr(self, name) for name in (*_TERMS, "criterion")}, **self._options}

    def set_params(self, **params: Any) -> MarkovRandomField:
        """Sets parameters and options, which `fit` checks."""
        for name, value in params.items():
            if name in (*_TERMS, "criterion"):
                setattr(self, name, value)
            else:
                self._options = {**self._options, name: value}
        return self

    def _with_weights(self, options: dict[str, Any], sample_weight: Any) -> dict[str, Any]:
        if self.criterion not in _CRITERIA:
            raise InputError(f"`criterion` is {self.criterion!r}; give 'pseudo' or 'likelihood'")
        return options if sample_weight is None else {**options, "weights": np.asarray(sample_weight)}

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> MarkovRandomField:
        """`y` is ignored, and `sample_weight` holds survey weights."""
        terms = {name: getattr(self, name) for name in _TERMS if getattr(self, name) is not None}
        options = self._with_weights(self._options, sample_weight)
        self.model_ = fit(X, **terms, **options) if terms else learn(X, **options)
        self.n_features_in_ = len(self.model_._origin.names)
        self.__dict__.pop("feature_names_in_", None)
        if hasattr(X, "columns") and all(isinstance(key, str) for key in X.columns):
            self.feature_names_in_ = np.array(X.columns, object)
        return self

    def _scores(self, X: Any, sample_weight: Any) -> Scores:
        check_is_fitted(self)
        options = {name: value for name, value in self._options.items()
                   if name in ("threads", "seed") or knows(_core.DataOptions, name)}
        computing = _core.Computing()
        runner, observed = self.model_._observe("score", X, self._with_weights(options, sample_weight), computing)
        try:
            scores = self.model_._scores(runner, observed.data, computing)
        except InputError:
            data = _without_unseen(runner, self.model_, observed)
            if data is None:
                raise
            scores = self.model_._scores(runner, data, computing)
        if scores[_CRITERIA[self.criterion]] is None:
            raise InputError("this model's log-likelihood is out of reach; use criterion='pseudo'")
        return scores

    def score_samples(self, X: Any) -> np.ndarray:
        """Each row's score in nats. A level that the fit never saw is taken as missing, with a warning."""
        return self._scores(X, None)[_CRITERIA[self.criterion]]

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """The mean of `score_samples` over the observations. Higher is better."""
        return self._scores(X, sample_weight)["mean_" + _CRITERIA[self.criterion]]

    def sample(self, n_samples: int = 1, random_state: Optional[int] = None) -> Any:
        """Rows from the fitted model. Without a `random_state`, each call gives new ones."""
        check_is_fitted(self)
        seed = np.random.randint(2**31) if random_state is None else random_state
        return self.model_.sample(n_samples, seed=seed)
