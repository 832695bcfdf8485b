"""The report in a browser: its search, its tables and its figure, by mouse and keyboard, on screen and on paper."""

import itertools
import json
import math
import unittest

import support
from browser import CHROMIUM, Browser
from report_support import Figure, ReportTest
from support import CONFIGS, ROCHDALE, SHARED

NEIGHBOURS_OF_EDUCATION = [
    other for line in (CONFIGS / "rochdale-model.txt").read_text().split() if "Education" in line.split(",")
    for other in line.split(",") if other != "Education"]


def first(selector):
    return f"document.querySelector({json.dumps(selector)})"


def node(name):
    return f"[...document.querySelectorAll('.node')].find(node => node.firstChild.textContent === {json.dumps(name)})"


def lightness(colour):
    return sum(map(int, colour[colour.index("(") + 1:-1].split(",")[:3])) / 765


@unittest.skipUnless(CHROMIUM, "chromium is not on PATH")
class InBrowser(ReportTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, page, width=1240, **media):
        self.browser.resize(width, 800)
        self.browser.emulate(**media)
        self.browser.open(page.path)
        self.assertEqual(self.browser.requests(), [page.path.as_uri()])
        self.addCleanup(lambda: self.assertEqual(self.browser.complaints(), []))
        self.assertLess(len(page.text), 2_000_000)
        self.assertFalse(self.browser.evaluate("document.documentElement.scrollWidth > innerWidth"))

    def each(self, selector, value="element.textContent"):
        return self.browser.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(element => {value})")

    def boxes(self, selector):
        return self.each(selector, "element.getBoundingClientRect().toJSON()")

    def style(self, selector, name):
        return self.browser.evaluate(f"getComputedStyle({first(selector)}).{name}")

    def column(self, index, section="parameters"):
        return self.each(f"#{section} tbody tr:not([hidden])", f"element.cells[{index}].textContent")

    def search(self, text):
        self.browser.evaluate(f"search.value = {json.dumps(text)}; search.dispatchEvent(new Event('input'))")

    def marked(self):
        return self.each(".node.hit title"), sorted(self.each(".node.near:not(.hit) title"))

    def name_size(self):
        return self.browser.evaluate(f"{first('.node text')}.getScreenCTM().a") * 12

    def assert_names_are_clear(self, count):
        """No name meets another, or another's dot, or the picture's edge."""
        parts = self.each(".node", "[...element.querySelectorAll('circle, text')]"
                                   ".map(part => part.getBoundingClientRect().toJSON())")
        self.assertEqual(sum(len(own) > 1 for own in parts), count)
        for own, others in itertools.combinations(parts, 2):
            for a, b in itertools.product(own, others):
                self.assertFalse(a["left"] < b["right"] and b["left"] < a["right"]
                                 and a["top"] < b["bottom"] and b["top"] < a["bottom"], (a, b))
        frame = self.boxes(".network")[0]
        for box in itertools.chain(*parts):
            self.assertTrue(frame["left"] <= box["left"] and box["right"] <= frame["right"], box)

    def test_errors_and_requests_would_be_seen(self):
        self.browser.open(self.write("bad.html", "<img src='absent.png'><script>absent()</script>"))
        self.assertIn("absent is not defined", str(self.browser.complaints()))
        self.assertIn((self.tmp / "absent.png").as_uri(), self.browser.requests())

    def test_tables_sort_by_absolute_size(self):
        self.show(self.fit_and_report(*ROCHDALE))
        estimates = sorted(self.column(2), key=lambda text: -abs(float(text)))
        self.assertEqual(len(estimates), 22)
        for expected in (estimates, estimates[::-1]):
            self.browser.click(first("#parameters th:nth-child(3)"))
            self.assertEqual(self.column(2), expected)
        self.browser.click(first("#parameters th:nth-child(7)"))
        ratios = self.column(6)
        self.assertEqual(ratios, sorted(ratios[:14], key=lambda text: -abs(math.log(float(text)))) + ["–"] * 8)

    def test_a_search_filters_the_tables_and_marks_the_neighbours(self):
        self.show(self.fit_and_report(*ROCHDALE))
        for text in ("child:AGE", '"age" child', "“CHILD” 'Age'", "Age × Child"):
            self.search(text)
            self.assertEqual((self.column(0), self.column(0, "edges")), (["Age × Child"],) * 2, text)
        self.search('"education"')
        self.assertEqual(self.marked(), (["Education"], sorted(NEIGHBOURS_OF_EDUCATION)))
        self.assertEqual(len(self.column(0)), 1 + len(NEIGHBOURS_OF_EDUCATION))
        self.assertLess(float(self.style(".node:not(.near)", "opacity")), 0.3)
        self.search("")
        self.assertEqual((self.marked(), len(self.column(0))), (([], []), 22))

    def test_the_keyboard_reaches_every_variable_and_sorts(self):
        self.show(self.fit_and_report(*ROCHDALE))

        def tab_to(selector):
            for _ in range(30):
                self.browser.press("Tab")
                if self.browser.evaluate(f"document.activeElement.matches({json.dumps(selector)})"):
                    return
            self.fail(f"Tab does not reach {selector}")

        tab_to(".node")
        reached = self.each(".node:focus title")
        for name, arrow in ((name, arrow) for name in reached for arrow in ("Left", "Right", "Up", "Down")):
            self.browser.evaluate(f"{node(name)}.focus()")
            self.browser.press(f"Arrow{arrow}")
            reached += set(self.each(".node:focus title")) - set(reached)
        self.assertEqual(len(reached), 8)
        self.browser.press("Enter")
        self.assertEqual(self.marked()[0], self.each(".node:focus title"))
        self.browser.press("Escape")
        tab_to("#edges th button")
        self.browser.press("Enter")
        self.assertEqual(self.column(0, "edges")[0], "Age × Child")
        self.assertEqual(self.each("#edges th[aria-sort=ascending]"), ["Edge"])

    def test_a_narrow_window_has_names_that_can_be_read(self):
        self.hopfit("learn", self.write_traits([f"question number {i}" for i in range(40)], 5), "--out", "m")
        self.show(self.report("m", "d.csv"), width=390)
        self.assertGreaterEqual(self.name_size(), 9)
        self.browser.click(node("question number 39") + ".children[1]")
        self.assertEqual(self.marked()[0], ["question number 39"])
        self.browser.click(first("#zoom-fit"))
        self.assertLessEqual(self.boxes(".network")[0]["width"], self.boxes(".viewport")[0]["width"])

    def test_dark_mode_is_dark_but_prints_and_saves_light(self):
        self.show(self.fit_and_report(*ROCHDALE), scheme="dark")
        self.assertLess(lightness(self.style("#network", "backgroundColor")), 0.2)
        self.assertLess(lightness(self.style(".paper", "fill")), 0.2)
        self.assertGreater(lightness(self.style(".node text", "fill")), 0.8)
        self.search("age")
        self.browser.click(first("#zoom-in"))
        saved = self.tmp / "fit-network.svg"
        self.browser.download(first("#save-svg"), saved)
        self.assertEqual(*[[(element.tag, element.attrib, element.text) for element in figure.root.iter()]
                           for figure in (Figure(saved), self.figure("fit"))])
        self.browser.download(first("#save-png"), saved.with_suffix(".png"))
        self.assertEqual(int.from_bytes(saved.with_suffix(".png").read_bytes()[16:20], "big") // 100, 24)
        self.browser.emulate("print", "dark")
        self.assertLess(lightness(self.style(".node text", "fill")), 0.2)
        self.browser.open(saved)
        self.assertEqual(len([stroke for stroke in self.each(".drawing .edge", "getComputedStyle(element).stroke")
                              if stroke != "none"]), 14)

    def test_print_keeps_the_intervals_the_status_and_the_whole_figure(self):
        self.show(self.fit_and_report(*ROCHDALE), width=690, media="print")  # A4 within its margins
        self.browser.evaluate(f"{first('#zoom-in')}.click()")
        for box in self.boxes(".network, .key, .results tr > *"):
            self.assertTrue(0 <= box["left"] < box["right"] <= 690, box)
        self.assertEqual(set(self.each(".scroll", "element.scrollHeight - element.clientHeight")), {0})
        self.assertEqual(self.each("#parameters td:last-child", "element.innerText"), ["ok"] * 22)
        self.assertEqual(self.browser.evaluate(f"getComputedStyle({first('td u')}, '::before').borderTopWidth"), "2px")
        self.assertEqual({box["width"] for box in self.boxes("#search, #save-svg")}, {0})

    def test_no_names_overlap_and_a_click_picks_its_own_variable(self):
        stems = ["Wm", "illinois", "ПРОВЕРКА", "a rather longer name, of two lines"]
        names = [f"{stems[i % 4]} {i}" for i in range(130)]
        self.hopfit("learn", self.write_traits(names, 9, rows=600), "--method", "pseudo", "--out", "m")
        self.show(self.report("m"))
        self.assert_names_are_clear(130)
        self.assertEqual(self.each(".node circle, .node text", """(box => {
            element.scrollIntoView({block: "center"});
            box = element.getBoundingClientRect();
            return document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2).parentNode;
            })() !== element.parentNode""").count(True), 0)
        before = self.name_size()
        self.browser.click(first("#zoom-in"))
        self.assertAlmostEqual(self.name_size() / before, 1.4, delta=0.01)

    def test_names_stay_text(self):
        names = ["</script><b id=leak>", "'\"&amp; {0} é"]
        data = self.write_rows(names, [[a, b] for a in ("<i>", "<u>") for b in ("&lt;", "-->")] * 10)
        self.show(self.fit_and_report(data, "--lattice", "1x2"))
        self.assertEqual(self.column(0), [*names, " × ".join(names)])
        self.assertEqual(self.column(1), ["<u>", "-->", "<u>, -->"])
        self.browser.click(node(names[1]) + ".children[1]")
        self.assertEqual((self.marked(), len(self.column(0))), (([names[1]], [names[0]]), 2))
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
        self.assertEqual(self.column(0)[self.column(7).index("ok")], clearest[0][0].replace(":", " × "))

    @support.needs_shared
    def test_the_senate_and_the_digits_have_all_their_names(self):
        self.hopfit("learn", SHARED / "data" / "wide" / "senate109" / "data.csv", "--out", "m")
        self.show(self.report("m"))
        self.assert_names_are_clear(102)
        self.assertEqual(self.each(".node text"), self.each(".node title"))
        self.show(self.fit_and_report(SHARED / "data" / "wide" / "usps" / "train.csv", "--lattice", "16x16",
                                      "--method", "pseudo"))
        self.assert_names_are_clear(256)
        self.assertEqual(len(self.each(".drawing .edge")), 480)


if __name__ == "__main__":
    support.main()
