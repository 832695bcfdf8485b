"""Many levels and a dense graph, against glmnet and scikit-learn doing the same node-wise regressions."""

import itertools
from pathlib import Path
from typing import Iterator

from harness import Bench, Result

SAMPLED_VERTICES = 32


def compare(bench: Bench, case: str, data: Path, model: Path, header: bool) -> Iterator[Result]:
    arguments = (data, model, int(header), SAMPLED_VERTICES)
    peers = {"glmnet": bench.peer("glmnet_nodewise.R", *arguments)["fit"]}
    for solver, seconds in bench.peer("sklearn_nodewise.py", *arguments).items():
        peers[f"scikit-learn {solver}"] = seconds
    quickest = min(peers, key=peers.__getitem__)
    name = f"{quickest} without reading, scaled from {SAMPLED_VERTICES} vertices"
    for method, target in (("pseudo", 5), ("auto", 1)):
        seconds = bench.time("fit", data, *([] if header else ["--no-header"]), "--model", model,
                             "--method", method, "--out", "fit", "--force")
        yield Result(f"{method}, {case}", seconds, name, peers[quickest], target)


def run(bench: Bench) -> Iterator[Result]:
    lattice = bench.simulate("five-levels", "--lattice", "32x32", "--levels", 5, "--rows", 10_000)
    yield from compare(bench, "32x32 lattice, 5 levels", lattice / "data.csv", lattice / "model.txt", True)
    pairs = bench.work / "all-pairs.txt"
    pairs.write_text("".join(f"V{a},V{b}\n" for a, b in itertools.combinations(range(1, 101), 2)))
    jester = bench.data("density/jester/jester.train.data.gz")
    yield from compare(bench, "jester, all pairs", jester, pairs, False)
