"""Alignments, and what is made of their models. Expected values come from numpy, and from plmc's answers."""

import gzip
import itertools
import json
import unittest
from xml.etree import ElementTree

import numpy as np

import support
from support import needs_shared, read_csv, read_run

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
PROTEINS = support.SHARED / "data" / "protein"
SITES = 9


def simulated(rows=240, letters="ADEKLW"):
    """The eighth site mostly follows the first. Some sequences are repeated, and all but the first have gaps."""
    random = np.random.default_rng(1)
    codes = random.integers(0, len(letters), (rows, SITES))
    codes[:, 7] = np.where(random.random(rows) < 0.8, (codes[:, 0] + 1) % len(letters), codes[:, 7])
    text = np.array(list(letters))[codes]
    text[1:][random.random((rows - 1, SITES)) < 0.05] = "-"
    sequences = ["".join(row) for row in text]
    return sequences + sequences[5:25]


def fasta(sequences, first="query/11-19"):
    return "".join(f">{f's{s}' if s else first} a remark\n{text}\n" for s, text in enumerate(sequences))


class Potts:
    """A model folder's arrays, and the definitions written out plainly."""

    def __init__(self, folder):
        self.run = read_run(folder)
        self.letters = self.run["sites"]["letters"]
        self.fields = np.load(folder / "fields.npy").astype(float)
        self.tables = np.load(folder / "couplings.npy").astype(float)
        sites, levels = self.fields.shape
        self.pairs = np.triu_indices(sites, 1)
        full = np.zeros((sites, sites, levels, levels))
        full[self.pairs] = self.tables
        self.full = (full + full.transpose(1, 0, 3, 2)).transpose(0, 2, 1, 3)

    def indicators(self, sequences):
        return (np.array([list(text) for text in sequences])[:, :, None] == np.array(list(self.letters))) * 1.0

    def log_weights(self, sequences):
        x = self.indicators(sequences)
        return (x * (self.fields + np.tensordot(x, self.full) / 2)).sum((1, 2))

    def log_conditionals(self, sequences):
        logits = self.fields + np.tensordot(self.indicators(sequences), self.full)
        return logits - np.log(np.exp(logits).sum(2, keepdims=True))

    def pseudo(self, sequences):
        return (self.indicators(sequences) * self.log_conditionals(sequences)).sum((1, 2))

    def objective(self, sequences, weights, ridge):
        return -weights @ self.pseudo(sequences) + 0.01 * (self.fields**2).sum() + ridge * (self.tables**2).sum()

    def contacts(self):
        norms = np.sqrt((self.full**2).sum((1, 3)))
        means = norms.sum(1) / (len(norms) - 1)
        return norms - np.outer(means, means) / means.mean()


def neighbours(sequences):
    letters = np.array([list(text) for text in sequences])
    return ((letters[:, None] == letters).mean(2) >= 0.8).sum(1)


def mutated(text, mutant, start):
    for change in mutant.replace(":", ",").split(","):
        at = int(change[1:-1]) - start
        text = text[:at] + change[-1] + text[at + 1:]
    return text


class FamilyTest(support.ProgramTest):
    sequences = simulated()

    def fit(self, text=None, *options, out="m", name="a.fasta"):
        self.write(name, fasta(self.sequences) if text is None else text)
        self.printed = self.hopfit("couplings", name, "--out", out, "--force", *options).stdout
        return Potts(self.tmp / out)

    def effects(self, *options):
        self.hopfit("mutants", "m", "--out", "e.csv", *options)
        return {row["mutant"]: float(row["effect"].replace("NA", "nan")) for row in read_csv(self.tmp / "e.csv")}


