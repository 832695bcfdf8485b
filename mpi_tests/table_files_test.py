"""Users say what their columns are; a doubtful table is refused with a remedy that works, or named in the summary."""

import bz2
import collections
import gzip
import lzma
import math
import random
import re
import shlex
import zipfile

import support
from report_support import Figure

CASES = support.SHARED / "cases" / "tables"
PAIRS = ("--formula", ".^2")
ANSWERS = ["never", "sometimes", "often"]


def table(header, *columns, rows=120, first=()):
    """Random rows, in which each column has each of its labels."""
    generator = random.Random(1)
    cells = [generator.sample([labels[row % len(labels)] for row in range(rows)], rows) for labels in columns]
    return "\n".join([header, *first, *(",".join(map(str, row)) for row in zip(*cells))]) + "\n"


def remedy(message, option):
    return shlex.split(re.search(option + r" (?:'[^']*'|\\')+", message)[0])


class TableTest(support.ProgramTest):
    def fit(self, data, *args, model=PAIRS):
        self.summary = self.hopfit("fit", data, *model, *args, "--out", "m", "--force").stdout
        return (self.tmp / "m/parameters.csv").read_text()

    def refusal(self, data, *args, model=PAIRS):
        return self.hopfit("fit", data, *model, *args, "--out", "x", code=2).stderr

    def levels(self, name):
        return [row["level"] for row in support.read_csv(self.tmp / "m/variables.csv") if row["variable"] == name]


@support.needs_shared
class ReportedFiles(TableTest):
    def test_further_headers(self):
        for name in ("qualtrics-40.csv", "sub-heading.csv"):
            self.assertRegex(self.refusal(CASES / name), "line 2: .* further header")

    def test_unnamed_columns(self):
        self.fit(CASES / "unnamed.csv")
        self.assertRegex(self.summary, "no name.* 4, 5")

    def test_labels(self):
        self.fit(CASES / "stata-ab.csv", *remedy(self.refusal(CASES / "stata-ab.csv"), "--na"))
        self.assertTrue(all(level.isdigit() for level in self.levels("a")))
        self.assertIn("--case keep", self.refusal(CASES / "versions.csv"))
        self.fit(CASES / "versions.csv", "--case", "keep")
        self.assertEqual(self.levels("version"), ["1.1", "1.10", "1.2"])
        self.fit(CASES / "codes.csv", model=("--formula", "."))
        self.fit(CASES / "codes.csv", *remedy(self.summary, "--na"), model=("--formula", "."))
        self.assertEqual([self.levels(f"q{q}") for q in range(1, 9)], [list("12345")] * 8)

    def test_likert(self):
        def learn(name, *args):
            self.hopfit("learn", CASES / name, *args, "--out", "m", "--force")
            return support.read_csv(self.tmp / "m/edges.csv")
        scale = "q*=Strongly disagree,Disagree,Neutral,Agree,Strongly agree"
        self.assertEqual(learn("likert.csv", "--levels", scale), learn("likert-numbers.csv"))
        self.hopfit("pack", CASES / "likert.csv", "--levels", scale, "--out", "d.hpk")
        numbers = learn("likert-numbers.csv")
        self.assertEqual(learn(self.tmp / "d.hpk", "--levels", scale), numbers)
        self.assertEqual(learn(self.tmp / "d.hpk"), numbers)
        self.assertEqual(learn("likert.csv", "--levels", scale, "--baseline", "q1=Agree"),
                         learn("likert-numbers.csv", "--baseline", "q1=4"))

    def test_tick_boxes(self):
        self.assertRegex(self.refusal(CASES / "tick-boxes.csv"), "mark or empty.*--empty no")
        self.fit(CASES / "tick-boxes.csv", "--empty", "no")
        self.assertIn("200 observations", self.summary)

    def test_columns_that_are_no_variables(self):
        data = CASES / "counts-first.csv"
        self.assertEqual(remedy(self.refusal(data, "--no-header"), "--count"), ["--count", "V1"])
        self.fit(CASES / "sas-freq.csv", *remedy(self.refusal(CASES / "sas-freq.csv"), "--drop"))
        self.assertIn("200 observations of 3 variables", self.summary)
        self.fit(CASES / "numbered.csv", "--columns", "2-5")
        self.assertEqual([bool(self.levels(name)) for name in ("1", "2", "9", "12")], [True] * 4)

    def test_long_names(self):
        self.fit(CASES / "long-names.csv")
        self.assertEqual(len(set(re.findall(r"^  (Thinking.*?)  +yes", self.summary, re.M))), 10)

    def test_bytes(self):
        self.assertIn("after its gzip stream", self.refusal(CASES / "gz-then-plain.csv.gz"))
        self.fit(CASES / "r-write-table-escape.tsv", "--drop", "note")
        self.assertIn("20 observations", self.summary)
        for name, encoding in (("cp1252.csv", "CP1252"), ("utf16.txt", "UTF-16")):
            self.assertIn(f"--encoding {encoding}", self.refusal(CASES / name))
            self.fit(CASES / name, "--encoding", encoding)
            self.assertIn("Zürich", self.levels("region"))


