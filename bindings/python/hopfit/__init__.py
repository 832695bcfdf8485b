"""Discrete Markov random fields and log-linear models for categorical data.

    model = hopfit.fit(frame, "a*b + b*c")    # or hopfit.learn(frame), to find the graph
    model.parameters, model.edges
    model.query({"a": "yes"}), model.score(frame), model.sample(1000), model.impute(frame)
"""

from typing import TYPE_CHECKING

from ._core import version as __version__
from .errors import HopfitError, HopfitWarning, InputError, RunError
from .fitting import couplings, fit, groups, learn, read
from .model import Model, compare, load
from .results import Answer, FittedCounts, GroupComparison, Report, Scores

__all__ = ["Answer", "FittedCounts", "GroupComparison", "HopfitError", "HopfitWarning", "InputError", "Model", "Report",
           "RunError", "Scores", "__version__", "compare", "couplings", "fit", "groups", "learn", "load", "read"]

if TYPE_CHECKING:
    from .estimator import MarkovRandomField as MarkovRandomField  # noqa: F401
else:
    def __getattr__(name: str) -> object:
        """The estimator needs scikit-learn, so it is imported when it is first used."""
        if name != "MarkovRandomField":
            raise AttributeError(f"module 'hopfit' has no attribute {name!r}")
        from . import estimator
        return estimator.MarkovRandomField