class Fitting(FamilyTest):
    def test_objective_and_contacts_are_plmcs(self):
        weights = 1 / neighbours(self.sequences)
        for gaps, letters in (("ignore", AMINO_ACIDS), ("level", "-" + AMINO_ACIDS)):
            model = self.fit(None, "--gaps", gaps)
            ridge = 0.01 * (len(letters) - 1) * (SITES - 1)
            self.assertEqual(model.letters, letters)
            self.assertAlmostEqual(model.run["coupling_ridge"], ridge)
            self.assertAlmostEqual(model.run["effective_sequences"], weights.sum())
            self.assertAlmostEqual(model.run["objective"] / model.objective(self.sequences, weights, ridge), 1, 5)
            rows = read_csv(self.tmp / "m" / "contacts.csv")
            self.assertEqual((list(rows[0]), rows[0]["i"], rows[0]["j"]), (["i", "j", "score"], "1", "8"))
            scores = [float(row["score"]) for row in rows]
            self.assertEqual(scores, sorted(scores, reverse=True))
            expected = [model.contacts()[int(row["i"]) - 1, int(row["j"]) - 1] for row in rows]
            np.testing.assert_allclose(scores, expected, atol=1e-9)
            self.assertEqual(len(rows), SITES * (SITES - 1) // 2)

    def test_the_gradient_vanishes(self):
        model = self.fit(None, "--equal-weights", "--coupling-ridge", 3, "--tolerance", 1e-7)
        x = model.indicators(self.sequences)
        residuals = x.sum(2, keepdims=True) * np.exp(model.log_conditionals(self.sequences)) - x
        one_way = np.tensordot(residuals, x, (0, 0)).transpose(0, 2, 1, 3)
        gradient = (one_way + one_way.transpose(1, 0, 3, 2))[model.pairs] + 2 * 3 * model.tables
        self.assertLess(abs(gradient).max(), 0.01 * abs(2 * 3 * model.tables).max())

    def test_ranks_give_the_same_bytes_and_a_finished_run_resumes(self):
        self.fit()
        self.hopfit("couplings", "a.fasta", "--out", "n", ranks=2)
        for name in ("couplings.npy", "contacts.csv"):
            self.assertEqual((self.tmp / "m" / name).read_bytes(), (self.tmp / "n" / name).read_bytes())
        self.hopfit("couplings", "a.fasta", "--out", "n", "--resume")
        self.assert_refused("couplings", "a.fasta", "--out", "n", "--resume", "--gaps", "level", naming="--gaps")
        self.assert_refused("couplings", "a.fasta", "--out", "n", naming="--force")

    def test_an_unsettled_fit_says_so_wherever_it_is_used(self):
        self.write("a.fasta", fasta(self.sequences))
        done = self.hopfit("couplings", "a.fasta", "--focus", "query", "--max-iterations", 1, "--out", "m", code=1)
        self.assertIn("not settled", done.stderr)
        self.assertIn("not settled", self.hopfit("mutants", "m", "--out", "e.csv").stderr)

    def test_either_kind_of_model_replaces_the_other(self):
        self.hopfit("fit", *support.ROCHDALE, "--out", "m")
        self.assertEqual(read_run(self.tmp / "m")["format"], 1)
        self.assert_refused("mutants", "m", "--out", "e.csv", naming="hopfit couplings")
        self.assert_refused("export", "m", "--out", "m.params", naming="hopfit couplings")
        self.assertEqual(self.fit().run["format"], 2)
        self.assertFalse((self.tmp / "m" / "parameters.csv").exists())
        self.hopfit("fit", *support.ROCHDALE, "--out", "m", "--force")
        self.assertEqual(list((self.tmp / "m").glob("*.npy")) + list((self.tmp / "m").glob("contacts*")), [])


class Reading(FamilyTest):
    def forms(self):
        inserted = [text[:4] + "kl"[:s % 3] + text[4:] for s, text in enumerate(self.sequences)]
        padded = [text[:4] + "kl"[:s % 3].ljust(2, ".") + text[4:] for s, text in enumerate(self.sequences)]

        def stockholm(sequences, reference=""):
            blocks = ["".join(f"s{s}  {text[part]}\n#=GR s{s} PP {'9' * len(text[part])}\n"
                              for s, text in enumerate(sequences)) + (reference and f"#=GC RF {reference[part]}\n")
                      for part in (slice(5), slice(5, None))]
            return "# STOCKHOLM 1.0\n#=GF ID family\n\n" + "\n".join(blocks) + "//\n"

        return {
            "wrapped": fasta(text[:5] + "\n" + text[5:] + "\n" for text in self.sequences).replace("\n", "\r\n"),
            "small": fasta(text.lower() for text in self.sequences),
            "dots": fasta(text.replace("-", ".") for text in self.sequences),
            "a2m": fasta(padded),
            "a3m": "#9\t1\n>ss_pred\nCCHHHHCCC\n>ss_conf\n987654321\n" + fasta(inserted) + "\0",
            "bare": "\n".join(self.sequences),
            "pfam": stockholm(padded),
            "reference": stockholm([text.upper().replace(".", "-") for text in padded], "xxxx..xxxxx"),
        }

    def test_every_form_gives_one_model(self):
        expected = self.fit().tables
        for form, text in self.forms().items():
            with self.subTest(form):
                np.testing.assert_array_equal(self.fit(text).tables, expected)
        (self.tmp / "a.gz").write_bytes(gzip.compress(self.forms()["pfam"].encode()))
        self.hopfit("couplings", "a.gz", "--out", "zipped")
        self.hopfit("couplings", "-", "--out", "piped", stdin=self.forms()["a3m"])
        for folder in ("zipped", "piped"):
            np.testing.assert_array_equal(Potts(self.tmp / folder).tables, expected)

    def test_the_focus_chooses_and_numbers_the_sites(self):
        expected = self.fit().tables
        wider = [text[:2] + ("k--" if s == 0 else ".WW") + text[2:] for s, text in enumerate(self.sequences)]
        np.testing.assert_array_equal(self.fit(fasta(wider, "query/11-20"), "--focus", "query").tables, expected)
        best = read_csv(self.tmp / "m" / "contacts.csv")[0]
        self.assertEqual([best[key] for key in ("i", "j", "position_i", "position_j")], ["1", "8", "11", "19"])
        self.assertIn(f"{self.sequences[0][0]}11", self.printed)
        self.assertEqual({int(name[1:-1]) for name in self.effects()}, {11, 12, *range(14, 21)})
        self.write("list", "K13A\n")
        self.assertTrue(np.isnan(self.effects("--list", "list")["K13A"]))
        singles = self.effects()
        for text in (wider[0], self.sequences[0], wider[0].upper().replace("-", "")):
            self.write("own", text)
            self.assertEqual(self.effects("--sequence", "own"), singles)

    def test_a_focus_with_as_many_insertions_as_gaps(self):
        wider = ["mk" + text + "--" if s == 0 else text + "WW" for s, text in enumerate(self.sequences)]
        model = self.fit(fasta(wider, "query/11-21"), "--focus", "query")
        own, singles = self.sequences[0], self.effects()
        for text in ("MK" + own, own + "--", own + "WW", wider[0]):
            self.write("own", text)
            self.assertEqual(self.effects("--sequence", "own"), singles)
            self.hopfit("score", "m", "own", "--per-row", "s.csv")
            self.assertAlmostEqual(float(read_csv(self.tmp / "s.csv")[0]["log_weight"]), model.log_weights([own])[0])
        self.write("own", "CFGHIMNPQRS")
        self.assert_refused("mutants", "m", "--sequence", "own", "--out", "e.csv", naming="do not tell which")

    def test_the_old_letter_is_checked_where_there_is_no_site(self):
        self.fit(fasta(["m" + self.sequences[0], *self.sequences[1:]], "query/11-20"), "--focus", "query")
        self.write("list", "W11A\n")
        self.assert_refused("mutants", "m", "--list", "list", "--out", "e.csv", naming="has M at 11")
        self.write("own", "W" + self.sequences[0])
        self.assertTrue(np.isnan(self.effects("--list", "list", "--sequence", "own")["W11A"]))
        self.write("own", "Y" + self.sequences[0])
        self.assert_refused("mutants", "m", "--list", "list", "--sequence", "own", "--out", "e.csv", naming="Y at 11")

    def test_a_range_of_another_length_numbers_nothing(self):
        self.write("a.fasta", fasta(self.sequences, "query/11-25"))
        done = self.hopfit("couplings", "a.fasta", "--focus", "query", "--out", "m")
        self.assertIn("spans 15 residues, but its row has 9", done.stderr)
        self.assertEqual(read_run(self.tmp / "m")["sites"]["positions"], list(range(1, 10)))

    def test_nucleotides(self):
        rna = simulated(letters="ACGU")
        model = self.fit(fasta(rna))
        self.assertEqual((model.letters, model.run["coupling_ridge"]), ("ACGU", 0.24))
        dna = fasta(text.replace("U", "T") for text in rna)
        for options, letters in (((), "ACGT"), (("--alphabet", "rna"), "ACGU")):
            other = self.fit(dna, *options)
            self.assertEqual(other.letters, letters)
            np.testing.assert_array_equal(other.tables, model.tables)
        self.assertEqual(self.fit(dna, "--alphabet", "protein").letters, AMINO_ACIDS)

    def test_sequences_with_unknown_letters_are_dropped_and_named(self):
        expected = self.fit().tables
        model = self.fit(fasta(self.sequences) + ">odd\nADEKLWADX\n>stop\nADEKLWAD*\n")
        np.testing.assert_array_equal(model.tables, expected)
        self.assertIn("Dropped 2 of 262 sequences for unknown letters: 'X' in 'odd' (number 261), '*' in 'stop'",
                      self.printed)

    def test_refusals(self):
        sound = ">a1\nADEK\n>a2\nADEW\n"
        for text, options, naming in (
            ("", (), "a.fasta is empty"),
            (">short\nADE\n" + sound, (), "'short' (number 1) has 3 columns, where 'a1' (number 2) has 4"),
            (sound + ">none\n", (), "'none' (number 3) has 0 columns"),
            (sound + ">b\nADkkEK\n>c\nAkDE\n", (), "'c' (number 4) has 3 columns without its small letters"),
            (">a\nADXK\n", (), "'X' in 'a'"),
            (">a\n----\n>b\n....\n", (), "only gaps"),
            (">a\nADEK\n", (), "only one sequence"),
            (">a\nADEK\n>b\nADEK\n>c\nADXW\n", (), "only one distinct sequence without unknown letters"),
            (">a\nW\n", (), "at least two"),
            ("a,b\n1,2\n", (), "line 1: 'a,b' is not part of an alignment"),
            ("# STOCKHOLM 1.0\na ADEK\n", (), "cut short"),
            ("# STOCKHOLM 1.0\na ADEK\n//\n# STOCKHOLM 1.0\n", (), "line 4"),
            ("# STOCKHOLM 1.0\na ADE\n#=GC RF xxxx\n//\n", (), "'a' has 3 columns"),
            (sound, ("--focus", "b"), "no sequence 'b'"),
            (sound, ("--focus", "a"), "begins the names of 2 sequences"),
            (sound + ">x/5-8\nADXK\n", ("--focus", "x"), "'X' at position 7"),
            (sound, ("--identity", 80), "--identity is 80"),
            (sound, ("--coupling-ridge", 0), "--coupling-ridge is 0"),
        ):
            with self.subTest(naming):
                self.write("a.fasta", text)
                self.assert_refused("couplings", "a.fasta", "--out", "m", *options, naming=naming)
                self.assertEqual([path.name for path in self.tmp.iterdir()], ["a.fasta"])

    def test_a_damaged_folder_is_refused(self):
        model = self.fit(None, "--focus", "query")
        path, singles = self.tmp / "m" / "couplings.npy", self.effects()
        np.save(path, model.tables.astype(np.float32))
        self.assertEqual(self.effects(), singles)
        for damage in (lambda: path.write_bytes(path.read_bytes()[:-4]), lambda: np.save(path, model.tables),
                       lambda: np.save(path, np.full_like(model.tables, np.nan, np.float32)), path.unlink):
            damage()
            self.assert_refused("mutants", "m", "--out", "e.csv", naming="couplings.npy")
        self.write("m/run.json", '{"format": 3}')
        self.assert_refused("query", "m", naming="has format 3")


class Using(FamilyTest):
    def assert_effects(self, model, effects, text, start):
        expected = model.log_weights([mutated(text, name, start) for name in effects]) - model.log_weights([text])
        np.testing.assert_allclose(list(effects.values()), expected, atol=1e-9)

    def test_single_mutants(self):
        model = self.fit(None, "--focus", "query")
        effects = self.effects()
        self.assertEqual(len(effects), SITES * 19)
        self.assert_effects(model, effects, self.sequences[0], 11)
        gapped = next(text for text in self.sequences if text.count("-") == 1)
        self.write("own.fasta", f">own\n{gapped}\n")
        effects = self.effects("--sequence", "own.fasta")
        self.assertEqual(len(effects), (SITES - 1) * 19)
        self.assert_effects(model, effects, gapped, 11)

    def test_listed_mutants(self):
        model = self.fit()
        self.assert_refused("mutants", "m", "--out", "e.csv", naming="--sequence")
        self.write("own", "ADEKLWAD-\n")
        names = ["A1Y", "D8K,A1E", "A1D:E3C:D8E", "K4K"]
        for text in ("\n".join(names), "# a scan\nmutant\n" + "\n".join(names),
                     "value,mutant\n" + "".join(f'1,"{name}"\n' for name in names),
                     "mutant;value\n" + "".join(f"{name};0.5\n" for name in names)):
            self.write("list", text)
            effects = self.effects("--sequence", "own", "--list", "list")
            self.assertEqual(list(effects), names)
            self.assert_effects(model, effects, "ADEKLWAD-", 1)
        for name, naming in (("D1Y", "has A at 1"), ("A10Y", "from 1 to 9"), ("A1Y,A1C", "twice"), ("A1X", "not among"),
                             ("A1-", "not among"), ("A9C", "a gap"), ("Ala1Gly", "not of the form")):
            self.write("list", name)
            self.assert_refused("mutants", "m", "--sequence", "own", "--list", "list", "--out", "e.csv", naming=naming)
        self.write("own", "ADEK")
        self.assert_refused("mutants", "m", "--sequence", "own", "--out", "e.csv", naming="the model has 9 sites")

    def test_score_of_an_alignment_and_of_a_table(self):
        model = self.fit()
        self.write("b.fasta", fasta(["X" * SITES, *self.sequences]))
        self.write("b.csv", "\n".join(map(",".join, [[f"site{i + 1}" for i in range(SITES)], *self.sequences])))
        for name, skipped in (("b.fasta", 1), ("b.csv", 0)):
            means = json.loads(self.hopfit("score", "m", name, "--json", "--per-row", "s.csv").stdout)
            self.assertAlmostEqual(means["mean_pseudo_log_likelihood"], model.pseudo(self.sequences).mean())
            rows = read_csv(self.tmp / "s.csv")
            self.assertEqual([row["log_weight"] for row in rows[:skipped]], ["NA"] * skipped)
            for column, expected in (("pseudo_log_likelihood", model.pseudo), ("log_weight", model.log_weights)):
                np.testing.assert_allclose([float(row[column]) for row in rows[skipped:]], expected(self.sequences))

    def test_the_report_is_a_contact_map(self):
        self.fit(fasta(self.sequences, "<b>&/11-19"), "--focus", "<b>&")
        self.hopfit("report", "m", "--out", "m.html")
        page = (self.tmp / "m.html").read_text(encoding="utf-8")
        self.assertIn("1 pair of distant sites stands out", page)
        self.assertNotIn("<b>&/", page)
        self.assert_refused("report", "m", "--data", "a.fasta", "--out", "m.html", naming="hopfit score")
        self.hopfit("export", "m", "--out", "m.svg")
        figure = ElementTree.parse(self.tmp / "m.svg")
        best = figure.findall("{*}g")[-1]
        self.assertIn(f"{self.sequences[0][0]}11 × {self.sequences[0][7]}18", best.findtext("{*}title"))
        ticks = {text.text: text.get("x") for text in figure.findall("{*}text[@text-anchor='middle']")}
        self.assertEqual([dot.get("cx") for dot in best.findall("{*}circle")], [ticks["11"], ticks["18"]])

    def test_plmcs_files(self):
        model = self.fit(fasta(self.sequences) + ">odd\nADEKLWADX\n", "--focus", "query")
        self.hopfit("export", "m", "--out", "m.params")
        counts, x = neighbours(self.sequences), model.indicators(self.sequences)
        singles = np.tensordot(1 / counts, x, 1)
        pairs = np.einsum("s,sia,sjb->ijab", 1 / counts, x, x)[model.pairs]
        with open(self.tmp / "m.params", "rb") as file:
            for kind, expected in (
                ("i4", [SITES, 20, len(counts), 1, model.run["iterations"]]),
                ("f4", [0.2, 0.01, 1.52, 0, (1 / counts).sum()]), ("u1", list(AMINO_ACIDS.encode())),
                ("f4", [*counts, 0]), ("u1", list(self.sequences[0].encode())), ("i4", range(11, 20)),
                ("f4", singles / singles.sum(1, keepdims=True)), ("f4", model.fields),
                ("f4", pairs / pairs.sum((1, 2), keepdims=True)), ("f4", model.tables),
            ):
                np.testing.assert_allclose(np.fromfile(file, kind, np.size(expected)), np.ravel(expected), rtol=1e-6)
            self.assertEqual(file.read(), b"")
        self.hopfit("export", "m", "--format", "couplings", "--out", "ECs.txt")
        focus, scores = self.sequences[0], model.contacts()
        self.assertEqual((self.tmp / "ECs.txt").read_text().splitlines(),
                         [f"{i + 11} {focus[i]} {j + 11} {focus[j]} 0 {scores[i, j]:f}" for i, j in zip(*model.pairs)])


class SmallEnoughToEnumerate(FamilyTest):
    sequences = [text[0] + text[1:3] + text[7] for text in simulated(letters="ACGU")]
    states = ["".join(state) for state in itertools.product("ACGU", repeat=4)]

    def test_query(self):
        model = self.fit(None, "--equal-weights")
        weights = np.exp(model.log_weights(self.states)) * [state[0] == "C" for state in self.states]
        answer = json.loads(self.hopfit("query", "m", "--given", "site1=C", "--joint", "site4", "--json").stdout)
        np.testing.assert_allclose([cell["probability"] for cell in answer["joint"]],
                                   weights @ model.indicators(self.states)[:, 3] / weights.sum())
        self.assertAlmostEqual(answer["log_z"], np.log(weights.sum()))

    def test_impute_takes_a_table(self):
        self.fit(None, "--equal-weights")
        self.assert_refused("impute", "m", "a.fasta", "--out", "f.csv", naming="takes a table")
        self.write("b.csv", "site1,site2,site3,site4\nC,A,A,\n")
        self.hopfit("impute", "m", "b.csv", "--out", "f.csv")
        self.assertEqual(read_csv(self.tmp / "f.csv")[0]["site4"], "G")

    def test_sample(self):
        model = self.fit(None, "--equal-weights")
        for given, first in (((), "ACGU"), (("--given", "site1=C"), "C")):
            done = self.hopfit("sample", "m", "--rows", 4000, "--out", "s.fasta", *given)
            self.assertIn("--refine", done.stderr)
            drawn = model.indicators((self.tmp / "s.fasta").read_text().splitlines()[1::2])
            weights = np.exp(model.log_weights(self.states)) * [state[0] in first for state in self.states]
            x = model.indicators(self.states)
            np.testing.assert_allclose(np.einsum("sia,sjb->iajb", drawn, drawn) / 4000,
                                       np.einsum("s,sia,sjb->iajb", weights / weights.sum(), x, x), atol=0.035)

    def test_refinement(self):
        model = self.fit(None, "--equal-weights", "--refine")
        expected = model.objective(self.sequences, np.ones(len(self.sequences)), 0.09)
        self.assertAlmostEqual(model.run["objective"] / expected, 1)
        self.assertEqual(self.hopfit("sample", "m", "--rows", 10, "--out", "s.csv").stderr, "")
        self.assertEqual(list(read_csv(self.tmp / "s.csv")[0]), ["site1", "site2", "site3", "site4"])


@needs_shared
@unittest.skipUnless(PROTEINS.is_dir(), f"the families are not in {PROTEINS}")
class RealFamilies(FamilyTest):
    def test_pdz_against_plmc_and_a_scan(self):
        self.hopfit("couplings", PROTEINS / "PDZ5.fasta.gz", "--out", "m")
        self.assertTrue(125_760 < read_run(self.tmp / "m")["objective"] <= 125_817.3)
        self.hopfit("export", "m", "--format", "couplings", "--out", "ECs.txt")
        ours, theirs = (np.loadtxt(path, usecols=(0, 2, 5))
                        for path in (self.tmp / "ECs.txt", PROTEINS / "PDZ5.plmc.couplings.txt.gz"))
        np.testing.assert_array_equal(ours[:, :2], theirs[:, :2])
        self.assertGreater(np.corrcoef(ours[:, 2], theirs[:, 2])[0, 1], 0.98)
        effects = self.effects("--sequence", PROTEINS / "PDZ5.wildtype.txt")
        scan = np.loadtxt(PROTEINS / "PDZ5.scan.csv.gz", str, delimiter=",", skiprows=1)
        both = [(effects.get(name[0] + column + name[-1], 0), float(effect)) for name, column, effect in scan]
        self.assertGreater(np.corrcoef(np.argsort(np.argsort(both, 0), 0).T)[0, 1], 0.52)

    def test_no_pair_stands_out_once_the_columns_are_shuffled(self):
        lines = gzip.decompress((PROTEINS / "RF00162.fasta.gz").read_bytes()).decode().split()[1:1000:2]
        letters = np.random.default_rng(1).permuted([list(line) for line in lines], axis=0)
        self.fit("\n".join(map("".join, letters)))
        self.assertIn("No pair", self.hopfit("report", "m", "--out", "m.html").stdout)

    def test_a_riboswitch_pairs_its_bases(self):
        self.hopfit("couplings", PROTEINS / "RF00162.fasta.gz", "--out", "m")
        model = Potts(self.tmp / "m")
        for row in read_csv(self.tmp / "m" / "contacts.csv")[:10]:
            table = model.full[int(row["i"]) - 1, :, int(row["j"]) - 1]
            self.assertGreater(np.trace(table[::-1]), 0, "A with U, and C with G")


if __name__ == "__main__":
    support.main()