class Levels(TableTest):
    def setUp(self):
        super().setUp()
        self.write("d.csv", table("a,b", ANSWERS, ANSWERS[:2]))
        self.declared = ("--levels", "a,b=" + ",".join(ANSWERS))

    def test_order_and_unseen_levels(self):
        self.write("cells.csv", "a,count\nnever,8\noften,2\nsometimes,4\n")
        self.fit("cells.csv", "--levels", "a=never, sometimes, often")
        odds = [round(math.exp(value.estimate), 6) for value in support.read_parameters(self.tmp / "m").values()]
        self.assertEqual(odds, [0.5, 0.25])
        self.fit("d.csv", *self.declared, "--baseline", "a=often")
        self.assertEqual((self.levels("a"), self.levels("b")), (["often", "never", "sometimes"], ANSWERS))

    def test_config_files_and_packed_files_agree(self):
        expected = self.fit("d.csv", *self.declared)
        self.write("c.toml", f'levels = ["{self.declared[1]}"]\nempty = "never"\nencoding = "latin1"\n')
        self.assertEqual(self.fit("d.csv", "--config", "c.toml"), expected)
        self.hopfit("pack", "d.csv", "--out", "plain.hpk")
        self.hopfit("pack", "d.csv", *self.declared, "--out", "ordered.hpk")
        self.assertEqual(self.fit("ordered.hpk"), expected)
        self.assertEqual(self.fit("plain.hpk", *self.declared), expected)
        self.assertIn("hopfit pack", self.refusal("plain.hpk", "--empty", "no"))
        self.fit("d.csv")
        self.hopfit("score", "m", "ordered.hpk")

    def test_another_order_is_another_run(self):
        self.fit("d.csv", *self.declared)
        self.hopfit("fit", "d.csv", *PAIRS, *self.declared, "--out", "m", "--resume")
        self.assert_refused("fit", "d.csv", *PAIRS, "--levels", "a,b=never,often,sometimes", "--out", "m", "--resume",
                            naming="the data")

    def test_any_other_label_is_refused(self):
        self.write("e.csv", "a,b\nx,u\ny,v\nx,v\nz,u\n")
        for command in (("fit", "e.csv", *PAIRS), ("pack", "e.csv"), ("learn", "e.csv")):
            self.assert_refused(*command, "--levels", "a=x,y", "--out", "x", naming="line 5")
        for levels, naming in (("a", "form"), ("a=x,y,x,z", "repeated"), ("a=x,,y", "empty"), ("a=x,y,z,NA", "--na"),
                               ("zz=x", "'zz'"), ('a=x,"y', "quotes"), ("a=X,Y,Z", "--case fold")):
            self.assertIn(naming, self.refusal("e.csv", "--levels", levels))

    def test_the_remedy_for_an_unseen_level_works(self):
        self.write("e.csv", "a,b\nnever,never\noften,\"it's, like, $always\"\n")
        self.fit("d.csv")
        uses = (("score", "m", "e.csv"), ("impute", "m", "e.csv", "--out", "o.csv"),
                ("report", "m", "--data", "e.csv", "--out", "o.html"))
        validation = ("learn", "d.csv", "--validation", "e.csv", "--out", "v")
        remedies = {tuple(remedy(self.hopfit(*use, code=2).stderr, "--levels")) for use in (*uses, validation)}
        self.assertEqual(len(remedies), 1)
        option = remedies.pop()
        self.fit("d.csv", *option)
        for use in uses:
            self.hopfit(*use)
        self.hopfit(*validation, *option)

    def test_listed_levels_end_the_doubts(self):
        self.write("e.csv", table("a,b", ["1.1", "1.10", "."], ["Aa", "aa"]))
        self.fit("e.csv", "--levels", "a=.,1.10,1.1", "--levels", "b=aa,Aa")
        self.assertEqual((self.levels("a"), self.levels("b")), ([".", "1.10", "1.1"], ["aa", "Aa"]))


