"""scipy_model.py FOLDER LEVELS: the seconds a row of a Gibbs sweep, and of the pseudo-log-likelihood.

The model is pairwise, and its levels are 0, 1, ... Rows are columns of indicators, so that one sparse product gives
the log-odds of all the variables of one colour.
"""

import json
import sys

import numpy as np
import pandas as pd
from scipy import sparse
from stopwatch import timed

ROWS = 512


def read_model(folder: str, choices: int) -> tuple[np.ndarray, sparse.csr_matrix]:
    """Each indicator's main effect, and their symmetric interactions."""
    table = pd.read_csv(f"{folder}/parameters.csv", dtype={"levels": str})
    is_pair = table["term"].str.contains(":")
    first = {name: choices * v - 1 for v, name in enumerate(table["term"][~is_pair].unique())}
    ends = np.array([[first[name] + int(level) for name, level in zip(term.split(":"), levels.split(":"))]
                     for term, levels in table[is_pair][["term", "levels"]].to_numpy()])
    mains = table["estimate"][~is_pair].to_numpy(np.float32)
    upper = sparse.csr_matrix((table["estimate"][is_pair], ends.T), (len(mains),) * 2, np.float32)
    return mains[:, None], upper + upper.T


def colour_classes(pairs: sparse.csr_matrix, choices: int) -> list[np.ndarray]:
    colours = np.full(pairs.shape[0], -1)
    for first in range(0, len(colours), choices):
        taken = set(colours[pairs[first].indices])
        colours[first:first + choices] = min(set(range(len(taken) + 1)) - taken)
    return [np.flatnonzero(colours == colour) for colour in range(colours.max() + 1)]


def main(folder: str, choices: int) -> None:
    mains, pairs = read_model(folder, choices)
    classes = [(members, mains[members], pairs[members]) for members in colour_classes(pairs, choices)]
    state = np.zeros((len(mains), ROWS), np.float32)
    chance = np.random.default_rng(1)

    def sweep() -> None:
        for members, own_mains, own_pairs in classes:
            below = np.exp(own_pairs @ state + own_mains).reshape(-1, choices, ROWS)
            for level in range(1, choices):
                below[:, level] += below[:, level - 1]
            reached = below > (below[:, -1:] + 1) * chance.random((len(below), 1, ROWS), np.float32)
            reached[:, 1:] &= ~reached[:, :-1]
            state[members] = reached.reshape(-1, ROWS)

    def score() -> np.ndarray:
        odds = pairs @ state + mains
        return (odds * state).sum(axis=0) - np.log1p(np.exp(odds).reshape(-1, choices, ROWS).sum(axis=1)).sum(axis=0)

    print(json.dumps({"sweep": timed(sweep, 10)[0] / ROWS, "score": timed(score, 10)[0] / ROWS}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]) - 1)
