"""Ordinal and numeric variables, against R's answers and against enumeration in numpy."""

import itertools
import math
import random
import unittest

import numpy as np
import support

SCALES = support.SHARED / "data" / "scales"
ITEMS = ("--formula", "(N1+N2+N3+N4)^2", "--ordinal", "N1:N4", "--dependence", "none")


def quadratic(ranks, levels):
    centred = np.arange(1, levels + 1) - (levels + 1) / 2
    square = centred**2 - np.mean(centred**2)
    return (square / np.linalg.norm(square))[ranks - 1]


def logistic_rows(far=None):
    """x is heavy-tailed, or else logistic but for one far value. y rises with it, and z falls."""
    source = random.Random(5)
    rows = []
    for row in range(600):
        odds = 1 / source.random() - 1
        x = round(odds, 1) if far is None else far if row == 1 else round(math.log(odds) / 1.5, 1) + 0
        y = int(math.log(1 / source.random() - 1) < 0.9 * x - (far is None))
        rows.append([x, y, int(math.log(1 / source.random() - 1) < y - 0.5 * x)])
    return rows


class Mixed:
    """Ordinal a and b, nominal c and numeric z, with a three-way term, by enumeration."""

    FORMULA = ("--formula", "a*b*z + b*c", "--ordinal", "a,b", "--numeric", "z")
    ROWS = [("a:b", "", "linear"), ("a:b", "", "quadratic"), ("a:z", "", "linear"), ("b:c", "q", "linear"),
            ("b:c", "r", "linear"), ("b:z", "", "linear"), ("a:b:z", "", "linear")]

    def __init__(self, rows):
        self.cells = list(itertools.product([1, 2, 3], [1, 2, 3, 4], "pqr", [-1, 0.5, 3]))
        a, b, c, z = (np.array(column) for column in zip(*self.cells))
        mains = [column == level for column in (a, b, c, z) for level in np.unique(column)[1:]]
        edges = [a * b, quadratic(a, 3) * quadratic(b, 4), a * z, b * (c == "q"), b * (c == "r"), b * z, a * b * z]
        self.x = np.column_stack(mains + edges).astype(float)
        self.x -= self.x.mean(0)
        self.random = np.random.default_rng(1)
        truth = np.r_[-0.5, -1, -0.4, -0.8, -1.2, -0.5, 0.3, 0, 0, 0.2, 1, -0.1, 0.2, -0.1, 0.05, 0.02]
        self.drawn = self.random.choice(len(self.cells), rows, p=self.probabilities(truth))

    def probabilities(self, beta):
        weights = np.exp(self.x @ beta)
        return weights / weights.sum()

    def fit(self, possible, weights):
        """`possible` marks each row's cells. Returns the estimates, their information and the rows' scores."""
        beta = np.zeros(self.x.shape[1])
        for _ in range(60):
            p = self.probabilities(beta)
            given = possible * p / (possible @ p)[:, None]
            means, mean = given @ self.x, p @ self.x
            complete = weights.sum() * ((self.x.T * p) @ self.x - np.outer(mean, mean))
            beta += np.linalg.solve(complete, weights @ (means - mean))
        lost = (self.x.T * (weights @ given)) @ self.x - (means.T * weights) @ means
        return beta, complete - lost, means - mean


