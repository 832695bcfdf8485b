"""Models of alignments."""

import pickle
import unittest

import numpy as np
import pandas as pd

import hopfit
from common import Case, chain, program

SEQUENCES = {f"s{s}/5-10": "".join("ADKW"[code] for code in row)
             for s, row in enumerate(chain(200, "abcdef", 4).to_numpy())}
FOCUS = SEQUENCES["s0/5-10"]


class Families(Case):
    def setUp(self):
        super().setUp()
        self.model = hopfit.couplings(SEQUENCES, focus="s0", coupling_ridge=2)
        self.file = self.folder / "a.fasta"
        self.file.write_text("".join(f">{name}\n{text}\n" for name, text in SEQUENCES.items()))

    def test_the_program_gives_the_same_model(self):
        program("couplings", self.file, "--focus", "s0", "--coupling-ridge", 2, "--out", self.folder / "m")
        self.model.save(self.folder / "saved")
        for model in (self.model, hopfit.couplings(self.file, focus="s0", coupling_ridge=2),
                      hopfit.load(self.folder / "saved"), pickle.loads(pickle.dumps(self.model))):
            pd.testing.assert_frame_equal(model.contacts, pd.read_csv(self.folder / "m" / "contacts.csv"))
            for array, name in zip(model.potts_parameters(), ("fields.npy", "couplings.npy")):
                np.testing.assert_array_equal(array, np.load(self.folder / "m" / name))
        self.assertIn("contacts", repr(self.model))

    def test_effects_are_differences_of_log_weights(self):
        names = [f"{FOCUS[0]}5Y", f"{FOCUS[0]}5C,{FOCUS[1]}6H"]
        sequences = [FOCUS, "Y" + FOCUS[1:], "CH" + FOCUS[2:]]
        weights = self.model.score(sequences).log_weight
        np.testing.assert_allclose(self.model.mutants(names).effect, weights[1:] - weights[0])
        frame = pd.DataFrame(map(list, sequences), columns=list(self.model.variables))
        np.testing.assert_array_equal(self.model.score(frame).log_weight, weights)
        self.assertEqual(self.model.mutants(sequence="-" + FOCUS[1:]).shape, (5 * 19, 2))

    def test_it_is_a_model_like_any_other(self):
        self.assertEqual((len(self.model.edges), len(self.model.parameters)), (15, 6 * 19 + 15 * 19**2))
        with self.assertWarnsRegex(hopfit.HopfitWarning, "refine=True"):
            self.assertEqual(self.model.sample(10).shape, (10, 6))
        self.assertIn("contact map", self.model.report().html)
        self.assertIn("<svg", self.model._repr_html_())

    def test_refusals(self):
        with self.assertRaisesRegex(hopfit.InputError, "number 3 has 2 columns"):
            hopfit.couplings(["ADK", "ADW", "AD"])
        with self.assertRaisesRegex(hopfit.InputError, r"hopfit\.couplings\(\)"):
            hopfit.fit(chain(), "a*b").mutants()
        with self.assertRaises(TypeError):
            hopfit.couplings(chain())


if __name__ == "__main__":
    unittest.main()
