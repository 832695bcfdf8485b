"""Standard errors for rows that depend on each other: clusters, strata and series."""

import itertools
import json

import numpy as np

import support
from small_models import RandomModel, as_csv, lattice

R = json.loads((support.ROOT / "mpi_tests" / "r_answers" / "clusters.json").read_text())
REGRESSION = ("--formula", "(y + a + b)^2")


def names(count):
    return [f"x{v}" for v in range(count)]


def sticky(random, rows=1000, columns=12, stay=0.8):
    """Independent columns, each a Markov chain down the rows. Every parameter is 0."""
    fresh = np.where(random.random((rows, columns)) < stay, 0, np.arange(rows)[:, None])
    return np.take_along_axis(random.integers(0, 2, (rows, columns)), np.maximum.accumulate(fresh), 0)


def smooth(random, rows=1000, columns=5, rho=0.95):
    """Independent columns, each a Gaussian autoregression."""
    values = random.normal(size=(rows, columns))
    for row in range(1, rows):
        values[row] = rho * values[row - 1] + (1 - rho**2) ** 0.5 * values[row]
    return values


def panel(random, people=150, waves=8, columns=9):
    """Independent columns, with a lasting trait for each person. The first column names the person."""
    chances = 1 / (1 + np.exp(-2 * random.normal(size=(people, 1, columns))))
    rows = (random.random((people, waves, columns)) < chances).reshape(-1, columns)
    return random.permutation(np.c_[np.arange(len(rows)) // waves, rows])


def enumerated_errors(fitted, variables, rows, clusters):
    """The sandwich of the observed rows' likelihood, for binary variables, from every state."""
    states = np.array(list(itertools.product((0, 1), repeat=len(variables))))
    features = np.column_stack([states[:, [variables.index(name) for name in term.split(":")]].prod(1)
                                for term, _ in fitted])
    weights = np.exp(features @ [parameter.estimate for parameter in fitted.values()])

    def moments(possible):
        chances = weights * possible / (weights @ possible)
        mean = chances @ features
        return mean, (features.T * chances) @ features - np.outer(mean, mean)

    mean, covariance = moments(np.ones(len(states)))
    seen = [moments(((states == row) | (row < 0)).all(1)) for row in rows]
    scores = np.zeros((clusters.max() + 1, len(mean)))
    np.add.at(scores, clusters, [own - mean for own, _ in seen])
    influence = scores @ np.linalg.inv(sum(covariance - own for _, own in seen))
    return np.sqrt((influence**2).sum(0) * len(scores) / (len(scores) - 1))


class DependenceTest(support.ProgramTest):
    def fit(self, *options, data="data.csv", **launch):
        self.said = self.hopfit("fit", data, *options, "--out", "m", "--force", **launch).stdout
        self.record = support.read_run(self.tmp / "m")
        return support.read_parameters(self.tmp / "m")

    def covered(self, *options):
        """For each parameter, whether its interval holds 0."""
        return [abs(found.estimate) < 1.96 * found.std_error for found in self.fit(*options).values()]


class Surveys(DependenceTest):
    def setUp(self):
        super().setUp()
        self.columns = {name: [int(digit) for digit in digits] for name, digits in R["columns"].items()}
        self.columns["unit"] = [f"{s} {p}" for s, p in zip(self.columns["stratum"], self.columns["psu"])]
        self.write_columns()

    def write_columns(self):
        self.write("data.csv", as_csv(list(self.columns), list(zip(*self.columns.values()))))

    def assert_errors(self, expected, *options):
        for method in ("auto", "exact", "two-hop"):
            fitted = self.fit(*REGRESSION, "--method", method, *options)
            found = [fitted[key].std_error for key in (("y:a", "1:1"), ("y:a", "1:2"), ("y:b", "1:1"))]
            np.testing.assert_allclose(found, expected, rtol=1e-6, err_msg=method)

    def test_clusters_match_vcovcl(self):
        self.assert_errors(R["clusters"], "--cluster", "unit")
        self.assertIn("allow for 20 clusters", self.said)
        self.assertIn("takes 2.09 of them", self.said)

    def test_intervals_use_t_on_the_clusters_less_the_strata(self):
        # R's qt(0.975, df), for 19, 16 and 4.
        for quantile, *design in ((2.093024, "--cluster", "unit"),
                                  (2.119905, "--cluster", "psu", "--strata", "stratum"),
                                  (2.776445, "--cluster", "psu")):
            estimate, error, _ = self.fit(*REGRESSION, *design)["y:b", "1:1"]
            low, high = estimate - quantile * error, estimate + quantile * error
            self.assertIn(f"{np.exp(low):.4g} to {np.exp(high):.4g}", self.said)
            self.assertIn(f"takes {quantile:.2f} of them", self.said)
            self.hopfit("report", "m", "--out", "m.html")
            page = (self.tmp / "m.html").read_text()
            self.assertIn(f"{low:.3f} to {high:.3f}", page)

    def test_designs_match_svyglm(self):
        self.assert_errors(R["design"], "--cluster", "psu", "--strata", "stratum", "--weights", "w")
        self.assert_errors(R["strata"], "--strata", "stratum", "--weights", "w")

    def test_a_count_is_as_many_rows(self):
        for design in (("--cluster", "unit"), ("--strata", "stratum")):
            rows = np.repeat(list(zip(*self.columns.values())), self.columns["w"], 0)
            self.write("long.csv", as_csv(list(self.columns), rows))
            long = self.fit(*REGRESSION, *design, data="long.csv")
            for key, counted in self.fit(*REGRESSION, *design, "--count", "w").items():
                self.assertAlmostEqual(counted.std_error, long[key].std_error, delta=1e-6)

    def test_packed_files_give_the_same_bytes(self):
        design = ("--cluster", "psu", "--strata", "stratum")
        expected = self.fit(*REGRESSION, *design)
        self.hopfit("pack", "data.csv", *design, "--out", "stored.hpk")
        self.hopfit("pack", "data.csv", "--out", "plain.hpk")
        self.assertEqual(self.fit(*REGRESSION, data="stored.hpk"), expected)
        self.assertEqual(self.fit(*REGRESSION, *design, data="plain.hpk"), expected)
        self.assert_refused("fit", "stored.hpk", *REGRESSION, "--cluster", "unit", "--out", "n", naming="hopfit pack")

    def test_tests_for_independent_rows_are_withheld(self):
        self.fit(*REGRESSION, "--cluster", "unit")
        self.assertEqual([self.record[key] for key in ("p_value", "aic", "bic")], [None] * 3)
        self.hopfit("fit", "data.csv", "--formula", "y + a + b", "--out", "small")
        compared = json.loads(self.hopfit("compare", "small", "m", "--json").stdout)
        self.assertIsNone(compared["models"][1]["p_value"])
        self.hopfit("fitted", "m", "data.csv", "--out", "cells.csv")
        self.assertEqual({row["adjusted_residual"] for row in support.read_csv(self.tmp / "cells.csv")}, {"NA"})

    def test_refusals(self):
        fit = ("fit", "data.csv", *REGRESSION, "--out", "m")
        self.assert_refused(*fit, "--cluster", "stratum", naming="too few clusters")
        self.assert_refused(*fit, "--cluster", "unit", "--strata", "unit", naming="has only one cluster")
        self.assert_refused(*fit, "--cluster", "b", naming="it is the --cluster column")
        self.assert_refused(*fit, "--cluster", "unit", "--dependence", "serial", naming="cannot go with --cluster")
        self.columns["unit"][6] = "NA"
        self.write_columns()
        self.assert_refused(*fit, "--cluster", "unit", naming="line 8, column 'unit': 'NA' is missing")

    @support.needs_shared
    def test_a_clinical_trial(self):
        scales = support.SHARED / "data" / "scales"
        fitted = self.fit("--formula", "(outcome + treat + baseline)^2", "--cluster", "pid",
                          data=scales / "respiratory.csv")
        errors = {term: parameter.std_error for (term, _), parameter in fitted.items()}
        for row in support.read_csv(scales / "respiratory_cluster.csv"):
            self.assertAlmostEqual(errors[row[""]], float(row["se_cluster"]) * (111 / 110) ** 0.5, delta=1e-5)


class Panels(DependenceTest):
    def test_exact_fits_of_pieces_and_of_missing_values(self):
        random = np.random.default_rng(1)
        rows = panel(random, people=60, columns=6)
        for missing in (0, 0.15):
            rows[:, 1:][random.random((len(rows), 6)) < missing] = -1
            self.write("data.csv", as_csv(["person", *names(6)], rows))
            fitted = self.fit("--formula", "x0*x1 + x1*x2 + x2*x3 + x3*x0 + x2*x3*x4 + x4*x5", "--method", "exact",
                              "--cluster", "person")
            np.testing.assert_allclose([parameter.std_error for parameter in fitted.values()],
                                       enumerated_errors(fitted, names(6), rows[:, 1:], rows[:, 0]), rtol=1e-5)

    def test_propagation_on_a_forest(self):
        rows = panel(np.random.default_rng(7), people=60, columns=4)
        self.write("data.csv", as_csv(["person", *names(4)], rows))
        fitted = self.fit("--formula", "x0*x1 + x1*x2 + x3", "--method", "bp", "--cluster", "person")
        np.testing.assert_allclose([parameter.std_error for parameter in fitted.values()],
                                   enumerated_errors(fitted, names(4), rows[:, 1:], rows[:, 0]), rtol=1e-5)

    def test_intervals_cover(self):
        random = np.random.default_rng(2)
        for missing, options in ((0, ("--method", "pseudo")), (0.1, ("--method", "one-hop", "--missing", "em"))):
            covered = []
            for _ in range(8):
                rows = panel(random, columns=25)
                rows[:, 1:][random.random((len(rows), 25)) < missing] = -1
                self.write("data.csv", as_csv(["person", *names(25)], rows))
                covered += self.covered("--lattice", "5x5", "--cluster", "person", *options)
            self.assertAlmostEqual(np.mean(covered), 0.95, delta=0.03, msg=options)

    def test_many_labels_on_any_ranks(self):
        self.write("data.csv", as_csv(["person", *names(36)], panel(np.random.default_rng(3), 70_000, 2, 36)))
        options = ("--lattice", "6x6", "--method", "one-hop", "--cluster", "person")
        alone = self.fit(*options, "--threads", 1)
        self.assertEqual(self.record["clusters"], 70_000)
        self.assertEqual(self.fit(*options, "--ship", "tables", ranks=3), alone)


class Series(DependenceTest):
    def test_intervals_cover_by_default(self):
        random, covered = np.random.default_rng(4), []
        for _ in range(8):
            self.write("data.csv", as_csv(["time", *names(12)], np.c_[np.arange(1000), sticky(random)]))
            covered += self.covered("--formula", ".^2", "--drop", "time")
        self.assertAlmostEqual(np.mean(covered), 0.95, delta=0.03)
        self.assertEqual((self.record["dependence"], self.record["aic"]), ("serial", None))
        self.assertIn(f"typically {self.record['error_growth']:.1f} times", self.said)
        growth = self.record["error_growth"]
        allowed, plain = (self.fit("--formula", ".^2", "--drop", "time", "--dependence", rule)
                          for rule in ("serial", "none"))
        ratios = [allowed[key].std_error / plain[key].std_error for key in plain]
        self.assertAlmostEqual(np.median(ratios), growth, delta=0.15)

    def test_a_series_within_sorted_groups_is_found(self):
        rows = np.c_[np.arange(1000) // 250, sticky(np.random.default_rng(5))]
        self.write("data.csv", as_csv(["site", *names(12)], rows))
        for options in ((), ("--drop", "site")):
            self.fit("--formula", ".", *options)
            self.assertEqual(self.record["dependence"], "serial")

    def test_a_faint_series_with_a_long_memory_is_found(self):
        random = np.random.default_rng(8)
        slow = sticky(random, 20_000, stay=0.995)
        self.write("data.csv", as_csv(names(12), np.where(random.random(slow.shape) < 0.35, 1 - slow, slow)))
        self.assertGreaterEqual(sum(self.covered("--formula", ".")), 10)
        self.assertEqual(self.record["dependence"], "serial")

    def test_a_sorted_file_gives_what_the_shuffled_file_gives(self):
        model = RandomModel([3] + [2] * 8, lattice(3), 2.0, seed=6)
        rows = model.draw(2000)
        cells, codes = np.unique(rows[:, :4], axis=0, return_inverse=True)
        orders = {"one key": np.argsort(rows[:, 4], kind="stable"), "all keys": np.lexsort(rows.T[::-1]),
                  "falling": np.lexsort(-rows.T), "a total": np.argsort(rows.sum(1), kind="stable"),
                  "cell by cell": np.argsort(model.random.permutation(len(cells))[codes.ravel()], kind="stable")}
        for name, order in orders.items():
            formulas = ["(x0 + x1 + x2 + x3)^2"] if name == "cell by cell" else [".^2", "(x3 + x5 + x6)^2"]
            for formula in formulas:
                with self.subTest(name, formula=formula):
                    self.write("data.csv", as_csv(model.names, rows))
                    shuffled = self.fit("--formula", formula)
                    self.assertEqual(self.record["dependence"], "independent")
                    self.write("data.csv", as_csv(model.names, rows[order]))
                    self.assertEqual(self.fit("--formula", formula), shuffled)

    def test_a_second_key_outside_the_model(self):
        random = np.random.default_rng(9)
        trait, site = random.normal(size=2000), random.integers(0, 40, 2000)
        score = np.round(10 * trait).astype(int) + 50
        items = 1 * (trait[:, None] + random.normal(size=(2000, 8)) > 0)
        order = np.lexsort((score, site))
        one_series = np.c_[items[order, :7], sticky(random, 2000, 1)]
        households = np.repeat(random.integers(0, 2, (1000, 8)), 2, 0)
        for decision, rows, key in (("sorted", items[order], score[order]), ("serial", one_series, score[order]),
                                    ("serial", sticky(random, 2000, 8), score[order]),
                                    ("serial", sticky(random, 2000, 8), np.arange(2000) % 50),
                                    ("serial", households, np.arange(2000) % 50 // 2)):
            sites = site[order] if key.max() > 50 else np.arange(2000) // 50
            self.write("data.csv", as_csv(["site", "key", *names(8)], np.c_[sites, key, rows]))
            self.fit("--formula", ".", "--columns", "x0:x7")
            self.assertEqual(self.record["dependence"], decision)


class Measurements(DependenceTest):
    def write_values(self, values, decimals):
        np.savetxt(self.tmp / "data.csv", values.round(decimals) + 0.0, f"%.{decimals}f", ",",
                   header=",".join(names(values.shape[1])), comments="")

    def decision(self, values, decimals, *options):
        self.write_values(values, decimals)
        self.fit("--formula", "x0*x1", "--numeric", "x0,x1", "--method", "pseudo", *options)
        return self.record["dependence"]

    def test_intervals_cover(self):
        random, covered = np.random.default_rng(10), []
        for _ in range(16):
            self.write_values(smooth(random, 2000, 6, 0.9), 1)
            self.fit("--formula", ".^2", "--numeric", "x0:x5", "--method", "pseudo")
            covered += [abs(float(row["estimate"])) < 1.96 * float(row["std_error"])
                        for row in support.read_csv(self.tmp / "m" / "coefficients.csv")]
        self.assertAlmostEqual(np.mean(covered), 0.95, delta=0.03)
        self.assertAlmostEqual(self.record["error_growth"], (1.81 / 0.19) ** 0.5, delta=0.5)  # (1 + r^2) / (1 - r^2)

    def test_learn_finds_no_edge(self):
        self.write_values(smooth(np.random.default_rng(11), 500), 2)
        self.hopfit("learn", "data.csv", "--numeric", "x0:x4", "--out", "m")
        self.assertEqual(support.read_csv(self.tmp / "m" / "edges.csv"), [])

    def test_values_that_never_repeat_are_no_key(self):
        self.assertEqual(self.decision(smooth(np.random.default_rng(12), 300, 2), 8), "serial")

    def test_a_time_in_the_model_hides_no_series(self):
        values = np.c_[np.arange(400), smooth(np.random.default_rng(13), 400, 1, 0.8)]
        self.assertEqual(self.decision(values, 2), "serial")

    def test_independent_rows_keep_the_ordinary_errors(self):
        random = np.random.default_rng(14)
        values = np.c_[random.normal(size=(400, 1)) + 0.5 * random.normal(size=(400, 2)), random.integers(0, 8, 400)]
        for decimals in (1, 6):
            self.assertEqual(self.decision(values, decimals), "independent")
            for keys in ([values[:, 0]], [-values[:, 1]], [values[:, 0], values[:, 2]]):
                self.assertEqual(self.decision(values[np.lexsort(keys)], decimals), "sorted")


if __name__ == "__main__":
    support.main()