class Labels(TableTest):
    def test_numbers_that_differ_as_text(self):
        for labels in (["038.9", "38.9"], ["007", "7"], ["2.5", "2.50"], ["038.0", "38.0"]):
            self.write("d.csv", table("a,b", [*labels, "1"], "xy"))
            self.assertIn("how the number is written", self.refusal("d.csv"))
            for rule, count in (("fold", 2), ("keep", 3)):
                self.fit("d.csv", "--case", rule)
                self.assertEqual(len(self.levels("a")), count)

    def test_joined_labels_are_named(self):
        self.fit(self.write("d.csv", table("a,b,c", ["2", "2.0", "3"], ["yes", "YES", "no"], "xy")))
        self.assertEqual(self.levels("a"), ["2", "3"])
        self.assertIn("joined: '2', '2.0', 'YES' and 'yes' in 'a' and 'b'", self.summary)

    def test_missing_codes_are_never_levels(self):
        self.write("d.csv", table("a,b", ["yes", "no", ".", ".r", "NA"], [1, 2, ".D", "._", -9]))
        for given in ((), ("--na", "NA,-9")):
            self.fit("d.csv", *remedy(self.refusal("d.csv", *given), "--na"))
            self.assertEqual((self.levels("a"), self.levels("b")[-2:]), (["no", "yes"], ["1", "2"]))
        self.assertEqual(self.levels("b"), ["1", "2"])

    def test_codes_among_words_are_pointed_out(self):
        self.fit(self.write("d.csv", table("a,b", ["yes", "no", -9, -8, 99], "xy")))
        self.fit("d.csv", *remedy(self.summary, "--na"))
        self.assertEqual(self.levels("a"), ["no", "yes"])

    def test_the_report_tells_long_names_apart(self):
        names = ["satisfaction_with_the_service_1", "satisfaction_with_the_service_2", "удовлетворённость"]
        self.fit(self.write("d.csv", table(",".join(names), "01", "01", "01")))
        self.hopfit("export", "m", "--out", "r.svg")
        drawn = [label.replace(" ", "") for label in Figure(self.tmp / "r.svg").labels.values()]
        self.assertCountEqual(drawn, names)

    def test_far_off_codes_are_pointed_out(self):
        for plain, codes in (([0, 1], [9]), ([1, 2], [97, 98, 99]), ([1, 2, 3, 4], [-99, 888]), ([1, 2, 3], ["DK"])):
            self.fit(self.write("d.csv", table("a,b", plain + codes, ["x", "y", "?"])))
            self.fit("d.csv", *remedy(self.summary, "--na"))
            self.assertEqual((self.levels("a"), self.levels("b")), (list(map(str, plain)), ["x", "y"]))
        for scale in (range(11), range(-3, 4), [-1, 1], [-5, 0, 5], [0, 10, 100]):
            self.fit(self.write("d.csv", table("a,b", scale, "xy")))
            self.assertNotIn("--na", self.summary)

    def test_tick_boxes(self):
        expected = self.fit(self.write("full.csv", table("tea,jam", ["tea", "no"], ["jam", "no", "no"])).name,
                            "--levels", "tea=no,tea", "--levels", "jam=jam,no", model=("--formula", "tea*jam"))
        self.write("d.csv", table("tea,jam", ["tea", ""], ["jam", "", ""]))
        self.assertIn("--empty no", self.refusal("d.csv"))
        self.assertEqual(self.fit("d.csv", "--empty", "no"), expected)
        self.hopfit("pack", "d.csv", "--empty", "no", "--out", "d.hpk")
        self.assertEqual(self.fit("d.hpk"), expected)
        self.assertEqual(self.hopfit("score", "m", "d.csv", "--empty", "no").stdout,
                         self.hopfit("score", "m", "full.csv").stdout)
        self.fit(self.write("mixed.csv", table("tea,age", ["x", ""], [1, 2])))
        self.assertRegex(self.summary, "'tea'.*--empty no")


