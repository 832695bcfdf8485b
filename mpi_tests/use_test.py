"""query, score, impute and export, against answers worked out by hand and published ones."""

import csv
import itertools
import json
import math
import random
import statistics
import xml.etree.ElementTree as xml

import support

# Weights: (lo, no) 1, (mid, no) 2, (hi, no) 3, (lo, yes) 4, (mid, yes) 8, (hi, yes) 60.
VARIABLES = "variable,level\ndose,lo\ndose,mid\ndose,hi\ncured,no\ncured,yes\n"
PARAMETERS = (f"term,levels,estimate\ndose,mid,{math.log(2)}\ndose,hi,{math.log(3)}\n"
              f"cured,yes,{math.log(4)}\ndose:cured,hi:yes,{math.log(5)}\n")


class UseTest(support.ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("model/variables.csv", VARIABLES)
        self.write("model/parameters.csv", PARAMETERS)

    def json(self, *args):
        return json.loads(self.hopfit(*args, "--json").stdout)


class Joint(UseTest):
    def joint(self, *args, model="model"):
        return {tuple(cell["levels"]): cell["probability"] for cell in self.json("query", model, *args)["joint"]}

    def test_cells_come_in_the_order_asked_for(self):
        weights = {("no", "lo"): 1, ("no", "mid"): 2, ("no", "hi"): 3,
                   ("yes", "lo"): 4, ("yes", "mid"): 8, ("yes", "hi"): 60}
        joint = self.joint("--joint", "cured,dose")
        self.assertEqual(list(joint), list(weights))
        given = self.joint("--joint", "cured", "--joint", "dose", "--given", "dose=hi")
        for cell, weight in weights.items():
            self.assertAlmostEqual(joint[cell], weight / 78)
            self.assertAlmostEqual(given[cell], weight / 63 * (cell[1] == "hi"))
        self.assert_refused("query", "model", "--joint", "cure", naming="did you mean 'cured'")

    def test_the_ends_of_a_chain_exactly_and_by_sampling(self):
        """Equal neighbours weigh 4 to 1, so the ends of three links agree with chance (1 + 0.6^3) / 2."""
        coupling = math.log(4)
        self.write("chain/variables.csv", "variable,level\n" + "".join(f"{v},0\n{v},1\n" for v in "abcd"))
        rows = [f"{v},1,{-coupling * links}" for v, links in zip("abcd", (1, 2, 2, 1))]
        rows += [f"{edge},1:1,{2 * coupling}" for edge in ("a:b", "b:c", "c:d")]
        self.write("chain/parameters.csv", "\n".join(["term,levels,estimate", *rows, ""]))
        for memory, delta in ((4, 1e-12), (0, 0.01)):
            joint = self.joint("--joint", "a,d", "--memory", memory, model="chain")
            self.assertAlmostEqual(joint["1", "1"], (1 + 0.6**3) / 4, delta=delta)
        self.assertIn("joint_draws", self.json("query", "chain", "--joint", "a,d", "--memory", 0))


class ExactLabels(UseTest):
    def test_a_models_own_rows_are_read_back_whatever_its_levels_look_like(self):
        levels = ["NA", "Yes", "yes", "1", "1.0"]
        self.write("odd/variables.csv", "variable,level\n" + "".join(f"v,{level}\n" for level in levels))
        self.write("odd/parameters.csv", "term,levels,estimate\n" +
                   "".join(f"v,{level},{math.log(k + 2)}\n" for k, level in enumerate(levels[1:])))
        self.write("rows.csv", "\n".join(["v", *levels, ""]))
        self.assertAlmostEqual(self.json("score", "odd", "rows.csv")["mean_log_likelihood"],
                               statistics.mean(math.log(k / 15) for k in range(1, 6)))
        self.assertEqual(self.json("score", "odd", "rows.csv", "--na", "NA")["incomplete_rows"], 1)


class Query(UseTest):
    def test_marginals_log_z_and_mode(self):
        answer = self.json("query", "model", "--most-probable")
        self.assertIs(answer["exact"], True)
        self.assertAlmostEqual(answer["log_z"], math.log(78))
        self.assertAlmostEqual(answer["marginals"]["dose"]["mid"], 10 / 78)
        self.assertEqual(answer["most_probable"], {"dose": "hi", "cured": "yes"})

    def test_evidence_by_option_by_name_and_by_number(self):
        self.write("named.txt", "cured = no\r\n\r\n")
        self.write("numbered.evid", "1 1 0")
        for evidence in (("--given", "cured=no"), ("--evidence", "named.txt"),
                         ("--evidence", "numbered.evid")):
            answer = self.json("query", "model", *evidence)
            self.assertAlmostEqual(answer["log_z"], math.log(6))
            self.assertAlmostEqual(answer["marginals"]["dose"]["hi"], 0.5)
        self.assert_refused("query", "model", "--given", "cure=no", naming="did you mean 'cured'")
        self.assert_refused("query", "model", "--given", "cured=maybe", naming="its levels are 'no'")

    def test_an_approximate_answer_is_labelled(self):
        answer = self.json("query", "model", "--memory", 0)
        self.assertIs(answer["exact"], False)
        self.assertAlmostEqual(answer["log_z"], math.log(78), delta=0.02)

    @support.needs_shared
    def test_published_answers_of_uai_2014(self):
        solutions = sorted((support.SHARED / "data" / "uai").glob("*.uai.PR"))
        self.assertEqual(len(solutions), 7)
        for solution in solutions:
            model = solution.with_suffix("")
            answer = self.json("query", model, "--evidence", f"{model}.evid")
            self.assertTrue(answer["exact"])
            self.assertEqual(f"{answer['log_z'] / math.log(10):.6g}", solution.read_text().split()[-1])
            ours = [len(answer["marginals"])]
            for marginal in answer["marginals"].values():
                ours += [len(marginal), *marginal.values()]
            published = solution.with_suffix(".MAR").read_text().split()[1:]
            self.assertEqual(len(ours), len(published))
            for mine, printed in zip(ours, map(float, published)):
                self.assertAlmostEqual(mine, printed, delta=5.01e-7, msg=model.name)


class ScoreAndImpute(UseTest):
    def test_no_factor_outweighs_a_zero(self):
        self.write("z.uai", "MARKOV 3 2 2 2 2 2 0 1 2 1 2 4 1 0 1 1 4 1 1 1e60 1")
        self.write("z.csv", "0,1,2\n0,0,0\n")  # the middle variable is certain, and the others are even
        self.assertAlmostEqual(self.json("score", "z.uai", "z.csv")["mean_pseudo_log_likelihood"], math.log(1 / 4))

    def test_columns_and_levels_are_matched_by_name(self):
        self.write("data.csv", "id,cured,dose,count\na,yes,mid,3\nb,yes,,1\n")
        score = self.json("score", "model", "data.csv", "--per-row", "rows.csv")
        self.assertEqual(score["rows"], 4)
        self.assertAlmostEqual(score["mean_log_likelihood"], (3 * math.log(8 / 78) + math.log(72 / 78)) / 4)
        first = support.read_csv(self.tmp / "rows.csv")[0]
        self.assertAlmostEqual(float(first["pseudo_log_likelihood"]), math.log(8 / 72 * 8 / 10))
        self.assertIsNone(self.json("score", "model", "data.csv", "--memory", 0)["mean_log_likelihood"])

    def test_impute_changes_only_the_missing_cells(self):
        self.write("data.csv", 'note,cured,dose\n"a, b",yes,\nNA,?,lo\n,no,mid\n,,\n')
        self.hopfit("impute", "model", "data.csv", "--out", "full.csv")
        self.assertEqual((self.tmp / "full.csv").read_text(),
                         'note,cured,dose\n"a, b",yes,hi\nNA,yes,lo\n,no,mid\n,yes,hi\n')

    def test_impute_is_not_trapped_by_strong_couplings_or_impossible_cells(self):
        self.write("data.csv", "a,b\n" + "NA,NA\n" * 2000)
        self.write("twins/variables.csv", "variable,level\na,x\na,y\nb,x\nb,y\n")
        for parameters, impossible in (("a,y,-12\nb,y,-12\na:b,y:y,26.2\n", ""), ("a,y,2.2\n", "a,b\nx,y\ny,x\n")):
            self.write("twins/parameters.csv", "term,levels,estimate\n" + parameters)
            if impossible:
                self.write("twins/impossible.csv", impossible)
            for options, share in (((), 1), (("--draw",), 0.9)):  # the odds of y,y against x,x are exp(2.2)
                self.hopfit("impute", "twins", "data.csv", *options, "--out", "full.csv")
                self.assertAlmostEqual((self.tmp / "full.csv").read_text().count("y,y") / 2000, share, delta=0.025)

    def test_impute_says_which_rows_were_too_costly_to_fill_exactly(self):
        names = [f"v{i}" for i in range(24)]
        self.write("dense/variables.csv", "variable,level\n" + "".join(f"{v},x\n{v},y\n" for v in names))
        self.write("dense/parameters.csv", "term,levels,estimate\n"
                   + "".join(f"{v}:{w},y:y,0.3\n" for v in names for w in names if v < w))
        self.write("data.csv", f"{','.join(names)}\n{'NA,' * 23}x\n{'x,' * 21}NA,y,NA\n")
        result = self.hopfit("impute", "dense", "data.csv", "--out", "full.csv")
        self.assertIn("can trap: 1.", result.stdout + result.stderr)
        self.assertEqual((self.tmp / "full.csv").read_text().split()[1:], ["y," * 23 + "x", "x," * 21 + "y,y,y"])

    def test_impute_keeps_the_files_spelling_and_needs_no_header(self):
        self.write("pair/variables.csv", "variable,level\na,0\na,1\nb,0\nb,1\n")
        self.write("pair/parameters.csv", "term,levels,estimate\na,1,5\n")
        self.write("data.csv", ",0\n1.0,1\n")
        self.hopfit("impute", "pair", "data.csv", "--no-header", "--out", "full.csv")
        self.assertEqual((self.tmp / "full.csv").read_text(), "1.0,0\n1.0,1\n")

    def test_drawn_values_follow_the_conditional(self):
        self.hopfit("impute", "model", "-", "--draw", "--out", "full.csv",
                    stdin="cured,dose\n" + "no,NA\n" * 4000)
        doses = [row["dose"] for row in support.read_csv(self.tmp / "full.csv")]
        self.assertAlmostEqual(doses.count("mid") / 4000, 1 / 3, delta=0.03)

    def test_an_unknown_level_is_named_with_its_place(self):
        self.write("data.csv", "cured,dose\nyes,lo\nno,huge\n")
        for command in (("score",), ("impute", "--out", "full.csv")):
            for word in ("line 3", "'dose'", "'huge'"):
                self.assert_refused(command[0], "model", "data.csv", *command[1:], naming=word)
        self.assertEqual(list(self.tmp.glob("full*")), [])

    def test_no_input_is_overwritten(self):
        self.write("data.csv", "cured,dose\nyes,\n")
        self.assert_refused("impute", "model", "data.csv", "--out", "./data.csv", naming="destroy an input")
        self.assert_refused("impute", "model", "data.csv", "--out", "full.csv.gz", naming="not be compressed")
        self.assert_refused("export", "model", "--out", "model/parameters.csv", naming="destroy an input")

    def hide_and_impute(self, name, columns, formula):
        """The shares of hidden values that impute and each column's most common level get right."""
        rows = [[row[c] for c in columns]
                for row in support.read_csv(support.SHARED / "data/wide" / name / "data.csv")]
        chance = random.Random(1)
        hidden = {(r, c): rows[r][c] for r, c in itertools.product(range(len(rows)), range(len(columns)))
                  if rows[r][c] != "NA" and chance.random() < 0.05}
        for r, c in hidden:
            rows[r][c] = "NA"
        with open(self.tmp / "holed.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([columns, *rows])
        self.hopfit("fit", "holed.csv", *formula, "--out", name)
        self.hopfit("impute", name, "holed.csv", "--out", "full.csv")
        full = support.read_csv(self.tmp / "full.csv")
        modes = [statistics.mode(value for value in column if value != "NA") for column in zip(*rows)]
        return (statistics.mean(full[r][columns[c]] == value for (r, c), value in hidden.items()),
                statistics.mean(modes[c] == value for (_, c), value in hidden.items()))

    @support.needs_shared
    def test_impute_beats_the_most_common_level_on_bfi(self):
        items = [[f"{trait}{i}" for i in range(1, 6)] for trait in "ACENO"]
        formula = " + ".join(f"({' + '.join(trait)})^2" for trait in items)
        ours, common = self.hide_and_impute("bfi", sum(items, []), ("--formula", formula))
        print(f"bfi: {ours:.3f} right, against {common:.3f}")
        self.assertGreater(ours, common + 0.05)

    @support.needs_shared
    def test_impute_beats_the_most_common_level_on_the_senate(self):
        voters = list(support.read_csv(support.SHARED / "data/wide/senate109/data.csv")[0])
        ours, common = self.hide_and_impute("senate109", voters,
                                            ("--formula", ".^2", "--method", "pseudo", "--ridge", 25))
        print(f"senate109: {ours:.3f} right, against {common:.3f}")
        self.assertGreater(ours, common + 0.2)


class Export(UseTest):
    def test_uai_keeps_the_answers(self):
        self.hopfit("export", "model", "--out", "model.uai")
        answer = self.json("query", "model.uai", "--given", "1=0")
        self.assertAlmostEqual(answer["log_z"], math.log(6))
        self.assertAlmostEqual(answer["marginals"]["0"]["1"], 1 / 3)

    def test_sum_to_zero_tables_add_up_to_the_model(self):
        self.hopfit("export", "model", "--format", "sum-to-zero", "--out", "tables.csv")
        cells = {key: p.estimate for key, p in support.read_parameters(self.tmp / "tables.csv").items()}

        def log_weight(dose, cured):
            return cells["dose", dose] + cells["cured", cured] + cells["dose:cured", f"{dose}:{cured}"]

        self.assertAlmostEqual(log_weight("hi", "yes") - log_weight("mid", "no"), math.log(60 / 2))
        self.assertAlmostEqual(cells["dose:cured", "hi:yes"], -cells["dose:cured", "hi:no"])
        self.assert_refused("export", "model", "--format", "spin", "--out", "s.csv", naming="'dose' has 3")

    def test_spins_and_graphs_keep_awkward_names_as_text(self):
        self.write("pair/variables.csv", 'variable,level\n=a,0\n=a,1\n"<b> & ""c""",0\n"<b> & ""c""",1\n')
        self.write("pair/parameters.csv", 'term,levels,estimate\n=a,1,1\n"=a:<b> & ""c""",1:1,-2\n')
        for name, *options in (("spin.csv", "--format", "spin"), ("w.csv",), ("g.graphml",), ("g.dot",)):
            self.hopfit("export", "pair", "--out", name, *options)
        self.assertEqual([float(row["estimate"]) for row in support.read_csv(self.tmp / "spin.csv")],
                         [0, -0.5, -0.5])
        self.assertEqual(support.read_csv(self.tmp / "w.csv")[0],
                         {"": "\\=a", "\\=a": "0", '<b> & "c"': "-1"})
        edge = xml.parse(self.tmp / "g.graphml").find(".//{*}edge")
        self.assertEqual([edge.get("source"), edge.get("target"), edge[1].text], ["=a", '<b> & "c"', "-1"])
        self.assertIn('"=a" -- "<b> &amp; \\"c\\"" [strength="1"', (self.tmp / "g.dot").read_text())


if __name__ == "__main__":
    support.main()
