"""numpy_pseudo.py DATA SIDE: pseudo-likelihood on a square binary lattice, by bincount and Newton steps."""

import json
import sys

import numpy as np
import pandas as pd
from stopwatch import timed


def neighbours(v: int, side: int) -> list[int]:
    row, column = divmod(v, side)
    steps = ((-side, row > 0), (-1, column > 0), (1, column < side - 1), (side, row < side - 1))
    return [v + step for step, inside in steps if inside]


def count(columns: np.ndarray, v: int, around: list[int]) -> np.ndarray:
    """A row for each pattern of the neighbours, and a column for each level of v."""
    key = np.zeros_like(columns[v])
    for w in [*reversed(around), v]:
        key += key
        key += columns[w]
    return np.bincount(key, minlength=2 << len(around)).reshape(-1, 2)


def design(degree: int) -> np.ndarray:
    return np.column_stack([np.ones(1 << degree), np.arange(1 << degree)[:, None] >> np.arange(degree) & 1])


def newton(x: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Logistic regression on one table of counts, or on a stack of them."""
    ones, totals = counts[..., 1], counts.sum(axis=-1)
    theta = np.zeros((*ones.shape[:-1], x.shape[1]))
    for _ in range(50):
        p = 1 / (1 + np.exp(-theta @ x.T))
        information = (x.T * (totals * p * (1 - p))[..., None, :]) @ x
        step = np.linalg.solve(information, ((ones - totals * p) @ x)[..., None])[..., 0]
        theta += step
        if np.abs(step).max() < 1e-4:  # the next step would be about its square
            break
    return theta


def fit_each(columns: np.ndarray, side: int) -> list[np.ndarray]:
    designs = {degree: design(degree) for degree in (2, 3, 4)}
    arounds = [neighbours(v, side) for v in range(side * side)]
    return [newton(designs[len(around)], count(columns, v, around)) for v, around in enumerate(arounds)]


def fit_stacked(columns: np.ndarray, side: int) -> list[np.ndarray]:
    """The same, with the Newton steps of all vertices of one degree taken together."""
    arounds = [neighbours(v, side) for v in range(side * side)]
    fits: dict[int, np.ndarray] = {}
    for degree in (2, 3, 4):
        vertices = [v for v, around in enumerate(arounds) if len(around) == degree]
        counts = np.array([count(columns, v, arounds[v]) for v in vertices])
        fits.update(zip(vertices, newton(design(degree), counts)))
    return [fits[v] for v in sorted(fits)]


def read_columns(path: str) -> np.ndarray:
    return np.ascontiguousarray(pd.read_csv(path, dtype=np.uint8, na_filter=False).to_numpy().T)


def main(path: str, side: int) -> None:
    read, columns = timed(lambda: read_columns(path))
    each, _ = timed(lambda: fit_each(columns, side))
    stacked, fits = timed(lambda: fit_stacked(columns, side))
    print(json.dumps({"read": read, "fit_each": each, "fit_stacked": stacked,
                      "main_effects": [theta[0] for theta in fits]}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
