"""The analysis of a table, against R: exact fits, structural zeros, compare and fitted."""

import itertools
import json
import math

import numpy as np

import support
from small_models import as_csv

R = json.loads((support.ROOT / "mpi_tests" / "r_answers" / "tables.json").read_text())
TABLES = support.SHARED / "data" / "tables"
CELLS = list(itertools.product(range(3), range(2), range(2), range(3)))
SMALL, LARGE = "a*b + c*d", "a*b + b*c + c*d + a*d"


def column(rows, name):
    return [float("nan" if row[name] == "NA" else row[name]) for row in rows]


class TableTest(support.ProgramTest):
    def setUp(self):
        super().setUp()
        self.write_table("table.csv", R["counts"])

    def write_table(self, name, counts):
        self.write(name, as_csv([*"abcd", "count"], [[*cell, n] for cell, n in zip(CELLS, counts)]))

    def fit(self, formula, out, *options, data="table.csv", method="exact"):
        done = self.hopfit("fit", data, "--formula", formula, "--method", method, "--out", out, *options)
        return done.stdout

    def fitted(self, model, data, *options):
        self.hopfit("fitted", model, data, "--out", "cells.csv", *options)
        return support.read_csv(self.tmp / "cells.csv")

    def compare(self, *models):
        return json.loads(self.hopfit("compare", *models, "--json").stdout)["models"]

    def assert_close(self, actual, expected, tolerance=1e-6):
        np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


class Fits(TableTest):
    @support.needs_shared
    def test_every_reference_table_matches_r(self):
        for folder, method in itertools.product(sorted(TABLES.iterdir()), ("--method=exact", "--hops=9")):
            with self.subTest(table=folder.name, method=method):
                self.hopfit("fit", folder / "data.csv", "--model", folder / "model.txt", method, "--out", "m",
                            "--force")
                run, r = support.read_run(self.tmp / "m"), json.loads((folder / "expected.json").read_text())
                self.assert_close([run["deviance"], run["log_likelihood"]], [r["G2"], r["loglik"]])
                self.assertEqual((run["mle_exists"], run["df"], run["df_unadjusted"]),
                                 (r["mle_exists"], r.get("df_adjusted", r["df"]), r["df"]))
                (self.check_estimates if r["mle_exists"] else self.check_limit)(folder)

    def test_without_a_maximum_the_other_estimates_are_those_of_r(self):
        self.write_table("empty.csv", [n * ((a, d) != (2, 2)) for (a, _, _, d), n in zip(CELLS, R["counts"])])
        self.fit(LARGE, "m", data="empty.csv")
        parameters = support.read_parameters(self.tmp / "m")
        self.assertEqual([key for key, value in parameters.items() if value.status != "ok"], [("a:d", "2:2")])
        self.assert_close(parameters["a:b", "2:1"][:2], R["boundary_a2_b1"])

    def check_estimates(self, folder):
        ours, theirs = map(support.read_parameters, (self.tmp / "m", folder / "expected.csv"))
        self.assertEqual(ours.keys(), theirs.keys())
        self.assert_close([ours[key][:2] for key in theirs], [value[:2] for value in theirs.values()])

    def check_limit(self, folder):
        theirs = support.read_csv(folder / "fitted.csv")
        names = [name for name in theirs[0] if name != "fitted"]

        def in_order(rows):
            return column(sorted(rows, key=lambda row: [row[name] for name in names]), "fitted")

        self.assert_close(in_order(self.fitted("m", folder / "data.csv")), in_order(theirs))
        parameters = support.read_parameters(self.tmp / "m").values()
        self.assertIn("boundary", {parameter.status for parameter in parameters})
        self.assertLess(max(abs(parameter.estimate) for parameter in parameters), 12)

    def test_rochdale_has_its_published_deviance(self):
        summary = self.hopfit("fit", *support.ROCHDALE, "--method", "exact", "--out", "m").stdout
        self.assertIn("Deviance 160.6342 on 233 df", summary)

    def test_the_summary_gives_odds_ratios_and_counts_omitted_cells(self):
        line = next(line for line in self.fit(LARGE, "m").splitlines() if line.split()[:1] == ["b:c"])
        self.assert_close([float(line.split()[i]) for i in (4, 5, 7)], R["odds_ratio"], 1e-3)
        lines = (self.tmp / "table.csv").read_text().splitlines()
        self.write("short.csv", "\n".join(line for line in lines if not line.endswith(",0")))
        self.assertIn("omits 1 of its 36", self.fit(LARGE, "short", data="short.csv"))
        self.assertEqual(support.read_run(self.tmp / "short")["df"], R["anova"][1])

    def test_a_ridge_or_survey_weights_leave_no_tests(self):
        self.fit(LARGE, "ridge", "--ridge", 5)
        self.fit(LARGE, "weighted", "--weights", "count")
        for name in ("ridge", "weighted"):
            run = support.read_run(self.tmp / name)
            self.assertEqual((run["aic"], run["p_value"]), (None, None))
        self.fit(LARGE, "local", "--ridge", 5, method="two-hop")
        deviances = [support.read_run(self.tmp / name)["deviance"] for name in ("ridge", "local")]
        self.assert_close(*deviances)
        self.assertGreater(deviances[0], R["anova"][0] + 1e-3)


