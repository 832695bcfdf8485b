"""Stopping and killing a fit inside refinement, joint-pseudo and EM. HOPFIT_KILL_TRIALS sets the trials of each."""

import os
import random
import shutil
import signal
import sys
import time

import numpy as np

import support
from long_steps import fit_that_refines
from processes import checkpoint_of, outlive_ranks, rank_pids, saved_batches, send, wait_until
from small_models import as_csv


class StepResume(support.ProgramTest):
    def check_trials(self, fit, regions_come_first):
        self.hopfit(*fit, "--out", "alone")
        run = support.read_run(self.tmp / "alone")
        batches = sum(run["batches_by_rank"]) if regions_come_first else 0
        out, chance, cut_short = self.tmp / "model", random.Random(2), 0
        trials = int(os.environ.get("HOPFIT_KILL_TRIALS", 2))
        for trial in range(trials):
            process = support.start(*fit, "--threads", 1, "--out", out, ranks=3)
            wait_until(lambda: checkpoint_of(out).parent.exists() and saved_batches(out) >= batches, process)
            time.sleep(chance.uniform(0, run["seconds"]["fit"] / 3))
            victim = rank_pids(process.pid).get(trial // 2 % 3)
            if trial % 2 == 0:
                process.send_signal(signal.SIGUSR1)
            elif victim:
                send(victim, signal.SIGKILL)
            outlive_ranks(process, 60)
            cut_short += not out.exists()
            self.hopfit(*fit, "--out", out, "--resume", ranks=2 * (trial % 2))
            self.assertEqual((out / "parameters.csv").read_bytes(), (self.tmp / "alone/parameters.csv").read_bytes())
            shutil.rmtree(out)
        print(f"{cut_short} of {trials} runs were cut short", file=sys.stderr)
        self.assertGreater(cut_short, 0)

    def test_refinement(self):
        self.check_trials(fit_that_refines(self.tmp), regions_come_first=True)

    def test_joint_pseudo(self):
        self.hopfit("simulate", "--lattice", "8x8", "--levels", 3, "--rows", 8000, "--packed", "--out", "truth")
        fit = ("fit", self.tmp / "truth/data.hpk", "--formula", ".^2", "--method", "joint-pseudo")
        self.check_trials(fit, regions_come_first=False)

    def test_em(self):
        cells = np.random.default_rng(1).choice([0, 1, -1], size=(1000, 900), p=[0.4, 0.4, 0.2])
        data = self.write("gaps.csv", as_csv([f"x{v}" for v in range(900)], cells))
        fit = ("fit", data, "--lattice", "30x30", "--method", "two-hop", "--missing", "em")
        self.check_trials(fit, regions_come_first=False)


if __name__ == "__main__":
    support.main()
