"""hopfit replaces what it wrote, and a slip of --out loses no file of the user's."""

import os
import subprocess

import support

SIMULATE = ("simulate", "--lattice", "2x2", "--rows", 200, "--seed", 1, "--out", "m", "--force")
LEARN = ("learn", support.ROCHDALE[0], "--out", "m", "--force")
FIT = ("fit", *support.ROCHDALE, "--out", "m", "--force")


class OwnFiles(support.ProgramTest):
    def test_added_and_edited_files_are_not_overwritten(self):
        for first, name, second in ((FIT, "data.csv", SIMULATE), (SIMULATE, "data.csv", SIMULATE),
                                    (LEARN, "model.txt", LEARN), (FIT, "bootstrap.csv", (*LEARN, "--bootstrap", 2))):
            self.hopfit(*first)
            mine = self.write(f"m/{name}", "mine")
            self.assert_refused(*second, naming=name)
            self.assertEqual(mine.read_text(), "mine")
            mine.unlink()

    def test_only_hopfits_own_selection_files_end_with_their_model(self):
        self.hopfit(*LEARN)
        mine = self.write("m/validation.csv", "held-out rows")
        self.hopfit(*FIT)
        self.assertEqual(mine.read_text(), "held-out rows")
        self.assertFalse((self.tmp / "m/evidence.csv").exists())

    def test_commands_can_follow_each_other_in_one_folder(self):
        for command in (SIMULATE, SIMULATE, FIT, LEARN, LEARN, FIT, SIMULATE):
            self.hopfit(*command)
        self.assertEqual(len(support.read_csv(self.tmp / "m/data.csv")), 200)


class SingleFiles(support.ProgramTest):
    DATA = "m/data.csv"
    WRITERS = (("sample", "m", "--rows", 9, "--out"), ("impute", "m", DATA, "--out"), ("fitted", "m", DATA, "--out"),
               ("score", "m", DATA, "--per-row"), ("export", "m", "--out"), ("report", "m", "--out"),
               ("pack", DATA, "--out"))

    def setUp(self):
        super().setUp()
        self.hopfit(*SIMULATE)
        try:
            os.setxattr(self.tmp, "user.trial", b"")
        except OSError:
            self.skipTest("this file system has no extended attributes")

    def test_a_command_replaces_its_own_output_and_no_other(self):
        out = self.write("out.csv", "V1,V2,V3,V4\n0,1,0,1\n")
        for command in self.WRITERS:
            before = out.read_bytes()
            self.assert_refused(*command, out, naming="--force")
            self.assertEqual(out.read_bytes(), before)
            self.hopfit(*command, out, "--force")
            self.hopfit(*command, out)
            os.removexattr(out, "user.hopfit")  # as a copy does
            self.hopfit(*command, out)
        self.assertEqual(sorted(os.listdir(self.tmp)), ["m", "out.csv"])

    def test_edited_output_and_the_files_of_a_model_are_kept(self):
        sample = self.WRITERS[0]
        self.hopfit(*sample, self.write("rows.csv", ""))
        self.hopfit(*sample, (self.tmp / "rows.csv").rename(self.tmp / "moved.csv"), "--seed", 2)
        self.hopfit(*sample, "rows.csv")
        self.write("rows.csv", "edited")
        for name in ("rows.csv", self.DATA, "m/model.txt"):
            self.assert_refused(*sample, name, naming="--force")


class WithoutAttributes(support.ProgramTest):
    def test_every_replaced_file_is_kept(self):
        self.write("mock.c", "#include <errno.h>\nlong getxattr() { errno = ENOTSUP; return -1; }\n")
        subprocess.run(["cc", "-shared", "-fPIC", "-o", "mock.so", "mock.c"], cwd=self.tmp, check=True)
        self.hopfit(*SIMULATE)
        self.write("out.csv", "mine")
        for seed in (1, 2):
            self.hopfit("sample", "m", "--rows", 50, "--seed", seed, "--out", "out.csv",
                        env={"LD_PRELOAD": str(self.tmp / "mock.so")})
        self.assertEqual((self.tmp / "out.csv.~1~").read_text(), "mine")
        self.assertEqual(len({path.read_text() for path in self.tmp.glob("out.csv*")}), 3)


if __name__ == "__main__":
    support.main()
