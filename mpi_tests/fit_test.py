"""The fit against published and independently computed answers."""

import json
import math

import support
from support import ROCHDALE, SHARED, read_parameters

TABLES = SHARED / "data" / "tables"


@support.needs_shared
class KnownAnswers(support.ProgramTest):
    def assert_matches(self, folder, expected_file, errors=False):
        actual, expected = read_parameters(self.tmp / folder), read_parameters(expected_file)
        self.assertEqual(actual.keys(), expected.keys())
        for key, wanted in expected.items():
            self.assertEqual(actual[key].status, "ok", key)
            self.assertAlmostEqual(actual[key].estimate, wanted.estimate, delta=1e-6, msg=key)
            if errors:
                self.assertAlmostEqual(actual[key].std_error, wanted.std_error, delta=1e-6, msg=key)

    def test_rochdale_by_every_method_and_solver(self):
        for method in ["pseudo", "one-hop", "two-hop"]:
            for solver in ["auto", "ipf"]:
                with self.subTest(method=method, solver=solver):
                    self.hopfit("fit", *ROCHDALE, "--method", method, "--merge", "mean", "--solver", solver,
                                "--out", "m", "--force")
                    self.assert_matches("m", SHARED / f"data/rochdale/expected-{method}.csv")

    def test_rochdale_two_hop_is_the_exact_mle(self):
        exact = read_parameters(SHARED / "data/rochdale/expected-exact.csv")
        for merge in ["weighted", "mean", "best", "owner"]:
            self.hopfit("fit", *ROCHDALE, "--method", "two-hop", "--merge", merge, "--out", merge)
            fitted = read_parameters(self.tmp / merge)
            self.assertLess(sum(abs(fitted[key].estimate - exact[key].estimate) for key in exact), 1e-7)

    def test_tables_match_r(self):
        tables = sorted(TABLES.glob("*/expected.csv"))
        self.assertGreaterEqual(len(tables), 7)
        for expected in tables:
            with self.subTest(expected.parent.name):
                self.hopfit("fit", expected.with_name("data.csv"), "--model", expected.with_name("model.txt"),
                            "--hops", 8, "--out", "m", "--force")
                self.assert_matches("m", expected, errors=True)

    def test_tables_without_an_mle_are_marked(self):
        for table, named in [("titanic", "'Crew' with 'Age' = 'Child'"), ("mildew", "No row has"),
                             ("zoo_corners", "No margin")]:
            folder = TABLES / f"{table}_no_mle"
            for options in [(), ("--hops", 8)]:
                with self.subTest(table=table, options=options):
                    result = self.hopfit("fit", folder / "data.csv", "--model", folder / "model.txt", *options,
                                         "--out", "m", "--force")
                    fitted = read_parameters(self.tmp / "m")
                    self.assertTrue(all(math.isfinite(p.estimate) and abs(p.estimate) < 10 for p in fitted.values()))
                    known = json.loads((folder / "expected.json").read_text())
                    marked = [key for key, p in fitted.items() if p.status == "boundary"]
                    self.assertGreaterEqual(len(marked), known["parameters"] - known["estimable_parameters"])
                    self.assertIn(named, result.stdout)
                    if table == "titanic":
                        self.assertEqual(marked, [("Class:Age", "Crew:Child")])


class SmallCases(support.ProgramTest):
    def fit(self, data, model, *options, code=0):
        result = self.hopfit("fit", self.write("data.csv", data), "--model", self.write("model.txt", model),
                             "--out", "m", "--force", *options, code=code)
        return read_parameters(self.tmp / "m") if code == 0 else result

    def test_rochdale_cliques_are_finite_and_marked(self):
        self.hopfit("fit", ROCHDALE[0], "--graph", ROCHDALE[2], "--order", "cliques", "--out", "m")
        fitted = read_parameters(self.tmp / "m")
        self.assertEqual({p.status for p in fitted.values()}, {"ok", "boundary"})
        self.assertTrue(all(math.isfinite(p.estimate) for p in fitted.values()))

    def test_one_variable_and_counts_over_32_bits(self):
        fitted = self.fit("a,count\nx,6000000000\ny,18000000000\nz,0\n", "a\n")
        self.assertAlmostEqual(fitted["a", "y"].estimate, math.log(3), delta=1e-8)
        self.assertAlmostEqual(fitted["a", "y"].std_error, math.sqrt(1 / 6e9 + 1 / 18e9), delta=1e-10)
        self.assertEqual([fitted["a", "y"].status, fitted["a", "z"].status], ["ok", "boundary"])

    def test_isolated_constant_and_disconnected_variables(self):
        cells = [(a, b, c, (4, 2, 1, 3)[2 * a + b] * (1 + 2 * c)) for a in (0, 1) for b in (0, 1) for c in (0, 1)]
        data = "a,b,c,d,count\n" + "".join(f"{a},{b},{c},same,{n}\n" for a, b, c, n in cells)
        for method in ["auto", "two-hop", "one-hop"]:
            fitted = self.fit(data, "a,b\nc\nb,d\n", "--method", method)
            expected = {"a": 1 / 4, "b": 1 / 2, "c": 3, "a:b": 6}
            self.assertEqual({term for term, _ in fitted}, set(expected))
            for (term, _), parameter in fitted.items():
                self.assertAlmostEqual(parameter.estimate, math.log(expected[term]), delta=1e-10)

    def test_data_in_which_nothing_varies_is_refused(self):
        self.assertIn("var", self.fit("a,b\n0,1\n", "a,b\n", code=2).stderr)

    def test_a_pair_never_seen_together_is_never_ok(self):
        data = "a,b\n" + "0,NA\n1,NA\nNA,0\nNA,1\n" * 20
        for missing in ["auto", "available", "em"]:
            fitted = self.fit(data, "a,b\n", "--missing", missing)
            self.assertEqual(fitted["a:b", "1:1"].status, "boundary")
            self.assertTrue(all(math.isfinite(p.estimate) for p in fitted.values()))

    def test_survey_weights_give_the_sandwich_errors_at_any_scale(self):
        rows = [(a, b, 1 + (i * 7 + a) % 5) for i in range(9) for a in (0, 1) for b in (0, 1) if (i + a) % 4 or b]
        total = {cell: sum(w for *c, w in rows if tuple(c) == cell) for cell in [(0, 0), (0, 1), (1, 0), (1, 1)]}
        variance = sum((w / total[a, b]) ** 2 for a, b, w in rows)  # the delta method, for a log odds ratio
        for scale in [1, 1e-6, 12345.678]:
            data = "a,b,w\n" + "".join(f"{a},{b},{w * scale!r}\n" for a, b, w in rows)
            for method in ["two-hop", "pseudo"]:
                fitted = self.fit(data, "a,b\n", "--weights", "w", "--method", method)["a:b", "1:1"]
                odds_ratio = total[0, 0] * total[1, 1] / total[0, 1] / total[1, 0]
                self.assertAlmostEqual(fitted.estimate, math.log(odds_ratio), delta=1e-10)
                self.assertAlmostEqual(fitted.std_error, math.sqrt(variance), delta=1e-7)


if __name__ == "__main__":
    support.main()
