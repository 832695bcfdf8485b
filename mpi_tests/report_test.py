"""hopfit report: what the page says, and how it behaves in a browser."""

import csv
import html
import math
import re
import unittest

import support
from browser import CHROMIUM, Browser
from support import CONFIGS, ROCHDALE, SHARED


def plain(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Page:
    def __init__(self, path):
        self.path, self.text = path, path.read_text(encoding="utf-8")
        items = re.findall("<li class='(.*?)'>.*?<b>(.*?).</b>(.*?)</li>", self.text)
        self.verdicts = {topic: verdict for verdict, topic, _ in items}
        self.said = {topic: plain(text) for _, topic, text in items}
        self.attention = {topic for topic, verdict in self.verdicts.items() if verdict == "attention"}

    def rows(self, section):
        body = re.search(f"<section id='{section}'>.*?<tbody>(.*?)</tbody>", self.text, re.S)[1]
        return [[plain(cell) for cell in row.split("<td>")[1:]] for row in body.split("</tr>")[:-1]]


class ReportTest(support.ProgramTest):
    def report(self, model, data=None):
        self.hopfit("report", model, *(["--data", data] if data else []), "--out", "page.html")
        return Page(self.tmp / "page.html")

    def fit_and_report(self, data, *options):
        self.hopfit("fit", data, *options, "--out", "fit", "--force")
        return self.report("fit", data)

    def simulate(self, lattice, rows, *options):
        self.hopfit("simulate", "--lattice", lattice, "--rows", rows, *options, "--out", "truth")
        return self.tmp / "truth" / ("data.hpk" if "--packed" in options else "data.csv")


class Content(ReportTest):
    def test_a_two_by_two_table_gets_woolfs_interval_and_its_sign(self):
        page = self.fit_and_report(
            self.write("d.csv", "a,b,count\nn,n,10\nn,y,30\ny,n,40\ny,y,20\n"), "--formula", "a*b"
        )
        estimate, error = math.log(10 * 20 / (30 * 40)), math.sqrt(1 / 10 + 1 / 30 + 1 / 40 + 1 / 20)
        interval = f"{estimate - 1.959964 * error:.3f} to {estimate + 1.959964 * error:.3f}"
        self.assertEqual(
            page.rows("parameters")[2],
            ["a × b", "y, y", f"{estimate:.3f}", f"{error:.3f}", interval, "", "ok"],
        )
        self.assertRegex(
            page.text, f"class='edge negative'.*a = y goes with b = n: strength {-estimate / 2:.3g}"
        )
        self.assertEqual(page.attention, set())

    def test_a_true_model_needs_no_attention_and_a_dropped_edge_is_wanted_most(self):
        data = self.simulate("4x5", 5000, "--levels", 3)
        page = self.fit_and_report(data, "--lattice", "4x5")
        self.assertEqual(set(page.verdicts.values()), {"fine"})
        self.assertIn("A 4 × 5 lattice", page.text)
        signs = [edge["weight"] != "" for edge in support.read_csv(self.tmp / "fit" / "edges.csv")]
        self.assertEqual(page.text.count("class='edge unsigned"), signs.count(False))
        edges = sorted(
            support.read_csv(self.tmp / "truth" / "edges.csv"), key=lambda edge: float(edge["strength"])
        )
        dropped = edges.pop()
        page = self.fit_and_report(
            data, "--model", self.write("m.txt", "".join(f"{e['from']},{e['to']}\n" for e in edges))
        )
        self.assertEqual(page.attention, {"Missing edges"})
        self.assertEqual(page.rows("absent")[0][::2], [f"{dropped['from']} × {dropped['to']}", "4"])

    def test_rochdales_most_wanted_edge_has_the_score_that_r_gives(self):
        # anova(test = "Rao") of the two ends' logistic regressions gives 2.84 and 3.70.
        pair, score, *_ = self.fit_and_report(*ROCHDALE).rows("absent")[0]
        self.assertEqual(pair, "Child × HusbandEducation")
        self.assertAlmostEqual(float(score), 2.84, delta=0.1)

    def test_only_the_full_likelihood_is_cleared_of_drift_unmeasured(self):
        for method, verdict in (("exact", "fine"), ("joint-pseudo", "unchecked"), ("pseudo", "unchecked")):
            self.assertEqual(self.fit_and_report(*ROCHDALE, "--method", method).verdicts["Drift"], verdict)

    def test_a_written_model_that_misses_a_margin(self):
        self.write("m/variables.csv", "variable,level\na,0\na,1\n")
        self.write("m/parameters.csv", f"term,levels,estimate\na,1,{math.log(4)}\n")
        page = self.report("m", self.write("d.csv", "a,count\n0,50\n1,50\n"))
        self.assertEqual(page.attention, {"Margins"})
        self.assertIn(page.rows("margins")[0][:3], (["a=0", "0.500", "0.200"], ["a=1", "0.500", "0.800"]))
        self.assertEqual(self.report("m").verdicts, {"The fit": "unchecked", "Fit to the data": "unchecked"})

    def test_dependent_rows_get_no_verdict_on_a_missed_margin(self):
        self.hopfit("fit", self.write("d.csv", "a\n" + ("0\n" * 10 + "1\n" * 10) * 10), "--formula", "a",
                    "--dependence", "serial", "--out", "m")
        page = self.report("m", self.write("new.csv", "a\n" + ("0\n" * 15 + "1\n" * 5) * 10))
        self.assertEqual(page.verdicts["Margins"], "unchecked")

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
        self.assertIn("'a × b'", page.said["Boundary parameters"])
        self.assertIn("edge negative doubtful", page.text)
        header, *rows = self.simulate("4x4", 1000).read_text().splitlines(keepends=True)
        holes = self.write(
            "d.csv", header + "".join("NA" + row[1:] for row in rows[:150]) + "".join(rows[150:])
        )
        page = self.fit_and_report(holes, "--lattice", "4x4", "--method", "pseudo")
        self.assertEqual(page.attention, {"Missing values"})
        self.assertIn("'V1' lost 15.0%", page.said["Missing values"])
        page = self.fit_and_report("truth/data.csv", "--lattice", "4x4", "--budget", 1e-5, "--method", "two-hop")
        self.assertEqual(page.attention, {"Shrunk regions"})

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

    @support.needs_shared
    def test_a_collapsed_model_of_digits_is_exposed(self):
        data = SHARED / "data" / "wide" / "usps" / "train.csv"
        page = self.fit_and_report(data, "--lattice", "16x16", "--method", "pseudo", "--dependence", "none")
        self.assertLessEqual({"Margins", "Boundary parameters", "Missing edges", "Row order"}, page.attention)


@unittest.skipUnless(CHROMIUM, "chromium is not on PATH")
class InBrowser(ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, page):
        self.browser.open(page.path)
        self.addCleanup(lambda: self.assertEqual(self.browser.complaints(), []))
        self.addCleanup(lambda: self.assertEqual(self.browser.requests(), [page.path.as_uri()]))
        self.assertLess(len(page.text), 1_000_000)
        self.assertFalse(self.browser.evaluate("document.documentElement.scrollWidth > innerWidth"))

    def column(self, index):
        rows = "document.querySelectorAll('#parameters tbody tr:not([hidden])')"
        return self.browser.evaluate(f"[...{rows}].map(row => row.cells[{index}].textContent)")

    def click(self, selector):
        self.browser.evaluate(f"document.querySelector('{selector}').dispatchEvent(new Event('click'))")

    def test_errors_and_requests_would_be_seen(self):
        self.browser.open(self.write("bad.html", "<img src='absent.png'><script>absent()</script>"))
        self.assertIn("absent is not defined", str(self.browser.complaints()))
        self.assertIn((self.tmp / "absent.png").as_uri(), self.browser.requests())

    def test_rochdale_can_be_sorted_and_searched(self):
        self.show(self.fit_and_report(*ROCHDALE))
        self.click("#parameters th:nth-child(3)")
        self.assertEqual(len(self.column(2)), 22)
        self.assertEqual(self.column(2), sorted(self.column(2), key=float))
        self.browser.evaluate("search.value = 'child:AGE'; search.dispatchEvent(new Event('input'))")
        self.assertEqual(self.column(0), ["Age × Child"])
        nodes = "[...document.querySelectorAll('.node')]"
        self.browser.evaluate(f"{nodes}.find(node => node.firstChild.textContent === 'Education').id = 'it'")
        self.click("#it")
        edges = [
            line.replace(",", " × ")
            for line in (CONFIGS / "rochdale-model.txt").read_text().split()
            if "Education" in line.split(",")
        ]
        self.assertCountEqual(self.column(0), ["Education", *edges])

    def test_names_stay_text(self):
        names = ["</script><b id=leak>", "'\"&amp; {0} é"]
        with open(self.tmp / "d.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(
                [names] + [[a, b] for a in ("<i>", "<u>") for b in ("&lt;", "-->")] * 10
            )
        self.show(self.fit_and_report("d.csv", "--lattice", "1x2"))
        self.assertEqual(self.column(0), [*names, " × ".join(names)])
        self.assertEqual(self.column(1), ["<u>", "-->", "<u>, -->"])
        self.assertTrue(self.browser.evaluate("!document.getElementById('leak')"))

    def test_a_large_lattice_is_summarised(self):
        page = self.fit_and_report(
            self.simulate("300x300", 500, "--packed"), "--lattice", "300x300", "--method", "pseudo"
        )
        self.show(page)
        self.assertIn("Only 3,000 of the 269,400", page.text)
        clearest = max(
            support.read_parameters(self.tmp / "fit").items(),
            key=lambda p: abs(p[1].estimate) / p[1].std_error,
        )
        self.assertEqual(self.column(0)[self.column(6).index("ok")], clearest[0][0].replace(":", " × "))

    @support.needs_shared
    def test_digits(self):
        page = self.fit_and_report(SHARED / "data" / "wide" / "usps" / "train.csv", "--lattice", "16x16")
        self.show(page)
        self.assertIn("refined", page.said["Drift"])
        self.assertEqual(self.browser.evaluate("document.querySelectorAll('.edge').length"), 480)


if __name__ == "__main__":
    support.main()
