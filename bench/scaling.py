#!/usr/bin/python3
"""How a fit scales on this machine: with the variables, with the rows, and from one rank to two.

It needs two idle cores, GNU time and about 8 GB. Exits with 1 if a target is missed.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Iterator, NamedTuple

from cluster_cases import CASES, Command, support, two_hop

# Each rank's usage goes to a file of its own, with the bytes that it read.
WATCHED = """log=$0/usage.${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
/usr/bin/time -o "$log" -f '%U %S %M' "$@" && grep rchar /proc/$$/io >>"$log"
"""


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # of all ranks
    megabytes: float  # of the master
    worker_megabytes: float  # of the largest
    bytes_read: float  # by the master


class Check(NamedTuple):
    what: str
    figure: float
    target: str
    met: bool


def at_most(what: str, figure: float, limit: float) -> Check:
    return Check(what, figure, f"at most {limit:g}", figure <= limit)


def measure(command: Command, ranks: int, work: Path) -> Usage:
    start = time.perf_counter()
    process = support.start("-c", WATCHED, work, support.PROGRAM, *command.words, "--threads", 1, ranks=ranks,
                            program=Path("/bin/sh"),
                            env={"OMPI_MCA_hwloc_base_binding_policy": "core" if ranks <= 2 else "none"})
    result = support.finish(process, timeout=3600)
    seconds = time.perf_counter() - start
    result.check_returncode()
    logs = [(work / f"usage.{rank}").read_text() for rank in range(ranks)]
    user, system, kilobytes, read = zip(*(map(float, re.findall(r"[\d.]+", log)) for log in logs))
    usage = Usage(seconds, sum(user) + sum(system), kilobytes[0] / 1000, max(kilobytes[1:], default=0) / 1000, read[0])
    print(f"{command.result}, {ranks} ranks: {usage}", file=sys.stderr)
    return usage


def growth(unit: str, small: Usage, large: Usage, factor: float) -> Iterator[Check]:
    for name, before, after in zip(("time", "CPU time", "memory"), small, large):
        yield at_most(f"{name} a {unit}, at ten times the size", after / before / factor, 1.3)


def variables(work: Path) -> Iterator[Check]:
    small, large = (measure(two_hop(work, lattice, 1000), 2, work) for lattice in ("316x316", "1000x1000"))
    yield at_most("MB a rank: 1000x1000, 1,000 rows, two ranks", large.megabytes, 2000)
    yield from growth("vertex", small, large, 1000**2 / 316**2)


def rows(work: Path) -> Iterator[Check]:
    small, large = (measure(two_hop(work, "16x16", count), 2, work) for count in (10**6, 10**7))
    yield from growth("row", small, large, 10)


def largest(work: Path) -> Iterator[Check]:
    command = two_hop(work, "3000x3000", 1000)
    usage = measure(command, 4, work)
    yield at_most("MB on the master: 3000x3000, 1,000 rows, four ranks", usage.megabytes, 3000)
    yield at_most("MB on a worker", usage.worker_megabytes, 300)
    data = Path(command.words[1])
    with open(data, "rb") as file:
        columns = int.from_bytes(file.read(24)[16:], "little")  # where the index begins
    index = data.stat().st_size - columns
    yield at_most("share of the packed columns that the master reads", (usage.bytes_read - index) / columns, 0.05)


def ranks(work: Path) -> Iterator[Check]:
    commands = {f"two-hop, {lattice} with {levels} levels": two_hop(work, lattice, 10_000, levels)
                for lattice, levels in (("180x180", 4), ("1150x1150", 2))}
    commands |= {case.about: case.prepare(work) for name, case in CASES.items() if name not in ("binary", "4-level")}
    for about, command in commands.items():
        one, two = (measure(command, count, work).seconds for count in (1, 2))
        yield Check(f"two ranks against one: {about}, {one:.0f} s", one / two, "at least 1.8", one / two >= 1.8)


def family(work: Path) -> Iterator[Check]:
    case = CASES["family"]
    usage = measure(case.prepare(work), 2, work)
    yield at_most(f"{case.about}, seconds on two ranks", usage.seconds, 300)
    yield at_most("their MB together", usage.megabytes + usage.worker_megabytes, 4000)


def main() -> int:
    parts = {part.__name__: part for part in (variables, rows, largest, ranks, family)}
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
