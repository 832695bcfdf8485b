"""How often 95% intervals cover the truth when rows depend on each other, and false alarms when they do not."""

import csv
import json
from typing import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from harness import Bench, Quality

Rows = NDArray[np.int64]
RUNS = 20


def write_rows(bench: Bench, rows: Rows, first: str = "") -> None:
    """Columns x0, x1, ..., after one named `first`."""
    names = [first] * bool(first) + [f"x{v}" for v in range(rows.shape[1] - bool(first))]
    np.savetxt(bench.work / "rows.csv", rows, "%d", ",", header=",".join(names), comments="")


def lattice_weights(side: int, coupling: float) -> NDArray[np.float64]:
    path = np.eye(side, k=1) + np.eye(side, k=-1)
    return coupling * (np.kron(path, np.eye(side)) + np.kron(np.eye(side), path))


def draw_rows(random: np.random.Generator, rows: int, field: float, weights: NDArray[np.float64],
              levels: int = 2) -> Rows:
    """Independent rows, by Gibbs sampling. An edge is its weight times the product of scores from 0 to 1."""
    scores, x = np.linspace(0, 1, levels), random.integers(0, levels, (len(weights), rows))
    for v in list(range(len(weights))) * 15:
        near = np.flatnonzero(weights[v])
        sums = np.exp(np.outer(scores, field + weights[v, near] @ scores[x[near]])).cumsum(0)
        x[v] = (sums < random.random(rows) * sums[-1]).sum(0)
    return x.T


def sticky(random: np.random.Generator) -> Rows:
    fresh = np.where(random.random((1000, 30)) < 0.8, 0, np.arange(1000)[:, None])
    return np.take_along_axis(random.integers(0, 2, (1000, 30)), np.maximum.accumulate(fresh), 0)


def panel(random: np.random.Generator) -> Rows:
    rows = (random.logistic(size=(200, 10, 20)) < 2 * random.normal(size=(200, 1, 20))).reshape(-1, 20)
    return random.permutation(np.c_[np.arange(2000) // 10, rows])


def gibbs_chain(random: np.random.Generator) -> Rows:
    """One chain on a 10x10 lattice with main effects -1 and edges 0.5, read after each tenth of a sweep."""
    weights, rows = lattice_weights(10, 0.5), np.empty((10_000, 100), np.int64)
    x, noise = draw_rows(random, 1, -1, weights)[0].astype(float), random.logistic(size=10 * len(rows))
    for step, threshold in enumerate(noise):
        x[step % 100] = threshold < weights[step % 100] @ x - 1
        if step % 10 == 9:
            rows[step // 10] = x
    return rows


def coverage(bench: Bench, make: Callable[[np.random.Generator], Rows], truth: tuple[float, float], first: str,
             *options: str) -> float:
    covered = []
    for seed in range(RUNS // 2):
        write_rows(bench, make(np.random.default_rng(seed)), first)
        bench.hopfit("fit", "rows.csv", *options, "--out", "fitted", "--force")
        with open(bench.work / "fitted" / "parameters.csv", newline="") as file:
            covered += [abs(float(row["estimate"]) - truth[":" in row["term"]]) < 1.96 * float(row["std_error"])
                        for row in csv.DictReader(file)]
    return 100 * float(np.mean(covered))


def kept_ordinary(bench: Bench, rows: int, order: Callable[[Rows], Rows], *options: str) -> int:
    kept = 0
    for seed in range(RUNS):
        x = draw_rows(np.random.default_rng(seed), rows, -1.5, lattice_weights(4, 1))
        write_rows(bench, x[order(x)])
        bench.hopfit("fit", "rows.csv", "--formula", ".", *options, "--out", "fitted", "--force")
        kept += json.loads((bench.work / "fitted" / "run.json").read_text())["dependence"] != "serial"
    return kept


def between(case: str, value: float, least: float, most: float) -> Iterator[Quality]:
    yield Quality(case, value, "at least", least)
    yield Quality(case, value, "at most", most, True)


def run(bench: Bench) -> Iterator[Quality]:
    yield from between("% covered, 30 series", coverage(bench, sticky, (0, 0), "", "--formula", ".^2"), 92, 98)
    yield from between("% covered, a panel",
                       coverage(bench, panel, (0, 0), "person", "--formula", ".^2", "--cluster", "person"), 92, 98)
    yield from between("% covered, a Gibbs chain", coverage(bench, gibbs_chain, (-1, 0.5), "", "--lattice", "10x10"),
                       92, 98)
    orders: list[tuple[str, Callable[[Rows], Rows], tuple[str, ...]]] = [
        ("shuffled", lambda x: np.arange(len(x)), ()),
        ("sorted on one variable", lambda x: np.argsort(x[:, 5], kind="stable"), ()),
        ("sorted on all", lambda x: np.lexsort(x.T), ()),
        ("sorted on all, half of them dropped", lambda x: np.lexsort(x.T), ("--drop", "x8:x15")),
        ("sorted on their total", lambda x: np.argsort(x.sum(1), kind="stable"), ())]
    for rows in (100, 1000, 10_000):
        for name, order, options in orders:
            yield Quality(f"runs of {RUNS} with the ordinary errors, {rows} independent rows {name}",
                          kept_ordinary(bench, rows, order, *options), "at least", 19)
