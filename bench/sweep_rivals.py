"""What stands beside each case of the sweep: a peer's time, or a limit that no program could beat."""

import json
import math
from pathlib import Path
from typing import Any, Callable, NamedTuple

import pandas as pd

from query_bench import PYTHON as AGRUM_PYTHON
from sweep_inputs import Input

SAMPLED_VERTICES = 6


class Rival(NamedTuple):
    name: str
    seconds: float
    is_limit: bool = False


Finder = Callable[[Input], Rival]
ANSWERS: dict[tuple[object, ...], Any] = {}


def once(ask: Callable[..., Any], *arguments: object) -> Any:
    if arguments not in ANSWERS:
        ANSWERS[arguments] = ask(*arguments)
    return ANSWERS[arguments]


def machine(given: Input) -> dict[str, float]:
    return json.loads(once(given.bench.tool, "machine_limits"))


def reading(given: Input) -> Rival:
    return Rival("pandas read_csv", once(given.bench.peer, "pandas_read.py", given.csv, "uint8")["read"])


def nodewise(given: Input) -> Rival:
    """The quickest pairwise pseudo-likelihood, on the complete and unweighted rows, without reading them."""
    peer = given.bench.peer
    if given.name == "lattice":
        return Rival("numpy pseudo", once(peer, "numpy_pseudo.py", given.csv, side(given))["fit_stacked"])
    arguments = (given.csv, given.pairs, 1, SAMPLED_VERTICES)
    return min(Rival("glmnet pseudo", once(peer, "glmnet_nodewise.R", *arguments)["fit"]),
               Rival("scikit-learn pseudo", min(once(peer, "sklearn_nodewise.py", *arguments).values())),
               key=lambda rival: rival.seconds)


def read_and(find: Finder) -> Finder:
    def both(given: Input) -> Rival:
        rival = find(given)
        return Rival(f"pandas, {rival.name}", reading(given).seconds + rival.seconds)
    return both


def rounds(count: int) -> Finder:
    def repeated(given: Input) -> Rival:
        rival = nodewise(given)
        return Rival(f"{count:,} rounds of {rival.name}", count * rival.seconds)
    return repeated


chained = rounds(25)  # R's mice makes five imputations by five rounds of the node-wise regressions
permuted = rounds(1000)  # a permutation test refits both groups, which together have all the rows


def side(given: Input) -> str:
    return str(given.shape.graph).partition("x")[0]


def loglin_regions(given: Input) -> Rival:
    return Rival("R loglin by region", once(given.bench.peer, "loglin_two_hop.R", given.csv, side(given), 32)["fit"])


def loglin(given: Input) -> Rival:
    return Rival("R loglin", once(given.bench.peer, "loglin_whole.R", given.csv, given.model)["fit"])


def loglin_table(given: Input) -> Rival:
    return Rival("R loglin, write.csv", given.bench.peer("loglin_whole.R", given.csv, given.model, "peer.csv")["fit"])


def isingfit(given: Input) -> Rival:
    return Rival("glmnet paths", given.bench.peer("isingfit.R", given.csv, 1)["seconds"])


def glasso(given: Input) -> Rival:
    return Rival("qgraph's polychoric EBICglasso",
                 given.bench.peer("ordinal_networks.R", given.ratings, "qgraph")["seconds"])


def potts_job(job: str, name: str) -> Finder:
    return lambda given: Rival(name, given.bench.peer("potts_jobs.py", job, given.potts))


def agrum(given: Input) -> Rival:
    (given.bench.work / "none.evid").write_text("0")
    return Rival("pyAgrum", given.bench.peer("agrum_marginals.py", given.uai, "none.evid",
                                             python=AGRUM_PYTHON)["seconds"])


def scipy_jobs(given: Input) -> dict[str, float]:
    return once(given.bench.peer, "scipy_model.py", given.truth, given.shape.levels)


def gibbs(chains: int, sweeps: int) -> Finder:
    return lambda given: Rival(f"scipy Gibbs, {chains} chains of {sweeps} sweeps",
                               chains * sweeps * scipy_jobs(given)["sweep"])


def sampling(given: Input) -> Rival:
    """As many sweeps as hopfit measured the need for, or 20 where its draws are exact; without writing."""
    sampler = json.loads((given.truth / "run.json").read_text())["sampler"]
    return gibbs(given.shape.rows, sampler.get("sweeps") or 20)(given)


def scoring(given: Input) -> Rival:
    """The pseudo-log-likelihood alone, of the complete rows."""
    return Rival("scipy", given.shape.rows * scipy_jobs(given)["score"])


def by_pandas(job: str, path: Callable[[Input], Path]) -> Finder:
    return lambda given: Rival(f"pandas, {job}", once(given.bench.peer, "pandas_jobs.py", job, path(given)))


def at_peak(given: Input, name: str, operations: float) -> Rival:
    return Rival(f"{name} at peak", operations / machine(given)["peak"], True)


def at_bandwidth(given: Input, name: str, size: float) -> Rival:
    return Rival(f"{name} at bandwidth", size / machine(given)["bandwidth"], True)


def parameter_rows(given: Input) -> pd.DataFrame:
    return pd.read_csv(given.truth / "parameters.csv")


def tree_cells(given: Input) -> int:
    """Of a binary strip's junction tree."""
    sides = [int(length) for length in str(given.shape.graph).split("x")]
    return math.prod(sides) * 2 ** (min(sides) + 1)


def folders_read(given: Input) -> Rival:
    return at_bandwidth(given, "the folders' bytes", sum(
        path.stat().st_size for folder in (given.independent, given.fitted) for path in folder.iterdir()))


def messages_moved(given: Input) -> Rival:
    """A message has a double for two cells. It is written on the way up, and read on the way down."""
    return at_bandwidth(given, "the tree's messages", 8 * tree_cells(given))


def all_pairs(given: Input) -> Rival:
    """One operation for each pair of indicators and 64 rows."""
    indicators = (~parameter_rows(given)["term"].str.contains(":")).sum()
    return at_peak(given, "counting all pairs", indicators ** 2 / 2 * given.shape.rows / 64)


def one_information(given: Input) -> Rival:
    """For each of P parameters, a multiply-add a cell on the way up and one down; then P^3 / 3 to factor the
    matrix and invert the factor."""
    parameters = len(parameter_rows(given))
    return at_peak(given, "one information matrix", 2 * parameters * tree_cells(given) + parameters ** 3 / 3)
