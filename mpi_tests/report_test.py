"""hopfit report: what the page says, and the figure that it shares with export."""

import itertools
import math
import re

import numpy as np

import support
from report_support import ReportTest
from support import ROCHDALE, SHARED

TWO_BY_TWO = "a,b,count\nn,n,10\nn,y,30\ny,n,40\ny,y,20\n"


class Content(ReportTest):
    def test_a_two_by_two_table_gets_woolfs_interval_and_its_sign(self):
        page = self.fit_and_report(self.write("d.csv", TWO_BY_TWO), "--formula", "a*b")
        estimate, error = math.log(10 * 20 / (30 * 40)), math.sqrt(1 / 10 + 1 / 30 + 1 / 40 + 1 / 20)
        interval = f"{estimate - 1.959964 * error:.3f} to {estimate + 1.959964 * error:.3f}"
        self.assertEqual(
            page.rows("parameters")[2],
            ["a × b", "y, y", f"{estimate:.3f}", f"{error:.3f}", interval, "", "0.167", "ok"],
        )
        odds = f"{math.exp(estimate - 1.959964 * error):.3g} to {math.exp(estimate + 1.959964 * error):.3g}"
        self.assertEqual(page.rows("edges"), [["a × b", "y, y", "0.167", odds, "", "ok"]])
        self.assertEqual(page.edge_tips(), {"a × b: odds ratio 0.167; a = y goes with b = n": ["negative"]})
        self.assertEqual(page.attention, set())

    def test_a_true_model_needs_no_attention_and_a_dropped_edge_is_wanted_most(self):
        data = self.simulate("4x5", 5000, "--levels", 3)
        page = self.fit_and_report(data, "--lattice", "4x5")
        self.assertEqual(set(page.verdicts.values()), {"fine"})
        self.assertEqual(page.verdict, "This model can be trusted for its effect sizes, its intervals and its "
                                       "predictions; its independences were checked only in pairs.")
        self.assertIn("A 4 × 5 lattice", page.text)
        signs = [edge["weight"] != "" for edge in support.read_csv(self.tmp / "fit" / "edges.csv")]
        self.assertEqual(list(page.edge_tips().values()).count(["unsigned"]), signs.count(False))
        edges = sorted(
            support.read_csv(self.tmp / "truth" / "edges.csv"), key=lambda edge: float(edge["strength"])
        )
        dropped = edges.pop()
        page = self.fit_and_report(
            data, "--model", self.write("m.txt", "".join(f"{e['from']},{e['to']}\n" for e in edges))
        )
        self.assertEqual(page.attention, {"Missing edges"})
        self.assertTrue(page.verdict.endswith(", but not for its independences."))
        self.assertEqual(page.rows("absent")[0][::2], [f"{dropped['from']} × {dropped['to']}", "4"])

    def test_the_screen_of_many_pairs_finds_the_dropped_edges_alone(self):
        for levels, holes in ((2, 0), (3, 0.05)):
            data = self.simulate("9x9", 3000, "--levels", levels, "--force")
            table = np.loadtxt(data, dtype=object, delimiter=",")
            table[1:][np.random.default_rng(2).random(table[1:].shape) < holes] = ""
            data = self.write_rows(table[0], table[1:])
            edges = sorted(support.read_csv(self.tmp / "truth" / "edges.csv"), key=lambda e: -float(e["strength"]))
            model = self.write("m.txt", "".join(f"{e['from']},{e['to']}\n" for e in edges[3:]))
            page = self.fit_and_report(data, "--model", model, "--method", "pseudo")
            self.assertIn("in 3 pairs", page.said["Missing edges"])
            self.assertCountEqual([row[0] for row in page.rows("absent")[:3]],
                                  [f"{e['from']} × {e['to']}" for e in edges[:3]])
            self.assertEqual(self.report("truth", data).verdicts["Missing edges"], "fine")

    def test_a_missing_edge_is_found_among_many_variables_beside_strong_ones(self):
        # a and b nearly always follow their parents, and agree with each other when the parents leave them free.
        random = np.random.default_rng(3)
        parents = random.integers(2, size=(3000, 2, 4))
        fields = 5.0 * (parents.sum(axis=2) - 2)
        states = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        pair = states[np.argmax(fields @ states.T + [1, 0, 0, 1] + random.gumbel(size=(3000, 4)), axis=1)]
        names = ["a", "b", *(f"x{i}" for i in range(70))]
        data = self.write_rows(names, np.hstack([pair, parents.reshape(-1, 8), random.integers(2, size=(3000, 62))]))
        formula = " + ".join([f"{'ab'[i // 4]}*x{i}" for i in range(8)] + names[10:])
        page = self.fit_and_report(data, "--formula", formula, "--method", "pseudo")
        self.assertIn("most clearly in 'a × b'", page.said["Missing edges"])

    def test_pairs_cannot_hold_an_exclusive_or_and_the_advice_mends_it(self):
        data = self.write_rows(["a", "b", "c", "count"], [[a, b, c, 250 if c == a ^ b else 5]
                                                          for a, b, c in itertools.product((0, 1), repeat=3)])
        page = self.fit_and_report(data, "--formula", ".^2")
        deviance = 2 * 4 * sum(count * math.log(count / 127.5) for count in (250, 5))
        self.assertEqual(page.verdict, "Do not rely on this model as it stands.")
        self.assertEqual(page.attention, {"Goodness of fit"})
        self.assertRegex(page.said["Goodness of fit"], f"deviance of {deviance:.1f} on 1 df.*learn --three-way")
        self.hopfit("learn", data, "--three-way", "--out", "learned")
        self.assertEqual(self.report("learned", data).attention, {"Chosen edges"})

    def test_the_bootstrap_and_the_centralities_are_shown(self):
        data = self.write_traits([f"x:{i}" for i in range(12)], 2, rows=300)
        self.hopfit("learn", data, "--bootstrap", 20, "--out", "m")
        page = self.report("m")
        self.assertNotIn("--bootstrap", page.said["Chosen edges"])
        rows = {row["Edge"]: row for row in page.records("edges")}
        tips = {tip.split(": ")[0]: classes for tip, classes in page.edge_tips().items()}
        unstable = 0
        for edge in support.read_csv(self.tmp / "m" / "bootstrap.csv"):
            name, frequency = f"{edge['from']} × {edge['to']}".replace("\\", ""), float(edge["frequency"])
            if float(edge["weight"]) == 0:
                continue
            row = rows.pop(name)
            self.assertEqual(row["Selected in"], f"{frequency:.0%}")
            np.testing.assert_allclose([float(end) for end in row["Bootstrap interval"].split(" to ")],
                                       np.exp([2 * float(edge["lower"]), 2 * float(edge["upper"])]), rtol=0.006)
            self.assertEqual(("unstable" in tips[name], "unstable" in row["Status"]), (frequency < 0.5,) * 2)
            unstable += frequency < 0.5
        self.assertEqual(rows, {})
        self.assertIn(f" {unstable} of {len(tips)} edges", page.said["Chosen edges"])
        stability = support.read_run(self.tmp / "m")["cs_coefficient"]["strength"]
        self.assertIn(f"{stability:.2f}", page.said["Centralities"])
        self.assertCountEqual(
            [(row["Variable"], row["Community"], row["Strength"], row["Predictability"])
             for row in page.records("variables")],
            [(node["variable"].replace("\\", ""), node["community"], f"{float(node['strength']):.2f}",
              f"{float(node['predictability']):.2f}") for node in support.read_csv(self.tmp / "m" / "nodes.csv")])

    def test_an_edge_that_differs_between_groups_is_marked(self):
        data = self.write_rows(["a", "b", "c", "g", "count"], [
            [a, b, c, "uv"[g], 20 * (3 if b == c else 1) * (3 if g and a == b else 1)]
            for a, b, c, g in itertools.product((0, 1), repeat=4)])
        self.hopfit("groups", data, "--by", "g", "--formula", "a*b + b*c", "--out", "m")
        page = self.report("m")
        self.assertRegex(page.said["Groups"], "differs with 'g'.*1 term clearly differs: 'a × b'")
        self.assertEqual({row["Edge"]: row["Status"] for row in page.records("edges")},
                         {"a × b": "differs", "b × c": "ok"})
        self.assertEqual(page.records("differences")[0]["Term"], "a × b")
        self.assertEqual(re.findall("class='differs'[^>]*data-v='(.*?)'", page.text), ["0 1"])

    def test_a_scales_edge_has_one_weight_and_the_odds_ratio_of_a_step(self):
        data = self.write_rows(["a", "b", "count"], [[a, b, 10 * 2 ** (a * b)] for a in range(3) for b in range(3)])
        page = self.fit_and_report(data, "--formula", "a*b", "--ordinal", "a,b", "--trend", "linear")
        variance = np.var(np.repeat([0, 1, 2], [30, 70, 210]))  # of each scale
        weight = f"{2 * math.log(2) * variance:.3f}"
        self.assertIn("<li>5 parameters</li>", page.text)  # two for each scale, and the slope
        row = page.records("edges")[0]
        self.assertEqual((row["Weight"], row["Odds ratio"]), (weight, "2.00"))
        self.assertEqual(list(page.edge_tips()), [f"a × b: weight {weight}; higher a goes with higher b"])

    def test_rochdales_most_wanted_edge_has_the_score_that_r_gives(self):
        # anova(test = "Rao") of the two ends' logistic regressions gives 2.84 and 3.70.
        pair, score, *_ = self.fit_and_report(*ROCHDALE).rows("absent")[0]
        self.assertEqual(pair, "Child × HusbandEducation")
        self.assertAlmostEqual(float(score), 2.84, delta=0.1)

    def test_only_the_full_likelihood_is_cleared_without_a_test(self):
        for method, verdict in (("exact", "fine"), ("joint-pseudo", "unchecked"), ("pseudo", "unchecked")):
            page = self.fit_and_report(*ROCHDALE, "--method", method)
            self.assertEqual(page.verdicts["Full likelihood"], verdict)

    def test_a_written_model_that_misses_a_margin(self):
        self.write("m/variables.csv", "variable,level\na,0\na,1\n")
        self.write("m/parameters.csv", f"term,levels,estimate\na,1,{math.log(4)}\n")
        page = self.report("m", self.write("d.csv", "a,count\n0,50\n1,50\n"))
        self.assertEqual(page.attention, {"Margins"})
        self.assertIn(page.rows("margins")[0][:3], (["a=0", "0.500", "0.200"], ["a=1", "0.500", "0.800"]))
        self.assertEqual(self.report("m").verdicts, {"The fit": "unchecked", "Fit to the data": "unchecked"})

    def test_dependent_rows_excuse_only_a_small_gap_and_never_earn_trust_with_one(self):
        def runs(zeros):
            return self.write("d.csv", "a\n" + ("0\n" * zeros + "1\n" * (20 - zeros)) * 200)
        self.hopfit("fit", runs(10), "--formula", "a", "--dependence", "serial", "--out", "m")
        page = self.report("m", runs(15))
        self.assertEqual(page.attention, {"Margins"})
        self.assertIn("but not for its predictions", page.verdict)
        page = self.report("m", runs(11))
        self.assertEqual(page.verdicts["Margins"], "note")
        self.assertRegex(page.verdict, "not checked for .*its predictions")
        self.assertEqual(self.report("m", runs(11), "--dependence", "none").attention, {"Margins"})
        self.hopfit("fit", runs(10), "--formula", "a", "--dependence", "none", "--out", "m", "--force")
        self.assertEqual(self.report("m", runs(11), "--dependence", "serial").verdicts["Margins"], "note")

    @support.needs_shared
    def test_the_senates_missed_margins_withhold_trust(self):
        data = SHARED / "data" / "wide" / "senate109" / "data.csv"
        self.hopfit("learn", data, "--method", "two-hop", "--out", "m")
        page = self.report("m", data)
        self.assertIn("Margins", page.attention)
        self.assertRegex(page.verdict, "but not for [^;]*its predictions")
        self.assertRegex(self.report("m").verdict, "not checked for .*its predictions")

    def test_an_exclusive_or_gets_no_trust_that_was_not_earned(self):
        rows = np.random.default_rng(1).integers(2, size=(1000, 20))
        rows[:, 2] = rows[:, 0] ^ rows[:, 1]
        data = self.write_rows([f"v{i}" for i in range(20)], rows)
        page = self.fit_and_report(data, "--formula", ".")
        self.assertEqual(page.verdict.split("; ")[1:], ["its independences were checked only in pairs."])
        self.assertIn("only pairs were checked", page.said["Missing edges"])
        self.assertRegex(self.fit_and_report(data, "--formula", "v3 + v4").verdict, "^[^;]*its independences and")
        self.assertIn("not for its effect sizes", self.fit_and_report(data, "--formula", "v0*v1*v2").verdict)

    def test_the_advice_on_a_comparison_of_groups_can_be_followed(self):
        data = self.write_traits([*"abcde", "g"], 2, rows=300)
        self.hopfit("groups", data, "--by", "g", "--resamples", 19, "--out", "m")
        self.assertRegex(self.report("m").said["Chosen edges"], "learn --bootstrap.*'g'.*--drop.*groups --model")
        self.hopfit("learn", data, "--drop", "g", "--bootstrap", 20, "--out", "learned")
        self.assertNotIn("--model", self.report("learned").said["Chosen edges"])
        self.hopfit("groups", data, "--by", "g", "--resamples", 19, "--model", "learned/model.txt", "--out", "again")

    def test_repeated_rows_are_noticed(self):
        header, *rows = self.simulate("3x3", 1000).read_text().splitlines(keepends=True)
        data = self.write("d.csv", header + "".join(2 * row for row in rows))
        allowed = self.fit_and_report(data, "--lattice", "3x3")
        self.assertEqual((allowed.verdicts["Row order"], allowed.verdicts["Missing edges"]), ("fine", "unchecked"))
        page = self.report("truth", data)
        self.assertEqual(page.verdicts["Row order"], "attention")
        self.assertAlmostEqual(
            float(re.search(r"is (\S+) at a distance of 1 row", page.said["Row order"])[1]), 0.5, delta=0.03
        )

    def test_an_empty_cell_a_small_budget_and_holes_are_named(self):
        page = self.fit_and_report(
            self.write("d.csv", "a,b,count\nn,n,10\nn,y,30\ny,n,40\n"), "--formula", "a*b"
        )
        self.assertIn("'a × b'", page.said["Empty cells"])
        self.assertIn("edge negative doubtful", page.text)
        header, *rows = self.simulate("4x4", 1000).read_text().splitlines(keepends=True)
        holes = self.write(
            "d.csv", header + "".join("NA" + row[1:] for row in rows[:150]) + "".join(rows[150:])
        )
        page = self.fit_and_report(holes, "--lattice", "4x4", "--method", "pseudo")
        self.assertEqual(page.verdicts["Missing values"], "aside")
        self.assertIn("'V1' lost 15.0%", page.said["Missing values"])
        page = self.fit_and_report("truth/data.csv", "--lattice", "4x4", "--budget", 1e-5, "--method", "two-hop")
        self.assertEqual((page.verdicts["Precision"], page.attention), ("aside", set()))

    def test_the_page_is_the_same_on_any_threads_and_never_replaces_an_input(self):
        data = self.simulate("30x40", 600)
        pages = []
        for threads in (1, 3):
            self.hopfit("report", "truth", "--data", data, "--threads", threads, "--out", "page.html")
            pages.append((self.tmp / "page.html").read_bytes())
        self.assertTrue(pages[0] == pages[1])
        self.assert_refused("report", "truth", "--data", data, "--out", data, naming="destroy an input")
        self.assert_refused("report", "truth", "--data", ROCHDALE[0], "--out", "page.html", naming="'V1'")
        self.assertTrue((self.tmp / "page.html").read_bytes() == pages[0])
        self.assert_refused("report", "truth", "--out", "page.PDF", naming="print the page")

    @support.needs_shared
    def test_a_collapsed_model_of_digits_is_exposed(self):
        data = SHARED / "data" / "wide" / "usps" / "train.csv"
        page = self.fit_and_report(data, "--lattice", "16x16", "--method", "pseudo", "--dependence", "none")
        self.assertLessEqual({"Margins", "Empty cells", "Missing edges"}, page.attention)
        self.assertIn("--method auto", page.said["Margins"])
        page = self.fit_and_report(data, "--lattice", "16x16")
        self.assertIn("refined", page.said["Rough standard errors"])
        self.assertNotRegex(page.said["Margins"], "--refine|exact")