class RowsAndColumns(TableTest):
    def test_further_headers(self):
        yes_no = ["yes", "no"]
        for text, line in ((table("a,b", [1, 2], [1, 2], rows=4, first=["Smoke?,Cough?", "QID1,QID2"]), 2),
                           (table("a,b", yes_no, yes_no, rows=12, first=["Smoke?,Cough?", "QID1,QID2"]), 2),
                           (table("a,b,c", [1, 2], yes_no, yes_no, rows=20, first=["years,,"]), 2),
                           (table("a,b,c,d", *[yes_no] * 4, rows=30, first=["Response,yes,Response,no"]), 2),
                           (table("a,b,c", *[yes_no] * 3, first=["yes,no,no", "x,y,z"]), 3)):
            with self.subTest(text[:40]):
                self.assertRegex(self.refusal(self.write("d.csv", text)), f"line {line}: .* further header")
        self.fit("d.csv", "--levels", "*=no,yes,x,y,z")

    def test_one_rare_label_in_the_first_row_is_only_named(self):
        self.fit(self.write("d.csv", table("a,b", "xy", "uv", first=["rare,u"])))
        self.assertIn("Line 2", self.summary)

    def test_many_further_headers_do_not_hide_each_other(self):
        headers = [f"A{row},B{row},C{row}" for row in range(5)]
        self.assertIn("line 2", self.refusal(self.write("d.csv", table("a,b,c", "xy", "uv", "xy", first=headers))))

    def test_a_doubtful_first_row_of_a_short_file_is_named(self):
        self.fit(self.write("d.csv", table("a,b", "xy", "uv", rows=20, first=[",Response"])))
        self.assertIn("Line 2", self.summary)

    def test_what_is_skipped_is_named(self):
        self.fit(self.write("d.csv", table("a,b,,", "01", "01", [""], [""]) + "0,1,,x\n,,,\n"))
        self.assertRegex(self.summary, "no name.*number 4\\.")
        self.assertIn("Skipped 1 row", self.summary)

    def test_figures_beside_the_counts(self):
        cells = [("x", "u", 10), ("x", "v", 30), ("y", "u", 20), ("y", "v", 40)]
        self.write("d.csv", "a,b,n\n" + "".join(f"{a},{b},{n}\n" for a, b, n in cells))
        expected = self.fit("d.csv", "--count", "n")
        self.write("d.csv", "a,b,n,share,rank\n" + "".join(f"{a},{b},{n},{n}%,{n // 10}\n" for a, b, n in cells))
        self.assertIn("--drop 'share' --drop 'rank'", self.refusal("d.csv", "--count", "n"))
        self.assertIn("--drop", self.refusal("d.csv", "--count", "n", model=("--formula", ". + a:b")))
        self.assertEqual(self.fit("d.csv", "--count", "n", "--drop", "share,rank"), expected)

    def test_codes_may_follow_the_counts(self):
        names = [f"v{i}" for i in range(24)]
        self.write("d.csv", table(",".join([*names[:16], "n", *names[16:]]), *[[0, 1, 2]] * 16, [1, 2],
                                  *[[0, 1, 2]] * 8))
        self.fit("d.csv", "--count", "n", model=("--formula", "."))
        self.assertIn("180 observations of 24 variables", self.summary)

    def test_identifiers_are_no_dimension_of_a_table(self):
        self.write("d.csv", table("id,a,b", range(60), "xy", [0, 1, 2], rows=60))
        self.assertIn("column 'id' looks like", self.refusal("d.csv"))

    def test_counts_in_front(self):
        self.write("d.csv", "40,x,u\n25,x,v\n12,y,u\n31,y,v\n")
        self.fit("d.csv", "--no-header", *remedy(self.refusal("d.csv", "--no-header"), "--count"))
        self.assertIn("108 observations", self.summary)

    def test_long_names_can_be_told_apart(self):
        names = [f"{'In the last year, ' * 4}{place}{' as often as before' * 4}".replace(",", "") for place in "abc"]
        self.fit(self.write("d.csv", table(",".join(names), "xy", "xy", "xy")))
        self.assertEqual(len(set(re.findall(r"^  (In the.*?)  +y", self.summary, re.M))), 6)

    def test_only_a_near_name_is_suggested(self):
        self.write("d.csv", table("smoke,cough", "xy", "xy"))
        for name, is_near in (("smkoe", True), ("smoker", True), ("income", False), ("q", False), ("count", False)):
            self.assertEqual("did you mean" in self.refusal("d.csv", model=("--formula", name)), is_near, name)


