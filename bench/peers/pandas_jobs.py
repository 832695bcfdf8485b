"""pandas_jobs.py JOB FILE: the time of a simple job on a CSV file, which does less than hopfit's command."""

import sys

import numpy as np
import pandas as pd
from stopwatch import timed


def fill_with_modes(path: str) -> None:
    table = pd.read_csv(path, dtype=np.float32)
    values = table.to_numpy()
    modes = [np.bincount(column[~np.isnan(column)].astype(int)).argmax() for column in values.T]
    pd.DataFrame(np.where(np.isnan(values), modes, values).astype(np.uint8), columns=table.columns).to_csv(
        "peer.csv", index=False)


JOBS = {
    "fill with modes": fill_with_modes,
    "copy": lambda path: pd.read_csv(path, dtype={"levels": str}).to_csv("peer.csv", index=False),
    "correlations": lambda path: np.corrcoef(pd.read_csv(path, dtype=np.uint8).to_numpy().T, dtype=np.float32),
}

if __name__ == "__main__":
    print(timed(lambda: JOBS[sys.argv[1]](sys.argv[2]), repeats=2)[0])
