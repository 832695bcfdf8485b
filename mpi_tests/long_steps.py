"""Small inputs whose fits spend most of their time in one step."""

from pathlib import Path

import numpy as np

from small_models import as_csv


def fit_that_refines(folder: Path, side: int = 40, rows: int = 1000) -> tuple[object, ...]:
    """Thresholded smooth noise, which no lattice model describes."""
    noise = np.random.default_rng(1).normal(size=(rows, side, side))
    for axis in (1, 2):
        noise = 2 * noise + np.roll(noise, 1, axis) + np.roll(noise, -1, axis)
    values = (noise > noise.std() / 2).reshape(rows, -1).astype(int)
    (folder / "blobs.csv").write_text(as_csv([f"x{v}" for v in range(side * side)], values))
    return ("fit", folder / "blobs.csv", "--lattice", f"{side}x{side}")
