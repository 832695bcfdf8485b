"""A packed file gives what its CSV gives."""

import gzip
import os
import random

import support

LATTICE = ("--lattice", "2x2", "--columns", "a:d")


def survey_text(rows):
    """Mixed levels, holes, a level that comes late, whole-number weights and an id."""
    chance = random.Random(1)
    lines = ["id,a,b,c,d,w"]
    for row in range(rows):
        a, c = chance.choice(("no", "yes")), chance.choice("12345" if row > 600 else "2345")
        b = "NA" if chance.random() < 0.05 else chance.choice((a, "no", "yes", "maybe"))
        lines.append(f"{row},{a},{b},{c},{chance.choice('xy')},{chance.randint(1, 3)}")
    return "\n".join(lines) + "\n"


class PackTest(support.ProgramTest):
    def setUp(self):
        super().setUp()
        self.csv = self.write("survey.csv", survey_text(1500))

    def fit(self, *args, **options):
        self.hopfit("fit", *args, "--out", "model", "--force", **options)
        return (self.tmp / "model" / "parameters.csv").read_bytes()

    def test_options_work_before_or_after_packing(self):
        self.hopfit("pack", self.csv, "--drop", "id", "--out", "plain.hpk")
        for options in ((), ("--baseline", "c=3"), ("--count", "w"), ("--weights", "w")):
            with self.subTest(options):
                expected = self.fit(self.csv, *LATTICE, *options)
                self.assertEqual(self.fit("plain.hpk", *LATTICE, *options, ranks=2), expected)
                self.hopfit("pack", self.csv, "--drop", "id", *options, "--out", "other.hpk")
                self.assertEqual(self.fit("other.hpk", *LATTICE), expected)
                self.assertEqual(self.fit("other.hpk", *LATTICE, *options), expected)

    def test_a_count_column_is_found_by_its_name(self):
        self.hopfit("pack", support.ROCHDALE[0], "--out", "rochdale.hpk")
        self.assertEqual(self.fit("rochdale.hpk", *support.ROCHDALE[1:]), self.fit(*support.ROCHDALE))

    def test_other_commands_take_it(self):
        self.hopfit("pack", self.csv, "--drop", "id", "--out", "survey.hpk")
        self.fit(self.csv, *LATTICE)
        self.assertEqual(
            self.hopfit("score", "model", "survey.hpk", "--json").stdout,
            self.hopfit("score", "model", self.csv, "--json").stdout,
        )

    def test_gzip_and_standard_input_pack_alike(self):
        (self.tmp / "survey.csv.gz").write_bytes(gzip.compress(self.csv.read_bytes()))
        self.hopfit("pack", "survey.csv.gz", "--drop", "id", "--out", "1.hpk")
        self.hopfit("pack", "-", "--drop", "id", "--out", "2.hpk", stdin=self.csv.read_text())
        self.assertEqual((self.tmp / "1.hpk").read_bytes(), (self.tmp / "2.hpk").read_bytes())
        self.assertEqual(sorted(os.listdir(self.tmp)), ["1.hpk", "2.hpk", "survey.csv", "survey.csv.gz"])

    def test_only_the_columns_in_use_are_read_and_checked(self):
        self.hopfit("pack", self.csv, "--drop", "id", "--out", "survey.hpk")
        damaged = bytearray((self.tmp / "survey.hpk").read_bytes())
        damaged[40] ^= 1  # in column a
        (self.tmp / "survey.hpk").write_bytes(damaged)
        self.assertEqual(self.fit("survey.hpk", "--formula", "b*c"), self.fit(self.csv, "--formula", "b*c"))
        self.assert_refused("fit", "survey.hpk", *LATTICE, "--out", "bad", ranks=2, naming="damaged")

    def test_a_packed_file_is_recognised_where_it_cannot_be_read(self):
        self.hopfit("pack", self.csv, "--drop", "id", "--out", "x.hpk")
        with open(self.tmp / "x.hpk", "rb") as packed:
            piped = support.finish(support.start("fit", "-", *LATTICE, "--out", "m", cwd=self.tmp, stdin=packed))
        self.assertEqual(piped.returncode, 2)
        self.assertIn("standard input holds packed data", piped.stderr)
        self.assert_refused("query", "x.hpk", naming="packed data")

    def test_nothing_is_lost_or_ignored(self):
        notes = self.write("notes.txt", "mine")
        self.assert_refused("pack", self.csv, "--out", self.csv, "--force", naming="destroy an input")
        self.assert_refused("pack", self.csv, "--drop", "id", "--count", "w", "--out", notes, naming="--force")
        self.assert_refused("pack", self.csv, "--out", "absent/x.hpk", naming="absent/x.hpk")
        self.assert_refused("pack", self.csv, "--drop", "w", "--out", "x.hpk", naming="'id'")
        self.assertEqual(sorted(os.listdir(self.tmp)), ["notes.txt", "survey.csv"])
        self.hopfit("pack", self.csv, "--drop", "id", "--count", "w", "--out", "x.hpk")
        for option, value in (("--na", "x"), ("--count", "c"), ("--drop", "w")):
            self.assert_refused("fit", "x.hpk", *LATTICE, option, value, "--out", "m", naming="hopfit pack")


if __name__ == "__main__":
    support.main()
