"""Small models worked out state by state, independently of the program."""

import itertools
from pathlib import Path
from typing import Any, Sequence

import numpy as np
from numpy.typing import NDArray

import support


def log_probabilities(folder: Path, names: Sequence[str], levels: Sequence[Sequence[str]]) -> NDArray[np.float64]:
    """A model folder's whole distribution, with the axes and levels in the order given."""
    table = np.zeros([len(choices) for choices in levels])
    for (term, at), parameter in support.read_parameters(folder).items():
        cell: list[Any] = [slice(None)] * len(names)
        for name, level in zip(term.split(":"), at.split(":")):
            axis = names.index(name)
            cell[axis] = levels[axis].index(level)
        table[tuple(cell)] += parameter.estimate
    return np.asarray(table - np.logaddexp.reduce(table.ravel()))


class RandomModel:
    """Parameters from U(-strength, strength) in baseline coding. The variables are x0, x1, ..."""

    def __init__(self, levels: Sequence[int], generators: Sequence[Sequence[int]], strength: float, seed: int):
        self.random = np.random.default_rng(seed)
        self.names = [f"x{v}" for v in range(len(levels))]
        self.text = "".join(",".join(self.names[v] for v in generator) + "\n" for generator in generators)
        self.truth: dict[tuple[str, str], float] = {}
        terms = {subset for generator in generators for size in range(1, len(generator) + 1)
                 for subset in itertools.combinations(sorted(generator), size)}
        table = np.zeros(levels)
        for term in sorted(terms):
            for at in itertools.product(*(range(1, levels[v]) for v in term)):
                value = self.random.uniform(-strength, strength)
                self.truth[":".join(self.names[v] for v in term), ":".join(map(str, at))] = value
                table[tuple(at[term.index(v)] if v in term else slice(None) for v in range(len(levels)))] += value
        self.probabilities = np.exp(table) / np.exp(table).sum()

    def draw(self, rows: int) -> NDArray[np.int64]:
        states = self.random.choice(self.probabilities.size, rows, p=self.probabilities.ravel())
        return np.column_stack(np.unravel_index(states, self.probabilities.shape))


def lattice(side: int) -> list[tuple[int, int]]:
    return [(v, w) for v in range(side * side) for w in (v + 1, v + side)
            if w < side * side and (w == v + side or w % side)]


def as_csv(names: Sequence[str], rows: Any) -> str:
    """A value of -1 is written as missing."""
    lines = [",".join(names)] + [",".join(map(str, row)) for row in np.asarray(rows).tolist()]
    return "\n".join(lines).replace("-1", "NA") + "\n"
