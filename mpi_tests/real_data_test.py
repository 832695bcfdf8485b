"""The default fit on sparse, lopsided and incomplete real data, judged on held-out rows."""

import collections
import csv
import gzip
import json
import math
import random

import support

DATA = support.SHARED / "data"


def read_rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", newline="") as file:
        return list(csv.reader(file))


@support.needs_shared
class HeldOutRows(support.ProgramTest):
    def save(self, name, rows):
        with open(self.tmp / name, "w", newline="") as file:
            csv.writer(file).writerows(rows)

    def split(self, path, columns=slice(None)):
        """A random fifth is held out, less the rows with a level that training lacks."""
        header, *rows = (row[columns] for row in read_rows(path))
        random.Random(1).shuffle(rows)
        train, test = rows[len(rows) // 5:], rows[:len(rows) // 5]
        seen = [set(column) | {"NA"} for column in zip(*train)]
        return header, train, [row for row in test if all(map(set.__contains__, seen, row))]

    def loss(self, header, train, test, *model):
        """The conditional log-loss for each observed value, which must beat that of independence."""
        self.save("train.csv", [header, *train])
        self.save("test.csv", [header, *test])
        self.summary = self.hopfit("fit", "train.csv", *model, "--out", "m").stdout
        self.fitted = support.read_parameters(self.tmp / "m")
        self.assertTrue(all(math.isfinite(p.estimate) for p in self.fitted.values()))
        score = json.loads(self.hopfit("score", "m", "test.csv", "--json").stdout)
        counts = [collections.Counter(value for value in column if value != "NA") for column in zip(*train)]
        alone = [-math.log(count[value] / count.total())
                 for row in test for count, value in zip(counts, row) if value != "NA"]
        loss = -score["mean_pseudo_log_likelihood"] * score["rows"] / len(alone)
        print(f"held-out loss {loss:.4f}; independence {sum(alone) / len(alone):.4f}", end=" ")
        self.assertLess(loss, 0.98 * sum(alone) / len(alone))
        return loss

    def test_usps_marks_the_four_edges_with_an_empty_cell(self):
        header, *train = read_rows(DATA / "wide/usps/train.csv")
        self.loss(header, train, read_rows(DATA / "wide/usps/test.csv")[1:], "--lattice", "16x16")
        self.assertEqual({term for (term, _), p in self.fitted.items() if p.status != "ok" and ":" in term},
                         {"r02c01:r02c02", "r05c15:r05c16", "r15c01:r16c01", "r16c01:r16c02"})

    def test_senate_has_no_complete_row(self):
        self.assertLess(self.loss(*self.split(DATA / "wide/senate109/data.csv"), "--formula", ".^2"), 0.20)
        self.assertIn("stochastic EM", self.summary)

    def test_the_senates_model_has_its_pairs_margins(self):
        """Its modes, the parties' ways to agree and differ, leak into each other. Two-hop is 0.28 off."""
        def agreement(path, edges):
            header, *rows = read_rows(path)
            votes = dict(zip(header, zip(*rows)))
            pairs = {edge: [pair for pair in zip(*map(votes.get, edge)) if "NA" not in pair] for edge in edges}
            return {edge: own.count(("yea", "yea")) / len(own) for edge, own in pairs.items() if len(own) > 550}

        data = DATA / "wide/senate109/data.csv"
        for seed in (2, 3, 6):
            self.hopfit("learn", data, "--seed", seed, "--out", "m", "--force")
            self.assertIn("exact", self.hopfit("sample", "m", "--rows", 8000, "--out", "drawn.csv", "--force").stdout)
            observed = agreement(data, [tuple(row[:2]) for row in read_rows(self.tmp / "m/edges.csv")[1:]])
            fitted = agreement(self.tmp / "drawn.csv", observed)
            self.assertLess(max(abs(fitted[edge] - share) for edge, share in observed.items()), 0.06, seed)

    def test_bfi_within_its_five_traits(self):
        header, train, test = self.split(DATA / "wide/bfi/data.csv", slice(1, 26))
        edges = "".join(f"{a},{b}\n" for a in header for b in header if a < b and a[0] == b[0])
        self.loss(header, train, test, "--model", self.write("model.txt", edges))

    def test_dhfr_as_a_chain(self):
        header, train, test = self.split(DATA / "wide/dhfr/data.csv")
        edges = "".join(f"{a},{b}\n" for a, b in zip(header, header[1:]))
        self.loss(header, train, test, "--model", self.write("model.txt", edges))

    def jester_loss(self, rows):
        train, test = (read_rows(DATA / f"density/jester/jester.{part}.data.gz") for part in ["train", "test"])
        return self.loss([f"j{i}" for i in range(100)], train[:rows], test, "--formula", ".^2")

    def test_jester_with_all_pairs(self):
        self.assertLess(self.jester_loss(9000), 0.50)

    def test_jester_from_500_rows(self):
        self.assertLess(self.jester_loss(500), 0.55)
        self.assertIn("Safeguard: a prior", self.summary)


if __name__ == "__main__":
    support.main()
