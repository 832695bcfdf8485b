#!/usr/bin/python3
"""Runs the real program on 1 to 1,024 simulated ranks, and prints its parallel efficiency.

SimGrid (Debian's libsimgrid-dev) runs every rank in this process, times their real computation, and models
the network: here 10 GB/s and 2 microseconds a link. The time covers the whole program, from reading to
writing, but no launcher and no parallel file system. It first builds hopfit for SimGrid in build-simgrid/.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from scaling import fit_arguments, simulate, support

BUILD = support.ROOT / "build-simgrid"
TARGET_RANKS, TARGET_EFFICIENCY = 64, 0.8
# The lattice, its levels and its rows.
PROBLEMS = {"4-level": ("64x64", 4, 10_000), "4-level-large": ("96x96", 4, 100_000), "binary": ("250x250", 2, 10_000)}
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
    # SimGrid loads the program as a library, and an idle rank must sleep in simulated time.
    subprocess.run(
        [
            "cmake",
            "-S",
            support.ROOT,
            "-B",
            BUILD,
            "-DHOPFIT_TESTS=OFF",
            "-DCMAKE_UNITY_BUILD=ON",
            "-DCMAKE_EXE_LINKER_FLAGS=-shared",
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


def simulated_seconds(data: Path, lattice: str, ranks: int) -> float:
    platform = data.with_name("platform.xml")
    platform.write_text(PLATFORM)
    settings = ("host-speed:1Gf", "iprobe:1e-6", "test:1e-7", "grow-injected-times:no", "display-timing:yes")
    launcher = ["smpirun", "-no-privatize", "-np", str(ranks), "-platform", str(platform),
                *(f"--cfg=smpi/{setting}" for setting in settings)]
    log = subprocess.run([*launcher, str(BUILD / "hopfit"), *fit_arguments(data, lattice)],
                         cwd=data.parent, capture_output=True, text=True, check=False)
    found = re.search(r"Simulated time: (\S+) seconds", log.stderr)
    if log.returncode != 0 or not found:
        sys.exit(log.stdout + log.stderr)
    return float(found.group(1))


def print_curve(name: str, counts: list[int], work: Path) -> dict[int, float]:
    lattice, levels, rows = PROBLEMS[name]
    data = simulate(work, lattice, rows, levels)
    alone = simulated_seconds(data, lattice, 1)
    expected = (data.with_name("fit") / "parameters.csv").read_bytes()
    print(f"| {name}, {lattice}, {rows:,} rows | 1 | {alone:.3f} | 1.0 | 100% |", flush=True)
    efficiency = {}
    for ranks in counts:
        seconds = simulated_seconds(data, lattice, ranks)
        if (data.with_name("fit") / "parameters.csv").read_bytes() != expected:
            sys.exit(f"the estimates on {ranks} ranks differ from those on one")
        efficiency[ranks] = alone / seconds / ranks
        print(f"| | {ranks} | {seconds:.3f} | {alone / seconds:.1f} | {efficiency[ranks]:.0%} |", flush=True)
    return efficiency


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PROBLEMS)
    parser.add_argument("--ranks", type=int, nargs="+", default=[16, 64, 256, 1024])
    arguments = parser.parse_args()
    build()
    print("| lattice | ranks | simulated seconds | speed-up | efficiency |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="hopfit-bench-") as work:
        curves = {
            name: print_curve(name, arguments.ranks, Path(work))
            for name in ([arguments.only] if arguments.only else PROBLEMS)
        }
    curves.pop("binary", None)  # it has no target
    return int(any(curve.get(TARGET_RANKS, 1) < TARGET_EFFICIENCY for curve in curves.values()))


if __name__ == "__main__":
    sys.exit(main())
