"""The simulated problems of bench/paper.py, and repeated fits of them by the real program."""

import itertools
import json
import os
import random
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Sequence

import numpy as np
from numpy.typing import NDArray

from harness import Bench
from learned_graphs import read_rows

Array = NDArray[np.float64]
Method = tuple[str, ...]  # options of `hopfit fit`

RANDOM_GRAPH = "random graph"
STRENGTHS = {"weak": 0.25, "strong": 0.7}


def textbook_methods(merge: str) -> dict[str, Method]:
    local = {name: ("--method", name, "--merge", merge) for name in ("pseudo", "one-hop", "two-hop")}
    return {**local, "exact": ("--method", "exact")}


class Fit(NamedTuple):
    estimates: dict[str, float]  # by term, since every variable is binary
    std_errors: dict[str, float]
    exists: bool  # every region had a finite maximum
    seconds: float


def fit(bench: Bench, data: Path, *options: object) -> Fit:
    with tempfile.TemporaryDirectory(dir=bench.work) as folder:
        out = Path(folder) / "fit"
        bench.hopfit("fit", data, *options, "--threads", 1, "--out", out)
        rows = read_rows(out / "parameters.csv")
        return Fit(
            {row["term"]: float(row["estimate"]) for row in rows},
            {row["term"]: float(row["std_error"].replace("NA", "nan")) for row in rows},
            all(row["prior"] != "boundary" for row in read_rows(out / "regions.csv")),
            json.loads((out / "run.json").read_text(encoding="utf-8"))["seconds"]["fit"],
        )


def write_random_graph(path: Path) -> None:
    """A random tree on 100 vertices and 26 more random edges: connected, with a mean degree of 2.5."""
    draw = random.Random(1)
    edges = {(draw.randrange(v), v) for v in range(1, 100)}
    edges |= set(draw.sample(sorted(set(itertools.combinations(range(100), 2)) - edges), 26))
    path.write_text("".join(f"v{u},v{v}\n" for u, v in sorted(edges)), encoding="utf-8")


@dataclass
class Trials:
    """The errors of each method, with a row for each replicate and a column for each parameter."""

    errors: dict[str, Array]
    exists: dict[str, float]  # the share of the replicates


class Truth:
    """A model whose spin fields and couplings are drawn from U(-strength, strength)."""

    def __init__(self, bench: Bench, graph: str, strength: float, seed: int = 1) -> None:
        self.bench = bench
        self.folder = Path(tempfile.mkdtemp(dir=bench.work)) / "truth"
        shape: tuple[object, ...] = ("--lattice", graph)
        if graph == RANDOM_GRAPH:
            shape = ("--graph", self.folder.with_name("graph.txt"))
            write_random_graph(self.folder.with_name("graph.txt"))
        bench.hopfit(
            "simulate",
            *shape,
            "--coding",
            "spin",
            "--strength",
            strength,
            "--rows",
            1,
            "--seed",
            seed,
            "--out",
            self.folder,
        )
        rows = read_rows(self.folder / "parameters.csv")
        self.variables = list(
            dict.fromkeys(row["variable"] for row in read_rows(self.folder / "variables.csv"))
        )
        self.terms = [row["term"] for row in rows]
        self.scopes = [[self.variables.index(name) for name in term.split(":")] for term in self.terms]
        self.theta = np.array([float(row["estimate"]) for row in rows])

    def fit(self, data: Path, method: Method) -> Fit:
        return fit(self.bench, data, "--model", self.folder / "model.txt", *method)

    def sample(self, rows: int, seed: int) -> Path:
        path = self.folder.with_name(f"{rows}-{seed}.hpk")
        self.bench.hopfit(
            "sample", self.folder, "--rows", rows, "--seed", seed, "--threads", 1, "--out", path
        )
        return path

    def expected_table(self, rows: int) -> Path:
        """Every state with its expected count, so that a fit's information matrices are the exact ones."""
        states = np.array(list(itertools.product((0, 1), repeat=len(self.variables))))
        weights = np.exp(
            sum(theta * states[:, scope].prod(axis=1) for theta, scope in zip(self.theta, self.scopes))
        )
        path = self.folder.with_name("expected.csv")
        np.savetxt(
            path,
            np.column_stack([states, np.rint(rows * weights / weights.sum())]),
            fmt="%d",
            delimiter=",",
            header=",".join([*self.variables, "count"]),
            comments="",
        )
        return path

    def trials(self, rows: int, replicates: int, methods: dict[str, Method]) -> Trials:
        """Every method on the same samples. A parameter of a column that came out constant counts as 0."""

        def replicate(number: int) -> list[Fit]:
            data = self.sample(rows, 1000 * rows + number)
            fits = [self.fit(data, method) for method in methods.values()]
            data.unlink()
            return fits

        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            by_method = dict(zip(methods, zip(*pool.map(replicate, range(replicates)))))
        return Trials(
            {name: self._errors(fits) for name, fits in by_method.items()},
            {
                name: float(np.mean([one.exists and len(one.estimates) == len(self.terms) for one in fits]))
                for name, fits in by_method.items()
            },
        )

    def _errors(self, fits: Sequence[Fit]) -> Array:
        return np.array([[one.estimates.get(term, 0.0) for term in self.terms] for one in fits]) - self.theta


class LatticeDivergence:
    """The KL divergence from a square binary lattice, by transfer matrices that share nothing with hopfit."""

    def __init__(self, truth: Truth, side: int) -> None:
        self.truth, self.side = truth, side
        self.index = {tuple(scope): j for j, scope in enumerate(truth.scopes)}
        self.true_log_z = self.log_z(truth.theta)
        steps = 1e-4 * np.eye(len(truth.theta))
        self.means = (
            np.array([self.log_z(truth.theta + h) - self.log_z(truth.theta - h) for h in steps]) / 2e-4
        )

    def __call__(self, error: Array) -> float:
        return self.log_z(self.truth.theta + error) - self.true_log_z - float(error @ self.means)

    def log_z(self, theta: Array) -> float:
        """The table is over the last `side` sites: the oldest is above the new one, the newest beside it."""

        def odds(*scope: int) -> float:
            return float(np.exp(theta[self.index[scope]])) if scope in self.index else 1.0

        table = np.zeros(2**self.side)
        table[0] = 1
        total = 0.0
        for v in range(self.side**2):
            above = table.reshape(2, -1)
            raised = (above[0] + above[1] * odds(v - self.side, v)) * odds(v)
            raised[1::2] *= odds(v - 1, v)
            table = np.column_stack([above[0] + above[1], raised]).ravel()
            total += np.log(table.sum())
            table /= table.sum()
        return total
