#!/usr/bin/python3
"""Runs the real program on 1 to 1,024 simulated ranks, and prints its speed-up in the cases of cluster_cases.py.

SimGrid (Debian's libsimgrid-dev) runs every rank in this process, times their real computation, and models
the network: here 10 GB/s and 2 microseconds a link. The time covers the whole program, from reading to
writing, but no launcher and no parallel file system. It first builds hopfit for SimGrid in build-simgrid/.
Exits with 1 if a target is missed.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from cluster_cases import CASES, Case, Command, support

BUILD = support.ROOT / "build-simgrid"
PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="0-1023" speed="1Gf" bw="10GBps" lat="2us"/>
</platform>
"""


def build() -> None:
    headers = Path("/usr/include/smpi")
    library = subprocess.check_output(["c++", "-print-file-name=libsimgrid.so"], text=True).strip()
    if not headers.is_dir():
        sys.exit("SimGrid is not installed: apt-get install libsimgrid-dev")
    # SimGrid loads the program as a library, which must sleep and read the clock in simulated time.
    clock = Path(__file__).resolve().with_name("simulated_clock.cpp")
    subprocess.run(
        [
            "cmake",
            "-S",
            support.ROOT,
            "-B",
            BUILD,
            "-DHOPFIT_TESTS=OFF",
            "-DCMAKE_UNITY_BUILD=ON",
            "-DCMAKE_EXE_LINKER_FLAGS=-shared -fPIC -Wl,-Bsymbolic",
            f"-DCMAKE_CXX_STANDARD_LIBRARIES={clock}",
            f"-DMPI_CXX_HEADER_DIR={headers}",
            "-DMPI_CXX_LIB_NAMES=simgrid",
            f"-DMPI_CXX_COMPILER_INCLUDE_DIRS={headers}",
            f"-DMPI_simgrid_LIBRARY={library}",
            "-DMPI_CXX_COMPILE_DEFINITIONS=usleep=smpi_usleep",
        ],
        check=True,
        stdout=sys.stderr,
    )
    subprocess.run(["cmake", "--build", BUILD, "--target", "hopfit"], check=True, stdout=sys.stderr)


def simulated_seconds(command: Command, ranks: int, work: Path) -> float:
    platform = work / "platform.xml"
    platform.write_text(PLATFORM)
    # Each rank loads a copy of the program, so that they share no variable.
    settings = ("host-speed:1Gf", "iprobe:1e-6", "test:1e-7", "grow-injected-times:no", "display-timing:yes",
                "privatization:dlopen")
    launcher = ["smpirun", "-np", str(ranks), "-platform", str(platform),
                *(f"--cfg=smpi/{setting}" for setting in settings)]
    log = subprocess.run([*launcher, str(BUILD / "hopfit"), *command.words],
                         cwd=work, capture_output=True, text=True, check=False)
    found = re.search(r"Simulated time: (\S+) seconds", log.stderr)
    if log.returncode != 0 or not found:
        sys.exit(log.stdout + log.stderr)
    return float(found.group(1))


def print_curve(case: Case, counts: list[int], repeats: int, work: Path) -> bool:
    """Returns whether the target was missed."""
    command = case.prepare(work)

    def quickest(ranks: int) -> float:
        return min(simulated_seconds(command, ranks, work) for _ in range(repeats))

    alone = quickest(1)
    expected = command.result.read_bytes()
    speed_ups = {}
    for ranks in counts:
        speed_ups[ranks] = alone / quickest(ranks)
        if command.result.read_bytes() != expected:
            sys.exit(f"{case.about}: the result on {ranks} ranks differs from that on one")
    missed = speed_ups.get(case.ranks, case.speed_up) < case.speed_up
    verdict = "not measured" if case.ranks not in counts else "MISSED" if missed else "met"
    figures = " | ".join(f"{figure:.1f}" for figure in speed_ups.values())
    print(f"| {case.about} | {alone:.1f} s | {figures} | {case.speed_up:.0f} on {case.ranks}, {verdict} |", flush=True)
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256, 1024])
    parser.add_argument("--repeats", type=int, default=1, help="runs on each count, of which the quickest counts")
    parser.add_argument("--work", type=Path, help="a folder that keeps the inputs for the next run")
    arguments = parser.parse_args()
    build()
    print(f"| case | on one rank | {' | '.join(map(str, arguments.ranks))} | target |")
    print("|---" * (len(arguments.ranks) + 3) + "|")
    with tempfile.TemporaryDirectory(prefix="hopfit-bench-") as scratch:
        work = Path(arguments.work or scratch).resolve()
        work.mkdir(exist_ok=True)
        missed = [print_curve(CASES[name], arguments.ranks, arguments.repeats, work) for name in arguments.only]
        return int(any(missed))


if __name__ == "__main__":
    sys.exit(main())
