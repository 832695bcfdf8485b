"""The level, the power and the speed of `hopfit groups`."""

import csv
import json
from typing import Iterator

import numpy as np

from dependence_bench import between, draw_rows, lattice_weights, write_rows
from harness import Bench, Quality, Result


def compare(bench: Bench, seed: int, levels: int, change: float) -> float:
    """Two 4x4 lattices of unequal sizes and main effects, whose edges agree but for x0:x1. Returns the overall p."""
    random, weights = np.random.default_rng(seed), lattice_weights(4, 0.7)
    first = draw_rows(random, 1500, -1, weights, levels)
    weights[0, 1] = weights[1, 0] = 0.7 + change
    second = draw_rows(random, 700, -1.6, weights, levels)
    write_rows(bench, np.c_[np.arange(2200) >= 1500, np.r_[first, second]], "group")
    # The tests do not use the pooled fit, so it may be the quickest.
    bench.hopfit("groups", "rows.csv", "--by", "group", "--lattice", "4x4", "--method", "pseudo", "--seed", seed,
                 "--out", "compared", "--force")
    return float(json.loads((bench.work / "compared" / "run.json").read_text())["overall_p_value"])


def differing(bench: Bench, seed: int) -> list[str]:
    compare(bench, seed, 2, 1.2)
    with open(bench.work / "compared" / "differences.csv", newline="") as file:
        return [row["term"] for row in csv.DictReader(file) if float(row["adjusted_p_value"]) <= 0.05]


def speed(bench: Bench) -> Result:
    """Personality items cut at the middle of their scale, by gender, in the complete rows."""
    table = np.genfromtxt(bench.data("wide/bfi/data.csv"), delimiter=",", skip_header=1, usecols=range(1, 27))
    table = table[~np.isnan(table).any(1)]
    write_rows(bench, np.c_[table[:, 25], table[:, :25] > 3].astype(np.int64), "gender")
    seconds = bench.time("groups", "rows.csv", "--by", "gender", "--resamples", 1000, "--out", "compared", "--force")
    peer = bench.peer("network_comparison.R", "rows.csv", 1000, 4)
    return Result("groups, 25 binary items", seconds, "NetworkComparisonTest, scaled from 4 of 1,000 permutations",
                  peer["seconds"], 20)


def run(bench: Bench) -> Iterator[Result | Quality]:
    for levels in (2, 6):
        rejected = np.mean([compare(bench, seed, levels, 0) <= 0.05 for seed in range(300)])
        yield from between(f"% of 300 runs that reject equal edges at 5%, {levels} levels", 100 * float(rejected), 2, 8)
    found = [differing(bench, seed) for seed in range(100)]
    yield Quality("% of runs that find the changed edge", sum("x0:x1" in terms for terms in found), "at least", 90)
    yield Quality("% of runs that find another", sum(bool(set(terms) - {"x0:x1"}) for terms in found))
    yield speed(bench)
