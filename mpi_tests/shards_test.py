"""The steps beyond the regions' fits give the same bytes alone, on threads and on ranks. Each case is just large
enough to be sent to other ranks."""

import support

LATTICE = ("--lattice", "24x24")


class Shards(support.ProgramTest):
    def assert_same_anywhere(self, *command, out="--out", file="out"):
        results = set()
        for threads, ranks in ((1, 0), (3, 0), (1, 3)):
            self.hopfit(*command, out, "out", "--force", "--threads", threads, ranks=ranks)
            results.add((self.tmp / file).read_bytes())
        self.assertEqual(len(results), 1, command)

    def test_joint_pseudo(self):
        self.hopfit("simulate", "--lattice", "12x12", "--levels", 3, "--rows", 20000, "--out", "truth")
        self.assert_same_anywhere("fit", "truth/data.csv", "--lattice", "12x12", "--method", "joint-pseudo",
                                  file="out/parameters.csv")

    def test_the_pieces_of_exact(self):
        self.hopfit("simulate", "--lattice", "2x300", "--levels", 4, "--rows", 2000, "--out", "truth")
        self.assert_same_anywhere("fit", "truth/data.csv", "--lattice", "2x300", "--method", "exact",
                                  file="out/parameters.csv")

    def test_sampling_scoring_and_imputing(self):
        self.hopfit("simulate", *LATTICE, "--rows", 2100, "--out", "truth")
        self.hopfit("fit", "truth/data.csv", *LATTICE, "--method", "pseudo", "--out", "model")
        header, *rows = (line.split(",") for line in (self.tmp / "truth/data.csv").read_text().splitlines())
        holed = [["" if (7 * r + c * c) % 11 == 0 else cell for c, cell in enumerate(row)]
                 for r, row in enumerate(rows)]
        self.write("holed.csv", "".join(",".join(row) + "\n" for row in (header, *holed)))
        self.assert_same_anywhere("sample", "model", "--rows", 2100, "--sweeps", 200, "--memory", 0.001)
        self.assert_same_anywhere("score", "model", "holed.csv", "--memory", 0.001, out="--per-row")
        self.assert_same_anywhere("impute", "model", "holed.csv", "--draw")


if __name__ == "__main__":
    support.main()