class StructuralZeros(TableTest):
    def setUp(self):
        super().setUp()
        self.possible = np.array([(a, d) != (0, 0) and (a, b, c, d) != (1, 1, 1, 1) for a, b, c, d in CELLS])
        self.write_table("incomplete.csv", self.possible * R["counts"])
        self.write("zeros.csv", "d,a,b,c\n0,0,,*\n1,1,1,1\n")

    def test_they_leave_the_fit_and_stay_impossible(self):
        self.fit(LARGE, "m", "--structural-zeros", "zeros.csv", data="incomplete.csv")
        run, parameters = support.read_run(self.tmp / "m"), support.read_parameters(self.tmp / "m")
        self.assert_close([run["deviance"], run["df"]], R["incomplete"])
        self.assert_close(parameters["a:d", "1:2"][:2], R["incomplete_a1_d2"])
        self.assertEqual({key: value.status for key, value in parameters.items() if value.status != "ok"},
                         {("a:d", "2:2"): "aliased"})
        cells = self.fitted("m", "incomplete.csv")
        self.assertEqual([count > 0 for count in column(cells, "fitted")], list(self.possible))
        adjusted = np.array(column(cells, "adjusted_residual"))
        self.assert_close(adjusted[self.possible], R["incomplete_adjusted"])
        answer = json.loads(self.hopfit("query", "m", "--given", "a=0", "--json").stdout)
        self.assertEqual(answer["marginals"]["d"]["0"], 0)

        self.fit(LARGE, "m", "--force")
        self.assertFalse((self.tmp / "m" / "impossible.csv").exists())

    @support.needs_shared
    def test_the_titanic_had_no_children_in_its_crew(self):
        data = TABLES / "titanic_no_mle" / "data.csv"
        pairs = "Class*Sex + Class*Survived + Sex*Age + Sex*Survived + Age*Survived"
        self.write("crew.csv", "Class,Age\nCrew,Child\n")
        self.assertIn("Deviance 261.3415 on 16 df", self.fit(pairs, "plain", data=data))
        self.assertIn("Deviance 164.4778 on 12 df",
                      self.fit(pairs, "m", "--structural-zeros", "crew.csv", data=data))

    def test_bad_declarations_are_refused(self):
        for text, data, method, naming in (("a,d\n0,0\n", "table.csv", "exact", "row 1 "),
                                           ("a,d\n0,0\n", "incomplete.csv", "two-hop", "--method exact"),
                                           ("a,e\n0,0\n", "incomplete.csv", "exact", "'e'"),
                                           ("a,d\n0,7\n", "incomplete.csv", "exact", "line 2"),
                                           ("a,d\n*,*\n", "incomplete.csv", "exact", "every cell"),
                                           ("a,d\n", "incomplete.csv", "exact", "no cell")):
            self.write("bad.csv", text)
            self.assert_refused("fit", data, "--formula", LARGE, "--method", method,
                                "--structural-zeros", "bad.csv", "--out", "m", naming=naming)


