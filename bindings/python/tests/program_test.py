"""The package and the program give the same numbers, and open each other's models."""

import json
import unittest

import numpy as np
import pandas as pd

import hopfit
from common import PROGRAM, ROCHDALE, ROCHDALE_MODEL, SHARED, Case, chain, program

RELEASED = SHARED / "released" / "0.1.0"


@unittest.skipUnless(PROGRAM.exists(), f"there is no program at {PROGRAM}")
class SameAsProgram(Case):
    def assert_same_files(self, model, *command):
        program(*command, "--out", self.folder / "theirs", "--force")
        model.save(self.folder / "ours", force=True)
        for name in ("parameters.csv", "variables.csv", "edges.csv"):
            self.assertEqual((self.folder / "ours" / name).read_text(), (self.folder / "theirs" / name).read_text())
        self.assert_same_estimates(model, hopfit.load(self.folder / "theirs"))

    def test_fit(self):
        frame = pd.read_csv(ROCHDALE)
        for options, words in (({}, []),
                               ({"method": "two-hop", "ridge": 0.5}, ["--method", "two-hop", "--ridge", 0.5]),
                               ({"baseline": {"Child": "yes"}}, ["--baseline", "Child=yes"])):
            with self.subTest(options):
                self.assert_same_files(hopfit.fit(frame, model=ROCHDALE_MODEL, **options),
                                       "fit", ROCHDALE, "--model", ROCHDALE_MODEL, *words)

    def test_learn(self):
        model = hopfit.learn(pd.read_csv(ROCHDALE), max_degree=3, bootstrap=3, seed=7)
        self.assert_same_files(model, "learn", ROCHDALE, "--max-degree", 3, "--bootstrap", 3, "--seed", 7)
        for name in ("evidence", "bootstrap", "nodes"):
            pd.testing.assert_frame_equal(model.table(name), pd.read_csv(self.folder / "theirs" / f"{name}.csv"))

    def test_missing_values_and_weights(self):
        frame = chain(levels=3)
        frame = frame.mask(np.random.default_rng(2).random(frame.shape) < 0.1).assign(w=np.linspace(0.5, 2, 600))
        frame.to_csv(self.folder / "data.csv", index=False)
        self.assert_same_files(hopfit.fit(frame, "a*b + b*c", weights="w", method="pseudo"), "fit",
                               self.folder / "data.csv", "--formula=a*b + b*c", "--weights=w", "--method=pseudo")

    def test_the_program_uses_our_model(self):
        frame, saved = pd.read_csv(ROCHDALE), self.folder / "model"
        model = hopfit.fit(frame, model=ROCHDALE_MODEL)
        model.save(saved)
        theirs, ours = json.loads(program("score", saved, ROCHDALE, "--json")), model.score(frame)
        for key in ("rows", "mean_log_likelihood", "mean_pseudo_log_likelihood"):
            self.assertEqual(ours[key], theirs[key])
        theirs = json.loads(program("query", saved, "--given", "Child=yes", "--most-probable", "--json"))
        ours = model.query({"Child": "yes"}, most_probable=True)
        for key in ("exact", "method", "log_z", "evidence", "marginals", "most_probable"):
            self.assertEqual(ours[key], theirs[key])
        program("sample", saved, "--rows", 50, "--seed", 3, "--out", self.folder / "rows.csv")
        pd.testing.assert_frame_equal(model.sample(50, seed=3), pd.read_csv(self.folder / "rows.csv"))


@unittest.skipUnless(RELEASED.is_dir(), f"the models of release 0.1.0 are not in {RELEASED}")
class Released(Case):
    def test_every_model_opens_and_scores_as_it_did(self):
        for name, data, expected in (("fitted", "rochdale.csv", -3.52427991), ("learned", "rochdale.csv", -3.54719066),
                                     ("with-zeros", "titanic.hpk", -2.12978840),
                                     ("simulated", "simulated/data.hpk", -154.637602)):
            with self.subTest(name):
                model = hopfit.load(RELEASED / name)
                scores = model.score(hopfit.read(RELEASED / data), memory=0.01)
                self.assertAlmostEqual(scores.mean_pseudo_log_likelihood, expected, 6)
                model.save(self.folder / name)
                for table in (RELEASED / name).glob("*.csv"):
                    old, new = pd.read_csv(table), pd.read_csv(self.folder / name / table.name)
                    pd.testing.assert_frame_equal(new[old.columns], old)
                self.assertEqual(len(model.parameters), model.run["parameters"])
                self.assertIn("<svg", model._repr_html_())
