"""The master and workers over real MPI, on jobs whose results are known."""

import os
import unittest
from pathlib import Path

import support

PROBE = Path(os.environ.get("HOPFIT_BATCH_PROBE", support.ROOT / "build" / "mpi_tests" / "batch_probe"))


class BatchesTest(support.ProgramTest):
    def probe(self, ranks, code=0, **plan):
        """What the probe printed, as lists of numbers by their first word, and its errors."""
        result = self.hopfit(*(f"{name}={value}" for name, value in plan.items()),
                             program=PROBE, ranks=ranks, code=code, timeout=400)
        report = {"errors": [line for line in result.stderr.splitlines() if line.startswith("error:")]}
        for name, value in (line.split() for line in result.stdout.splitlines() if line.count(" ") == 1):
            report.setdefault(name, []).append(float(value))
        return report

    def test_a_tiny_job_uses_every_rank(self):
        self.assertEqual(self.probe(4, batches=4, milliseconds=100)["batches"], [1, 1, 1, 1])

    def test_more_ranks_than_batches(self):
        self.assertEqual(self.probe(4, batches=2)["batches"], [0, 1, 1, 0])
        self.assertEqual(self.probe(2, batches=0)["batches"], [0, 0])

    def test_jobs_follow_one_another(self):
        for plan in ({"threads": 1}, {"threads": 3}, {"funneled": 0}):
            with self.subTest(plan):
                report = self.probe(3, jobs=5, batches=200, bytes=50_000, **plan)
                self.assertEqual(sum(report["batches"]), 1000)

    def test_the_master_does_its_share(self):
        master, worker = self.probe(2, batches=60, milliseconds=10)["batches"]
        self.assertGreater(min(master, worker), 15)

    def test_messages_go_in_parts(self):
        for size in (0, 1000, 1001, 100_000):
            self.assertGreater(self.probe(2, batches=5, bytes=size, part_bytes=1000)["batches"][1], 0)

    @unittest.skipUnless(os.environ.get("HOPFIT_LARGE_TESTS"), "needs 9 GB; set HOPFIT_LARGE_TESTS=1")
    def test_a_message_over_2_gib(self):
        self.assertEqual(self.probe(2, bytes=2**31 + 12345)["batches"], [0, 1])

    def test_an_error_on_a_worker_gives_one_message(self):
        report = self.probe(4, code=1, batches=10_000, milliseconds=5, failure_at=1)
        self.assertEqual(len(report["errors"]), 1)
        self.assertIn("on rank 2: out of memory", report["errors"][0])
        self.assertLess(sum(report["batches"]), 1000)

    def test_bad_input_keeps_its_exit_code(self):
        for batch in (0, 49):
            report = self.probe(3, code=2, batches=50, bad_input_at=batch)
            self.assertEqual(report["errors"], ["error: this batch is bad"])

    def test_a_signal_to_one_worker_stops_the_job_and_no_batch_is_done_twice(self):
        plan = {"jobs": 2, "batches": 100, "milliseconds": 3, "checkpoint": 1}
        first = self.probe(3, code=75, stop_at=0, **plan)
        second = self.probe(2, **plan)
        self.assertEqual(second["resumed"], [sum(first["batches"])])
        self.assertEqual(sum(first["batches"]) + sum(second["batches"]), 200)

    def test_idle_ranks_sleep(self):
        self.assertLess(max(self.probe(3, idle_milliseconds=1000)["cpu"]), 0.2)


if __name__ == "__main__":
    support.main()