class Figures(ReportTest):
    def test_communities_stand_apart_in_their_own_colours_or_in_those_of_a_file(self):
        names = [f"q{i}" for i in range(16)]
        self.hopfit("learn", self.write_traits(names, 4), "--out", "m")
        figure = self.figure("m")
        self.assertEqual([names.index(figure.nearest(name)) % 4 for name in names], [0, 1, 2, 3] * 4)
        self.assertEqual(list(map(figure.colours.get, names)), list(map(figure.colours.get, names[:4])) * 4)
        self.assertEqual(len(set(figure.colours.values())), 4)
        self.write("g.csv", "item,wave,scale\nq0,1,<B>\nq1,1,<B>\nq2,2,A\nq3,2,NA\nother,2,C\n")
        self.assertIn("no group to 'q3'", self.hopfit("export", "m", "--groups", "g.csv", "--out", "x.svg").stderr)
        grouped = self.figure("m", "--groups", "g.csv")
        self.assertEqual((grouped.places, grouped.key[:3]), (figure.places, ["<B>", "A", "no group"]))
        self.assertEqual([grouped.colours[name] == grouped.colours["q0"] for name in names[:4]], [1, 1, 0, 0])
        self.assertIn((self.tmp / "figure.svg").read_text(), self.report("m", None, "--groups", "g.csv").text)

    def test_bad_groups_are_refused(self):
        self.hopfit("fit", self.write("d.csv", TWO_BY_TWO), "--formula", "a*b", "--out", "m")
        for text, naming in (("variable\na\n", "two columns"), ("variable,group\n", "no rows"),
                             ("variable,group\nA,x\n", "none of the model's"),
                             ("variable,group\na,x\na,y\n", "line 3"), ("v,g\na,x\nb,X\n", "looks like")):
            self.assert_refused("export", "m", "--groups", self.write("g.csv", text), "--out", "x.svg", naming=naming)
        (self.tmp / "g.csv").write_bytes("variable,group\na,Névrose\n".encode("cp1252"))
        for command, out in (("export", "x.svg"), ("report", "x.html")):
            self.assert_refused(command, "m", "--groups", "g.csv", "--out", out, naming="line 2: this is not UTF-8")
        self.assert_refused("export", "m", "--groups", "g.csv", "--out", "x.dot", naming=".svg")
        self.assert_refused("report", "m", "--groups", "g.csv", "--out", "g.csv", naming="destroy an input")

    def test_names_and_levels_that_begin_alike_can_be_told_apart(self):
        start, end = "satisfaction with the service that I had at my last visit", "on a scale that I was shown " * 3
        words = [f"{topic}{number}" for topic in ("waiting", "réception") for number in range(8)]
        names = [f"{start}, {word}, {end}".strip() for word in words]
        levels = [f"on the whole, and all things considered, I {verb}" for verb in ("agree", "disagree")]
        self.hopfit("learn", self.write_traits(names, 2, levels=levels), "--out", "m")
        figure = self.figure("m")
        for word, name in zip(words, names):
            self.assertIn(word, figure.labels[name].replace(" ", ""))
        self.assertRegex(next(text for text in figure.key if "goes with" in text), "disagree goes with .*disagree")

    def test_names_that_differ_in_two_places_keep_both(self):
        words = {f"Satisfaction with the services of the local council: {topic} in the last year ({who})": (topic, who)
                 for topic in ("parks", "roads", "cafés", "cafès") for who in ("self", "partner")}
        self.hopfit("learn", self.write_traits(list(words), 2), "--out", "m")
        self.assertEqual({name: label.replace(" ", "") for name, label in self.figure("m").labels.items()},
                         {name: f"Satisfaction…{topic}…({who})" for name, (topic, who) in words.items()})

    def test_a_model_without_edges_has_a_figure(self):
        self.hopfit("fit", self.write("d.csv", TWO_BY_TWO), "--formula", "a + b", "--out", "m")
        self.assertEqual(len(set(self.figure("m").places.values())), 2)

    @support.needs_shared
    def test_items_lie_beside_their_own_trait(self):
        for options in ((), ("--ordinal", "A1:O5")):
            self.hopfit("learn", SHARED / "data" / "wide" / "bfi" / "data.csv", "--columns", "A1:O5", *options,
                        "--method", "pseudo", "--out", "m", "--force")
            figure = self.figure("m")
            self.assertGreaterEqual(sum(figure.nearest(item)[0] == item[0] for item in figure.places), 22)

    @support.needs_shared
    def test_a_line_parts_the_senates_parties(self):
        self.hopfit("learn", SHARED / "data" / "wide" / "senate109" / "data.csv", "--out", "m")
        places = self.figure("m").places
        is_republican = np.array(["(R " in name for name in places])
        errors = []
        for angle in np.radians(range(360)):
            order = is_republican[np.argsort(np.array(list(places.values())) @ [np.cos(angle), np.sin(angle)])]
            errors.append(min(np.cumsum(order) + sum(~order) - np.cumsum(~order)))
        self.assertEqual(len(places), 102)
        self.assertLessEqual(min(errors), 5)


if __name__ == "__main__":
    support.main()
