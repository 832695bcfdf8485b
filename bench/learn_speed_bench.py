"""The whole of `hopfit learn`, reading and refitting included, against IsingFit, mgm and bare glmnet paths."""

from typing import Iterator

from harness import Bench, Quality, Result
from learned_graphs import edge_f1, interactions


def run(bench: Bench) -> Iterator[Result | Quality]:
    for sides, levels, sampled in (("10x10", 2, 100), ("20x20", 2, 20), ("10x10", 4, 3)):
        truth = bench.simulate(f"learn-{sides}-{levels}", "--lattice", sides, "--levels", levels,
                               "--rows", 10_000)
        seconds = bench.time("learn", truth / "data.csv", "--out", "learned", "--force")
        peer = bench.peer("isingfit.R", truth / "data.csv", sampled)
        name = "bare glmnet paths with EBIC" + ("" if peer["parameters"] else f", scaled from {sampled} vertices")
        yield Result(f"learn, {sides} lattice, {levels} levels", seconds, name, peer["seconds"], 50)

    truth = bench.simulate("learn-wide", "--lattice", "100x100", "--rows", 10_000)
    seconds = bench.time("learn", truth / "data.csv", "--out", "learned", "--force")
    yield Quality("learn, 10,000 variables and rows: seconds on one core", seconds, "a minute", 60, True)
    yield Quality("learn, 10,000 variables and rows: edge F1",
                  edge_f1(interactions(bench.work / "learned"), interactions(truth)))

    for package, sides, levels, rows in (("IsingFit", "10x10", 2, 10_000), ("mgm", "4x4", 4, 3000)):
        data = bench.simulate(f"learn-{sides}-{levels}", "--lattice", sides, "--levels", levels,
                              "--rows", rows) / "data.csv"
        peer = bench.peer("network_packages.R", data, package)
        seconds = bench.time("learn", data, "--out", "learned", "--force")
        yield Result(f"learn, {sides} lattice, {levels} levels", seconds, f"{package} {peer['version']}",
                     peer["seconds"], 50)
