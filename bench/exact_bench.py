"""The maximum of the full likelihood: against R's loglin, and against the time allowed for wide lattices."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Iterator

from harness import Bench, Result


def fit(bench: Bench, data: Path, lattice: str) -> float:
    return bench.time("fit", data, "--lattice", lattice, "--method", "exact", "--out", "exact", "--force")


def run(bench: Bench) -> Iterator[Result]:
    ladder = bench.simulate("ladder", "--lattice", "2x11", "--rows", 10_000)
    loglin = bench.peer("loglin_whole.R", ladder / "data.csv", ladder / "model.txt")
    seconds = fit(bench, ladder / "data.csv", "2x11")
    deviance = json.loads((bench.work / "exact" / "run.json").read_text())["deviance"]
    if abs(deviance - loglin["deviance"]) > 0.01:
        raise AssertionError(f"loglin's deviance is {loglin['deviance']}, and hopfit's {deviance}")
    yield Result("exact, 2x11 lattice", seconds, "R loglin without reading", loglin["fit"], 100)

    square = bench.simulate("square", "--lattice", "10x10", "--rows", 10_000) / "data.csv"
    yield Result("exact, 10x10 lattice", fit(bench, square, "10x10"), "the time allowed", 1, 1)
    usps = fit(replace(bench, repeats=1), bench.data("wide/usps/train.csv"), "16x16")
    yield Result("exact, usps 16x16 lattice", usps, "the time allowed", 120, 1)
