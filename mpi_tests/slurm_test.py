"""The job scripts of cluster/, under real SLURM on three hosts. This file restarts itself inside them."""

import os
import pty
import shlex
import subprocess
import sys
import time

import support
from long_steps import fit_that_refines
from processes import saved_batches, saved_snapshots

CLUSTER = support.ROOT / "cluster"
LATTICE = ("--lattice", "80x80")


def slurm(*command, **options):
    return subprocess.run(
        [str(word) for word in command], check=True, capture_output=True, text=True, timeout=60, **options
    ).stdout.strip()


def uses_mpich():
    return "HYDRA" in slurm(support.MPIEXEC, "--version")


class SlurmTest(support.ProgramTest):
    def submit(self, script, launcher, *args):
        env = os.environ | {"HOPFIT": str(support.PROGRAM), "HOPFIT_LAUNCHER": launcher}
        return slurm(
            "sbatch", "--parsable", "--cpus-per-task=2", CLUSTER / script, *args, cwd=self.tmp, env=env
        )

    def launchers(self):
        return {"srun": "srun --mpi=pmi2" if uses_mpich() else "", "mpirun": support.MPIEXEC}

    def wait_for(self, job, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, slurm("scontrol", "show", "job", job) + self.log(job))
            time.sleep(0.05)

    def log(self, job):
        path = self.tmp / f"slurm-{job}.out"
        return path.read_text() if path.exists() else ""

    def assert_completes(self, job, out, ranks, workers_fit=True):
        def state():
            return slurm("squeue", "--noheader", "--states=all", "--format=%T", f"--jobs={job}")

        self.wait_for(job, lambda: state() in ("COMPLETED", "FAILED"))
        self.assertEqual(state(), "COMPLETED", self.log(job))
        self.assertEqual(
            (out / "parameters.csv").read_bytes(), (self.tmp / "alone" / "parameters.csv").read_bytes()
        )
        run = support.read_run(out)
        self.assertEqual((run["ranks"], run["threads"]), (ranks, min(2, len(os.sched_getaffinity(0)))))
        self.assertEqual(min(run["batches_by_rank"][1:], default=1) > 0, workers_fit)
        return run

    def test_one_node_and_many_nodes(self):
        fit = ("fit", *support.ROCHDALE, "--method", "pseudo", "--out")
        self.hopfit(*fit, "alone")
        self.assert_completes(self.submit("one-node.sbatch", "", *fit, "one node"), self.tmp / "one node", 1)
        for name, launcher in self.launchers().items():
            with self.subTest(name):
                self.assert_completes(
                    self.submit("many-nodes.sbatch", launcher, *fit, name), self.tmp / name, 3
                )

    def test_a_job_requeues_itself_and_resumes(self):
        self.hopfit("simulate", *LATTICE, "--levels", 4, "--rows", 4000, "--packed", "--out", "truth")
        fit = ("fit", "truth/data.hpk", *LATTICE, "--method", "two-hop", "--out")
        self.hopfit(*fit, "alone")
        for name, launcher in self.launchers().items():
            with self.subTest(name):
                out = self.tmp / name
                job = self.submit("requeue.sbatch", launcher, *fit, name)
                self.wait_for(job, lambda: saved_batches(out) > 0)
                # SLURM sends this near the time limit, but only looks at the clock every 30 seconds.
                slurm("scancel", "--batch", "--signal=USR1", job)
                self.wait_for(job, lambda: "Restarts=1" in slurm("scontrol", "show", "job", job))
                self.assertGreater(self.assert_completes(job, out, 3)["batches_resumed"], 0)

    def test_a_job_is_requeued_during_refinement(self):
        fit = (*fit_that_refines(self.tmp, side=100), "--out")
        self.hopfit(*fit, "alone")
        batches = sum(support.read_run(self.tmp / "alone")["batches_by_rank"])
        out = self.tmp / "model"
        job = self.submit("requeue.sbatch", self.launchers()["srun"], *fit, out)
        restarts = snapshots = 0
        while "the step 'refine'" not in self.log(job):  # an earlier snapshot may be the test's
            self.wait_for(job, lambda: saved_snapshots(out) > snapshots)
            slurm("scancel", "--batch", "--signal=USR1", job)
            restarts += 1
            self.wait_for(job, lambda: f"Restarts={restarts}" in slurm("scontrol", "show", "job", job))
            snapshots = saved_snapshots(out)
        self.assertEqual(self.assert_completes(job, out, 3, workers_fit=False)["batches_resumed"], batches)

    def type_in_shell(self, mpi, lines):
        """Types the lines in the shell of a three-task srun --pty."""
        keyboard, terminal = pty.openpty()
        shell = ["srun", "--nodes=3", "--ntasks=3", f"--mpi={mpi}", "--pty", "bash", "--norc"]
        env = os.environ | {"HOPFIT": str(support.PROGRAM)}
        with subprocess.Popen(shell, stdin=terminal, stdout=terminal, stderr=terminal, cwd=self.tmp, env=env) as srun:
            os.read(keyboard, 1)  # the prompt
            os.write(keyboard, "\n".join([*lines, "exit\n"]).encode())
            try:
                srun.wait(timeout=90)
            finally:
                srun.terminate()
                os.close(keyboard)
                os.close(terminal)

    def test_commands_typed_in_an_interactive_step(self):
        fit = shlex.join(map(str, ["fit", *support.ROCHDALE, "--method", "pseudo", "--out"]))
        own_mpi = "pmi2" if uses_mpich() else "pmix"
        for mpi in (own_mpi, "none"):
            with self.subTest(mpi):
                self.type_in_shell(mpi, [
                    f'"$HOPFIT" {fit} {mpi}-typed',
                    f'echo "$("$HOPFIT" --version)" >{mpi}-version',
                    f"sbatch --wait --cpus-per-task=1 {shlex.quote(str(CLUSTER))}/one-node.sbatch {fit} {mpi}-job",
                    f'srun --overlap --mpi={own_mpi} timeout 60 "$HOPFIT" {fit} {mpi}-step </dev/null',
                ])
                self.assertIn("hopfit", (self.tmp / f"{mpi}-version").read_text())
                ranks = [support.read_run(self.tmp / f"{mpi}-{how}")["ranks"] for how in ("typed", "job", "step")]
                self.assertEqual(ranks, [1, 1, 3])

    def test_srun_without_mpi_is_refused(self):
        result = subprocess.run(
            ["srun", "--mpi=none", "--nodes=3", support.PROGRAM, "--version"],
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        self.assertEqual(result.returncode, 2, result.stderr)
        self.assertEqual(result.stderr.count("hopfit: error:"), 1, result.stderr)


if __name__ == "__main__":
    if "HOPFIT_CLUSTER_DIR" not in os.environ:
        os.execv(CLUSTER / "test-cluster.sh", [CLUSTER / "test-cluster.sh", sys.executable, *sys.argv])
    support.main()
