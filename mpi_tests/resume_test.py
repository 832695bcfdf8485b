"""Stopping, killing and resuming a fit. HOPFIT_KILL_TRIALS sets the number of kill trials."""

import collections
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

import support
from processes import checkpoint_of, outlive_ranks, rank_pids, saved_batches, send, wait_until

LATTICE = ("--lattice", "80x80")
RELEASED = support.SHARED / "released/0.1.0"


class ResumeTest(support.ProgramTest):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="hopfit-")))
        cls.data = folder / "truth" / "data.csv"
        cls.fit = ("fit", cls.data, *LATTICE, "--threads", 1)
        for args in (
            ("simulate", *LATTICE, "--rows", 2000, "--seed", 3, "--out", folder / "truth"),
            (*cls.fit, "--out", folder / "undisturbed"),
        ):
            result = support.finish(support.start(*args))
            assert result.returncode == 0, result.stderr
        cls.expected = (folder / "undisturbed" / "parameters.csv").read_bytes()
        run = support.read_run(folder / "undisturbed")
        cls.batches, cls.seconds = sum(run["batches_by_rank"]), run["seconds"]

    def setUp(self):
        super().setUp()
        self.out = self.tmp / "model"

    def stop_early(self, number, ranks=0):
        process = support.start(*self.fit, "--out", self.out, ranks=ranks)
        wait_until(lambda: saved_batches(self.out) > 0, process)
        process.send_signal(number)
        result = support.finish(process)
        self.assertFalse(self.out.exists())
        return result

    def assert_resumes(self, ranks):
        saved, finished = saved_batches(self.out), self.out.exists()
        if finished:
            self.assertEqual((self.out / "parameters.csv").read_bytes(), self.expected)
        result = self.hopfit(*self.fit, "--out", self.out, "--resume", ranks=ranks)
        self.assertEqual((self.out / "parameters.csv").read_bytes(), self.expected)
        self.assertEqual(os.listdir(self.tmp), ["model"])
        if finished:
            self.assertIn("already", result.stdout)
        else:
            run = support.read_run(self.out)
            self.assertEqual(
                (run["batches_resumed"], sum(run["batches_by_rank"])), (saved, self.batches - saved)
            )
        shutil.rmtree(self.out)

    def test_sigusr1_stops_with_75(self):
        for ranks in (0, 3):
            result = self.stop_early(signal.SIGUSR1, ranks)
            self.assertEqual(result.returncode, 75, result.stderr)
            self.assertEqual(result.stderr.count("--resume"), 1, result.stderr)
            self.assert_resumes(2)

    def test_a_whole_model_fit_stops_and_resumes(self):
        table, *model = support.ROCHDALE
        process = support.start("fit", "-", *model, "--method", "exact", "--out", self.out, stdin=subprocess.PIPE)
        wait_until(checkpoint_of(self.out).parent.exists, process)
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(support.finish(process, stdin=table.read_text()).returncode, 75)
        self.hopfit("fit", table, *model, "--method", "exact", "--out", self.out, "--resume")
        self.assertTrue(support.read_run(self.out)["mle_exists"])

    def test_a_torn_last_record_after_sigterm(self):
        self.assertNotEqual(self.stop_early(signal.SIGTERM).returncode, 0)
        os.truncate(checkpoint_of(self.out), checkpoint_of(self.out).stat().st_size - 7)
        self.assert_resumes(3)

    def test_a_change_is_refused_by_name(self):
        self.stop_early(signal.SIGUSR1)
        saved = checkpoint_of(self.out).read_bytes()
        with tempfile.NamedTemporaryFile("w", suffix=".csv") as other:
            other.writelines(self.data.read_text().splitlines(keepends=True)[:-1])
            other.flush()
            self.assert_refused(
                "fit", other.name, *LATTICE, "--out", self.out, "--resume", naming="the data changed"
            )
        for change, naming in (
            (("--periodic",), "the model changed"),
            (("--ridge", 2), "--ridge changed"),
            (("--method", "pseudo"), "--method"),
            (("--merge", "mean"), "--merge"),
        ):
            self.assert_refused(*self.fit, *change, "--out", self.out, "--resume", naming=naming)
        self.assert_refused(*self.fit, "--out", self.out, naming="--resume")
        self.assertEqual(checkpoint_of(self.out).read_bytes(), saved)

    def test_a_finished_model_is_left_alone(self):
        self.hopfit(*self.fit, "--out", self.out, "--resume")
        self.assert_refused(*self.fit, "--out", self.out, naming="--force")
        self.assert_refused(*self.fit, "--out", self.out, "--resume", "--ridge", 1, naming="--ridge changed")
        self.assert_resumes(0)

    def test_a_file_that_cannot_grow_loses_nothing(self):
        def limit_files():
            resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

        result = self.hopfit(*self.fit, "--out", self.out, code=1, preexec_fn=limit_files)
        self.assertIn("File too large", result.stderr)
        self.assertGreater(saved_batches(self.out), 0)
        self.assert_resumes(2)

    def kill_in_phase(self, phase, ranks, victim, chance):
        """Kills a rank at a random moment of a phase. Returns the phase that the files then show."""
        work = checkpoint_of(self.out).parent
        begun, seconds = {
            "start": (lambda: True, 0.1),
            "read": (work.exists, self.seconds["read"]),
            "fit": (checkpoint_of(self.out).exists, self.seconds["fit"] / 2),
            "write": ((work / "new" / "variables.csv").exists, self.seconds["write"]),
            "end": (self.out.exists, 0.002),
        }[phase]
        process = support.start(*self.fit, "--out", self.out, ranks=ranks)
        wait_until(lambda: len(rank_pids(process.pid)) == ranks, process)
        pid = rank_pids(process.pid).get(victim)
        wait_until(lambda: begun() or self.out.exists(), process)
        time.sleep(chance.uniform(0, seconds))
        if pid and process.poll() is None:
            send(pid, signal.SIGKILL)
        outlive_ranks(process, 30)
        if self.out.exists() or not work.exists():
            return "end" if self.out.exists() else "start"
        return {0: "read", self.batches: "write"}.get(saved_batches(self.out), "fit")

    def test_sigkill_at_any_moment(self):
        chance = random.Random(4)
        reached = collections.Counter()
        for trial in range(int(os.environ.get("HOPFIT_KILL_TRIALS", 10))):
            phase = ("start", "read", "fit", "write", "end")[trial % 5]
            ranks, later_ranks = chance.sample((2, 3, 4), 2)
            victim = 0 if trial % 2 == 0 else chance.randrange(1, ranks)
            with self.subTest(trial=trial, phase=phase, victim=victim):
                reached[self.kill_in_phase(phase, ranks, victim, chance)] += 1
                self.assert_resumes(chance.choice((0, later_ranks)))
        print(f"the kills left runs in these phases: {dict(reached)}", file=sys.stderr)


@unittest.skipUnless(RELEASED.is_dir(), f"what release 0.1.0 stored is not in {RELEASED}")
class EarlierRelease(support.ProgramTest):
    def test_its_checkpoint_resumes_to_an_undisturbed_fit(self):
        fit = ("fit", RELEASED / "simulated/data.hpk", "--lattice", "12x12", "--method", "two-hop")
        checkpoint_of(self.tmp / "stopped").parent.mkdir()
        shutil.copyfile(checkpoint_of(RELEASED / "stopped"), checkpoint_of(self.tmp / "stopped"))
        self.assert_refused(*fit, "--out", "stopped", "--resume", "--ridge", 1, naming="--ridge changed")
        self.assertIn("fitted again", self.hopfit(*fit, "--out", "stopped", "--resume").stdout)
        self.assertNotIn("fitted again", self.hopfit(*fit, "--out", "undisturbed").stdout)
        self.assertEqual(*((self.tmp / name / "parameters.csv").read_bytes() for name in ("stopped", "undisturbed")))


if __name__ == "__main__":
    support.main()
