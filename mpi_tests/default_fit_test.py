"""The default's routes, its test of the likelihood equations, and what it does when they fail."""

import importlib.util
import json
import subprocess
import sys
import unittest

import numpy as np

import support

DATA = support.SHARED / "data"
CASES = support.SHARED / "cases"
USPS = DATA / "wide" / "usps"
needs_cases = unittest.skipUnless(CASES.is_dir() and importlib.util.find_spec("scipy"),
                                  f"the made-up cases need scipy and {CASES}")


class DefaultFitTest(support.ProgramTest):
    def make(self, name, seed=1):
        subprocess.run([sys.executable, "-B", CASES / "make.py", name, self.tmp, str(seed)], check=True)

    def save(self, name, rows, names=None):
        names = names or [f"x{v}" for v in range(rows.shape[1])]
        np.savetxt(self.tmp / name, rows, fmt="%d", delimiter=",", header=",".join(names), comments="")

    def fit(self, *args, command="fit", **options):
        self.said = self.hopfit(command, *args, "--out", "model", "--force", **options).stdout
        return support.read_run(self.tmp / "model")

    def answer(self, *args):
        return json.loads(self.hopfit(*args, "--json").stdout)

    def sample(self, rows, *options):
        self.hopfit("sample", "model", "--rows", rows, "--out", "drawn.csv", "--force", *options)
        return np.loadtxt(self.tmp / "drawn.csv", delimiter=",", skiprows=1)

    def judge(self, rows):
        """The model's score by numpy alone."""
        command = [sys.executable, "-B", support.SHARED / "tools" / "judge.py", self.tmp / "model", rows]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


class ExactWhereCheap(DefaultFitTest):
    @support.needs_shared
    def test_every_published_table_gets_the_exact_fit(self):
        for table in sorted((DATA / "tables").iterdir()):
            problem = (table / "data.csv", "--model", table / "model.txt")
            self.hopfit("fit", *problem, "--method", "exact", "--out", "exact", "--force")
            self.fit(*problem)
            self.assertEqual((self.tmp / "model/parameters.csv").read_text(),
                             (self.tmp / "exact/parameters.csv").read_text(), table.name)

    def test_a_hub_keeps_its_shares(self):
        random = np.random.default_rng(1)
        hub = random.integers(0, 5, 3000)
        leaves = np.where(random.random((3000, 200)) < 0.3, hub[:, None], random.integers(0, 5, (3000, 200)))
        self.save("star.csv", np.c_[hub, leaves])
        self.fit("star.csv", "--model", self.write("star.txt", "".join(f"x0,x{v}\n" for v in range(1, 201))))
        np.testing.assert_allclose(list(self.answer("query", "model")["marginals"]["x0"].values()),
                                   np.bincount(hub) / 3000, atol=1e-9)

    def test_one_large_term_has_its_closed_form_and_its_errors(self):
        rows = np.random.default_rng(1).integers(0, 2, (60_000, 12))
        self.save("rows.csv", rows)
        self.assertEqual(self.fit("rows.csv", "--formula", "*".join(f"x{v}" for v in range(12)))["method"], "exact")
        none, first = ((rows == np.eye(1, 12) * level).all(1).sum() for level in (0, 1))
        found = support.read_parameters(self.tmp / "model")["x0", "1"]
        self.assertAlmostEqual(found.estimate, np.log(first / none))
        self.assertAlmostEqual(found.std_error, np.sqrt(1 / first + 1 / none))

    def test_each_component_takes_its_own_route(self):
        self.hopfit("simulate", "--lattice", "24x24", "--rows", 2000, "--out", "truth")
        names = (self.tmp / "truth/data.csv").read_text().split("\n", 1)[0].split(",")
        ring = np.random.default_rng(1).random((2000, 8)) < np.linspace(0.1, 0.9, 2000)[:, None]
        self.save("both.csv", np.c_[np.loadtxt(self.tmp / "truth/data.csv", delimiter=",", skiprows=1), ring],
                  names + [f"r{v}" for v in range(8)])
        terms = {"exact": "".join(f"r{v},r{(v + 1) % 8}\n" for v in range(8)),
                 "two-hop": (self.tmp / "truth/model.txt").read_text()}
        self.fit("both.csv", "--model", self.write("both.txt", "".join(terms.values())))
        self.assertIn("8 variables were fitted exactly", self.said)
        both = support.read_parameters(self.tmp / "model")
        for method, text in terms.items():
            self.fit("both.csv", "--model", self.write("one.txt", text), "--method", method)
            for key, alone in support.read_parameters(self.tmp / "model").items():
                np.testing.assert_allclose(both[key][:2], alone[:2], atol=1e-7)

    @support.needs_shared
    def test_thin_data_keep_the_prior(self):
        for part, rows in (("train", 100), ("test", None)):
            self.save(f"{part}.csv", np.loadtxt(DATA / f"density/nltcs/nltcs.{part}.data.gz", delimiter=",")[:rows])
        self.fit("train.csv", "--formula", ".^2")
        self.assertGreater(self.answer("score", "model", "test.csv")["mean_log_likelihood"], -6.35)

    @support.needs_shared
    def test_values_missing_by_a_rule_leave_complete_columns_unbiased(self):
        for seed in (1, 2, 3):
            self.fit(CASES / "models/skip-rule.csv", "--formula", ".^2", "--seed", seed)
            self.assertAlmostEqual(self.answer("query", "model")["marginals"]["has_garden"]["no"], 0.375, delta=0.002)
            self.fit(CASES / "models/missing-by-shift.csv", "--seed", seed, command="learn")
            self.assertAlmostEqual(self.answer("query", "model")["marginals"]["shift"]["night"], 0.5, delta=0.002)
            self.fit(CASES / "models/three-margins.csv", "--formula", ".^2", "--seed", seed)
            np.testing.assert_allclose(support.read_parameters(self.tmp / "model")["size:region", "c:b"][:2],
                                       (1.6522, 0.4265), atol=1e-4)  # by scipy


