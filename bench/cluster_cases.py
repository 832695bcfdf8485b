"""The cases on which the speed-up from ranks is measured, and their targets.

Each makes its input in a folder, and gives a command whose result must be the same bytes on any ranks.
"""

import subprocess
import sys
from pathlib import Path
from typing import Callable, NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter

from protein_checks import PROTEIN, simulate_family, write_fasta

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "mpi_tests"))
import support  # noqa: E402


class Command(NamedTuple):
    words: list[str]
    result: Path


class Case(NamedTuple):
    about: str
    prepare: Callable[[Path], Command]
    ranks: int = 64
    speed_up: float = 40  # wanted on that many simulated ranks


def run(*words: object) -> None:
    subprocess.run([support.PROGRAM, *map(str, words)], check=True, stdout=subprocess.DEVNULL)


def simulate(work: Path, lattice: str, rows: int, levels: int = 2, file: str = "data.hpk") -> Path:
    out = work / f"{lattice}-{rows}-{levels}{Path(file).suffix}"
    if not out.exists():
        packing = ["--packed"] if file.endswith(".hpk") else []
        run("simulate", "--lattice", lattice, "--levels", levels, "--rows", rows, "--seed", 1, *packing, "--out", out)
    return out / file


def pack(packed: Path, make_cells: Callable[[], np.ndarray]) -> Path:
    """Packs a matrix of one-character cells, given by their codes."""
    if not packed.exists():
        cells = make_cells()
        lines = np.full((len(cells), 2 * cells.shape[1]), ord(","), np.uint8)
        lines[:, ::2], lines[:, -1] = cells, ord("\n")
        text = packed.with_suffix(".csv")
        text.write_bytes(",".join(f"V{v + 1}" for v in range(cells.shape[1])).encode() + b"\n" + lines.tobytes())
        run("pack", text, "--out", packed)
        text.unlink()
    return packed


def fitting(data: Path, *options: str, verb: str = "fit") -> Command:
    out = data.with_suffix(f".{verb}")
    return Command([verb, str(data), *options, "--out", str(out), "--force"], out / "parameters.csv")


def two_hop(work: Path, lattice: str, rows: int, levels: int = 2) -> Command:
    return fitting(simulate(work, lattice, rows, levels), "--lattice", lattice, "--method", "two-hop")


def with_gaps(work: Path, lattice: str, rows: int) -> Path:
    def blanked() -> np.ndarray:
        lines = simulate(work, lattice, rows, file="data.csv").read_bytes().partition(b"\n")[2]
        cells = np.frombuffer(lines, np.uint8).reshape(rows, -1)[:, ::2]
        return np.where(np.random.default_rng(1).integers(5, size=cells.shape, dtype=np.uint8) == 0, ord("?"), cells)

    return pack(work / f"gaps-{lattice}.hpk", blanked)


def em(work: Path) -> Command:
    return fitting(with_gaps(work, "128x128", 32_000), "--lattice", "128x128",
                   "--method", "two-hop", "--missing", "em")


def joint_pseudo(work: Path) -> Command:
    return fitting(simulate(work, "16x16", 130_000, 3), "--formula", ".^2", "--method", "joint-pseudo")


def family(work: Path) -> Command:
    alignment, out = work / "family.fasta", work / "family.couplings"
    if not alignment.exists():
        write_fasta(alignment, simulate_family(20_000, 500, 1), PROTEIN)
    return Command(["couplings", str(alignment), "--out", str(out), "--force"], out / "couplings.npy")


def learn(work: Path) -> Command:
    return fitting(simulate(work, "70x70", 50_000), "--method", "two-hop", verb="learn")


def sample(work: Path) -> Command:
    out = work / "sample.hpk"
    model = simulate(work, "64x64", 10_000, 4).parent
    return Command(["sample", str(model), "--rows", "400000", "--out", str(out), "--force"], out)


def score(work: Path) -> Command:
    data, out = with_gaps(work, "32x32", 400_000), work / "scores.csv"
    model = simulate(work, "32x32", 400_000, file="data.csv").parent
    return Command(["score", str(model), str(data), "--per-row", str(out), "--force"], out)


def refine(work: Path) -> Command:
    def blobs() -> np.ndarray:
        """Thresholded smooth noise, which no lattice model describes."""
        noise = gaussian_filter(np.random.default_rng(1).normal(size=(2000, 160, 160)), (0, 1, 1), mode="wrap")
        return (noise / noise.std() > 0.5).reshape(len(noise), -1) + ord("0")

    return fitting(pack(work / "blobs.hpk", blobs), "--lattice", "160x160")


CASES = {
    "binary": Case("two-hop, 500x500, 10,000 rows", lambda work: two_hop(work, "500x500", 10_000), speed_up=24),
    "4-level": Case("two-hop, 64x64 with 4 levels, 10,000 rows", lambda work: two_hop(work, "64x64", 10_000, 4),
                    speed_up=0.8 * 64),
    "em": Case("EM, 128x128, 32,000 rows, a fifth missing", em),
    "joint-pseudo": Case("joint-pseudo, all pairs of 256 with 3 levels, 130,000 rows", joint_pseudo),
    "family": Case("couplings, 500 sites, 20,000 sequences", family, ranks=16, speed_up=10),
    "learn": Case("learn, 4,900 variables, 50,000 rows", learn),
    "sample": Case("sample, 64x64 with 4 levels, 400,000 rows", sample),
    "score": Case("score, 32x32, 400,000 rows, a fifth missing", score),
    "refine": Case("the default, refining 160x160, 2,000 rows", refine, ranks=16, speed_up=10),
}
