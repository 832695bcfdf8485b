"""plmc's definitions in numpy and double precision, which share no code with hopfit."""

import gzip
from pathlib import Path
from typing import NamedTuple, Optional

import numpy as np

PROTEIN, RNA = "ACDEFGHIKLMNPQRSTVWY", "ACGU"


class Potts(NamedTuple):
    fields: np.ndarray  # by site, then letter
    couplings: np.ndarray  # by pair i < j, then i's letter, then j's


def read_letters(path: Path, alphabet: str, focus: Optional[str] = None) -> np.ndarray:
    """The sequences without unknown letters, at the focus sequence's capitals. A gap is len(alphabet)."""
    text = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode()
    records = [record.split("\n", 1) for record in text[1:].split("\n>")]
    rows = np.array([list(body.replace("\n", "").encode()) for _, body in records], np.uint8)
    codes = np.full(256, -1)
    for code, letters in enumerate([*(letter + letter.lower() for letter in alphabet), "-."]):
        codes[list(letters.encode())] = code
    known = (codes[rows] >= 0).all(1)
    if focus:
        own = next(row for (name, _), row in zip(records, rows) if name.startswith(focus))
        rows = rows[:, (own >= ord("A")) & (own <= ord("Z"))]
    return codes[rows[known]]


def indicators(letters: np.ndarray, levels: int) -> np.ndarray:
    return (letters[:, :, None] == np.arange(levels)).reshape(len(letters), -1)


def identity_weights(letters: np.ndarray) -> np.ndarray:
    hot = indicators(letters, letters.max() + 1).astype(np.float32)
    blocks = np.array_split(hot, len(hot) // 1000 + 1)
    return 1 / np.concatenate([(5 * (block @ hot.T) >= 4 * letters.shape[1]).sum(1) for block in blocks])


def read_params(path: Path) -> Potts:
    sites, levels = map(int, np.fromfile(path, np.int32, 2))
    tables = sites * (sites - 1) // 2 * levels * levels
    numbers = np.fromfile(path, np.float32, offset=path.stat().st_size - 4 * (2 * tables + sites * levels))
    return Potts(numbers[:sites * levels].reshape(sites, levels).astype(float),
                 numbers[-tables:].reshape(-1, levels, levels).astype(float))


def objective(model: Potts, letters: np.ndarray, weights: np.ndarray, ridges: tuple[float, float]) -> float:
    """With gaps ignored."""
    sites, levels = model.fields.shape
    upper = np.zeros((sites, sites, levels, levels))
    upper[np.triu_indices(sites, 1)] = model.couplings
    upper = upper.transpose(0, 2, 1, 3).reshape(sites * levels, -1)
    hot = indicators(letters, levels).astype(float)
    logits = (hot @ (upper + upper.T)).reshape(-1, sites, levels) + model.fields
    logs = logits - np.log(np.exp(logits).sum(2, keepdims=True))
    loss = -weights @ (hot * logs.reshape(hot.shape)).sum(1)
    return float(loss + ridges[0] * (model.fields ** 2).sum() + ridges[1] * (model.couplings ** 2).sum())


def precision(scores: dict[tuple[int, int], float], distances: Path, count: int) -> float:
    """The share of the best pairs, 24 or more sites apart, that are within 8 Angstrom."""
    near = {(int(i), int(j)) for i, j, d in np.loadtxt(distances, delimiter=",", skiprows=1) if d < 8}
    best = sorted((pair for pair in scores if pair[1] - pair[0] >= 24), key=lambda pair: -scores[pair])[:count]
    return len(near.intersection(best)) / count


def pair_covariances(letters: np.ndarray, weights: np.ndarray, levels: int) -> np.ndarray:
    """f_ij - f_i f_j for i < j, each frequency among the sequences without a gap there."""
    hot, seen = indicators(letters, levels).astype(float), (letters < levels).astype(float)
    pair_weights = np.kron((seen.T * weights) @ seen, np.ones((levels, levels)))
    pairs = (hot.T * weights) @ hot / pair_weights
    site = np.arange(len(pairs)) // levels
    return (pairs - np.outer(pairs.diagonal(), pairs.diagonal()))[site[:, None] < site]


def simulate_family(sequences: int, sites: int, seed: int) -> np.ndarray:
    """Descendants on a random tree, with uneven profiles, pairs of sites that change together, and ragged ends."""
    random, levels = np.random.default_rng(seed), len(PROTEIN)
    profiles = random.dirichlet(np.full(levels, 0.3), sites).cumsum(1)
    first, second = random.permutation(sites)[:sites // 4 * 2].reshape(2, -1)
    partner = np.array([random.permutation(levels) for _ in first])
    letters = np.zeros((sequences, sites), int)
    for row in range(sequences):
        changes = random.random(sites) < (random.beta(1, 2.5) if row else 1)
        fresh = (random.random((sites, 1)) > profiles[:, :-1]).sum(1)
        letters[row] = np.where(changes, fresh, letters[random.integers(max(row, 1))])
        follows = (changes[first] | changes[second]) & (random.random(len(first)) < 0.6)
        letters[row, second[follows]] = partner[follows, letters[row, first[follows]]]
    starts, ends = (random.exponential(sites / 40, (2, sequences, 1))).astype(int)
    return np.where((np.arange(sites) < starts) | (np.arange(sites) >= sites - ends), levels, letters)


def as_text(letters: np.ndarray, alphabet: str) -> list[str]:
    return [row.tobytes().decode() for row in np.frombuffer(f"{alphabet}-".encode(), np.uint8)[letters]]


def write_fasta(path: Path, letters: np.ndarray, alphabet: str) -> Path:
    path.write_text("".join(f">s{number}\n{row}\n" for number, row in enumerate(as_text(letters, alphabet))))
    return path