class OnePass(DefaultFitTest):
    def test_the_dry_run_takes_a_constant_column(self):
        self.save("rows.csv", np.c_[np.ones(500), np.random.default_rng(1).integers(0, 2, (500, 40))])
        said = self.hopfit("fit", "rows.csv", "--formula", ".^2", "--dry-run", "--out", "model").stdout
        self.assertIn("820 parameters", said)

    def test_data_from_the_model_get_the_bytes_of_two_hop(self):
        random = np.random.default_rng(1)
        edges = [(v, (v + 1) % 600) for v in range(600)] + list(random.permutation(600).reshape(-1, 2))
        graph = self.write("graph.csv", "".join(f"v{a},v{b}\n" for a, b in edges))
        for model in (("--lattice", "64x64"), ("--graph", graph)):
            same = 0
            for seed in range(1, 11):
                self.hopfit("simulate", *model, "--rows", 2000, "--seed", seed, "--packed", "--out", "truth", "--force")
                self.hopfit("fit", "truth/data.hpk", *model, "--method", "two-hop", "--out", "named", "--force")
                self.assertEqual(self.fit("truth/data.hpk", *model, "--seed", seed)["equations"], "hold")
                same += len({(self.tmp / name / "parameters.csv").read_bytes() for name in ("model", "named")}) == 1
            self.assertGreaterEqual(same, 9, model)


