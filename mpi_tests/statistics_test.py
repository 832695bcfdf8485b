"""Errors and intervals over repeated samples, drawn exactly from known models.

The default fits such small models exactly, so each test also names two-hop.
"""

import numpy as np

import support
from small_models import RandomModel, as_csv, lattice

METHODS = [("--method", "auto"), ("--method", "two-hop")]


class RepeatedSamples(support.ProgramTest):
    def setUp(self):
        super().setUp()
        self.model = RandomModel([2] * 16, lattice(4), 1.0, seed=1)

    def errors(self, rows, *options, names=None):
        """Each parameter's error and standard error."""
        self.write("data.csv", as_csv(names or self.model.names, rows))
        self.hopfit("fit", "data.csv", "--graph", self.write("graph.csv", self.model.text), "--out", "m", "--force",
                    "--threads", 1, *options)
        fitted = support.read_parameters(self.tmp / "m")
        return np.array([(fitted[key].estimate - value, fitted[key].std_error)
                         for key, value in self.model.truth.items()])

    def assert_covers(self, trials):
        error, std_error = np.concatenate(trials).T
        self.assertAlmostEqual(np.mean(np.abs(error) < 1.96 * std_error), 0.95, delta=0.02)

    def with_holes(self, rows):
        return np.where(self.model.random.random(rows.shape) < 0.1, -1, rows)

    def test_intervals_cover(self):
        samples = [self.model.draw(1000) for _ in range(80)]
        for method in METHODS:
            self.assert_covers([self.errors(rows, *method) for rows in samples])

    def test_every_sample_of_fifty_gets_a_finite_estimate(self):
        for _ in range(25):
            rows = self.model.draw(50)
            for method in METHODS:
                self.assertLess(np.abs(self.errors(rows, *method)).max(), 15)

    def test_missing_values_cost_little_and_intervals_still_cover(self):
        samples = [self.model.draw(1500) for _ in range(50)]
        complete = np.mean([self.errors(rows)[:, 0] ** 2 for rows in samples])
        for options in [("--missing", "available"), *((*method, "--missing", "em") for method in METHODS)]:
            trials = [self.errors(self.with_holes(rows), *options) for rows in samples]
            self.assertLess(np.mean(np.array(trials)[:, :, 0] ** 2), 1.5 * complete, options)
            self.assert_covers(trials)

    def test_near_copies_that_are_missing_together_do_not_trap_em(self):
        chance, rows = self.model.random.random, 20_000
        c = chance(rows) < 0.5
        b = chance(rows) < np.where(c, 0.88, 0.27)
        table = np.column_stack([b ^ (chance(rows) < 0.002), b, c, c ^ (chance(rows) < 0.3)]).astype(int)
        table[chance(rows) < np.where(c, 0.7, 0.2), :2] = -1
        self.write("data.csv", as_csv("abcd", table))
        local = ("--method", "two-hop", "--missing", "em")
        for options in [local, (*local, "--refine"), ()]:
            self.hopfit("fit", "data.csv", "--formula", "a*b + b*c + c*d", "--out", "m", "--force", *options)
            fitted = support.read_parameters(self.tmp / "m")["b:c", "1:1"]
            self.assertAlmostEqual(fitted.estimate, np.log(0.88 / 0.12 * 0.73 / 0.27), delta=0.18, msg=options)

    def test_intervals_allow_for_informative_weights(self):
        samples = []
        for _ in range(60):
            rows = self.model.draw(4000)
            weights = 1 + 4 * (rows[:, 5] == rows[:, 6]) + 2 * rows[:, 0]
            sampled = self.model.random.random(len(rows)) * weights < 1
            samples.append(np.column_stack([rows, weights])[sampled])
        for method in METHODS:
            self.assert_covers([self.errors(rows, *method, "--weights", "w", names=self.model.names + ["w"])
                                for rows in samples])


if __name__ == "__main__":
    support.main()
