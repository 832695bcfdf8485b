"""The methods that fit all terms at once: exact on large models and incomplete rows, bp and joint-pseudo."""

import json

import numpy as np

import support
from small_models import RandomModel, as_csv, lattice, log_probabilities

R = json.loads((support.ROOT / "mpi_tests" / "r_answers" / "tables.json").read_text())
CYCLE = [(0, 1), (1, 2), (2, 3), (0, 3)]


class WholeModelTest(support.ProgramTest):
    def prepare(self, model, rows):
        self.write("data.csv", as_csv(model.names, rows))
        self.write("model.txt", model.text)

    def fit(self, method, *options, **launch):
        self.summary = self.hopfit("fit", "data.csv", "--model", "model.txt", "--method", method, *options,
                                   "--out", "m", "--force", **launch).stdout
        return support.read_parameters(self.tmp / "m")

    def assert_same(self, ours, theirs, fields=2, tolerance=1e-6):
        np.testing.assert_allclose([ours[key][:fields] for key in theirs],
                                   [value[:fields] for value in theirs.values()], rtol=0, atol=tolerance,
                                   equal_nan=False)


class Exact(WholeModelTest):
    def test_a_long_ladder_is_split_so_that_every_estimate_has_an_error(self):
        self.hopfit("simulate", "--lattice", "800x2", "--rows", 2000, "--seed", 1, "--out", "truth")
        self.hopfit("fit", "truth/data.csv", "--lattice", "800x2", "--method", "exact", "--out", "m")
        truth, ours = support.read_parameters(self.tmp / "truth"), support.read_parameters(self.tmp / "m")
        z = [(ours[key].estimate - value.estimate) / ours[key].std_error for key, value in truth.items()]
        self.assertAlmostEqual(np.std(z), 1, delta=0.06)
        score = json.loads(self.hopfit("score", "m", "truth/data.csv", "--json").stdout)
        self.assertAlmostEqual(support.read_run(self.tmp / "m")["log_likelihood"] / 2000,
                               score["mean_log_likelihood"], places=6)

    def test_a_wide_model_is_refused_with_its_width(self):
        rows = np.random.default_rng(1).integers(0, 2, (40, 900))
        self.write("data.csv", as_csv([f"x{v}" for v in range(900)], rows))
        for options in (("--out", "m"), ("--dry-run",)):
            self.assert_refused("fit", "data.csv", "--lattice", "30x30", "--method", "exact", *options,
                                naming="width 30")

    def test_ranks_and_threads_change_no_byte(self):
        model = RandomModel([2] * 9, lattice(3), 1, seed=1)
        self.prepare(model, model.draw(500))
        for method in ("exact", "bp", "joint-pseudo"):
            files = set()
            for options, ranks in ((("--threads", 1), 0), (("--threads", 2), 2)):
                self.fit(method, *options, ranks=ranks)
                files.add((self.tmp / "m" / "parameters.csv").read_bytes())
            self.assertEqual(len(files), 1, method)

    def test_the_limit_and_the_tolerance_are_obeyed_and_reported(self):
        model = RandomModel([2] * 9, lattice(3), 1, seed=1)
        self.prepare(model, model.draw(5000))
        for method in ("exact", "joint-pseudo", "two-hop"):
            precise = self.fit(method)
            self.assertNotIn("--tolerance", self.summary)
            self.assert_same(self.fit(method, "--tolerance", 0.01), precise, fields=1, tolerance=0.01)
            self.assertIn("--tolerance 0.01", self.summary)
            stopped = self.fit(method, "--max-iterations", 1, code=1)
            self.assertEqual({value.status for value in stopped.values()}, {"unconverged"}, method)
            self.assertIn("a larger --max-iterations", self.summary)
        for option, value in (("--tolerance", 1), ("--tolerance", "nan"), ("--max-iterations", -1)):
            self.assert_refused("fit", "data.csv", "--model", "model.txt", f"{option}={value}", "--out", "refused",
                                naming=option)

    def test_survey_weights_give_the_errors_of_a_whole_region(self):
        model = RandomModel([2, 3, 2], [(0, 1), (1, 2)], 1, seed=2)
        self.write("model.txt", model.text)
        rows = np.c_[model.draw(900), model.random.integers(1, 9, 900)]
        self.write("data.csv", as_csv([*model.names, "w"], rows))
        self.assert_same(self.fit("exact", "--weights", "w"), self.fit("two-hop", "--weights", "w"))

    def test_rows_of_negligible_weight_give_no_false_estimate_at_the_boundary(self):
        self.write("model.txt", "a,b\nb,c\n")
        cells = [(a, b, c) for a in range(2) for b in range(2) for c in range(2) if (b, c) != (1, 1)]
        for weight, code in ((1e-4, 0), (1e-14, 1)):
            self.write("data.csv", "a,b,c,w\n" + "".join(f"{a},{b},{c},{weight ** a}\n" * 20 for a, b, c in cells))
            fitted = self.fit("exact", "--weights", "w", code=code)["a", "1"]
            self.assertEqual(fitted.status, "unconverged" if code else "ok")
            self.assertTrue(code or abs(fitted.estimate - np.log(weight)) < 1e-6)


