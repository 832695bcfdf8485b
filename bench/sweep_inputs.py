"""The sweep's simulated inputs, each at a scale of 1 and of 10. A file is made when it is first asked for."""

import itertools
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np
import pandas as pd

import protein_checks
from harness import Bench
from learned_graphs import scale_free_edges, write_edges

Edges = list[tuple[int, int]]


class Shape(NamedTuple):
    graph: str | Edges  # a lattice's sides, or edges
    rows: int = 3000
    levels: int = 2
    options: tuple[object, ...] = ()


def square(side: int, scale: int) -> str:
    return "x".join([str(round(side * scale ** 0.5))] * 2)


def three_picks_each(vertices: int) -> Edges:
    chance = random.Random(1)
    return sorted({(min(v, w), max(v, w)) for v in range(vertices) for w in chance.sample(range(vertices), 3)
                   if w != v})


def cliques(count: int, size: int) -> Edges:
    return [(size * c + v, size * c + w) for c in range(count) for v, w in itertools.combinations(range(size), 2)]


SHAPES: dict[str, Callable[[int], Shape]] = {
    "lattice": lambda k: Shape(square(20, k)),
    "tall lattice": lambda k: Shape("6x6", rows=50_000 * k),
    "strip": lambda k: Shape(f"{8 * k}x8"),
    "wide strip": lambda k: Shape(f"{50 * k}x14"),
    "4-level lattice": lambda k: Shape(f"{6 * k}x6", levels=4),
    "tall 4-level lattice": lambda k: Shape("4x4", rows=20_000 * k, levels=4),
    "21-level ring": lambda k: Shape(str(6 * k), levels=21, options=("--periodic", "--strength", 0.3)),
    "21-level cliques": lambda k: Shape(cliques(k, 10), 20_000, 21, options=("--strength", 0.3)),
    "short 21-level ring": lambda k: Shape(str(round(3 * k ** 0.5)), levels=21, options=("--periodic",)),
    "questionnaire": lambda k: Shape("5x5", rows=300 * k),
    "3-D grid": lambda k: Shape(f"{6 * k}x6x6"),
    "random graph": lambda k: Shape(three_picks_each(150 * k)),
    "scale-free": lambda k: Shape(scale_free_edges(200 * k, 1)),
    "dense blocks": lambda k: Shape(cliques(k, 40)),
    "tall dense": lambda k: Shape(cliques(1, 31), rows=3200 * k),
    "three-way terms": lambda k: Shape([(v, v + step) for v in range(100 * k) for step in (1, 2)],
                                       options=("--order", 3)),
    "table": lambda k: Shape("2x7" if k == 1 else "17", options=() if k == 1 else ("--periodic",)),
    "small table": lambda k: Shape("2x3", rows=200 * k),
}


@dataclass
class Input:
    bench: Bench
    name: str
    scale: int

    @property
    def shape(self) -> Shape:
        return SHAPES[self.name](self.scale)

    @property
    def truth(self) -> Path:
        graph, rows, levels, options = self.shape
        source = ("--lattice", graph) if isinstance(graph, str) else (
            "--graph", write_edges(self.bench.work / "edges.csv", graph))
        return self.bench.simulate(f"{self.name} {self.scale}", *source, "--rows", rows, "--levels", levels, *options)

    @property
    def csv(self) -> Path:
        return self.truth / "data.csv"

    @property
    def model(self) -> Path:
        return self.truth / "model.txt"

    @property
    def pairs(self) -> Path:
        return self._file("pairs.csv", lambda path: pd.read_csv(self.truth / "edges.csv")[["from", "to"]].to_csv(
            path, index=False, header=False))

    @property
    def packed(self) -> Path:
        return self._file("data.hpk", lambda path: self.bench.hopfit("pack", self.csv, "--out", path))

    @property
    def holes(self) -> Path:
        """The data with 5% of the values missing."""
        return self._changed("holes.csv", lambda table, chance: table.mask(chance.random(table.shape) < 0.05, ""))

    @property
    def weighted(self) -> Path:
        return self._changed("weighted.csv", lambda table, chance: table.assign(w=chance.uniform(1, 5, len(table))))

    @property
    def clustered(self) -> Path:
        return self._changed("clustered.csv", lambda table, _: table.assign(site=table.index // 20))

    @property
    def grouped(self) -> Path:
        return self._changed("grouped.csv", lambda table, chance: table.assign(g=chance.integers(2, size=len(table))))

    @property
    def ratings(self) -> Path:
        """Scales from 0 to 4, each row the sum of four random rows."""
        return self._changed("ratings.csv", lambda table, chance: pd.DataFrame(
            table.to_numpy(int)[chance.integers(len(table), size=(4, len(table)))].sum(0), columns=table.columns))

    @property
    def alignment(self) -> Path:
        """A protein family of 1,000 sequences, whose pairs of sites grow with the scale."""
        return self._file("family.fasta", lambda path: protein_checks.write_fasta(
            path, protein_checks.simulate_family(1000, round(50 * self.scale ** 0.5), 1), protein_checks.PROTEIN))

    @property
    def potts(self) -> Path:
        return self._file("potts", lambda path: self.bench.hopfit("couplings", self.alignment, "--focus", "s0",
                                                                  "--out", path))

    @property
    def uai(self) -> Path:
        return self._file("model.uai", lambda path: self.bench.hopfit("export", self.truth, "--out", path))

    @property
    def fitted(self) -> Path:
        return self._exact_fit("fitted", "--model", self.model)

    @property
    def independent(self) -> Path:
        return self._exact_fit("independent", "--formula", ".")

    def _exact_fit(self, name: str, *terms: object) -> Path:
        return self._file(name, lambda path: self.bench.hopfit("fit", self.csv, *terms, "--method", "exact",
                                                               "--out", path))

    def _changed(self, name: str, change: Callable[[pd.DataFrame, np.random.Generator], pd.DataFrame]) -> Path:
        return self._file(name, lambda path: change(pd.read_csv(self.csv, dtype=str), np.random.default_rng(1))
                          .to_csv(path, index=False))

    def _file(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.bench.work / f"{self.name} {self.scale} {name}"
        if not path.exists():
            make(path)
        return path
