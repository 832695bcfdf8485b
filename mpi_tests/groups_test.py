"""hopfit groups, on groups whose sizes and main effects differ."""

import numpy as np

import support
from small_models import as_csv, lattice

NAMES = ["group"] + [f"x{v}" for v in range(9)]


def draw(random, rows, field, change=0.0, levels=2):
    """A 3x3 lattice whose edges are products of scores from 0 to 1, by Gibbs sampling. x0:x1 gains `change`."""
    weights = np.zeros((9, 9))
    for v, w in lattice(3):
        weights[v, w] = weights[w, v] = 0.7 + (change if (v, w) == (0, 1) else 0)
    scores, x = np.linspace(0, 1, levels), random.integers(0, levels, (rows, 9))
    for v in list(range(9)) * 10:
        x[:, v] = np.argmax(np.outer(field + scores[x] @ weights[v], scores) + random.gumbel(size=(rows, levels)), 1)
    return x


class Groups(support.ProgramTest):
    def write_groups(self, *groups):
        self.write("data.csv", as_csv(NAMES, np.vstack([np.c_[[g] * len(x), x] for g, x in enumerate(groups)])))

    def compare(self, *options, data="data.csv", **launch):
        self.said = self.hopfit("groups", data, "--by", "group", *options, "--out", "m", "--force", **launch).stdout
        self.overall = support.read_run(self.tmp / "m")["overall_p_value"]
        return {row.pop("term"): {key: float(value.replace("NA", "nan")) for key, value in row.items()}
                for row in support.read_csv(self.tmp / "m" / "differences.csv")}

    def test_finds_the_changed_edge_alone(self):
        random = np.random.default_rng(1)
        self.write_groups(draw(random, 3000, -1), draw(random, 1500, -1.6, 1.2))
        for model in (("--lattice", "3x3"), ("--formula", ".^2"), ()):
            found = self.compare(*model)
            self.assertEqual([term for term, row in found.items() if row["adjusted_p_value"] <= 0.05], ["x0:x1"])
            self.assertAlmostEqual(found["x0:x1"]["difference"], 1.2, delta=2.5 * found["x0:x1"]["std_error"])
            self.assertLess(self.overall, 0.01)
            self.assertIn("the estimate in '1' less that in '0'", self.said)

    def test_two_tables_give_the_difference_of_their_log_odds_ratios(self):
        counts = np.array([[[400, 210], [190, 350]], [[120, 300], [90, 700]]])
        self.write("data.csv", as_csv(["group", "a", "b", "count"], [(*cell, n) for cell, n in np.ndenumerate(counts)]))
        found = self.compare("--formula", "a*b")["a:b"]
        self.assertAlmostEqual(found["difference"], np.diff(np.diff(np.diff(np.log(counts)), axis=1), axis=0).item(), 2)
        self.assertAlmostEqual(found["std_error"], np.sqrt((1 / counts).sum()), 2)
        self.assertAlmostEqual(found["statistic"], (found["difference"] / found["std_error"]) ** 2, delta=0.1)

    def test_ordinal_items_are_compared_by_their_trends(self):
        random = np.random.default_rng(3)
        self.write_groups(draw(random, 3000, -1, levels=5), draw(random, 1500, -1.6, 1.6, levels=5))
        for trend, df in (("quadratic", 2), ("linear", 1)):
            found = self.compare("--lattice", "3x3", "--ordinal", "x*", "--trend", trend)
            self.assertEqual({row["df"] for row in found.values()}, {df})
            self.assertEqual([term for term, row in found.items() if row["adjusted_p_value"] <= 0.05], ["x0:x1"])
        self.assertAlmostEqual(found["x0:x1"]["difference"], 1.6 / 16, delta=2.5 * found["x0:x1"]["std_error"])

    def test_a_covariate_gives_the_difference_of_two_logistic_slopes(self):
        random = np.random.default_rng(4)
        rows, slopes, variances = [], [], []
        for group, slope in enumerate((0.02, 0.06)):
            age = random.integers(18, 90, 2000)
            y = random.random(2000) < 1 / (1 + np.exp(-slope * (age - 50)))
            x, beta = np.c_[np.ones(2000), age], np.zeros(2)
            for _ in range(10):
                p = 1 / (1 + np.exp(-x @ beta))
                inverse = np.linalg.inv(x.T * (p * (1 - p)) @ x)
                beta += inverse @ x.T @ (y - p)
            rows += [(group, a, int(b)) for a, b in zip(age, y)]
            slopes.append(beta[1])
            variances.append(inverse[1, 1])
        self.write("data.csv", as_csv(["group", "age", "y"], rows))
        found = self.compare("--formula", "age*y", "--numeric", "age")["age:y"]
        self.assertAlmostEqual(found["difference"], slopes[1] - slopes[0], 4)
        self.assertAlmostEqual(found["std_error"] / np.sqrt(sum(variances)), 1, delta=0.05)

    def test_an_edited_table_of_nodes_is_not_overwritten(self):
        random = np.random.default_rng(1)
        self.write_groups(draw(random, 300, -1), draw(random, 300, -1))
        self.compare()
        self.compare()
        self.write("m/nodes.csv", "mine")
        self.assert_refused("groups", "data.csv", "--by", "group", "--out", "m", "--force", naming="nodes.csv")

    def test_equal_edges_give_even_p_values(self):
        random = np.random.default_rng(2)
        for levels, fields in ((2, (-1, -1.6)), (2, (-1, -1.6, -0.4)), (6, (-1, -2))):
            p_values, overall = [], []
            for _ in range(12):
                self.write_groups(*(draw(random, 900 // (g + 1), field, levels=levels)
                                    for g, field in enumerate(fields)))
                found = self.compare("--lattice", "3x3", "--method", "pseudo", "--resamples", 199)
                p_values += [row["p_value"] for row in found.values()]
                overall.append(self.overall)
            self.assertEqual(found["x0:x1"]["df"], (len(fields) - 1) * (levels - 1) ** 2)
            self.assertAlmostEqual(np.mean(p_values), 0.5, delta=0.08)
            self.assertAlmostEqual(np.mean(overall), 0.5, delta=0.22)

    def test_copies_within_clusters_add_nothing(self):
        random = np.random.default_rng(3)
        rows = np.c_[np.arange(900), np.arange(900) % 3 == 0, draw(random, 900, -1)]
        rows[:, 2:][random.random((900, 9)) < 0.03] = -1
        self.write("once.csv", as_csv(["person", *NAMES], rows))
        self.write("data.csv", as_csv(["person", *NAMES], np.tile(rows, (4, 1))))
        options = ("--lattice", "3x3", "--method", "pseudo")
        once = self.compare(*options, "--drop", "person", data="once.csv")
        copied = self.compare(*options, "--cluster", "person")
        for column in ("statistic", "std_error", "adjusted_p_value"):
            np.testing.assert_allclose([row[column] for row in copied.values()], [row[column] for row in once.values()],
                                       rtol=0.02, atol=0.01)

    def test_ranks_and_packed_files_give_the_same_bytes(self):
        random = np.random.default_rng(4)
        self.write_groups(draw(random, 2000, -1), draw(random, 1000, -1.6, 0.5))
        alone = self.compare("--lattice", "3x3", "--threads", 1), self.overall
        self.hopfit("pack", "data.csv", "--out", "data.hpk")
        self.assertEqual((self.compare("--lattice", "3x3", data="data.hpk", ranks=3), self.overall), alone)
        self.hopfit("fit", "data.csv", "--formula", ".", "--out", "m", "--force")
        self.assertFalse((self.tmp / "m" / "differences.csv").exists())

    def test_refusals(self):
        random = np.random.default_rng(5)
        groups = ("groups", "data.csv", "--out", "m")
        self.write_groups(draw(random, 100, -1))
        self.assert_refused(*groups, naming="--by is needed")
        self.assert_refused(*groups, "--by", "group", naming="'group' makes 1 group")
        self.write_groups(draw(random, 100, -1), draw(random, 3, -1))
        self.assert_refused(*groups, "--by", "group", naming="has only 3 observations")
        self.assert_refused(*groups, "--by", "group", "--formula", "group*x0", naming="it is the --by column")


if __name__ == "__main__":
    support.main()
