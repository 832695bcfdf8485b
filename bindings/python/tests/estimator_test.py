"""scikit-learn's conventions."""

import pickle

import numpy as np
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score

import hopfit
from common import Case, chain, smokers


class Estimator(Case):
    def test_parameters_and_clones(self):
        estimator = clone(hopfit.MarkovRandomField("a*b", ridge=0.5).set_params(method="pseudo"))
        self.assertEqual({name: value for name, value in estimator.get_params().items() if value is not None},
                         {"formula": "a*b", "criterion": "pseudo", "ridge": 0.5, "method": "pseudo"})
        self.assertIn("ridge=0.5", repr(estimator))
        with self.assertRaises(NotFittedError):
            estimator.score(chain())
        estimator = pickle.loads(pickle.dumps(estimator.fit(chain())))
        self.assert_same_estimates(estimator.model_, hopfit.fit(chain(), "a*b", ridge=0.5, method="pseudo"))
        self.assertEqual((estimator.n_features_in_, estimator.sample(5).shape), (3, (5, 2)))

    def test_scores_are_log_probabilities(self):
        frame = smokers()
        estimator = hopfit.MarkovRandomField(".^2", criterion="likelihood", count="n").fit(frame)
        np.testing.assert_allclose(estimator.score_samples(frame), np.log(frame.n / 100))
        self.assertAlmostEqual(estimator.score(frame), (frame.n / 100 * np.log(frame.n / 100)).sum())

    def test_a_search_prefers_the_edges_and_the_weak_prior(self):
        grid = {"formula": [".", ".^2"], "ridge": [1000, 0.1]}
        for data in (chain(), chain().to_numpy()):
            search = GridSearchCV(hopfit.MarkovRandomField(), grid, cv=3, error_score="raise").fit(data)
            self.assertEqual(search.best_params_, {"formula": ".^2", "ridge": 0.1})
            self.assertTrue(np.isfinite(cross_val_score(hopfit.MarkovRandomField(), data, cv=3)).all())

    def test_a_fold_may_lack_a_level(self):
        frame = chain()
        frame.loc[0, "a"] = 2
        estimator = hopfit.MarkovRandomField("a*b + b*c", ridge=1)
        with self.assertWarnsRegex(hopfit.HopfitWarning, "never saw a='2'"):
            scores = cross_val_score(estimator, frame, cv=KFold(3), error_score="raise")
        self.assertAlmostEqual(scores[0], estimator.fit(frame[200:]).score(frame[:200].replace(2, np.nan)))
        with self.assertWarnsRegex(hopfit.HopfitWarning, "no finite estimate"):
            kept = cross_val_score(estimator, frame.astype("category"), cv=KFold(3), error_score="raise")
        self.assertTrue(-np.inf < kept[0] < scores[0])