class Scores(support.ProgramTest):
    def coefficients(self, folder):
        rows = support.read_csv(self.tmp / folder / "coefficients.csv")
        return {(row["term"], row["levels"], row["component"]): row for row in rows}

    def assert_row(self, row, estimate, error, tolerance=1e-6, error_tolerance=1e-6):
        self.assertEqual(row["status"], "ok")
        self.assertAlmostEqual(float(row["estimate"]), float(estimate), delta=tolerance)
        self.assertAlmostEqual(float(row["std_error"]), float(error), delta=error_tolerance)

    def write_rows(self, header, rows, name="data.csv"):
        self.write(name, "\n".join(",".join(map(str, row)) for row in [header, *rows]) + "\n")

    @unittest.skipUnless(SCALES.exists(), "the shared data are not there")
    def test_items_agree_with_glm_and_are_compared_as_nested(self):
        for trend, answers in (("linear", "linear"), ("quadratic", "linquad")):
            self.hopfit("fit", SCALES / "bfi_n4.csv", *ITEMS, "--trend", trend, "--baseline", "N2=3", "--out", trend)
            rows = self.coefficients(trend)
            for answer in support.read_csv(SCALES / f"bfi_n4_{answers}_mle.csv"):
                component = "linear" if answer[""][0] == "L" else "quadratic"
                self.assert_row(rows.pop((answer[""][-5:], "", component)), answer["Estimate"], answer["Std. Error"])
            self.assertEqual(rows, {})
        self.assertEqual(support.read_run(self.tmp / "quadratic")["df"], 6**4 - 1 - 20 - 12)
        self.hopfit("fit", SCALES / "bfi_n4.csv", "--formula", "N1*N2+N3*N4", "--method", "exact", "--out", "tables")
        self.assertNotIn("not nested", self.hopfit("compare", "linear", "quadratic").stderr)
        self.assertIn("not nested", self.hopfit("compare", "tables", "quadratic").stderr)

    @unittest.skipUnless(SCALES.exists(), "the shared data are not there")
    def test_a_covariate_gives_the_conditional_fit(self):
        self.hopfit("fit", SCALES / "bird.csv", "--formula", ".^2", "--numeric", "scale.prop.zos",
                    "--dependence", "none", "--out", "m")
        rows = self.coefficients("m")
        for answer in support.read_csv(SCALES / "bird_conditional_mle.csv")[4:]:
            term = answer[""].replace(":z", ":scale.prop.zos")
            self.assert_row(rows[term, "", "linear"], answer["Estimate"], answer["Std. Error"], 1e-6, 1e-5)

    def check_mixed(self, missing, weighted, *options, errors=1e-5, estimates=1e-5):
        """The tolerances are in standard errors."""
        model = Mixed(1500)
        rows = [list(model.cells[cell]) for cell in model.drawn]
        for row in rows[::5] if missing else []:
            row[model.random.integers(4)] = ""
        weights = model.random.integers(1, 5, len(rows)) if weighted else np.ones(len(rows), int)
        self.write_rows("abczw", [row + [weight] for row, weight in zip(rows, weights)])
        self.hopfit("fit", "data.csv", *Mixed.FORMULA, "--weights", "w", *options, "--out", "m", "--force")
        cells, seen = np.array(model.cells, object), np.array(rows, object)[:, None]
        beta, information, scores = model.fit(((seen == cells) | (seen == "")).all(2), weights)
        covariance = np.linalg.inv(information)
        if weighted:
            covariance = covariance @ (scores.T * weights**2) @ scores @ covariance
        found = self.coefficients("m")
        self.assertEqual(list(found), Mixed.ROWS)
        for row, estimate, error in zip(found.values(), beta[9:], np.sqrt(np.diag(covariance))[9:]):
            self.assertAlmostEqual(float(row["estimate"]), estimate, delta=estimates * error)
            if errors is not None:
                self.assert_row(row, estimate, error, estimates * error, errors * error)
        return model, beta

    def test_exact_fits_of_mixed_variables(self):
        self.check_mixed(True, False)
        self.check_mixed(False, True)
        self.check_mixed(True, True, errors=0.02)
        model, beta = self.check_mixed(False, False)
        self.hopfit("score", "m", "data.csv", "--per-row", "scores.csv")
        first = support.read_csv(self.tmp / "scores.csv")[0]
        self.assertAlmostEqual(float(first["log_likelihood"]), math.log(model.probabilities(beta)[model.drawn[0]]))

    def test_other_methods_come_near(self):
        self.check_mixed(False, False, "--method", "two-hop", "--budget", 1000)
        self.check_mixed(False, True, "--method", "one-hop", errors=0.1, estimates=0.5)
        self.check_mixed(False, False, "--method", "joint-pseudo", errors=None, estimates=0.5)
        self.check_mixed(False, True, "--method", "pseudo", errors=0.1, estimates=0.5)
        self.check_mixed(True, False, "--method", "pseudo", "--missing", "em", errors=0.15, estimates=0.5)
        self.check_mixed(False, False, "--method", "pseudo", "--refine", errors=0.1, estimates=0.4)

    def test_copies_of_a_row_in_one_cluster_add_nothing(self):
        model = Mixed(800)
        rows = [[*model.cells[cell], row] for row, cell in enumerate(model.drawn)]
        self.write_rows([*"abcz", "id"], rows, "once.csv")
        self.write_rows([*"abcz", "id"], rows * 3, "thrice.csv")
        for method in ("exact", "pseudo"):
            self.hopfit("fit", "once.csv", *Mixed.FORMULA, "--method", method, "--out", "once", "--force")
            done = self.hopfit("fit", "thrice.csv", *Mixed.FORMULA, "--method", method, "--cluster", "id", "--out",
                               "thrice", "--force")
            self.assertIn("allow for 800 clusters", done.stdout)
            for one, three in zip(self.coefficients("once").values(), self.coefficients("thrice").values()):
                self.assert_row(three, one["estimate"], one["std_error"], 1e-6, 0.1 * float(one["std_error"]))
        noise = np.column_stack([model.random.integers(5, size=(200, 12)), np.arange(200)])
        self.write_rows([f"x{v}" for v in range(12)] + ["id"], np.tile(noise, (4, 1)))
        self.hopfit("learn", "data.csv", "--ordinal", "x*", "--cluster", "id", "--out", "m")
        self.assertLessEqual(len(support.read_csv(self.tmp / "m" / "edges.csv")), 1)

    def test_empty_cells_and_levels_leave_an_edge_determined(self):
        self.write_rows(["x", "y", "count"], [[1, 1, 30], [1, 2, 9], [2, 1, 8], [2, 2, 20], [2, 3, 9], [3, 2, 7],
                                              [3, 3, 25]])
        fit = ("fit", "data.csv", "--formula", "x*y", "--ordinal", "x,y", "--trend", "linear", "--method")
        self.hopfit(*fit, "exact", "--out", "m")
        (row,) = self.coefficients("m").values()
        for method in ("exact", "pseudo"):
            self.hopfit(*fit, method, "--levels", "x,y=0,1,2,3", "--out", method)
            found = self.coefficients(method)["x:y", "", "linear"]
            self.assert_row(found, row["estimate"], row["std_error"], 0.02, 0.1)
        self.write_rows(["x", "y", "count"], [[1, 1, 30], [2, 2, 20], [3, 3, 25]])
        self.hopfit(*fit, "exact", "--out", "m", "--force")
        self.assertEqual(self.coefficients("m")["x:y", "", "linear"]["status"], "boundary")
        self.hopfit("fit", "data.csv", "--formula", "x*y", "--out", "m", "--force")
        self.assertFalse((self.tmp / "m" / "coefficients.csv").exists())

    def test_many_values_are_grouped_without_moving_the_slope(self):
        random = np.random.default_rng(3)
        z = random.lognormal(size=6000) * (random.random(6000) < 0.7)
        y = (random.logistic(size=6000) < z - 1).astype(int)
        self.write_rows("yz", zip(y, z))
        done = self.hopfit("fit", "data.csv", "--formula", "y*z", "--numeric", "z", "--out", "m")
        self.assertIn("narrow groups", done.stdout)
        x, beta = np.column_stack([np.ones(6000), z]), np.zeros(2)
        for _ in range(20):
            p = 1 / (1 + np.exp(-x @ beta))
            covariance = np.linalg.inv((x.T * p * (1 - p)) @ x)
            beta += covariance @ x.T @ (y - p)
        error = math.sqrt(covariance[1, 1])
        self.assert_row(self.coefficients("m")["y:z", "", "linear"], beta[1], error, error / 10, error / 100)
        self.write("new.csv", "y,z\n1,0.123\n")
        self.assertIn("nearest", self.hopfit("score", "m", "new.csv").stderr)
        self.assertIn('"rows": 6000', self.hopfit("score", "m", "data.csv", "--json").stdout)

    def fit_far(self, rows, *options, formula="x*y+x*z"):
        self.write_rows("xyz", rows)
        done = self.hopfit("fit", "data.csv", "--formula", formula, "--numeric", "x", *options, "--out", "m", "--force")
        return self.coefficients("m")["x:y", "", "linear"], done.stdout

    def test_far_values_leave_the_slope_of_glm(self):
        for method in ("auto", "two-hop"):  # R's glm(y ~ x, binomial)
            self.assert_row(self.fit_far(logistic_rows(), "--method", method)[0], 0.7746604, 0.0905745)
            for far in (9999, -9999, 999999):
                self.assert_row(self.fit_far(logistic_rows(far), "--method", method)[0], 0.8793608, 0.0954163)
        self.assert_row(self.fit_far(logistic_rows(999999), "--ridge", 0.5)[0], 0.8793608, 0.0954163, 0.05, 0.01)
        rows = logistic_rows(9999)
        for row in rows[::7]:
            row[1] = ""
        self.assert_row(self.fit_far(rows)[0], 0.8741721, 0.1022571)
        self.assert_row(self.fit_far(rows, "--method", "pseudo", "--missing", "em")[0], 0.8741721, 0.1022571, 0.1, 0.03)
        row, said = self.fit_far(logistic_rows(9999), "--method", "pseudo", "--refine")
        self.assertIn("not refined", said)
        self.assert_row(row, 0.8793608, 0.0954163, 0.06, 0.01)

    def test_a_model_with_a_far_value_is_scored_and_sampled(self):
        rows = logistic_rows(9999)
        counts = np.unique([row[0] for row in rows], return_counts=True)[1]
        self.fit_far([[x, y, 0] for x, y, _ in rows], formula="x*y")
        self.hopfit("score", "m", "data.csv", "--per-row", "scores.csv")
        total = sum(float(row["log_likelihood"]) for row in support.read_csv(self.tmp / "scores.csv"))
        self.assertAlmostEqual(total, counts @ np.log(counts / 600) - 356.4437, delta=1e-3)  # glm's logLik
        for method in ("exact", "pseudo"):
            self.fit_far(rows, "--method", method)
            self.hopfit("sample", "m", "--rows", 60000, "--out", "drawn.csv", "--force")
            drawn = support.read_csv(self.tmp / "drawn.csv")
            self.assertAlmostEqual(sum(row["x"] == "9999" for row in drawn), 100, delta=40)
            self.assertAlmostEqual(np.mean([row["y"] == "1" for row in drawn]), np.mean(rows, 0)[1], delta=0.01)

    def test_a_far_value_leaves_the_weight(self):
        values = [row[0] for row in logistic_rows(9999)]
        low, high = sorted(values)[6], sorted(values)[-7]
        fence = high + (high - low) / 2
        spread = np.std(np.minimum(values, fence))
        for far in (400, 9999):
            self.fit_far(logistic_rows(far))
            edge = support.read_csv(self.tmp / "m" / "edges.csv")[0]
            self.assertAlmostEqual(float(edge["weight"]), 0.8793608 * spread, delta=1e-5)
            self.assertAlmostEqual(float(edge["strength"]), float(edge["weight"]))
        self.hopfit("export", "m", "--out", "w.csv")
        self.assertEqual(support.read_csv(self.tmp / "w.csv")[0]["y"], edge["weight"])

    def test_a_skewed_and_rounded_covariate_is_weighed_by_its_rows(self):
        random = np.random.default_rng(1)
        for x in (random.poisson(1.2, 4000), random.choice([0, 1, 100], 4000)):
            self.write_rows("xy", np.c_[x, random.random(4000) < 1 / (1 + np.exp(1 - x / np.std(x)))].tolist())
            self.hopfit("fit", "data.csv", "--formula", "x*y", "--numeric", "x", "--out", "m", "--force")
            slope = float(support.read_csv(self.tmp / "m" / "coefficients.csv")[0]["estimate"])
            weight = float(support.read_csv(self.tmp / "m" / "edges.csv")[0]["weight"])
            self.assertAlmostEqual(weight, slope * np.std(x), delta=0.01)

    def test_a_quadratic_edge_has_the_trend_where_the_rows_are(self):
        random = np.random.default_rng(2)
        rows = np.clip(np.round(random.normal(4, 1, (3000, 1)) + random.normal(0, 0.7, (3000, 2))), 1, 5).astype(int)
        self.write_rows("xy", rows.tolist())
        self.hopfit("fit", "data.csv", "--formula", "x*y", "--ordinal", "*", "--out", "m")
        linear, quadratic = (float(row["estimate"]) for row in support.read_csv(self.tmp / "m" / "coefficients.csv"))
        curved = ((rows - 3)**2 - 2) / np.sqrt(14)
        slopes = [np.polyfit(rows[:, v], curved[:, v], 1)[0] for v in range(2)]
        self.assertAlmostEqual(float(support.read_csv(self.tmp / "m" / "edges.csv")[0]["weight"]),
                               2 * (linear + quadratic * np.prod(slopes)) * np.prod(rows.std(0)))

    def test_a_far_value_neither_hides_nor_makes_an_edge(self):
        noise = np.random.default_rng(4).integers(2, size=(600, 6))
        self.write_rows("xyabcdef", [[x, y, *others] for (x, y, _), others in zip(logistic_rows(9999), noise)])
        self.hopfit("learn", "data.csv", "--numeric", "x", "--out", "m")
        (row,) = self.coefficients("m").values()
        self.assert_row(row, 0.8793608, 0.0954163, 0.05, 0.01)

    def test_learning_finds_a_chain_on_any_threads_and_ranks(self):
        random = np.random.default_rng(2)
        ranks = np.arange(-2, 3)
        columns = [random.integers(5, size=600)]
        for slope in [0.3, -0.3] * 4:
            columns.append((slope * np.outer(ranks[columns[-1]], ranks) + random.gumbel(size=(600, 5))).argmax(1))
        self.write_rows([f"x{v}" for v in range(9)], np.transpose(columns))
        self.assertIn("--ordinal", self.hopfit("learn", "data.csv", "--out", "plain").stdout)
        for threads, ranks in ((1, 0), (2, 2)):
            self.hopfit("learn", "data.csv", "--ordinal", "x*", "--lfdr", 0.05, "--method", "pseudo", "--refine",
                        "--bootstrap", 4, "--threads", threads, "--out", threads, ranks=ranks)
        for name in ("coefficients.csv", "bootstrap.csv"):
            self.assertEqual((self.tmp / "1" / name).read_text(), (self.tmp / "2" / name).read_text())
        edges = [(edge["from"], edge["to"], float(edge["weight"]) > 0)
                 for edge in support.read_csv(self.tmp / "1" / "edges.csv")]
        self.assertEqual(edges, [(f"x{v}", f"x{v + 1}", v % 2 == 0) for v in range(8)])

    def test_the_bootstrap_has_the_prior_of_the_fit(self):
        random = np.random.default_rng(5)
        rows = np.round(3 + random.normal(size=(150, 1)) + random.normal(0, 0.4, (150, 2))).clip(1, 5).astype(int)
        self.write_rows("xy", rows.tolist())
        self.hopfit("learn", "data.csv", "--ordinal", "*", "--bootstrap", 100, "--out", "m")
        edge = support.read_csv(self.tmp / "m" / "bootstrap.csv")[0]
        weight, lower, upper = (float(edge[key]) for key in ("weight", "lower", "upper"))
        self.assertAlmostEqual((lower + upper) / 2, weight, delta=0.1 * weight)

    def test_what_cannot_be_fitted_is_refused(self):
        self.write_rows("xyw", [[1, 1, "low"], [2, 3, "mid"], [3, 2, "high"], [1, 2, "low"]])
        fit = ("fit", "data.csv", "--formula", ".^2", "--out", "m")
        self.assert_refused(*fit, "--ordinal", "w", naming="--levels")
        self.assert_refused(*fit, "--numeric", "w", naming="not a number")
        self.assert_refused(*fit, "--ordinal", "x", "--numeric", "x", naming="one of them")
        self.assert_refused(*fit, "--ordinal", "x", "--method", "bp", naming="cannot go with")
        self.assert_refused("learn", "data.csv", "--ordinal", "x", "--three-way", "--out", "m", naming="--three-way")


if __name__ == "__main__":
    support.main()
