"""What the whole-program tests share. A test file runs under ctest, or alone against build/hopfit:

    /usr/bin/python3 mpi_tests/fit_test.py [Class.test_name]
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any, NamedTuple, Optional

ROOT = Path(__file__).resolve().parent.parent
CONFIGS = ROOT / "configs"
PROGRAM = Path(os.environ.get("HOPFIT_PROGRAM", ROOT / "build" / "hopfit"))
MPIEXEC = os.environ.get("HOPFIT_MPIEXEC", "mpiexec")
SHARED = Path(os.environ.get("HOPFIT_SHARED_DIR", ROOT.parent / "shared"))
ROCHDALE = (CONFIGS / "rochdale.csv", "--model", CONFIGS / "rochdale-model.txt")

# For tests only: any user, more ranks than cores, shared memory and loopback, and no pause after an error.
LOCAL_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_plm_rsh_agent": "false",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_btl_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_orte_execute_quiet": "1",
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
}

needs_shared = unittest.skipUnless((SHARED / "data").is_dir(), f"the reference data sets are not in {SHARED}")


class Parameter(NamedTuple):
    estimate: float
    std_error: float
    status: str


def start(*args: object, ranks: int = 0, program: Path = PROGRAM, env: Optional[dict[str, str]] = None,
          **popen: Any) -> "subprocess.Popen[str]":
    """Starts the program, alone or on some ranks."""
    launcher = [MPIEXEC, "-n", str(ranks)] if ranks else []
    popen.setdefault("stdin", subprocess.DEVNULL)
    return subprocess.Popen([*launcher, str(program), *map(str, args)],
                            env=os.environ | LOCAL_MPI | (env or {}),
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", **popen)


def finish(process: "subprocess.Popen[str]", timeout: float = 120,
           stdin: Optional[str] = None) -> "subprocess.CompletedProcess[str]":
    try:
        stdout, stderr = process.communicate(stdin, timeout)
    except subprocess.TimeoutExpired:
        process.terminate()  # a launcher passes this on to its ranks
        stderr = process.communicate(timeout=10)[1]
        raise AssertionError(f"no end after {timeout} s: {process.args!r}\n{stderr}") from None
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def read_csv(path: Path) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def read_parameters(path: Path) -> dict[tuple[str, str], Parameter]:
    """A model folder's parameters, or those of a CSV file, by (term, levels). A missing number is NaN."""
    def number(text: Optional[str]) -> float:
        return float(text) if text and text != "NA" else float("nan")

    return {
        (row["term"], row["levels"]):
        Parameter(number(row["estimate"]), number(row.get("std_error")), row.get("status", ""))
        for row in read_csv(path / "parameters.csv" if path.is_dir() else path)
    }


def read_run(folder: Path) -> Any:
    return json.loads((folder / "run.json").read_text(encoding="utf-8"))


class ProgramTest(unittest.TestCase):
    """Each test has an empty folder, self.tmp, in which the program runs."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="hopfit-")
        self.addCleanup(folder.cleanup)
        self.tmp = Path(folder.name)

    def write(self, name: str, text: str) -> Path:
        path = self.tmp / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def hopfit(self, *args: object, code: int = 0, stdin: Optional[str] = None, timeout: float = 120,
               **options: Any) -> "subprocess.CompletedProcess[str]":
        """Runs the program, with ranks=N under the launcher, and checks its exit code."""
        source = subprocess.DEVNULL if stdin is None else subprocess.PIPE
        result = finish(start(*args, cwd=self.tmp, stdin=source, **options), timeout, stdin)
        self.assertEqual(result.returncode, code, f"{result.args}\n{result.stdout}\n{result.stderr}")
        return result

    def assert_refused(self, *args: object, naming: str, **options: Any) -> None:
        """The program exits with 2 and one message, which holds the text `naming`."""
        message = self.hopfit(*args, code=2, **options).stderr
        self.assertEqual(message.count("hopfit: error:"), 1, message)
        self.assertIn(naming, message)


def main() -> None:
    """Runs the file's tests. If all of them were skipped, ctest is told so."""
    result = unittest.main(exit=False).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(77 if len(result.skipped) >= result.testsRun else 0)
