"""Edges between ordered variables have signed weights."""

import math

import support

WORDS = ["low", "medium", "high"]


class SignedEdges(support.ProgramTest):
    def fit(self, name, labels, rates, *options):
        """Fits x, with these labels, and y, which is 1 at these rates. Returns their edge."""
        lines = ["x,y,count"]
        for label, rate in zip(labels, rates):
            lines += [f"{label},1,{round(1000 * rate)}", f"{label},0,{round(1000 * (1 - rate))}"]
        (self.tmp / "table.csv").write_text("\n".join(lines) + "\n")
        self.hopfit("fit", "table.csv", "--formula", "x*y", "--out", name, *options)
        return support.read_csv(self.tmp / name / "edges.csv")[0]

    def test_the_weight_is_twice_the_slope_times_both_spreads(self):
        expected = -2 * math.log(4) * math.sqrt(2 / 3) / 2
        self.assertAlmostEqual(float(self.fit("a", [1, 2, 10], [0.8, 0.5, 0.2])["weight"]), expected)
        moved = self.fit("b", [1, 2, 10], [0.8, 0.5, 0.2], "--baseline", "x=2")
        self.assertAlmostEqual(float(moved["weight"]), expected)

    def test_a_declared_order_survives_a_baseline_and_loading(self):
        edge = self.fit("a", WORDS, [0.8, 0.5, 0.2], "--levels", "x=low,medium,high", "--baseline", "x=high")
        self.assertAlmostEqual(float(edge["weight"]), -math.log(4) * math.sqrt(2 / 3))
        self.assertNotIn("Warning", self.hopfit("export", "a", "--out", "w.csv").stderr)
        self.assertEqual(support.read_csv(self.tmp / "w.csv")[0]["y"], edge["weight"])
        self.hopfit("report", "a", "--out", "a.html")
        self.assertIn("higher x goes with y = 0", (self.tmp / "a.html").read_text())

    def test_a_declared_order_survives_packing(self):
        options = ("--levels", "x=low,medium,high", "--baseline", "x=high")
        edge = self.fit("a", WORDS, [0.8, 0.5, 0.2], *options)
        self.hopfit("pack", "table.csv", *options, "--out", "table.hpk")
        for name, later in (("b", ()), ("c", ("--baseline", "x=medium"))):
            self.hopfit("fit", "table.hpk", "--formula", "x*y", *later, "--out", name)
            self.assertAlmostEqual(float(support.read_csv(self.tmp / name / "edges.csv")[0]["weight"]),
                                   float(edge["weight"]))
        self.hopfit("fit", "table.hpk", "--formula", "x*y", "--ordinal", "x", "--out", "d")
        self.assert_refused("pack", "table.csv", *options, "--ordinal", "x", "--out", "x.hpk", naming="--ordinal")

    def test_words_and_codes_without_a_trend_have_no_sign_and_exports_say_so(self):
        self.assertEqual(self.fit("words", WORDS, [0.8, 0.5, 0.2])["weight"], "")
        self.assertEqual(self.fit("codes", [1, 2, 3], [0.1, 0.9, 0.1])["weight"], "")
        for name in ("w.csv", "w.graphml"):
            self.assertIn("'x:y'", self.hopfit("export", "codes", "--out", name).stderr)
        declared = self.fit("declared", [1, 2, 3], [0.1, 0.9, 0.1], "--levels", "x=1,2,3")
        self.assertAlmostEqual(float(declared["weight"]), 0)

    def test_a_step_and_noise_keep_their_signs(self):
        self.assertGreater(float(self.fit("step", range(10), [0.1] * 9 + [0.9])["weight"]), 0)
        self.assertAlmostEqual(float(self.fit("noise", [1, 2, 3], [0.5, 0.52, 0.5])["weight"]), 0)


if __name__ == "__main__":
    support.main()
