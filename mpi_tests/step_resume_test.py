"""Stopping and killing a run inside each long step. HOPFIT_KILL_TRIALS sets the trials of each."""

import os
import random
import shutil
import signal
import sys
import time

import numpy as np

import support
from long_steps import fit_that_refines
from processes import catches, checkpoint_of, outlive_ranks, rank_pids, saved_batches, send, wait_until
from small_models import as_csv

TRIALS = int(os.environ.get("HOPFIT_KILL_TRIALS", 2))


def random_sequences(count, sites):
    letters = np.random.default_rng(1).choice(list("ACDEFGHIKLMNPQRSTVWY"), size=(count, sites))
    return "".join(f">s{i}\n{''.join(row)}\n" for i, row in enumerate(letters))


def disturb(process, trial):
    """Asks an even trial to stop, and kills a rank of an odd one."""
    victim = rank_pids(process.pid).get(trial // 2 % 3)
    if trial % 2 == 0:
        process.send_signal(signal.SIGUSR1)
    elif victim:
        send(victim, signal.SIGKILL)
    outlive_ranks(process, 60)


class StepResume(support.ProgramTest):
    def check_trials(self, fit, regions_come_first, result="parameters.csv", share_of_fit=1):
        self.hopfit(*fit, "--out", "alone")
        run = support.read_run(self.tmp / "alone")
        batches = sum(run["batches_by_rank"]) if regions_come_first else 0
        seconds = max(run["seconds"].values())  # of the longest step
        out, chance, cut_short = self.tmp / "model", random.Random(2), 0
        for trial in range(TRIALS):
            process = support.start(*fit, "--threads", 1, "--out", out, ranks=3)
            wait_until(lambda: checkpoint_of(out).parent.exists() and saved_batches(out) >= batches, process)
            time.sleep(share_of_fit * seconds * (trial + chance.random()) / max(TRIALS, 6))
            disturb(process, trial)
            cut_short += not out.exists()
            self.hopfit(*fit, "--out", out, "--resume", ranks=2 * (trial % 2))
            self.assertEqual((out / result).read_bytes(), (self.tmp / "alone" / result).read_bytes())
            shutil.rmtree(out)
        print(f"{self.id()}: {cut_short} of {TRIALS} runs were cut short", file=sys.stderr)
        self.assertGreater(cut_short, 0)

    def test_the_test_of_the_equations(self):
        self.hopfit("simulate", "--lattice", "200x200", "--rows", 1000, "--packed", "--out", "truth")
        fit = ("fit", self.tmp / "truth/data.hpk", "--lattice", "200x200")
        self.check_trials(fit, regions_come_first=True, share_of_fit=0.2)

    def test_learn(self):
        self.hopfit("simulate", "--lattice", "20x20", "--rows", 5000, "--packed", "--out", "truth")
        self.check_trials(("learn", self.tmp / "truth/data.hpk", "--bootstrap", 4), regions_come_first=False)

    def test_couplings(self):
        couplings = ("couplings", self.write("family.fasta", random_sequences(3000, 24)), "--refine")
        self.check_trials(couplings, regions_come_first=False, result="couplings.npy")

    def test_refinement(self):
        self.check_trials(fit_that_refines(self.tmp), regions_come_first=True)

    def test_refinement_by_tiles(self):
        self.check_trials(fit_that_refines(self.tmp, side=64, rows=500), regions_come_first=True)

    def test_joint_pseudo(self):
        self.hopfit("simulate", "--lattice", "8x8", "--levels", 3, "--rows", 8000, "--packed", "--out", "truth")
        fit = ("fit", self.tmp / "truth/data.hpk", "--formula", ".^2", "--method", "joint-pseudo")
        self.check_trials(fit, regions_come_first=False)

    def test_em(self):
        cells = np.random.default_rng(1).choice([0, 1, -1], size=(1000, 900), p=[0.4, 0.4, 0.2])
        data = self.write("gaps.csv", as_csv([f"x{v}" for v in range(900)], cells))
        fit = ("fit", data, "--lattice", "30x30", "--method", "two-hop", "--missing", "em")
        self.check_trials(fit, regions_come_first=False)


class RowsResume(support.ProgramTest):
    """The commands that draw, score or fill rows."""

    def setUp(self):
        super().setUp()
        self.hopfit("simulate", "--lattice", "30x30", "--rows", 1, "--out", "truth")
        self.out = self.tmp / "out"

    def rows_with_gaps(self):
        cells = np.random.default_rng(1).choice([0, 1, -1], size=(8192, 900), p=[0.35, 0.35, 0.3])
        return self.write("gaps.csv", as_csv([f"V{v + 1}" for v in range(900)], cells))

    def start(self, command, ranks=0):
        process = support.start(*command, self.out, "--threads", 1, cwd=self.tmp, ranks=ranks)
        # These exist only while a run is under way, when all its ranks are ready for a signal.
        wait_until(lambda: [*self.tmp.glob("out*.unfinished-*"), *self.tmp.glob("out.unfinished/lock")], process)
        return process

    def stop_with_some_saved(self, command):
        """Each run is given longer, until one has saved a batch."""
        pause = 0.05
        while saved_batches(self.out) == 0:
            process = self.start(command)
            time.sleep(pause := 1.5 * pause)
            process.send_signal(signal.SIGUSR1)
            result = support.finish(process)
            self.assertEqual(result.returncode, 75, result.stderr)
        self.assertFalse(self.out.exists())

    def check_trials(self, *command, result="."):
        started = time.monotonic()
        alone = self.out.with_stem("alone")
        self.hopfit(*command, alone, "--threads", 1)
        seconds, chance, cut_short = time.monotonic() - started, random.Random(3), 0
        for trial in range(TRIALS):
            self.stop_with_some_saved(command)
            if trial == 0:
                self.assert_refused(*command, self.out, "--resume", "--seed", 9, naming="--seed")
            else:
                process = self.start(command, ranks=3)
                time.sleep(chance.uniform(0, seconds / 4))
                disturb(process, trial)
            if not self.out.exists():
                cut_short += 1
                self.hopfit(*command, self.out, "--resume", ranks=2 * (trial % 2))
                self.assertFalse(checkpoint_of(self.out).parent.exists())
            self.assertEqual((self.out / result).read_bytes(), (alone / result).read_bytes())
            for path in self.tmp.glob("out*"):
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        print(f"{self.id()}: {cut_short} of {TRIALS} runs were cut short", file=sys.stderr)

    def test_another_commands_checkpoint_is_kept(self):
        self.stop_with_some_saved(("sample", "truth", "--rows", 10_000, "--sweeps", 1000, "--out"))
        saved = checkpoint_of(self.out).read_bytes()
        self.assert_refused("simulate", "--lattice", "3x3", "--rows", 10, "--out", self.out, naming="another command")
        self.assertEqual(checkpoint_of(self.out).read_bytes(), saved)
        self.write("other.csv.unfinished", "mine")
        self.assert_refused("sample", "truth", "--rows", 10, "--out", "other.csv", naming="other.csv.unfinished")

    def test_sample(self):
        self.check_trials("sample", "truth", "--rows", 10_000, "--sweeps", 1000, "--out")

    def test_exact_draws(self):
        self.hopfit("simulate", "--lattice", "100x4", "--rows", 1, "--out", "strip")
        self.out = self.tmp / "out.hpk"
        self.check_trials("sample", "strip", "--rows", 400_000, "--out")

    def family(self, sequences):
        self.hopfit("couplings", self.write("few.fasta", random_sequences(100, 60)), "--out", "family")
        return self.write("all.fasta", random_sequences(sequences, 60))

    def test_a_familys_rows(self):
        self.family(100)
        self.check_trials("sample", "family", "--rows", 4000, "--sweeps", 100, "--out")

    def test_a_familys_scores(self):
        self.check_trials("score", "family", self.family(40_000), "--per-row")

    def test_score_without_an_output_file(self):
        score = ("score", "truth", self.rows_with_gaps(), "--json", "--threads", 1)
        expected = self.hopfit(*score).stdout
        process = support.start(*score, cwd=self.tmp)
        wait_until(lambda: catches(process.pid, signal.SIGUSR1), process)
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(support.finish(process).returncode, 75)
        self.assertEqual(len([*self.tmp.glob("hopfit-score-*.unfinished/checkpoint")]), 1)
        self.assertEqual(self.hopfit(*score, "--resume").stdout, expected)
        self.assertEqual([*self.tmp.glob("hopfit-score-*")], [])

    def test_simulate(self):
        self.check_trials("simulate", "--lattice", "30x30", "--rows", 10_000, "--sweeps", 1000, "--out",
                          result="data.csv")

    def test_score(self):
        self.check_trials("score", "truth", self.rows_with_gaps(), "--per-row")

    def test_impute(self):
        self.check_trials("impute", "truth", self.rows_with_gaps(), "--draw", "--out")

    def test_without_resume_another_runs_rows_are_dropped(self):
        sample = ("sample", "truth", "--rows", 10_000, "--sweeps")
        self.stop_with_some_saved((*sample, 1000, "--out"))
        for out in ("out", "alone"):
            self.hopfit(*sample, 30, "--out", out)
        self.assertEqual(self.out.read_bytes(), (self.tmp / "alone").read_bytes())
        self.assertFalse(checkpoint_of(self.out).parent.exists())


if __name__ == "__main__":
    support.main()
