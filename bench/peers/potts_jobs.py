"""potts_jobs.py JOB FOLDER: the time of a job on the arrays in a folder from `hopfit couplings`."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from stopwatch import timed

SAMPLED_SITES = 2
GAP = 255


def fit(folder: Path) -> float:
    """Each site regressed on the others, under hopfit's ridge. Scaled from a few sites, without reading or weights."""
    letters = np.load(folder / "sequences.npy")
    sites, levels = np.load(folder / "fields.npy").shape
    indicators = sparse.csr_matrix((letters[:, :, None] == np.arange(levels)).reshape(len(letters), -1), dtype=float)
    ridge = 0.01 * (levels - 1) * (sites - 1)

    def regress(site: int) -> None:
        rows = letters[:, site] != GAP
        others = np.arange(sites * levels) // levels != site
        LogisticRegression(C=1 / ridge).fit(indicators[rows][:, others], letters[rows, site])

    chosen = np.random.default_rng(1).choice(sites, SAMPLED_SITES, replace=False)
    return sum(timed(lambda: regress(site))[0] for site in chosen) * sites / SAMPLED_SITES


def write_mutants(folder: Path) -> None:
    """The effect of every substitution in the first sequence."""
    fields, couplings = np.load(folder / "fields.npy"), np.load(folder / "couplings.npy")
    sites, levels = fields.shape
    own = np.load(folder / "sequences.npy")[0] % levels
    first, second = np.triu_indices(sites, 1)
    pairs = np.arange(len(first))
    np.add.at(fields, first, couplings[pairs, :, own[second]])
    np.add.at(fields, second, couplings[pairs, own[first]])
    site, letter = np.nonzero(np.arange(levels) != own[:, None])
    pd.DataFrame({"site": site, "letter": letter, "effect": fields[site, letter] - fields[site, own[site]]}).to_csv(
        "peer.csv", index=False)


if __name__ == "__main__":
    given = Path(sys.argv[2])
    print(fit(given) if sys.argv[1] == "fit" else timed(lambda: write_mutants(given))[0])
