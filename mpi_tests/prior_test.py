"""What the priors do to the estimates, and what is said of them."""

import numpy as np

import support
from small_models import as_csv


class DefaultPrior(support.ProgramTest):
    def test_intervals_cover_strong_edges_among_many_absent_ones(self):
        """Twenty independent pairs, each with a log odds ratio of 4, are fitted with all 780 edges."""
        random = np.random.default_rng(1)
        for rows in (300, 500, 1000):
            covered = []
            for _ in range(10):
                table = np.repeat(random.random((rows, 20)) < 0.5, 2, axis=1)
                table[:, 1::2] ^= random.random((rows, 20)) < 1 / (1 + np.exp(2))
                self.write("data.csv", as_csv([f"x{v}" for v in range(40)], table.astype(int)))
                self.hopfit("fit", "data.csv", "--formula", ".^2", "--out", "m", "--force", "--threads", 1)
                fitted = support.read_parameters(self.tmp / "m")
                pairs = [fitted[f"x{v}:x{v + 1}", "1:1"] for v in range(0, 40, 2)]
                covered += [abs(pair.estimate - 4) < 1.96 * pair.std_error for pair in pairs]
            print(f"{rows} rows: {np.mean(covered):.1%}", end=" ")
            self.assertGreaterEqual(np.mean(covered), 0.88, rows)


class WhatIsSaid(support.ProgramTest):
    def fit(self, table, *options, **expected):
        self.write("data.csv", as_csv([f"x{v}" for v in range(table.shape[1])], table))
        return self.hopfit("fit", "data.csv", "--out", "m", "--force", "--threads", 1, *options, **expected)

    def report(self):
        self.hopfit("report", "m", "--out", "m.html", "--force")
        return (self.tmp / "m.html").read_text()

    def test_a_users_ridge_is_not_called_a_weak_prior(self):
        table = np.array([[0, 0], [0, 1], [1, 1]] * 10)
        for method in ("auto", "two-hop", "exact", "joint-pseudo", "bp"):
            for ridge, name, other in ((50, "the --ridge prior", "weak prior"), (0, "weak prior", "--ridge prior")):
                summary = self.fit(table, "--formula", ".^2", "--method", method, "--ridge", ridge).stdout
                for text in (summary, self.report()):
                    self.assertIn(name, text, method)
                    self.assertNotIn(other, text, method)

    def test_few_rows_are_no_proof_that_there_is_no_maximum(self):
        """Every cell of a saturated table is seen once or twice, so its maximum is finite."""
        cells = np.indices((56, 56)).reshape(2, -1).T
        summary = self.fit(np.r_[cells, cells[::3]], "--formula", ".^2", "--method", "pseudo").stdout
        self.assertEqual({row["prior"] for row in support.read_csv(self.tmp / "m/regions.csv")}, {"precaution"})
        for text in (summary, self.report()):
            self.assertIn("could not be established", text)
            self.assertNotRegex(text, "no finite|at infinity")

    def test_what_no_row_informs_is_refused_or_marked(self):
        table = np.random.default_rng(1).integers(0, 2, (600, 4))
        table[np.arange(600), np.arange(600) % 4] = -1
        for method in (["joint-pseudo"], ["joint-pseudo", "--ridge", 1], ["exact", "--missing", "available"]):
            message = self.fit(table, "--formula", ".^2", "--method", *method, code=2).stderr
            self.assertRegex(message, "no row has 'x0' together with all its neighbours.*--missing em")
        for method in ("pseudo", "two-hop"):
            summary = self.fit(table, "--formula", ".^2", "--method", method, "--missing", "available").stdout
            self.assertIn("--missing em", summary)
            self.assertEqual({p.status for p in support.read_parameters(self.tmp / "m").values()}, {"boundary"})
        self.fit(table, "--formula", ".^2", "--method", "auto", "--missing", "em")
        self.assertEqual({p.status for p in support.read_parameters(self.tmp / "m").values()}, {"ok"})

    def test_a_cell_seen_only_in_incomplete_rows_is_marked(self):
        """Joint-pseudo has too many parameters here to examine them."""
        cells = np.indices((40, 40, 2)).reshape(3, -1).T
        table = np.r_[cells, cells]
        table = np.c_[table, np.random.default_rng(1).integers(0, 2, (len(table), 1))]
        table[(table[:, 0] == 7) & (table[:, 1] == 9), 3] = -1
        self.fit(table, "--formula", "x0*x1*x2 + x0*x3 + x1*x3 + x2*x3", "--method", "joint-pseudo")
        self.assertEqual(support.read_parameters(self.tmp / "m")["x0:x1", "7:9"].status, "boundary")


if __name__ == "__main__":
    support.main()