class Bytes(TableTest):
    def test_encodings_beyond_one_window(self):
        text = table("größe,b", ["é", "€uro"], "xy", rows=90000)
        expected = self.fit(self.write("d.csv", text))
        for encoding, pack in (("cp1252", bytes), ("utf-16", gzip.compress), ("utf-16be", bytes), ("gb18030", bytes)):
            (self.tmp / "e").write_bytes(pack(text.encode(encoding)))
            self.assertIn("--encoding", self.refusal("e"))
            self.assertEqual(self.fit("e", "--encoding", encoding), expected)
        self.hopfit("pack", "e", "--encoding", "gb18030", "--out", "e.hpk")
        self.assertEqual(self.fit("e.hpk"), expected)
        self.hopfit("impute", "m", "e", "--encoding", "gb18030", "--out", "o.csv")
        self.assertEqual((self.tmp / "o.csv").read_text(encoding="utf-8"), text)
        self.assertIn("iconv --list", self.refusal("e", "--encoding", "martian"))
        self.write("f", "a,b\nx,y\né,y\n")
        self.assertIn("line 3: this is not ascii", self.refusal("f", "--encoding", "ascii"))

    def test_a_byte_order_mark_contradicts_another_encoding(self):
        (self.tmp / "d.csv").write_bytes(table("é,b", "xy", "uv").encode("utf-8-sig"))
        self.assertIn("leave out --encoding", self.refusal("d.csv", "--encoding", "CP1252"))
        self.fit("d.csv", "--encoding", "utf8")
        self.assertEqual(self.levels("é"), ["x", "y"])

    def test_gzip_streams(self):
        text = table("a,b", "xy", "uv").encode()
        expected = self.fit(self.write("d.csv", text.decode()))
        (self.tmp / "d.gz").write_bytes(gzip.compress(text[:100]) + gzip.compress(text[100:]) + bytes(512))
        self.assertEqual(self.fit("d.gz"), expected)
        for tail in (b"x", b"\0\0x,u\n"):
            (self.tmp / "d.gz").write_bytes(gzip.compress(text) + tail)
            self.assertIn("after its gzip stream", self.refusal("d.gz"))

    def test_other_formats_are_named(self):
        with zipfile.ZipFile(self.tmp / "book", "w") as book:
            book.writestr("xl/workbook.xml", "<workbook/>")
        for content, naming in (((self.tmp / "book").read_bytes(), "xlsx"), (lzma.compress(b"a,b\n"), "xz"),
                                (bz2.compress(b"a,b\n", 1), "bzip2"), (b"$FL2@(#) SPSS DATA FILE\0", "SPSS"),
                                (b"<stata_dta><header>", "Stata"), (b"r\2\1\0\2\0", "Stata"),
                                (gzip.compress(b"X\n\0\0\0\3\0\4"), ".rds")):
            (self.tmp / "d").write_bytes(content)
            message = self.refusal("d")
            self.assertIn(naming, message)
            self.assertNotRegex(message, "iconv|encoding")

    def test_quotes_after_backslashes(self):
        self.fit(self.write("d.csv", table("a,b", ['"5\\""', '"say \\"no\\", twice"'], ['"x"', '"y"'])))
        self.assertEqual(self.levels("a"), ['5"', 'say "no", twice'])
        self.fit(self.write("d.csv", table("a,b", ['"c\\"', '"d\\""e"'], "xy")))
        self.assertEqual(self.levels("a"), ["c\\\\", 'd\\\\"e'])


