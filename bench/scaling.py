#!/usr/bin/python3
"""How a fit scales on this machine: with the variables, with the rows, and from one rank to two.

It needs two idle cores, GNU time and about 4 GB. Exits with 1 if a target is missed.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "mpi_tests"))
import support  # noqa: E402


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all ranks
    megabytes: float  # of the largest rank


class Check(NamedTuple):
    what: str
    figure: float
    target: str
    met: bool


def at_most(what: str, figure: float, limit: float) -> Check:
    return Check(what, figure, f"at most {limit:g}", figure <= limit)


def simulate(work: Path, lattice: str, rows: int, levels: int = 2) -> Path:
    out = work / f"{lattice}-{rows}-{levels}"
    subprocess.run([support.PROGRAM, "simulate", "--lattice", lattice, "--levels", str(levels), "--rows", str(rows),
                    "--seed", "1", "--packed", "--out", out], check=True, stdout=subprocess.DEVNULL)
    return out / "data.hpk"


def fit_arguments(data: Path, lattice: str) -> list[str]:
    """The fit that is timed. It writes the folder `fit` beside the data."""
    out = data.with_name("fit")
    return ["fit", str(data), "--lattice", lattice, "--method", "two-hop", "--out", str(out), "--force"]


def measure(data: Path, lattice: str, ranks: int) -> Usage:
    log = data.with_name("usage")
    log.write_text("")
    start = time.perf_counter()
    process = support.start("-a", "-o", log, "-f", "%U %S %M", support.PROGRAM, *fit_arguments(data, lattice),
                            "--threads", 1, ranks=ranks, program=Path("/usr/bin/time"),
                            env={"OMPI_MCA_hwloc_base_binding_policy": "core"})
    result = support.finish(process, timeout=3600)
    seconds = time.perf_counter() - start
    result.check_returncode()
    user, system, kilobytes = zip(*(map(float, line.split()) for line in log.read_text().splitlines()))
    usage = Usage(seconds, sum(user) + sum(system), max(kilobytes) / 1000)
    print(
        f"{data.parent.name}, {ranks} ranks: {usage.seconds:.1f} s, {usage.cpu_seconds:.1f} s of CPU, "
        f"{usage.megabytes:.0f} MB",
        file=sys.stderr,
    )
    return usage


def growth(unit: str, small: Usage, large: Usage, factor: float) -> Iterator[Check]:
    for name, before, after in zip(("time", "CPU time", "memory"), small, large):
        yield at_most(f"{name} a {unit}, at ten times the size", after / before / factor, 1.3)


def variables(work: Path) -> Iterator[Check]:
    small, large = (
        measure(simulate(work, lattice, 1000), lattice, 2) for lattice in ("316x316", "1000x1000")
    )
    yield at_most("MB a rank: 1000x1000, 1,000 rows, two ranks", large.megabytes, 2000)
    yield from growth("vertex", small, large, 1000**2 / 316**2)


def rows(work: Path) -> Iterator[Check]:
    small, large = (measure(simulate(work, "16x16", count), "16x16", 2) for count in (10**6, 10**7))
    yield from growth("row", small, large, 10)


def ranks(work: Path) -> Iterator[Check]:
    for lattice, levels in (("180x180", 4), ("1150x1150", 2)):
        data = simulate(work, lattice, 10_000, levels)
        one, two = (measure(data, lattice, count).seconds for count in (1, 2))
        yield Check(f"seconds on one rank: {lattice}, {levels} levels", one, "at least 20", one >= 20)
        yield Check("speed-up on two ranks", one / two, "at least 1.8", one / two >= 1.8)


def main() -> int:
    parts = {part.__name__: part for part in (variables, rows, ranks)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts)
    only = parser.parse_args().only
    print("| measure | figure | target |\n|---|---|---|")
    missed = False
    for name in [only] if only else parts:
        with tempfile.TemporaryDirectory(prefix="hopfit-bench-") as work:
            for check in parts[name](Path(work)):
                verdict = "met" if check.met else "MISSED"
                print(f"| {check.what} | {check.figure:.2f} | {check.target}, {verdict} |", flush=True)
                missed |= not check.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
