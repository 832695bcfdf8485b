"""Every command on many kinds of input, at two sizes. Ten times the variables should take ten times as long."""

import random
from pathlib import Path
from typing import Callable, Iterator

import numpy as np
import pandas as pd

from accuracy import scale_free_edges
from harness import Bench, Quality

ROWS = 3000
MOST_GROWTH = 13


def random_edges(vertices: int) -> str:
    chance = random.Random(1)
    return "".join(f"v{v},v{w}\n" for v in range(vertices) for w in chance.sample(range(vertices), 3) if w != v)


def triangle_edges(vertices: int) -> str:
    return "".join(f"v{v},v{v + step}\n" for v in range(vertices - 2) for step in (1, 2))


def block_edges(vertices: int) -> str:
    return "".join(f"v{v},v{w}\n" for v in range(vertices) for w in range(v - v % 40, v))


def from_edges(bench: Bench, text: str, *options: object) -> list[object]:
    (bench.work / "edges.csv").write_text(text)
    return ["--graph", "edges.csv", *options]


# Each gives the options of `simulate` at a scale of 1 or 10.
MODELS: dict[str, Callable[[Bench, int], list[object]]] = {
    "lattice": lambda _, k: ["--lattice", f"{20 * k}x40"],
    "lattice, 4 levels": lambda _, k: ["--lattice", f"{10 * k}x10", "--levels", 4, "--periodic"],
    "ring, 21 levels": lambda _, k: ["--lattice", 8 * k, "--levels", 21, "--periodic", "--strength", 0.3],
    "3-D grid": lambda _, k: ["--lattice", f"{6 * k}x6x6", "--periodic"],
    "random graph": lambda bench, k: from_edges(bench, random_edges(300 * k)),
    "scale-free": lambda bench, k: from_edges(bench, scale_free_edges(300 * k, 0)),
    "dense blocks": lambda bench, k: from_edges(bench, block_edges(80 * k)),
    "three-way terms": lambda bench, k: from_edges(bench, triangle_edges(1000 * k), "--order", 3),
}


def commands(truth: Path, everything: bool) -> dict[str, list[object]]:
    data, out = truth / "data.csv", ["--out", "out", "--force"]
    fit: list[object] = ["--model", truth / "model.txt", *out]
    listed: dict[str, list[object]] = {"fit": ["fit", data, *fit], "pseudo": ["fit", data, *fit, "--method", "pseudo"]}
    if not everything:
        return listed
    table = pd.read_csv(data, dtype="Int8")
    chance = np.random.default_rng(1)
    table.mask(chance.random(table.shape) < 0.05).to_csv(truth / "holes.csv", index=False)
    table.assign(w=chance.uniform(1, 5, len(table))).to_csv(truth / "weighted.csv", index=False)
    return listed | {
        "fit with weights": ["fit", truth / "weighted.csv", *fit, "--weights", "w"],
        "fit with 5% missing": ["fit", truth / "holes.csv", *fit],
        "fit by EM": ["fit", truth / "holes.csv", *fit, "--missing", "em"],
        "bp": ["fit", data, *fit, "--method", "bp"],
        "joint-pseudo": ["fit", data, *fit, "--method", "joint-pseudo"],
        "pack": ["pack", data, "--out", "out.hpk", "--force"],
        "sample": ["sample", truth, "--rows", ROWS, "--out", "out.csv"],
        "score": ["score", truth, data],
        "query": ["query", truth],
        "impute": ["impute", truth, truth / "holes.csv", "--out", "out.csv"],
        "export": ["export", truth, "--out", "out.uai"],
        "report": ["report", truth, "--data", data, "--out", "out.html"],
    }


def run(bench: Bench) -> Iterator[Quality]:
    for model, options in MODELS.items():
        small, large = (commands(bench.simulate(f"{model} {scale}", *options(bench, scale), "--rows", ROWS),
                                 model == "lattice") for scale in (1, 10))
        for name, command in small.items():
            before, after = bench.time(*command), bench.time(*large[name])
            yield Quality(f"{model}, {name}: {before:.3g} s, then {after:.3g} s", after / before,
                          "ten times, and noise", MOST_GROWTH, lower_is_better=True)