class MissingValues(WholeModelTest):
    def test_em_removes_the_bias_of_available_rows(self):
        model = RandomModel([2] * 4, CYCLE, 1.5, seed=3)
        rows = model.draw(40_000)
        rows[(rows[:, 0] == 1) & (model.random.random(len(rows)) < 0.7), 1] = -1
        self.prepare(model, rows)

        def worst_z(*options):
            return max(abs(value.estimate - model.truth[key]) / value.std_error
                       for key, value in self.fit(*options).items())

        for method in ("exact", "pseudo"):
            self.assertGreater(worst_z(method, "--missing", "available"), 10)
            self.assertLess(worst_z(method, "--missing", "em"), 3.5)

    def test_em_climbs_to_the_maximum_of_the_observed_likelihood(self):
        model = RandomModel([2, 3, 2, 2], CYCLE, 1, seed=4)
        rows = model.draw(1500)
        rows = rows[(rows[:, 0] != 1) | (rows[:, 2] != 1)]
        rows[model.random.random(rows.shape) < 0.3] = -1
        rows = rows[(rows >= 0).any(axis=1)]
        self.prepare(model, rows)
        self.write("zeros.csv", "x0,x2\n1,1\n")
        for options in ((), ("--structural-zeros", "zeros.csv")):
            self.fit("exact", *options)
            table = np.exp(log_probabilities(self.tmp / "m", model.names, ["01", "012", "01", "01"]))
            if options:
                table[1, :, 1] = 0
            self.check_em(table / table.sum(), rows)

    def test_em_reaches_the_limit_of_a_sparse_table(self):
        rows = ("yy.x .y.z y.zy xxxx yy.. ..zz .z.y y.yy yyz. .xxx yzzz yyyy y.zz .yyy yy.y xyy. yzzz x.yy .xxx .y.y "
                "y..x yzzz y.zy yzzz .yz.").split()
        self.write("data.csv", as_csv("abcd", [[level.replace(".", "NA") for level in row] for row in rows]))
        self.write("model.txt", "a,b\nb,c\nc,d\n")
        self.fit("exact")
        # From 1,500 rounds of EM with IPF on the full table, in numpy.
        self.assertAlmostEqual(support.read_run(self.tmp / "m")["log_likelihood"], -44.387596, places=4)

    def check_em(self, table, rows):
        completed, log_likelihood = np.zeros_like(table), 0
        for row in rows:
            cells = tuple(slice(None) if level < 0 else level for level in row)
            completed[cells] += table[cells] / table[cells].sum()
            log_likelihood += np.log(table[cells].sum())
        for edge in CYCLE:
            others = tuple(set(range(4)) - set(edge))
            np.testing.assert_allclose(completed.sum(others), len(rows) * table.sum(others), atol=1e-6)
        run = support.read_run(self.tmp / "m")
        climb = run["em_log_likelihoods"]
        np.testing.assert_allclose([run["log_likelihood"], climb[-1]], log_likelihood, atol=1e-6)
        self.assertGreater(min(np.diff(climb)), 0)

    def test_methods_without_em_say_so(self):
        self.write("data.csv", "a,b\n0,0\n0,1\n1,0\n1,1\nNA,1\n")
        for options in (("bp",), ("joint-pseudo", "--missing", "em")):
            self.assert_refused("fit", "data.csv", "--formula", "a*b", "--method", *options, "--out", "m",
                                naming="two-hop")


