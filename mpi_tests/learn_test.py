"""`hopfit learn` from end to end."""

import itertools
import json
import math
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


class Calibration(LearnCase):
    def runs_with_an_edge(self, draw, *args):
        found = 0
        for seed in range(8):
            self.data(draw(np.random.default_rng(seed)))
            found += bool(self.learn(*args))
        return found

    def test_wide_noise(self):
        self.assertLessEqual(self.runs_with_an_edge(lambda random: (random.random((60, 120)) < 0.3) * 1), 1)

    def test_sticky_rows(self):
        def sticky(random):
            return np.cumsum(random.random((1000, 30)) < 0.1, axis=0) % 2

        self.assertLessEqual(self.runs_with_an_edge(sticky), 1)
        self.assertGreater(len(self.learn("--dependence", "none")), 30)
        rows = sticky(np.random.default_rng(8))
        rows[:, 1] = rows[:, 0] ^ (np.random.default_rng(9).random(1000) < 0.2)
        self.data(rows)
        self.assertEqual(self.learn("--bootstrap", 20, "--lfdr", 0.05), {("x0", "x1")})
        for row in support.read_csv(self.tmp / "out/bootstrap.csv"):
            self.assertEqual(float(row["frequency"]) > 0.5, (row["from"], row["to"]) == ("x0", "x1"), row)

    def test_clusters(self):
        def panel(random):
            answers = random.logistic(size=(100, 10, 15)) < 4 * random.normal(size=(100, 1, 15))
            return random.permutation(np.column_stack([np.arange(1000) // 10, answers.reshape(1000, 15)]))

        self.assertLessEqual(self.runs_with_an_edge(panel, "--cluster", "x0"), 1)
        self.assertGreater(len(self.learn("--drop", "x0")), 5)

    def test_repeated_rows_of_many_levels(self):
        random = np.random.default_rng(1)
        columns = [random.integers(20, size=2500)]
        for _ in range(3):
            columns.append(np.argmax(3.3 * np.eye(20)[columns[-1]] + random.gumbel(size=(2500, 20)), 1))
        rows = [[*(f"L{level}" for level in row), unit] for unit, row in enumerate(zip(*columns)) for _ in range(2)]
        self.write("data.csv", as_csv([*names(4), "unit"], rows))
        self.assertEqual(self.learn("--cluster", "unit", "--method", "pseudo"), chain_edges(4))

    def test_one_shared_cluster_counts_as_one_observation(self):
        self.data(np.column_stack([np.arange(1200) // 60, np.arange(1200) < 60, np.arange(1200) < 55]))
        self.learn("--cluster", "x0")
        [edge] = support.read_csv(self.tmp / "out/evidence.csv")
        among_clusters = 2 * (np.log(20) + 19 * np.log(20 / 19))
        self.assertLess(float(edge["minus_log_p"]), -math.log(math.erfc(math.sqrt(among_clusters / 2))))

    def test_rare_levels_of_a_count_table(self):
        self.write("data.csv", "drug,event,count\nno,no,10000000\nno,yes,100\nyes,no,100\nyes,yes,50\n")
        self.assertEqual(self.learn(), {("drug", "event")})
        estimate = support.read_parameters(self.tmp / "out")["drug:event", "yes:yes"].estimate
        self.assertAlmostEqual(estimate, np.log(50_000), 4)

    def test_an_edge_survives_copies_at_both_ends(self):
        rows = chain(1000, 2, 0.2, 3)[:, [0, 0, 1, 1]]
        rows[:3, 1] ^= 1
        rows[:, 2] += 2 * np.random.default_rng(4).integers(2, size=1000)  # x3 groups its levels
        self.data(rows)
        self.assertEqual(self.learn(), {("x0", "x1"), ("x0", "x2"), ("x2", "x3")})
        self.assertRegex(self.summary, r"'x1'\s+of\s+'x0'")

    def test_a_recoding_with_many_levels_is_joined_to_its_source_alone(self):
        random = np.random.default_rng(1)
        source = random.integers(16, size=3000)
        flips = random.random((2, 3000)) < 0.2
        self.data(np.column_stack([source, 5 * source % 16, source % 2 ^ flips[0], source // 8 ^ flips[1]]))
        self.assertEqual(self.learn(), {("x0", "x1"), ("x0", "x2"), ("x0", "x3")})
        self.assertRegex(self.summary, r"'x1'\s+of\s+'x0'")

    def test_a_copy_comes_first_under_a_limit_on_degrees(self):
        random = np.random.default_rng(0)
        source, noise = random.integers(12, size=(2, 5000))
        self.data(np.column_stack([source, np.where(random.random(5000) < 0.5, source, noise) % 3, source]))
        self.assertEqual(self.learn("--max-degree", 1), {("x0", "x2")})

    def test_nothing_is_a_copy_of_a_measurement_without_ties(self):
        rows = chain(300, 3, 0.15, 5)
        rows[:, 0] = np.argsort(np.argsort(rows[:, 0] + np.random.default_rng(6).normal(0, 0.5, 300)))
        self.data(rows)
        self.assertEqual(self.learn("--numeric", "x0", "--lfdr", 0.05), chain_edges(3))

    def test_structural_zeros_are_no_edge(self):
        self.write("zeros.csv", "x0,x1\n0,0\n1,1\n2,2\n3,3\n")
        cells = np.array([cell for cell in itertools.product(range(4), range(4), range(2)) if cell[0] != cell[1]])
        a, b, c = cells.T
        quasi_independent = 20 * (1 + a) * (4 - b) * (1 + c * a)
        for counts, more in ((quasi_independent, set()), (quasi_independent * (1 + (a + b == 1)), {("x0", "x1")})):
            self.write("data.csv", as_csv(names(3) + ["count"], np.column_stack([cells, counts])))
            edges = self.learn("--structural-zeros", "zeros.csv", "--bootstrap", 2, ranks=2)
            self.assertEqual(edges, {("x0", "x2")} | more)
            self.assertTrue((self.tmp / "out/impossible.csv").exists())


class Stability(LearnCase):
    def test_noise_does_not_look_stable(self):
        random = np.random.default_rng(1)
        self.data(np.column_stack([chain(1500, 3, 0.2, 2) + 2 * random.integers(3, size=(1500, 3)),
                                   random.integers(6, size=(1500, 3))]))
        self.learn("--bootstrap", 30)
        frequency = {(row["from"], row["to"]): float(row["frequency"])
                     for row in support.read_csv(self.tmp / "out/bootstrap.csv")}
        self.assertEqual([frequency.pop(edge) for edge in chain_edges(3)], [1, 1])
        self.assertLess(sum(frequency.values()) / 13, 0.15)

    def test_half_samples_sign_an_edge_as_the_model_does(self):
        random = np.random.default_rng(2)
        latent = random.normal(size=(1200, 1)) * [1, -1] + random.normal(size=(1200, 2))
        self.data(np.digitize(latent, [-2, -1, 0, 1, 2]))
        self.learn("--bootstrap", 40)
        [row] = support.read_csv(self.tmp / "out/bootstrap.csv")
        self.assertTrue(float(row["lower"]) < float(row["weight"]) < float(row["upper"]) < 0, row)

    def test_centralities_are_stable_only_if_they_differ(self):
        def coefficient(rows):
            self.data(rows)
            self.learn("--bootstrap", 100)
            self.assertEqual(len(support.read_csv(self.tmp / "out/stability.csv")), 20)
            return support.read_run(self.tmp / "out")["cs_coefficient"]["strength"]

        random = np.random.default_rng(3)
        hub = (random.integers(2, size=(2000, 1)) + (random.random((2000, 8)) < [0] + [0.2] * 7)) % 2
        self.assertEqual(coefficient(hub), 0.75)
        self.assertLess(coefficient(np.column_stack([chain(2000, 2, 0.2, seed) for seed in range(6)])), 0.6)


class Nodes(LearnCase):
    def nodes(self, column):
        return [row[column] for row in support.read_csv(self.tmp / "out/nodes.csv")]

    def numbers(self, column):
        return np.array(self.nodes(column), float)

    def test_pairs_of_known_weight(self):
        first = [(a, b, 80 if a == b else 20) for a in (0, 1) for b in (0, 1)]
        second = [(c, d, 10 if c == d else 90) for c in (0, 1) for d in (0, 1)]
        cells = [(a, b, c, d, e, m * n) for a, b, m in first for c, d, n in second for e in (0, 1)]
        self.write("data.csv", as_csv(names(5) + ["count"], np.array(cells)))
        weights = np.log([4, 4, 1 / 9, 1 / 9, 1])
        bits = [-p * np.log2(p) - (1 - p) * np.log2(1 - p) for p in (0.2, 0.2, 0.1, 0.1, 0.5)]
        for command in (["learn"], ["fit", "--formula", "x0*x1 + x2*x3 + x4"]):
            self.hopfit(command[0], "data.csv", *command[1:], "--out", "out", "--force")
            np.testing.assert_allclose(self.numbers("strength"), abs(weights), atol=1e-6)
            np.testing.assert_allclose(self.numbers("expected_influence"), weights, atol=1e-6)
            np.testing.assert_allclose(self.numbers("predictability"), 1 - np.array(bits), atol=1e-4)
            self.assertEqual(self.nodes("community"), list("11223"))

    def test_predictability_is_that_of_new_rows(self):
        rows = chain(20_400, 20, 0.25, 5)
        self.data(rows[:400])
        self.data(rows[400:], "new.csv")
        self.hopfit("fit", "data.csv", "--formula", ".^2", "--method", "joint-pseudo", "--out", "out")
        score = json.loads(self.hopfit("score", "out", "new.csv", "--json").stdout)["mean_pseudo_log_likelihood"]
        self.assertAlmostEqual(self.numbers("predictability").mean(), 1 + score / 20 / np.log(2), delta=0.03)

    def test_communities_of_joined_groups(self):
        random = np.random.default_rng(6)
        traits = np.repeat(random.normal(size=(3000, 3)) + 0.4 * random.normal(size=(3000, 1)), 4, axis=1)
        self.data((random.logistic(size=traits.shape) < 1.5 * traits) * 1)
        self.hopfit("fit", "data.csv", "--formula", ".^2", "--out", "out")
        self.assertEqual(self.nodes("community"), list("111122223333"))

    def test_a_users_own_file_is_kept(self):
        self.data(chain(100, 3, 0.2, 7))
        self.learn()
        self.write("out/nodes.csv", "mine\n")
        self.assert_refused("learn", "data.csv", "--out", "out", "--force", naming="nodes.csv")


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
            self.assert_same_files("out", "alone", ["parameters.csv", "evidence.csv", "bootstrap.csv",
                                                    "stability.csv", "nodes.csv"])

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
