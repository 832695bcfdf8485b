"""How often `hopfit learn` finds no edge among independent columns, whose rows may depend on each other."""

from typing import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from harness import Bench, Quality
from learned_graphs import read_rows

Rows = NDArray[np.int64]
Draw = Callable[[np.random.Generator, int, int], Rows]
RUNS = 20
WAVES = 10


def noise(random: np.random.Generator, rows: int, columns: int) -> Rows:
    return (random.random((rows, columns)) < 0.3).astype(np.int64)


def rare(random: np.random.Generator, rows: int, columns: int) -> Rows:
    return random.choice(4, (rows, columns), p=[0.7, 0.2, 0.08, 0.02])


def sticky(random: np.random.Generator, rows: int, columns: int) -> Rows:
    """Each column is a Markov chain down the rows, with autocorrelation 0.8."""
    return (np.cumsum(random.random((rows, columns)) < 0.1, axis=0) + random.integers(2, size=columns)) % 2


def panel(random: np.random.Generator, rows: int, columns: int) -> Rows:
    """The first column names the person, who has a lasting trait for each of the others."""
    traits = np.repeat(2 * random.normal(size=(rows // WAVES, columns)), WAVES, axis=0)
    answers = random.logistic(size=traits.shape) < traits
    return random.permutation(np.column_stack([np.arange(rows) // WAVES, answers]))


CASES: list[tuple[Draw, int, int]] = [
    (noise, 50, 200), (noise, 100, 200), (noise, 100, 1000), (noise, 300, 200), (noise, 500, 200),
    (noise, 1000, 200), (noise, 10_000, 200), (noise, 50, 10), (rare, 100, 50), (rare, 1000, 50),
    (sticky, 50, 30), (sticky, 200, 30), (sticky, 1000, 30), (sticky, 10_000, 30),
    (panel, 50, 20), (panel, 200, 20), (panel, 2000, 20), (panel, 10_000, 20),
]


def finds_no_edge(bench: Bench, data: Rows, *options: str) -> bool:
    names = ",".join(f"x{v}" for v in range(data.shape[1]))
    np.savetxt(bench.work / "null.csv", data, "%d", ",", header=names, comments="")
    bench.hopfit("learn", "null.csv", *options, "--out", "null", "--force")
    return not read_rows(bench.work / "null" / "edges.csv")


def run(bench: Bench) -> Iterator[Quality]:
    for draw, rows, columns in CASES:
        options = ("--cluster", "x0") if draw is panel else ()
        empty = sum(finds_no_edge(bench, draw(np.random.default_rng(seed), rows, columns), *options)
                    for seed in range(RUNS))
        yield Quality(f"{draw.__name__}, {rows} rows of {columns}: runs of {RUNS} without an edge", empty,
                      "nearly all", 17)