class Compare(TableTest):
    def test_nested_models_match_anova(self):
        self.fit(SMALL, "small")
        self.fit(LARGE, "large", method="auto")
        small, large = self.compare("small", "large")
        figures = [large[key] for key in ("deviance", "df", "deviance_change", "df_change", "p_value")]
        np.testing.assert_allclose(figures, R["anova"], rtol=1e-8)
        self.assert_close(large["aic"] - small["aic"], R["aic_change"][0])
        self.assert_close(large["bic"] - large["aic"], large["parameters"] * (math.log(sum(R["counts"])) - 2))
        self.assert_close(self.compare("large", "small")[1]["p_value"] / R["anova"][4], 1)
        self.assertIn(f"{R['anova'][2]:.4f}", self.hopfit("compare", "small", "large").stdout)

    def test_other_models_have_no_p_value(self):
        self.fit(SMALL, "small")
        self.fit("a*c + b*d + a*d", "other")
        self.assertIsNone(self.compare("small", "other")[1]["p_value"])

    def test_the_same_observations_are_known_in_any_form(self):
        self.fit(SMALL, "small")
        self.write("rows.csv", as_csv("dcba", np.repeat(CELLS, R["counts"], axis=0)[::-1, ::-1]))
        self.fit(LARGE, "large", "--baseline", "a=2", data="rows.csv")
        self.assert_close(self.compare("small", "large")[1]["p_value"] / R["anova"][4], 1)

    def test_other_variables_rows_and_methods_are_refused(self):
        self.fit(SMALL, "small")
        self.fit("a*b + c", "fewer")
        self.assert_refused("compare", "small", "fewer", naming="'d'")
        self.write_table("swapped.csv", [R["counts"][1], R["counts"][0], *R["counts"][2:]])
        self.fit(SMALL, "swapped", data="swapped.csv")
        self.assert_refused("compare", "small", "swapped", naming="different rows")
        self.fit(LARGE, "local", method="pseudo")
        self.assert_refused("compare", "small", "local", naming="--method exact")
        self.assert_refused("compare", "small", naming="two")


class Fitted(TableTest):
    def setUp(self):
        super().setUp()
        self.fit(LARGE, "m")

    def test_the_whole_table_matches_rstandard(self):
        cells = self.fitted("m", "table.csv")
        for ours, theirs in (("observed", "counts"), ("fitted", "fitted"), ("pearson_residual", "pearson"),
                             ("adjusted_residual", "adjusted")):
            self.assert_close(column(cells, ours), R[theirs])

    def test_a_margin_is_adjusted_unless_the_model_fits_it_exactly(self):
        self.assert_close(column(self.fitted("m", "table.csv", "--margin", "c,a"), "adjusted_residual"),
                          R["margin_adjusted"])
        cells = self.fitted("m", "table.csv", "--margin", "a,b")
        self.assert_close(column(cells, "fitted"), column(cells, "observed"))
        self.assertEqual({cell["adjusted_residual"] for cell in cells}, {"NA"})
        self.assert_refused("fitted", "m", "table.csv", "--margin", "e", "--out", "e.csv", naming="'e'")

    def test_other_rows_get_no_adjusted_residuals(self):
        self.write_table("other.csv", R["counts"][::-1])
        cells = self.fitted("m", "other.csv")
        self.assert_close(column(cells, "fitted"), R["fitted"])
        self.assertEqual({cell["adjusted_residual"] for cell in cells}, {"NA"})

    def test_a_local_fit_is_adjusted_only_on_its_own_rows_and_a_uai_model_never(self):
        self.write_table("other.csv", R["counts"][::-1])
        self.fit(LARGE, "local", "--baseline", "a=2", method="pseudo")
        self.assertNotIn("NA", {cell["adjusted_residual"] for cell in self.fitted("local", "table.csv")})
        self.assertEqual({cell["adjusted_residual"] for cell in self.fitted("local", "other.csv")}, {"NA"})
        self.hopfit("export", "m", "--out", "m.uai")
        self.hopfit("sample", "m.uai", "--rows", 500, "--seed", 1, "--out", "drawn.csv")
        self.assertEqual({cell["adjusted_residual"] for cell in self.fitted("m.uai", "drawn.csv")}, {"NA"})


if __name__ == "__main__":
    support.main()
