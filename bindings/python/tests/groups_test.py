"""Clusters and groups from data frames give what the program gives from a file."""

import json

import numpy as np
import pandas as pd

import hopfit
from common import Case, chain, program


class Households(Case):
    def setUp(self):
        super().setUp()
        self.frame = chain(6000).assign(home=[f"h{row % 3000}" for row in range(6000)], side=["l", "l", "r"] * 2000)
        self.frame.to_csv(self.folder / "data.csv", index=False)

    def test_clusters_may_be_text_or_numbers(self):
        program("fit", self.folder / "data.csv", "--formula", "a*b + b*c", "--cluster", "home", "--strata", "side",
                "--out", self.folder / "m")
        for homes in ("home", np.arange(6000) % 3000 * 1e6):
            model = hopfit.fit(self.frame, "a*b + b*c", cluster=homes, strata="side")
            self.assert_same_estimates(model, hopfit.load(self.folder / "m"))

    def test_intervals_use_t_with_clusters(self):
        for options, quantile in (({}, 1.644854), ({"cluster": np.arange(6000) % 13}, 1.782288)):  # R's qt(0.95, df)
            model = hopfit.fit(self.frame, "a*b", **options)
            found, rows = model.confint(0.9), model.parameters
            np.testing.assert_allclose((found.upper - rows.estimate) / rows.std_error, quantile, rtol=1e-6)
            np.testing.assert_allclose(found.lower + found.upper, 2 * rows.estimate)
        self.assertRaises(hopfit.InputError, model.confint, 95)

    def test_groups(self):
        program("groups", self.folder / "data.csv", "--by", "side", "--cluster", "home", "--out", self.folder / "m")
        expected = pd.read_csv(self.folder / "m" / "differences.csv")
        overall = json.loads((self.folder / "m" / "run.json").read_text())["overall_p_value"]
        for found in (hopfit.groups(self.frame, "side", cluster="home"),
                      hopfit.groups(self.frame, self.frame.side, "a*b + b*c", cluster="home")):
            pd.testing.assert_frame_equal(found.differences, expected)
            self.assertEqual((found.overall_p_value, found.groups), (overall, ["l", "r"]))