class Mending(DefaultFitTest):
    @needs_cases
    def test_rare_ones_get_no_false_mode(self):
        pairs = ("train.csv", "--formula", ".^2")
        for seed, command, args in ((1, "fit", pairs), (2, "fit", (*pairs, "--method", "two-hop", "--refine")),
                                    (3, "learn", ("train.csv",)),
                                    (4, "learn", ("train.csv", "--validation", "valid.csv"))):
            self.make("rare-latent", seed)
            self.fit(*args, "--seed", seed, command=command)
            score = self.judge(self.tmp / "test.csv")
            self.assertGreater(score["log_likelihood"], score["independence"], args)
            ones = np.loadtxt(self.tmp / "train.csv", delimiter=",", skiprows=1).sum(1).mean()
            self.assertAlmostEqual(self.sample(20_000).sum(1).mean(), ones, delta=0.1 * ones, msg=args)

    @needs_cases
    def test_a_class_beside_its_pixels_keeps_its_share(self):
        for seed in (1, 2):
            self.make("hub", seed)
            self.assertTrue(self.fit("data.csv", "--graph", "graph.csv", "--seed", seed)["refined"])
            self.assertAlmostEqual(self.sample(1024)[:, 0].mean(), 0.5, delta=0.08)

    @support.needs_shared
    def test_sparse_real_data_with_a_learned_graph(self):
        for name, least in (("kdd", -2.42), ("plants", -13.45)):
            self.fit(DATA / f"density/{name}/{name}.train.data.gz", "--no-header", command="learn")
            score = self.judge(DATA / f"density/{name}/{name}.test.data.gz")
            self.assertGreater(score["log_likelihood"], least)
            self.assertAlmostEqual(self.sample(20_000).sum(1).mean() / score["ones_in_data"], 1, delta=0.1)

    @support.needs_shared
    def test_digits_do_not_collapse_among_unrelated_columns(self):
        names = (USPS / "train.csv").read_text().split("\n", 1)[0].split(",")
        digits = np.loadtxt(USPS / "train.csv", delimiter=",", skiprows=1)
        noise = np.random.default_rng(1).integers(0, 2, (len(digits), 2000))
        self.save("both.csv", np.c_[digits, noise], names + [f"z{v}" for v in range(2000)])
        edges = "".join(f"z{v},z{v + step}\n" for step in (1, 40) for v in range(2000 - step))
        run = self.fit("both.csv", "--model", self.write("both.txt", (USPS / "model.txt").read_text() + edges))
        self.assertTrue(run["safeguards"]["refinement"])
        self.assertIn("256 variables were refined", self.said)
        np.testing.assert_allclose(self.sample(2048)[:, :256].mean(0), digits.mean(0), atol=0.08)

    def test_refine_moves_any_method_towards_the_maximum_on_any_ranks(self):
        def deficit(*options, ranks=0):
            self.fit(*support.ROCHDALE, *options, ranks=ranks)
            return -self.answer("score", "model", support.ROCHDALE[0])["mean_log_likelihood"]

        best = deficit("--hops", 8)
        rough = ("--method", "pseudo", "--merge", "owner")
        refined = deficit(*rough, "--refine")
        self.assertLess(refined - best, (deficit(*rough) - best) / 2)
        self.assertEqual(deficit(*rough, "--refine", ranks=3), refined)


@needs_cases
class TwoModes(DefaultFitTest):
    def test_every_answer_gives_the_light_mode_its_share(self):
        self.make("two-modes")
        right = json.loads((self.tmp / "right.json").read_text())
        for seed in (1, 2):
            found = self.answer("query", "model", "--seed", seed)
            self.assertTrue(found["reliable"])
            self.assertAlmostEqual(found["log_z"], right["log_z"], delta=0.02)
            self.assertAlmostEqual(found["marginals"]["x0"]["1"], right["P(x0=1)"], delta=5e-4)
            self.assertAlmostEqual(self.sample(20_000, "--seed", seed)[:, 0].mean(), right["P(x0=1)"], delta=1.2e-3)
            self.hopfit("impute", "model", "blank.csv", "--seed", seed, "--out", "filled.csv")
            self.assertEqual(np.loadtxt(self.tmp / "filled.csv", delimiter=",", skiprows=1).sum(), 0)
            # The last variable is 1 in 0.7% of the heavy mode's rows, and in 0.2% that are the light mode's.
            score = self.answer("score", "model", "blank.csv", "--seed", seed)
            self.assertAlmostEqual(score["mean_pseudo_log_likelihood"], np.log(found["marginals"]["x99"]["0"]),
                                   delta=0.01)


if __name__ == "__main__":
    support.main()
