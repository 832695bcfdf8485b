"""--force replaces what hopfit wrote in a model folder, and never a file of the user's."""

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


if __name__ == "__main__":
    support.main()
