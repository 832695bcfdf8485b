"""simulate: the rows follow the written truth, and fit recovers it."""

import collections
import json

import numpy as np

import small_models
import support


def misfit(folder, rows):
    """Pearson's chi-square of the rows against the folder's model, in standard deviations from its mean."""
    levels = collections.defaultdict(list)
    for row in support.read_csv(folder / "variables.csv"):
        levels[row["variable"]].append(row["level"])
    expected = len(rows) * np.exp(small_models.log_probabilities(folder, list(levels), list(levels.values())))
    observed = np.zeros_like(expected)
    for row in rows:
        observed[tuple(levels[name].index(row[name]) for name in levels)] += 1
    common = expected > 5
    chi_square = ((observed - expected)[common] ** 2 / expected[common]).sum()
    return abs(chi_square - common.sum()) / np.sqrt(2 * common.sum())


class Simulate(support.ProgramTest):
    def test_rows_follow_the_truth_of_a_graph_with_triangles(self):
        self.write("graph.txt", "a,b\nb,c\na,c\nc,d e\n")
        self.hopfit("simulate", "--graph", "graph.txt", "--order", 3, "--levels", 3, "--rows", 30000,
                    "--seed", 4, "--out", "truth")
        self.assertEqual((self.tmp / "truth/model.txt").read_text(), "c,d e\na,b,c\n")
        self.assertLess(misfit(self.tmp / "truth", support.read_csv(self.tmp / "truth/data.csv")), 4)

    def test_samples_follow_a_fitted_model_by_either_sampler(self):
        self.hopfit("fit", *support.ROCHDALE, "--out", "model")
        for memory, word in ((1, "exact"), (0, "Gibbs")):
            said = self.hopfit("sample", "model", "--rows", 30000, "--memory", memory, "--out", "rows.csv")
            self.assertIn(word, said.stdout)
            self.assertLess(misfit(self.tmp / "model", support.read_csv(self.tmp / "rows.csv")), 4)

    def test_fit_sample_fit_recovers_the_parameters(self):
        self.hopfit("fit", *support.ROCHDALE, "--out", "first")
        self.hopfit("sample", "first", "--rows", 1000000, "--seed", 2, "--out", "rows.hpk")
        self.hopfit("fit", "rows.hpk", *support.ROCHDALE[1:], "--out", "second")
        first, second = (support.read_parameters(self.tmp / name) for name in ("first", "second"))
        self.assertEqual(first.keys(), second.keys())
        self.assertLess(max(abs(p.estimate - first[key].estimate) / p.std_error for key,
                            p in second.items()), 4)

    def test_gibbs_rows_on_a_strongly_coupled_lattice_give_calibrated_estimates(self):
        self.hopfit("simulate", "--lattice", "24x24", "--coding", "spin", "--strength", 0.6, "--rows", 20000,
                    "--packed", "--out", "truth")
        self.assertFalse(support.read_run(self.tmp / "truth")["sampler"]["exact"])
        self.hopfit("fit", "truth/data.hpk", "--model", "truth/model.txt", "--out", "model")
        truth, fitted = (support.read_parameters(self.tmp / name) for name in ("truth", "model"))
        z = np.array([(p.estimate - truth[key].estimate) / p.std_error for key, p in fitted.items()])
        self.assertAlmostEqual(z.std(), 1, delta=0.07)

    def test_one_seed_gives_one_result_on_any_ranks_and_threads(self):
        runs = {"alone": ("--threads", 1), "threads": ("--threads", 3), "ranks": ()}
        for name, options in runs.items():
            ranks = 3 if name == "ranks" else 0
            self.hopfit("simulate", "--lattice", "20x20", "--rows", 2000, "--out", name, *options,
                        ranks=ranks)
            self.hopfit("sample", "alone", "--rows", 1500, "--memory", 0, "--out", f"{name}/more.csv",
                        *options,
                        ranks=ranks)
        for file in ("parameters.csv", "data.csv", "more.csv"):
            self.assertEqual(len({(self.tmp / name / file).read_bytes() for name in runs}), 1, file)

    def test_packed_and_csv_rows_are_the_same(self):
        for name, *options in (("csv",), ("hpk", "--packed")):
            self.hopfit("simulate", "--lattice", "3x3", "--levels", 5, "--rows", 700, "--out", name, *options)
        scores = [json.loads(self.hopfit("score", "csv", f"{x}/data.{x}", "--json").stdout)
                  for x in ("csv", "hpk")]
        self.assertEqual(scores[0], scores[1])

    def test_rows_from_chains_that_do_not_mix_are_not_written(self):
        frozen = ("simulate", "--lattice", "7x7x7", "--coding", "spin", "--strength", 5, "--rows", 10,
                  "--out", "m")
        self.assertIn("lower --strength", self.hopfit(*frozen, code=1).stderr)
        self.assertFalse((self.tmp / "m").exists())
        self.assertIn("warning", self.hopfit(*frozen, "--sweeps", 10).stderr)

    def test_bad_options_are_refused(self):
        command = ("simulate", "--lattice", "3x3", "--out", "m")
        self.assert_refused(*command, "--rows", 0, naming="--rows is 0")
        self.assert_refused(*command, "--rows", 10 ** 15, naming="ask for fewer")
        self.assert_refused(*command, "--rows", 5, "--levels", 1, naming="--levels is 1")
        self.assert_refused("simulate", "--rows", 5, "--out", "m", naming="--lattice and --graph")


if __name__ == "__main__":
    support.main()
