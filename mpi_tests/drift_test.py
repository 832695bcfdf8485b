"""The drift check and refinement, the default method's third safeguard."""

import json

import support

USPS = support.SHARED / "data" / "wide" / "usps"


class Drift(support.ProgramTest):
    @support.needs_shared
    def test_the_default_does_not_hand_over_a_collapsed_model_of_digits(self):
        said = self.hopfit("fit", USPS / "train.csv", "--model", USPS / "model.txt", "--out", "model").stdout
        self.assertIn("refined", said)
        self.assertTrue(support.read_run(self.tmp / "model")["safeguards"]["refinement"])
        score = json.loads(self.hopfit("score", "model", USPS / "test.csv", "--json").stdout)
        self.assertGreater(score["mean_log_likelihood"], -70)
        rows = support.read_csv(USPS / "train.csv")
        for pixel, marginal in json.loads(self.hopfit("query", "model",
                                                      "--json").stdout)["marginals"].items():
            self.assertAlmostEqual(marginal["1"], sum(row[pixel] == "1" for row in rows) / len(rows),
                                   delta=0.05)

    def test_a_true_model_is_left_alone(self):
        for side, rows in ((4, 50), (10, 50), (10, 500), (40, 2000)):
            lattice = ("--lattice", f"{side}x{side}", "--force")
            self.hopfit("simulate", *lattice, "--coding", "spin", "--strength", 0.5, "--rows", rows, "--out",
                        "truth")
            self.hopfit("fit", "truth/data.csv", *lattice, "--out", "model")
            run = support.read_run(self.tmp / "model")
            self.assertGreater(run["drift"], 0)
            self.assertFalse(run["refined"], (side, rows))

    def test_refine_moves_any_method_towards_the_maximum_on_any_ranks(self):
        def deficit(*options, ranks=0):
            self.hopfit("fit", *support.ROCHDALE, *options, "--out", "model", "--force", ranks=ranks)
            score = json.loads(self.hopfit("score", "model", support.ROCHDALE[0], "--json").stdout)
            return -score["mean_log_likelihood"]

        best = deficit("--hops", 8)
        rough = ("--method", "pseudo", "--merge", "owner")
        refined = deficit(*rough, "--refine")
        self.assertLess(refined - best, (deficit(*rough) - best) / 2)
        self.assertEqual(deficit(*rough, "--refine", ranks=3), refined)


if __name__ == "__main__":
    support.main()
