"""What must not change the fit: ranks, threads, and how the same data are written down."""

import collections

import numpy as np

import support
from small_models import RandomModel, as_csv, log_probabilities

LEVELS = [2, 3, 2, 4, 2, 2, 3, 2, 2, 3]
GENERATORS = [(v, (v + 1) % 10) for v in range(10)] + [(0, 1, 2), (4, 5, 6), (3, 8)]


class Invariance(support.ProgramTest):
    def setUp(self):
        super().setUp()
        self.model = RandomModel(LEVELS, GENERATORS, 0.6, seed=1)
        self.rows = self.model.draw(1500)
        self.write("model.txt", self.model.text)

    def fit(self, text, *options, **run):
        self.write("data.csv", text)
        self.hopfit("fit", "data.csv", "--model", "model.txt", "--out", "m", "--force", *options, **run)
        return (self.tmp / "m/parameters.csv").read_bytes()

    def test_ranks_threads_and_shipping_give_the_same_bytes(self):
        text = as_csv(self.model.names, self.rows)
        self.assertEqual(self.fit(text, "--threads", 2, ranks=3), self.fit(text, "--threads", 1))
        local = (text, "--method", "two-hop")
        alone = self.fit(*local, "--threads", 1)
        self.assertEqual(self.fit(*local, "--threads", 5), alone)
        for ranks, threads, ship in [(1, 2, "auto"), (2, 1, "tables"), (3, 2, "columns"), (8, 1, "auto")]:
            self.assertEqual(self.fit(*local, "--threads", threads, "--ship", ship, ranks=ranks), alone)
            batches = support.read_run(self.tmp / "m")["batches_by_rank"]
            self.assertGreaterEqual(np.count_nonzero(batches), min(ranks, 2))

    def fit_where_workers_see(self, seen, *options):
        """One path leads each rank to its own folder, as on hosts that share no file system."""
        fit = ("fit", "/proc/self/cwd/data.hpk", *options, "--method", "two-hop", "--out", self.tmp / "m", "--force")
        workers = (":", "-n", 3, "-wdir", self.tmp / seen, support.PROGRAM, *fit) if seen else ()
        process = support.start(*fit, *workers, ranks=1 if seen else 0, cwd=self.tmp / "own")
        support.finish(process).check_returncode()
        files = ("parameters.csv", "edges.csv", "regions.csv")
        written = b"".join((self.tmp / "m" / name).read_bytes() for name in files)  # lists take minutes to diff
        return written, support.read_run(self.tmp / "m")["batches_by_rank"]

    def test_workers_use_a_packed_file_only_if_it_is_the_masters(self):
        lattice = ("--lattice", "70x70")
        for seed, folder in enumerate(("own", "other")):
            self.hopfit("simulate", *lattice, "--rows", 1000, "--seed", seed, "--packed", "--out", folder)
        (self.tmp / "none").mkdir()
        alone, _ = self.fit_where_workers_see(None, *lattice)
        for seen in ("own", "other", "none"):
            written, batches = self.fit_where_workers_see(seen, *lattice)
            self.assertEqual(written, alone, seen)
            self.assertGreater(min(batches[1:]), 0)
            if seen == "own":
                self.assertEqual(batches[0], 0)

    def test_em_gives_the_same_bytes_with_and_without_a_shared_file(self):
        """With enough rows for the draws to go to the workers, which keep them from round to round."""
        names = [f"v{v}" for v in range(400)]
        for folder in ("own", "other"):
            (self.tmp / folder).mkdir()
            self.write("data.csv", as_csv(names, self.model.random.choice(3, (30_000, 400), p=[0.1, 0.4, 0.5]) - 1))
            self.hopfit("pack", "data.csv", "--out", f"{folder}/data.hpk")
        options = ("--lattice", "20x20", "--missing", "em")
        alone, _ = self.fit_where_workers_see(None, *options)
        for seen in ("own", "other"):
            self.assertEqual(self.fit_where_workers_see(seen, *options)[0], alone, seen)

    def test_more_ranks_than_vertices(self):
        self.write("model.txt", "x0,x1\nx1,x2\n")
        text = as_csv(self.model.names, self.rows)
        self.assertEqual(self.fit(text, "--method", "pseudo", ranks=8), self.fit(text, "--method", "pseudo"))

    def test_missing_values_and_weights_give_the_same_bytes_on_any_ranks(self):
        rows = np.where(self.model.random.random(self.rows.shape) < 0.1, -1, self.rows)
        weights = self.model.random.integers(1, 9, len(rows))
        text = as_csv(self.model.names + ["w"], np.column_stack([rows, weights]))
        for missing, ship in [("available", "tables"), ("em", "columns")]:
            options = ["--weights", "w", "--missing", missing, "--ship", ship]
            self.assertEqual(self.fit(text, *options, ranks=3), self.fit(text, *options, "--threads", 1))

    def test_the_fitted_distribution_ignores_labels_and_order(self):
        self.check_labels_and_order()

    def test_it_ignores_them_where_the_estimate_does_not_exist(self):
        self.rows = self.rows[:45]
        self.check_labels_and_order()
        self.assertIn("boundary", (self.tmp / "m/parameters.csv").read_text())

    def check_labels_and_order(self):
        names = self.model.names
        digits = [[str(level) for level in range(count)] for count in LEVELS]

        def distribution(text, *options, levels=digits):
            self.fit(text, "--method", "two-hop", *options)
            return log_probabilities(self.tmp / "m", names, levels)

        text = as_csv(names, self.rows)
        expected = distribution(text)
        order = self.model.random.permutation(len(names))
        letters = [list(self.model.random.permutation(list("pqrs"[:count]))) for count in LEVELS]
        renamed = [[letters[v][level] for v, level in enumerate(row)] for row in self.rows]
        counts = [[*cell, count] for cell, count in collections.Counter(map(tuple, self.rows.tolist())).items()]
        for change, actual in {
            "levels": distribution(as_csv(names, renamed), levels=letters),
            "baselines": distribution(text, "--baseline", "x1=2", "--baseline", "x3=1", "--baseline", "x5=1"),
            "rows": distribution(as_csv(names, self.rows[::-1])),
            "columns": distribution(as_csv([names[v] for v in order], self.rows[:, order])),
            "counts": distribution(as_csv(names + ["count"], counts)),
        }.items():
            self.assertLess(np.abs(actual - expected).max(), 1e-8, change)
        mean = distribution(text, "--merge", "mean")
        self.assertGreater(np.abs(distribution(text, "--merge", "mean", "--baseline", "x3=1") - mean).max(), 1e-5)


if __name__ == "__main__":
    support.main()
