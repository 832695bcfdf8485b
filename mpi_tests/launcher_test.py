"""The program under launchers: one voice, the right exit code, and no silent copies."""

import os
import shutil
import subprocess
import unittest

import support
from support import ROCHDALE


def other_mpi_launcher():
    """Debian installs each MPI's launcher under a name of its own."""
    own = os.path.realpath(shutil.which(support.MPIEXEC) or "")
    found = (shutil.which(name) for name in ("mpiexec.openmpi", "mpiexec.mpich"))
    return next((path for path in found if path and os.path.realpath(path) != own), None)


class LauncherTest(support.ProgramTest):
    def test_only_the_master_speaks(self):
        self.assertEqual(self.hopfit("--version", ranks=3).stdout.count("hopfit"), 1)
        self.assert_refused(
            "fit", "absent.csv", "--lattice", "2x2", "--out", "m", ranks=3, naming="absent.csv"
        )
        self.assert_refused("fit", "--no-such-option", ranks=3, naming="--no-such-option")
        self.assertEqual(os.listdir(self.tmp), [])

    def test_out_is_checked_before_the_data(self):
        self.write("file", "")
        self.assert_refused(
            "fit", "absent.csv", "--lattice", "2x2", "--out", "file/m", ranks=2, naming="--out"
        )

    def test_a_small_fit_uses_every_worker_however_it_is_shipped(self):
        self.hopfit("fit", *ROCHDALE, "--method", "pseudo", "--out", "alone")
        for ship in ("tables", "columns"):
            self.hopfit("fit", *ROCHDALE, "--method", "pseudo", "--ship", ship, "--out", ship, ranks=3)
            self.assertGreater(min(support.read_run(self.tmp / ship)["batches_by_rank"][1:]), 0)
            self.assertEqual(
                (self.tmp / ship / "parameters.csv").read_bytes(),
                (self.tmp / "alone" / "parameters.csv").read_bytes(),
            )

    def test_workers_need_none_of_the_files(self):
        for name in ("rochdale.csv", "rochdale-model.txt", "rochdale.toml"):
            shutil.copy(support.CONFIGS / name, self.tmp)
        (self.tmp / "empty").mkdir()
        args = ("fit", "--config", "rochdale.toml", "--out", "model")
        self.hopfit(*args, ":", "-n", 2, "-wdir", self.tmp / "empty", support.PROGRAM, *args, ranks=1)
        self.assertEqual(support.read_run(self.tmp / "model")["ranks"], 3)
        self.assertEqual(os.listdir(self.tmp / "empty"), [])

    @unittest.skipUnless(other_mpi_launcher(), "a second MPI is not installed")
    def test_a_launcher_from_another_mpi_is_refused(self):
        result = subprocess.run(
            [other_mpi_launcher(), "-n", "3", support.PROGRAM, "fit", *ROCHDALE, "--out", "m"],
            cwd=self.tmp,
            env=os.environ | support.LOCAL_MPI,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertEqual(result.stderr.count("does not belong to the MPI"), 1, result.stderr)
        self.assertEqual(os.listdir(self.tmp), [])

    def test_ranks_with_different_commands_are_refused(self):
        fit = ("fit", *ROCHDALE, "--out")
        self.assert_refused(*fit, "a", ":", "-n", 1, support.PROGRAM, *fit, "b", ranks=2, naming="rank 2 has 'b'")
        (self.tmp / "other").mkdir()
        self.write("data.csv", "x\n0\n1\n")
        self.write("other/data.csv", "x\n0\n1\n1\n")
        fit = ("fit", "data.csv", "--formula", "x", "--out", "a")
        self.assert_refused(*fit, ":", "-n", 1, "-wdir", self.tmp / "other", support.PROGRAM, *fit, ranks=1,
                            naming="other/data.csv")
        self.assertEqual(sorted(os.listdir(self.tmp)), ["data.csv", "other"])

    def test_separate_copies_on_request(self):
        self.assertEqual(self.hopfit("--version", ranks=2, env={"HOPFIT_MPI": "0"}).stdout.count("hopfit"), 2)

    def test_the_shipped_configs_run(self):
        configs = sorted(support.CONFIGS.glob("rochdale*.toml"))
        self.assertTrue(configs)
        for config in configs:
            self.hopfit("fit", "--config", config, "--out", config.stem, ranks=2)
        self.hopfit(
            "simulate", "--config", support.CONFIGS / "lattice-simulate.toml", "--rows", 200, "--out", "truth"
        )
        self.hopfit("fit", "truth/data.hpk", "--config", support.CONFIGS / "lattice-fit.toml", "--out", "fit")


if __name__ == "__main__":
    support.main()
