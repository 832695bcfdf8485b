"""`hopfit learn` from end to end."""

import itertools
import json
import signal
import time

import numpy as np

import support
from small_models import RandomModel, as_csv


def names(count):
    return [f"x{v}" for v in range(count)]


def chain(rows, variables, flip, seed):
    """Each variable is the one before it, flipped with the chance `flip`."""
    flips = np.random.default_rng(seed).random((rows, variables)) < [0.5] + [flip] * (variables - 1)
    return np.cumsum(flips, axis=1) % 2


def chain_edges(variables):
    return {(f"x{v}", f"x{v + 1}") for v in range(variables - 1)}


class LearnCase(support.ProgramTest):
    def data(self, rows, name="data.csv"):
        return self.write(name, as_csv(names(len(rows[0])), rows))

    def learn(self, *args, data="data.csv", out="out", **options):
        self.summary = self.hopfit("learn", data, "--out", out, "--force", *args, **options).stdout
        return {(row["from"], row["to"]) for row in support.read_csv(self.tmp / out / "edges.csv")}

    def assert_same_files(self, first, second, files=("parameters.csv", "model.txt", "evidence.csv")):
        for name in files:
            self.assertEqual(*((self.tmp / folder / name).read_text() for folder in (first, second)), name)


class Recovery(LearnCase):
    def test_model_file_gives_the_same_fit(self):
        self.data(np.column_stack([chain(2000, 6, 0.2, 1), np.zeros(2000, int), chain(2000, 1, 0.5, 2)]))
        for method in ("auto", "pseudo"):
            self.assertEqual(self.learn("--method", method, "--lfdr", 0.01), chain_edges(6))
            self.hopfit("fit", "data.csv", "--model", "out/model.txt", "--method", method,
                        "--out", "fit", "--force")
            self.assert_same_files("out", "fit", ["parameters.csv"])

    def test_edge_whose_ends_are_marginally_independent(self):
        # Spin couplings of 0.6 through x2 add atanh(tanh(0.6)^2) between x0 and x1, which their own cancels.
        states = np.array(list(itertools.product((-1, 1), repeat=3)))
        a, b, c = states.T
        weights = np.exp(0.6 * c * (a + b) - np.arctanh(np.tanh(0.6) ** 2) * a * b)
        random = np.random.default_rng(1)
        counts = np.round(2000 * weights / weights.sum()).astype(int)
        rows = random.permutation(np.repeat((states + 1) // 2, counts, 0))
        self.assertLess(abs(np.corrcoef(rows[:, 0], rows[:, 1])[0, 1]), 0.002)
        self.data(np.column_stack([rows, random.integers(2, size=(len(rows), 300))]))
        self.assertEqual(self.learn("--lfdr", 0.01), {("x0", "x1"), ("x0", "x2"), ("x1", "x2")})

    def test_independent_columns(self):
        random = np.random.default_rng(2)
        common, rare = random.integers(2, size=(3000, 100)), random.random((3000, 200)) < 0.003
        self.data(np.column_stack([common, rare, random.choice(4, (3000, 30), p=[0.6, 0.3, 0.09, 0.01])]))
        self.assertLessEqual(len(self.learn()), 2)

    def test_copies_of_a_column(self):
        self.data(chain(500, 3, 0.2, 3)[:, [0, 1, 2, 2]])
        self.assertLessEqual({("x0", "x1"), ("x2", "x3")}, self.learn())

    def test_holes_make_no_false_edges(self):
        rows = chain(60_000, 8, 0.15, 4)
        rows[np.random.default_rng(5).random(rows.shape) < 0.25] = -1
        self.data(rows)
        self.assertEqual(self.learn("--lfdr", 0.01), chain_edges(8))

    def test_counts_are_repeated_rows(self):
        model = RandomModel([3, 2, 4, 2, 3], [(0, 1), (1, 2), (2, 3), (3, 0)], 2, 6)
        rows = model.draw(20_000)
        self.data(rows)
        cells, counts = np.unique(rows, axis=0, return_counts=True)
        self.write("table.csv", as_csv(names(5) + ["n"], np.column_stack([cells, counts])))
        expected = {("x0", "x1"), ("x1", "x2"), ("x2", "x3"), ("x0", "x3")}
        self.assertEqual(self.learn("--lfdr", 0.01), expected)
        self.assertEqual(self.learn("--lfdr", 0.01, "--count", "n", data="table.csv"), expected)

    def test_three_way(self):
        random = np.random.default_rng(7)
        rows = random.integers(2, size=(2000, 20))
        rows[:, 11] = (rows[:, 3] + rows[:, 7] + (random.random(2000) < 0.3)) % 2
        self.data(rows)
        self.assertEqual(self.learn("--lfdr", 0.01), set())
        self.assertEqual(len(self.learn("--lfdr", 0.01, "--three-way")), 3)
        self.assertIn("x3,x7,x11\n", (self.tmp / "out" / "model.txt").read_text())


class Options(LearnCase):
    def setUp(self):
        super().setUp()
        self.data(chain(3000, 6, 0.2, 8))

    def test_required_and_forbidden_edges(self):
        self.write("require.txt", "x0,x5\n")
        self.write("forbid.txt", "x3,x2\n")
        edges = self.learn("--require", "require.txt", "--forbid", "forbid.txt")
        self.assertIn(("x0", "x5"), edges)
        self.assertEqual(chain_edges(6) - edges, {("x2", "x3")})

    def test_max_degree(self):
        ends = [end for edge in self.learn("--max-degree", 1, "--combine", "or") for end in edge]
        self.assertGreaterEqual(len(ends), 4)
        self.assertEqual(len(ends), len(set(ends)))
        self.assertEqual(self.learn("--max-degree", 0), set())

    def test_validation_keeps_the_best_trial(self):
        self.data(chain(1000, 6, 0.2, 9), "valid.csv")
        self.assertLessEqual(chain_edges(6), self.learn("--validation", "valid.csv"))
        trials = support.read_csv(self.tmp / "out/validation.csv")
        best = max(float(row["mean_pseudo_log_likelihood"]) for row in trials)
        score = json.loads(self.hopfit("score", "out", "valid.csv", "--json").stdout)
        self.assertAlmostEqual(score["mean_pseudo_log_likelihood"], best, 9)
        run = support.read_run(self.tmp / "out")
        self.hopfit("fit", "data.csv", "--model", "out/model.txt", "--method", run["method"], "--out", "fit",
                    "--ridge", run["validation"]["ridge"], "--main-ridge", run["validation"]["main_ridge"])
        self.assert_same_files("out", "fit", ["parameters.csv"])

    def test_main_ridge_spares_the_margins(self):
        rows = (np.random.default_rng(12).random((1000, 2)) < 0.1).astype(int)
        self.data(rows)
        self.hopfit("fit", "data.csv", "--formula", "x0*x1", "--ridge", 1e6, "--main-ridge", 1e-6,
                    "--out", "fit")
        odds = rows[:, 0].mean() / (1 - rows[:, 0].mean())
        self.assertAlmostEqual(support.read_parameters(self.tmp / "fit")["x0", "1"].estimate, np.log(odds), 3)

    def test_bootstrap_survives_a_rare_column(self):
        self.data(np.column_stack([chain(3000, 4, 0.2, 8), np.arange(3000) == 5]))
        self.learn("--bootstrap", 100, "--lfdr", 0.001)
        rows = {(row["from"], row["to"]): row for row in support.read_csv(self.tmp / "out/bootstrap.csv")}
        error = np.sqrt(2 / 1200 + 2 / 300) / 2  # of half a log odds ratio
        for edge, row in rows.items():
            if edge in chain_edges(4):
                self.assertEqual(row["frequency"], "1")
                self.assertLess(float(row["lower"]), float(row["weight"]))
                width = float(row["upper"]) - float(row["lower"])
                self.assertAlmostEqual(width / (3.92 * error), 1, delta=0.3)
            else:
                self.assertLess(float(row["frequency"]), 0.5)
        self.assertLessEqual(chain_edges(4), set(rows))
        self.learn()
        self.assertFalse((self.tmp / "out/bootstrap.csv").exists())

    def test_refusals(self):
        self.write("edges.txt", "x0,x1\nx1,x2\n")
        self.write("unknown.txt", "x0,x1\nx0,y\n")
        for naming, *args in (("--lfdr is 0", "--lfdr", 0),
                              ("give one of them", "--lfdr", 0.1, "--validation", "data.csv"),
                              ("'x0' and 'x1'", "--require", "edges.txt", "--forbid", "edges.txt"),
                              ("'x1' 2 neighbours", "--require", "edges.txt", "--max-degree", 1),
                              ("'y'", "--forbid", "unknown.txt")):
            self.assert_refused("learn", "data.csv", "--out", "out", *args, naming=naming)
        self.assertFalse((self.tmp / "out").exists())


class Ranks(LearnCase):
    def setUp(self):
        super().setUp()
        random = np.random.default_rng(10)
        rows = chain(1500, 40, 0.35, 11)
        rows[:, ::7] += random.integers(2, size=(1500, 6))
        rows[random.random(rows.shape) < 0.02] = -1
        self.data(rows)

    def test_any_ranks_and_threads_agree(self):
        self.learn("--bootstrap", 2, "--threads", 1, out="alone")
        for ranks, threads in ((0, 3), (3, 1)):
            self.learn("--bootstrap", 2, "--threads", threads, ranks=ranks)
            self.assert_same_files("out", "alone", ["parameters.csv", "evidence.csv", "bootstrap.csv"])

    def test_resume(self):
        arguments = ("learn", "data.csv", "--bootstrap", 20, "--threads", 1, "--method", "pseudo")
        process = support.start(*arguments, "--out", "out", cwd=self.tmp)
        while process.poll() is None and not any(self.tmp.glob("out.unfinished/checkpoint*")):
            time.sleep(0.001)
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(support.finish(process).returncode, 75)
        self.assert_refused(*arguments, "--out", "out", "--resume", "--lfdr", 0.1, naming="--lfdr")
        self.hopfit(*arguments, "--out", "out", "--resume", ranks=2)
        self.assertGreater(support.read_run(self.tmp / "out")["batches_resumed"], 0)
        self.hopfit(*arguments, "--out", "whole")
        self.assert_same_files("out", "whole", ["parameters.csv", "bootstrap.csv"])


if __name__ == "__main__":
    support.main()
