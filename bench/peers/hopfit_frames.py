"""hopfit_frames.py PACKAGE JOB ARGUMENTS...: measures the Python package in that folder, on one thread.

calls DATA SIDE   the seconds of the calls of time_values.cpp, on integers and on categoricals
table DATA MODEL  the seconds of one fit to a table of counts
copies DTYPE      the most memory that a fit adds, in copies of its columns
"""

import importlib
import json
import resource
import sys
from typing import Any, Callable

import numpy as np
import pandas as pd
from stopwatch import clock, timed

sys.path.insert(0, sys.argv[1])
hopfit: Any = importlib.import_module("hopfit")


def least_seconds(work: Callable[[], object]) -> float:
    start, least = clock(), float("inf")
    while clock() < start + 0.3:
        least = min(least, timed(work)[0])
    return least


def time_calls(frame: pd.DataFrame, gappy: pd.DataFrame, sides: tuple[int, int]) -> dict[str, float]:
    model = hopfit.fit(frame, lattice=sides, threads=1)
    jobs: dict[str, Callable[[], object]] = {
        "fit": lambda: hopfit.fit(frame, lattice=sides, threads=1),
        "learn": lambda: hopfit.learn(frame, threads=1),
        "score": lambda: model.score(frame, threads=1),
        "sample": lambda: model.sample(len(frame), threads=1),
        "impute": lambda: model.impute(gappy, threads=1),
        "query": lambda: model.query(threads=1)}
    return {name: least_seconds(job) for name, job in jobs.items()}


def calls(data: str, side: str) -> dict[str, dict[str, float]]:
    frame, sides = pd.read_csv(data), (int(side), int(side))
    gappy = frame.mask(np.add.outer(np.arange(len(frame)), np.arange(frame.shape[1])) % 10 == 0).copy()
    return {"numbers": time_calls(frame, gappy, sides),
            "categoricals": time_calls(frame.astype("category"), gappy.astype("category"), sides)}


def table(data: str, model: str) -> dict[str, float]:
    counts = pd.read_csv(data).value_counts().rename("count").reset_index()
    with open(model) as lines:
        terms = [line.strip().split(",") for line in lines]
    seconds, fitted = timed(lambda: hopfit.fit(counts, model=terms, method="exact", threads=1), 200)
    return {"seconds": seconds, "deviance": fitted.deviance}


def copies(dtype: str) -> float:
    """The columns are views of one array, so that making them leaves no peak. The fit's own memory counts too."""
    def frame_of(rows: int) -> pd.DataFrame:
        column = pd.Series(np.random.default_rng(1).integers(0, 2, rows + 400)).astype(dtype).array
        return pd.DataFrame({f"x{j}": column[j:j + rows] for j in range(400)}, copy=False)

    hopfit.fit(frame_of(100), lattice=(20, 20), threads=1)
    frame = frame_of(50_000)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    hopfit.fit(frame, lattice=(20, 20), threads=1)
    added = 1024 * (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)
    return added / frame.memory_usage(index=False).sum()


if __name__ == "__main__":
    JOBS: dict[str, Callable[..., object]] = {"calls": calls, "table": table, "copies": copies}
    print(json.dumps(JOBS[sys.argv[2]](*sys.argv[3:])))