class WholeComponents(WholeModelTest):
    def test_refine_says_what_it_leaves_at_the_maximum(self):
        model = RandomModel([3] * 3, [(0, 1), (1, 2)], 1, seed=5)
        self.prepare(model, model.draw(500))
        for scale in ((), ("--ordinal", "*")):
            self.assert_same(self.fit("exact", *scale), self.fit("two-hop", "--refine", *scale), fields=1)
            self.assertIn("--refine left the model alone", self.summary)
        model = RandomModel([2] * 8, [(0, 1), *((v, v + 1) for v in range(2, 7))], 1, seed=5)
        self.prepare(model, model.draw(500))
        self.fit("two-hop", "--refine")
        self.assertIn("--refine left 2 variables alone", self.summary)


class BeliefPropagation(WholeModelTest):
    def test_it_equals_exact_on_a_tree(self):
        model = RandomModel([2, 3, 4, 2, 3, 2], [(0, 1), (1, 2), (1, 3), (3, 4)], 1, seed=5)
        self.prepare(model, model.draw(3000))
        self.assert_same(self.fit("exact"), self.fit("bp"))
        self.assertNotIn("does not reproduce", self.summary)
        self.prepare(model, model.draw(40))
        for ridge in (0.01, 3, 500):
            self.assert_same(self.fit("exact", "--ridge", ridge), self.fit("bp", "--ridge", ridge), fields=1)

    def test_survey_weights_have_their_sandwich_on_a_tree(self):
        model = RandomModel([2] * 3, [(0, 1), (1, 2)], 1, seed=5)
        rows, weights = model.draw(500), model.random.integers(1, 9, 500)
        self.prepare(model, rows)
        self.write("data.csv", as_csv([*model.names, "w"], np.c_[rows, weights]))
        # The delta method, for the log odds ratio of a weighted table.
        cells = 2 * rows[:, 0] + rows[:, 1]
        expected = np.sqrt((np.bincount(cells, weights**2) / np.bincount(cells, weights) ** 2).sum())
        found = self.fit("bp", "--weights", "w")[":".join(model.names[:2]), "1:1"]
        self.assertAlmostEqual(found.std_error, expected, delta=1e-6)

    def test_it_says_when_propagation_misses_the_margins(self):
        model = RandomModel([2] * 9, lattice(3), 1, seed=6)
        self.prepare(model, model.draw(2000))
        self.fit("bp")
        self.assertNotIn("does not reproduce", self.summary)
        copies = model.random.integers(0, 2, (2000, 1)) ^ (model.random.random((2000, 9)) < 0.02)
        self.prepare(model, copies)
        self.fit("bp")
        self.assertIn("does not reproduce", self.summary)


class JointPseudo(WholeModelTest):
    def test_it_matches_a_stacked_logistic_regression(self):
        self.hopfit("fit", *support.ROCHDALE, "--method", "joint-pseudo", "--out", "m")
        ours = {frozenset(term.split(":")): value.estimate
                for (term, _), value in support.read_parameters(self.tmp / "m").items()}
        terms = [[name] for name in support.read_csv(support.ROCHDALE[0])[0]][:8]
        terms += [line.split(",") for line in support.ROCHDALE[2].read_text().split()]
        np.testing.assert_allclose([ours[frozenset(term)] for term in terms], R["joint_pseudo"], atol=1e-7)

    def test_separation_is_found_and_a_ridge_shrinks(self):
        self.write("data.csv", "a,b,c,count\n0,0,1,5\n0,1,0,7\n0,1,1,4\n1,0,0,6\n1,0,1,3\n1,1,0,8\n")
        self.write("model.txt", "a,b\nb,c\na,c\n")
        sizes = []
        for method, *options in (("joint-pseudo",), ("joint-pseudo", "--ridge", 20), ("bp", "--ridge", 20)):
            parameters = self.fit(method, *options).values()
            sizes.append(max(abs(value.estimate) for value in parameters))
            self.assertEqual({value.status for value in parameters}, {"ok" if method == "bp" else "boundary"})
        self.assertLess(max(sizes[1:]), sizes[0] / 2)
        self.assertLess(sizes[0], 8)


if __name__ == "__main__":
    support.main()
