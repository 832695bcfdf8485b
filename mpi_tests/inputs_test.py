"""Files as users save them give the clean file's answer, or a message that names the fault."""

import csv
import gzip
import math
import random

import support

INPUTS = support.SHARED / "inputs"
CELLS = "a,b,count\n0,0,4\n0,1,2\n1,0,1\n1,1,3\n"
CLEAN = [math.log(1 / 4), math.log(1 / 2), math.log(6)]


class InputTest(support.ProgramTest):
    def fit(self, *args, **options):
        summary = self.hopfit("fit", *args, "--out", "m", "--force", **options).stdout
        return support.read_parameters(self.tmp / "m"), summary

    def assert_estimates(self, parameters, expected):
        self.assertEqual(len(parameters), len(expected))
        for parameter, value in zip(parameters.values(), expected):
            self.assertAlmostEqual(parameter.estimate, value, places=8)


@support.needs_shared
class ReportedFaults(InputTest):
    def test_ordinary_files_give_the_same_answer(self):
        for name in "clean spins floats numeric-order excel freq holes case".split():
            with self.subTest(name):
                parameters = self.fit(INPUTS / f"{name}.csv", "--model", INPUTS / "ab.txt")[0]
                self.assert_estimates(parameters, CLEAN)

    def test_a_constant_has_no_parameter(self):
        parameters, summary = self.fit(INPUTS / "constant.csv", "--model", INPUTS / "ab-bc.txt")
        self.assert_estimates(parameters, CLEAN)
        self.assertRegex(summary, "Constant.*'c'")

    def test_estimates_that_do_not_exist_are_marked(self):
        for name, model, named in (("duplicate", "ab-bc", "'c'"), ("once", "ab-bc", "'rare'"),
                                   ("corners", "triangle", "boundary")):
            with self.subTest(name):
                parameters, summary = self.fit(INPUTS / f"{name}.csv", "--model", INPUTS / f"{model}.txt")
                self.assertTrue(all(math.isfinite(parameter.estimate) for parameter in parameters.values()))
                statuses = {value.status for key, value in parameters.items() if key[0] == "b:c"}
                self.assertEqual(statuses, {"boundary"})
                self.assertIn(named, summary)

    def test_faulty_files_are_refused(self):
        for name, naming in (("unnamed-count", "--count 'people'"), ("ragged", "line 3"),
                             ("negative", "line 3, column 'count'"), ("no-header", "--no-header"),
                             ("continuous", "column 'a'")):
            with self.subTest(name):
                self.assert_refused("fit", INPUTS / f"{name}.csv", "--model", INPUTS / "ab.txt", "--out", "m",
                                    naming=naming)