class Impute(TableTest):
    def setUp(self):
        super().setUp()
        self.fit(self.write("d.csv", "a,b,count\nno,no,80\nno,yes,20\nyes,no,25\nyes,yes,75\n"))

    def impute(self, text, *args):
        self.notes = self.hopfit("impute", "m", self.write("e.csv", text), *args, "--out", "o.csv").stderr
        return support.read_csv(self.tmp / "o.csv")

    def test_a_column_that_the_file_lacks_is_filled(self):
        self.assertEqual(self.impute("id,a\np,no\nq,yes\n"),
                         [{"id": "p", "a": "no", "b": "no"}, {"id": "q", "a": "yes", "b": "yes"}])
        self.assertRegex(self.notes, "added.*'b'")
        self.assert_refused("score", "m", "e.csv", naming="no column 'b'")
        self.write("e.csv", "c,d\nno,no\n")
        self.assert_refused("impute", "m", "e.csv", "--out", "o.csv", naming="no column 'a'")

    def test_each_observation_of_a_count_is_drawn(self):
        for count in (1000, 2 ** 53 - 1):
            rows = self.impute(f"id,a,b,count\np,no,no,7\n,,,\nq,yes,NA,{count}\nr,NA,no,0\ns,NA,NA,3\n", "--draw")
            totals = collections.Counter()
            for row in rows:
                totals[row["id"]] += int(row["count"])
            self.assertEqual(dict(totals), {"p": 7, "q": count, "r": 0, "s": 3})
            shares = {row["b"]: int(row["count"]) / count for row in rows if row["id"] == "q"}
            self.assertAlmostEqual(shares["yes"], 0.75, delta=0.05)
            self.assertLessEqual(len(rows), 7)
            self.assertEqual("shared among" in self.notes, count > 1000)

    def test_counts_in_a_packed_file(self):
        self.hopfit("pack", self.write("e.csv", "a,b,count\nno,no,5\nyes,NA,1000\n"), "--out", "e.hpk")
        self.hopfit("impute", "m", "e.hpk", "--draw", "--out", "o.csv")
        counts = [int(row["count"]) for row in support.read_csv(self.tmp / "o.csv")]
        self.assertEqual((counts[0], sum(counts)), (5, 1005))
        self.assertAlmostEqual(counts[2], 750, delta=50)

    @support.needs_shared
    def test_the_reported_table(self):
        data = support.SHARED / "cases/models/counted-holes.csv"
        self.fit(data)
        counts = [int(row["count"]) for row in self.impute(data.read_text(), "--draw")[4:]]
        self.assertEqual((len(counts), sum(counts)), (2, 1000))
        self.assertAlmostEqual(counts[0], 500, delta=60)


if __name__ == "__main__":
    support.main()
