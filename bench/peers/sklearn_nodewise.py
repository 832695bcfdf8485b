"""sklearn_nodewise.py DATA EDGES HEADER VERTICES: each variable regressed on its neighbours, unpenalised.

Times each solver on a random sample of the vertices, and scales that up. Reading is free.
Levels are 0, 1, ...
"""

import json
import sys

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from stopwatch import timed


def fit(table: np.ndarray, levels: int, solver: str) -> np.ndarray:
    """The response is the table's first column."""
    weights = None
    if levels ** table.shape[1] < len(table):  # collapse the rows to counts
        shape = (levels,) * table.shape[1]
        counts = np.bincount(np.ravel_multi_index(tuple(table.T), shape))
        table, weights = np.column_stack(np.unravel_index(counts.nonzero()[0], shape)), counts[counts > 0]
    x = np.hstack([table[:, 1:] == level for level in range(1, levels)]).astype(float)
    x -= x.mean(axis=0)  # L-BFGS then needs far fewer steps
    return LogisticRegression(C=np.inf, solver=solver, max_iter=1000).fit(x, table[:, 0], weights).coef_


def main(path: str, edges_path: str, header: bool, sampled: int) -> None:
    frame = pd.read_csv(path, header=0 if header else None, dtype=np.uint8)
    if not header:
        frame.columns = [f"V{i + 1}" for i in range(frame.shape[1])]
    edges = pd.read_csv(edges_path, header=None)
    levels = int(frame.to_numpy().max()) + 1
    tables = [frame[[v, *edges[1][edges[0] == v], *edges[0][edges[1] == v]]].to_numpy()
              for v in np.random.default_rng(1).choice(frame.columns, sampled, replace=False)]
    # Before version 1.6, newton-cholesky has no multinomial loss.
    solvers = ["lbfgs", "newton-cg"] + (["newton-cholesky"] if levels == 2 else [])
    times = {solver: timed(lambda: [fit(table, levels, solver) for table in tables])[0] for solver in solvers}
    print(json.dumps({solver: seconds * frame.shape[1] / sampled for solver, seconds in times.items()}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3] == "1", int(sys.argv[4]))