class Options(InputTest):
    def test_standard_input_gzip_and_no_header(self):
        self.assert_estimates(self.fit("-", "--formula", "a*b", stdin=CELLS)[0], CLEAN)
        (self.tmp / "cells.gz").write_bytes(gzip.compress(CELLS.split("\n", 1)[1].encode()))
        parameters = self.fit("cells.gz", "--no-header", "--count", "V3", "--lattice", "2")[0]
        self.assert_estimates(parameters, CLEAN)

    def test_baseline(self):
        parameters = self.fit(self.write("d.csv", CELLS), "--formula", ".^2", "--baseline", "a=1")[0]
        self.assert_estimates(parameters, [math.log(4), math.log(3), -math.log(6)])

    def test_columns_that_a_graph_does_not_name(self):
        self.write("d.csv", "a,b,c,count\n0,0,x,4\n0,1,y,2\n1,0,y,1\n1,1,x,3\n")
        self.write("g.txt", "a b\n")
        parameters, summary = self.fit("d.csv", "--graph", "g.txt")
        self.assert_estimates(parameters, CLEAN)
        self.assertRegex(summary, "left out.*'c'")
        parameters = self.fit("d.csv", "--graph", "g.txt", "--columns", "a:c")[0]
        self.assert_estimates(parameters, [*CLEAN[:2], math.log(3 / 7), CLEAN[2]])

    def test_data_in_which_nothing_varies(self):
        for text in ("a,b\n0,1\n", "a,b\n0,1\n0,1\n", "a,b,count\n0,0,5\n1,1,0\n"):
            self.write("d.csv", text)
            self.assert_refused("fit", "d.csv", "--formula", "a*b", "--out", "m", naming="varies")

    def test_a_level_is_named_everywhere_as_in_the_data(self):
        self.write("d.csv", "a,b,count\n0,no,5\n0,yes,6\n1,no,7\n2,no,3\n2,yes,4\n")
        self.write("zeros.csv", "a,B\n1.0,YES\n")
        self.hopfit("fit", "d.csv", "--formula", "a+b", "--method", "exact", "--structural-zeros", "zeros.csv",
                    "--baseline", "a=2.0", "--out", "m")
        self.assertEqual(support.read_csv(self.tmp / "m/impossible.csv"), [{"a": "1", "b": "yes"}])
        self.assertIn(f"2: {7 / 18:.6f}", self.hopfit("query", "m", "--given", "b=Yes").stdout)

    def test_slips_get_their_remedy(self):
        data = support.ROCHDALE[0]
        self.hopfit("fit", *support.ROCHDALE, "--out", "m")
        self.assert_refused("fit", data, "--model", "Age*Child", "--out", "x", naming="--formula")
        self.assert_refused("score", data, "m", naming="not a folder")
        self.assert_refused("query", "m", "--given", "Child=yes,Asian=no", naming="on its own")
        self.assert_refused("query", "m", "--memory", -1, naming="--memory is -1")


class AwkwardText(InputTest):
    LEVELS = {"=cmd|x": ["=1+1", "@x", "-"], "a:b": ["a:b", "c\\:"], 'q"r,<&amp;': ['"', "x,y"],
              "line\nbreak": ["l\nm", "z;=2"], "<script>": ["<script>", "&amp;"], "back\\slash": ["-1", "+x"]}

    def setUp(self):
        super().setUp()
        generator = random.Random(1)
        with open(self.tmp / "d.csv", "w", newline="", encoding="utf-8") as file:
            rows = [[generator.choice(levels) for levels in self.LEVELS.values()] for _ in range(400)]
            csv.writer(file).writerows([self.LEVELS, *rows])
        self.hopfit("fit", "d.csv", "--lattice", "2x3", "--out", "first")

    def test_samples_and_imputed_data_read_back_and_hold_no_formula(self):
        self.hopfit("sample", "first", "--rows", 300, "--seed", 1, "--out", "sample.csv")
        self.hopfit("impute", "first", "d.csv", "--out", "imputed.csv")
        self.hopfit("export", "first", "--out", "export.csv")
        for name in ("sample.csv", "imputed.csv"):
            self.hopfit("score", "first", name)
            self.assertEqual(self.fit(name, "--lattice", "2x3")[0].keys(),
                             support.read_parameters(self.tmp / "first").keys())
        for path in set(self.tmp.rglob("*.csv")) - {self.tmp / "d.csv"}:
            for row in support.read_csv(path):
                for cell in [*row, *row.values()]:
                    self.assertNotRegex(cell, r"^([=@+]|-(?![0-9.e-]+$))", path)

    def test_a_margin_can_name_any_variable(self):
        name = 'q"r,<&amp;'
        self.hopfit("fitted", "first", "d.csv", "--margin", name, "--margin", "a:b,<script>", "--out", "f.csv")
        self.assertEqual(list(support.read_csv(self.tmp / "f.csv")[0])[:4], [name, "a:b", "<script>", "observed"])

    def test_exported_graphs_give_the_same_model(self):
        for name in ("g.graphml", "g.dot"):
            self.hopfit("export", "first", "--out", name)
        for name in ("g.graphml", "g.dot", "first/edges.csv"):
            parameters = self.fit("d.csv", "--graph", name)[0]
            self.assertEqual(parameters, support.read_parameters(self.tmp / "first"))


if __name__ == "__main__":
    support.main()
