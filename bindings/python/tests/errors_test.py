"""Mistakes get Python's own errors, in Python's words."""

import contextlib
import warnings

import numpy as np
import pandas as pd

import hopfit
from common import Case, chain, smokers


class Errors(Case):
    def assert_refused(self, call, pattern, kind=hopfit.InputError):
        with self.subTest(pattern), self.assertRaisesRegex(kind, pattern) as caught:
            call()
        self.assertNotRegex(str(getattr(caught, "exception", "")), r"--\w|\.csv|\.json")

    def test_unknown_options(self):
        frame = chain()
        model = hopfit.fit(frame, ".")
        self.assert_refused(lambda: hopfit.fit(frame, ".", lfdr=0.1), "fit.*'lfdr'", TypeError)
        self.assert_refused(lambda: hopfit.learn(frame, formula="."), "learn.*'formula'", TypeError)
        self.assert_refused(lambda: model.sample(1, count=None), "sample.*'count'", TypeError)
        self.assert_refused(lambda: hopfit.fit(frame), "exactly one", TypeError)
        self.assert_refused(lambda: hopfit.fit("data", "."), "hopfit.read", TypeError)

    def test_bad_values(self):
        frame = chain()
        model = hopfit.fit(frame, ".")
        self.assert_refused(lambda: hopfit.fit(frame, ".", method="best"), "method.*two-hop")
        self.assert_refused(lambda: hopfit.fit(frame, ".", hops=0), "method='pseudo'")
        self.assert_refused(lambda: hopfit.fit(frame, ".", hops=3, method="pseudo"), "different estimators")
        self.assert_refused(lambda: hopfit.fit(frame, ".", refine="yes"), "`refine` is 'yes'")
        self.assert_refused(lambda: hopfit.fit(frame, ".", ridge=[1, 2]), "one value", TypeError)
        self.assert_refused(lambda: hopfit.fit(frame, ".", main_ridge=1), "main_ridge")
        self.assert_refused(lambda: hopfit.fit(frame, "a*x"), "no column 'x'")
        self.assert_refused(lambda: hopfit.learn(frame, drop=[1]), "no column 1")
        self.assert_refused(lambda: hopfit.fit(frame.assign(n=-1), ".", count="n"), "-1")
        self.assert_refused(lambda: hopfit.learn(frame.assign(x=np.linspace(0, 1, 600))), "'x'")
        self.assert_refused(lambda: hopfit.fit({"a": [0, 1], "b": [0]}, "."), "'b' has 1 value")
        self.assert_refused(lambda: hopfit.fit({"a": ["x", "\udc80"]}, "."), "Unicode")
        self.assert_refused(lambda: model.score(frame + 1), "no level '2'")
        self.assert_refused(lambda: model.score(np.zeros((3, 2))), "2 columns")
        self.assert_refused(lambda: model.query({"x": 1}), "'x'")
        self.assert_refused(lambda: model.sample(-1), "rows")

    def test_a_doubtful_fit_warns_at_the_callers_line(self):
        with self.assertWarns(hopfit.HopfitWarning) as caught:
            model = hopfit.fit(smokers().assign(n=[40, 0, 0, 30]), "smoke*cough", count="n", method="exact")
        self.assertEqual((caught.filename, [str(caught.warning)]), (__file__, model.warnings[:1]))
        self.assertNotRegex(" ".join(model.notes + model.warnings), r"--\w|\.csv|\.json")

    def test_advice_is_python(self):
        self.assertIn("hopfit.learn(bootstrap=200)", " ".join(hopfit.learn(chain()).report().attention))

    def test_nonsense_raises_and_leaves_the_package_working(self):
        frame = chain(60)
        model = hopfit.fit(frame, ".^2")
        nonsense = [None, -1, 2**70, np.nan, "", "\0", b"\xff", [], [[]], [None], {}, {"a": []}, {None: None}, object(),
                    np.zeros((0, 3)), np.zeros((3, 0)), np.full((3, 3), np.nan), np.full((3, 3), np.inf),
                    np.zeros((2, 2, 2)), np.ones((3, 3), complex), np.empty((3, 3), object), pd.DataFrame(), frame[:0]]
        calls = [hopfit.learn, hopfit.load, hopfit.read, model.score, model.impute, model.sample, model.query,
                 model.table, model.fitted_counts, model.report, model.export, lambda x: hopfit.fit(x, ".^2"),
                 lambda x: model.query(joint=x), lambda x: hopfit.compare(model, x),
                 lambda x: hopfit.Model.__new__(hopfit.Model).__setstate__({"files": {"run.json": x}})]
        calls += [lambda x, name=name: hopfit.fit(frame, **{name: x}) for name in
                  ("formula", "graph", "lattice", "model")]
        calls += [lambda x, name=name: hopfit.learn(frame, **{name: x}) for name in
                  ("count", "levels", "na", "threads", "ridge", "max_degree", "require", "validation", "columns")]
        warnings.simplefilter("ignore")
        for call in calls:
            for value in nonsense:
                with contextlib.chdir(self.folder), contextlib.suppress(TypeError, hopfit.HopfitError):
                    call(value)
        self.assert_same_estimates(hopfit.fit(frame, ".^2"), model)
