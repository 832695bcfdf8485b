#!/usr/bin/python3
"""Errors, interval coverage, memory and the dry run's forecasts on large simulated problems.

Prints a table, and exits with 1 if a figure is outside its limits. Needs numpy and pandas.
"""

import argparse
import itertools
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

import numpy as np
import pandas as pd

from harness import ROOT, Bench


class Figure(NamedTuple):
    name: str
    value: float
    least: float
    most: float


class Run(NamedTuple):
    squared_error: float
    coverage: float
    seconds: float
    megabytes: float


def fit(bench: Bench, truth: Path, data: Path, *options: str) -> Run:
    start = time.perf_counter()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", str(bench.program), "fit", str(data), "--model",
                           str(truth / "model.txt"), "--out", "fit", "--force", *options],
                          cwd=bench.work, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    both = pd.read_csv(bench.work / "fit/parameters.csv", dtype={"levels": str}).merge(
        pd.read_csv(truth / "parameters.csv", dtype={"levels": str}), on=["term", "levels"], suffixes=("", "_true"))
    error = both["estimate"] - both["estimate_true"]
    return Run((error ** 2).mean(), (error.abs() < 1.96 * both["std_error"]).mean(), seconds,
               int(done.stderr.split()[-1]) * 1024 / 1e6)


def forecast(bench: Bench, case: str, run: Run, *arguments: object) -> Iterator[Figure]:
    text = bench.hopfit("fit", *arguments, "--dry-run", "--threads", 1)
    units = {"s": 1, "min": 60, "MB": 1, "GB": 1000}
    for what, actual in [("time", run.seconds), ("memory", run.megabytes)]:
        (number, unit), = re.findall(rf"^  {what} +([\d.]+) (\w+)", text, re.MULTILINE)
        yield Figure(f"{case}: forecast {what} / actual ({actual:.3g})", float(number) * units[unit] / actual, 0.5, 2)


def edges_with_a_hub(vertices: int, hub_degree: int) -> str:
    """Preferential attachment with two edges a vertex, and more to vertex 0 until it has the degree."""
    chance = random.Random(1)
    edges, ends = {(0, 1)}, [0, 1]
    for v in range(2, vertices):
        for w in {chance.choice(ends), chance.choice(ends)}:
            edges.add((w, v))
            ends += [v, w]
    while sum(a == 0 for a, _ in edges) < hub_degree:
        edges.add((0, chance.randrange(1, vertices)))
    return "".join(f"v{a},v{b}\n" for a, b in sorted(edges))


def hard_graphs(bench: Bench) -> Iterator[Figure]:
    (bench.work / "scale-free.csv").write_text(edges_with_a_hub(10_000, 500))
    cases = {"scale-free, 10,000 vertices": ["--graph", "scale-free.csv"],
             "32x32, 5 levels": ["--lattice", "32x32", "--levels", "5"]}
    for (graph, model), rows in itertools.product(cases.items(), [2000, 10_000]):
        case = f"{graph}, N = {rows}"
        truth = bench.simulate(case, *model, "--rows", rows)
        pseudo = fit(bench, truth, truth / "data.csv", "--method", "pseudo")
        default = fit(bench, truth, truth / "data.csv", "--threads", "1")
        yield Figure(f"{case}: squared error / pseudo's", default.squared_error / pseudo.squared_error, 0, 1.01)
        yield Figure(f"{case}: MB", default.megabytes, 0, 1000)
        if "--lattice" in model:
            yield Figure(f"{case}: shrunk regions", pd.read_csv(bench.work / "fit/regions.csv")["shrunk"].sum(), 0, 0)
        yield from forecast(bench, case, default, truth / "data.csv", "--model", truth / "model.txt")


def missing_values(bench: Bench) -> Iterator[Figure]:
    (bench.work / "pairs.csv").write_text("".join(f"v{a},v{b}\n" for a, b in itertools.combinations(range(31), 2)))
    holes = bench.work / "holes.csv"
    for graph, model in {"24x24": ["--lattice", "24x24"], "31 with all pairs": ["--graph", "pairs.csv"]}.items():
        scaled_errors = []
        for rows in [4000, 32_000]:
            complete, holed = [], []
            for seed in range(4):
                truth = bench.work / "truth"
                bench.hopfit("simulate", *model, "--rows", rows, "--seed", seed, "--out", truth, "--force")
                data = pd.read_csv(truth / "data.csv", dtype="Int8")
                data.mask(np.random.default_rng(seed).random(data.shape) < 0.1).to_csv(holes, index=False)
                complete.append(fit(bench, truth, truth / "data.csv"))
                holed.append(fit(bench, truth, holes, "--threads", "1"))
            whole, part = (Run(*np.mean(runs, axis=0)) for runs in (complete, holed))
            case = f"{graph}, N = {rows}"
            yield Figure(f"{case}: coverage", whole.coverage, 0.93, 0.97)
            case += ", 10% missing"
            yield Figure(f"{case}: coverage", part.coverage, 0.93, 0.97)
            yield Figure(f"{case}: squared error / complete data's", part.squared_error / whole.squared_error, 1, 1.5)
            yield from forecast(bench, case, holed[-1], holes, "--model", truth / "model.txt")
            scaled_errors.append(rows * part.squared_error)
        yield Figure(f"{graph}, 10% missing: N x squared error, larger / smaller N",
                     scaled_errors[1] / scaled_errors[0], 0.7, 1.3)


PARTS: dict[str, Callable[[Bench], Iterator[Figure]]] = {"graphs": hard_graphs, "missing": missing_values}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "hopfit")
    arguments = parser.parse_args()
    missed = False
    print("| figure | value | limits |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="hopfit-bench-") as work:
        bench = Bench(arguments.program.resolve(), ROOT.parent / "shared", Path(work), 1, False)
        for part in [arguments.only] if arguments.only else PARTS:
            for name, value, least, most in PARTS[part](bench):
                within = least <= value <= most
                missed |= not within
                print(f"| {name} | {value:.4g} | {least:g} to {most:g}{'' if within else ', MISSED'} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
