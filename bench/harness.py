"""What the benchmarks share: one pinned core, one clock, and ratios to peers timed in the same run."""

import argparse
import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator, NamedTuple, Optional

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench" / "peers"


class Unavailable(Exception):
    """A peer or a data set is not on this machine."""


class Result(NamedTuple):
    case: str
    seconds: float
    peer: str
    peer_seconds: float
    target: Optional[float] = None  # the least acceptable ratio

    @property
    def ratio(self) -> float:
        return self.peer_seconds / self.seconds

    @property
    def missed(self) -> bool:
        return self.target is not None and self.ratio < self.target


class Quality(NamedTuple):
    """A figure that is not a time, and the figure that it must match or beat, if there is one."""
    case: str
    value: float
    peer: str = ""
    peer_value: Optional[float] = None
    lower_is_better: bool = False

    @property
    def missed(self) -> bool:
        if self.peer_value is None:
            return False
        return self.value > self.peer_value if self.lower_is_better else self.value < self.peer_value


@dataclass
class Bench:
    program: Path
    shared: Path
    work: Path
    repeats: int
    cpu_time: bool
    patience: float = float("inf")

    def hopfit(self, *args: object, env: Optional[dict[str, str]] = None) -> str:
        return self._run([self.program, *args], env or {})

    def time(self, *args: object, env: Optional[dict[str, str]] = None) -> float:
        """The least time of the whole process over the repeats, or over those that begin within `patience`."""
        times: list[float] = []
        while len(times) < self.repeats and sum(times) < self.patience:
            self._remove_output(args)
            start = self._clock()
            self.hopfit(*args, env=env)
            times.append(self._clock() - start)
        return min(times)

    def peer(self, script: str, *args: object, python: str = sys.executable) -> Any:
        """Runs a script of bench/peers, which times itself and prints JSON as its last line."""
        interpreter = "Rscript" if script.endswith(".R") else python
        try:
            return json.loads(self._run([interpreter, PEERS / script, *args], {}).splitlines()[-1])
        except (FileNotFoundError, RuntimeError) as error:
            raise Unavailable(f"{script}: {str(error).strip().splitlines()[-1]}") from error

    def tool(self, name: str, *args: object) -> str:
        """Runs a program of the CMake target `benchmarks`."""
        return self._run([self.program.parent / "bench" / name, *args], {})

    def simulate(self, name: str, *args: object) -> Path:
        """The folder of a simulated problem, made once a run."""
        folder = self.work / name
        if not folder.exists():
            self.hopfit("simulate", *args, "--seed", 1, "--out", folder)
        return folder

    def data(self, relative: str) -> Path:
        path = self.shared / "data" / relative
        if not path.exists():
            raise Unavailable(f"{path} is missing")
        return path

    def _remove_output(self, args: tuple[object, ...]) -> None:
        """Freeing the last run's files is no part of the job, and on some disks takes longer than a small fit."""
        if "--out" in args:
            out = self.work / str(args[args.index("--out") + 1])
            shutil.rmtree(out) if out.is_dir() else out.unlink(missing_ok=True)

    def _clock(self) -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return children.ru_utime + children.ru_stime if self.cpu_time else time.perf_counter()

    def _run(self, command: list[object], env: dict[str, str]) -> str:
        # OpenBLAS settings that force an older kernel would slow the peers.
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        fixed = {"OMP_NUM_THREADS": "1", "BENCH_CLOCK": "cpu" if self.cpu_time else "wall"}
        done = subprocess.run([str(word) for word in command], cwd=self.work, capture_output=True, text=True,
                              env=inherited | fixed | env, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{command} exited with {done.returncode}:\n{done.stderr}")
        return done.stdout


def add_bench_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "hopfit")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared", help="the reference data sets")
    parser.add_argument("--repeats", type=int, default=3, help="runs of hopfit, of which the quickest counts")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU time, for a busy machine")


@contextmanager
def pinned_bench(arguments: argparse.Namespace, patience: float = float("inf")) -> Iterator[Bench]:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory(prefix="hopfit-bench-") as work:
        yield Bench(arguments.program.resolve(), arguments.shared.resolve(), Path(work), arguments.repeats,
                    arguments.cpu_time, patience)
