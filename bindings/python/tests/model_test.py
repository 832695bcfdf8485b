"""Terms in, and answers out. Expected values come from closed forms."""

import copy
import math
import pickle
import xml.etree.ElementTree as xml

import networkx as nx
import numpy as np
import pandas as pd

import hopfit
from common import Case, chain, smokers


class TwoByTwo(Case):
    def setUp(self):
        super().setUp()
        self.frame = smokers()
        self.model = hopfit.fit(self.frame, "smoke*cough", count="n")

    def test_parameters_and_covariance(self):
        parameters = self.model.parameters
        self.assertEqual(list(parameters.columns), ["term", "levels", "estimate", "std_error", "status"])
        np.testing.assert_allclose(parameters.estimate, np.log([1 / 4, 1 / 2, 6]))
        self.assertAlmostEqual(parameters.std_error[2], math.sqrt((1 / self.frame.n).sum()))
        covariance = self.model.covariance()
        np.testing.assert_allclose(np.diag(covariance), parameters.std_error ** 2)
        self.assertAlmostEqual(covariance.loc[("smoke", "yes"), ("cough", "yes")], 1 / 40)

    def test_query(self):
        self.assertAlmostEqual(self.model.query({"smoke": "yes"}).marginals["cough"]["yes"], 0.75)
        answer = self.model.query(joint=["smoke", "cough"], most_probable=True)
        pd.testing.assert_frame_equal(answer.joint, self.frame.assign(probability=self.frame.n / 100).drop(columns="n"))
        self.assertEqual(answer["most_probable"], {"smoke": "no", "cough": "no"})

    def test_score(self):
        scores = self.model.score(self.frame, count="n")
        np.testing.assert_allclose(scores.log_likelihood, np.log(self.frame.n / 100))
        self.assertAlmostEqual(100 * scores.mean_log_likelihood, self.model.log_likelihood)
        twice = pd.concat([self.frame] * 2)
        with self.assertWarnsRegex(hopfit.HopfitWarning, "count='n'"):
            self.assertEqual(self.model.score(twice).rows, 8)
        self.assertEqual(self.model.score(twice, count=None).rows, 8)

    def test_independence(self):
        independent, expected = hopfit.fit(self.frame, ".", count="n"), np.array([30, 30, 20, 20])
        counts = independent.fitted_counts(self.frame, count="n")
        np.testing.assert_allclose(counts.table.fitted, expected)
        self.assertAlmostEqual(counts.pearson_chi_square, 50 / 3)
        deviance = 2 * (self.frame.n * np.log(self.frame.n / expected)).sum()
        self.assertAlmostEqual(independent.deviance, deviance)
        row = hopfit.compare(independent, self.model, names=["without", "with"]).iloc[1]
        self.assertEqual((row.model, row.nested, row.df_change), ("with", True, 1))
        self.assertAlmostEqual(row.p_value, math.erfc(math.sqrt(deviance / 2)))

    def test_graphs_out(self):
        weight = math.log(6) / 2
        self.assertAlmostEqual(self.model.to_networkx().edges["smoke", "cough"]["weight"], weight)
        flipped = hopfit.fit(self.frame, "smoke*cough", count="n", baseline={"cough": "yes"})
        np.testing.assert_allclose(flipped.adjacency(), [[0, -weight], [-weight, 0]])
        self.model.export(self.folder / "graph.graphml")
        self.assertEqual(nx.read_graphml(self.folder / "graph.graphml").number_of_edges(), 1)

    def test_pictures_and_pages(self):
        picture = xml.fromstring(self.model.to_svg())
        self.assertEqual(len(picture.findall(".//{http://www.w3.org/2000/svg}circle")), 2)
        for shown in (repr(self.model), self.model._repr_html_()):
            self.assertIn("1.7918", shown)
        self.assertIn(">habits<", self.model.to_svg(groups={"smoke": "habits"}))
        self.assertIn(">no group<", self.model.to_svg(groups={"smoke": "habits", "cough": math.nan}))
        self.assertIn(">habits<", self.model.report(groups={"smoke": "habits"}).html)
        self.assertIn("can be trusted", self.model.report().verdict)
        self.assertIn("smoke × cough", self.model.report(self.frame, count="n").html)

    def test_a_folder_is_replaced_only_by_force(self):
        self.model.save(self.folder / "model")
        with self.assertRaisesRegex(hopfit.InputError, "force=True"):
            self.model.save(self.folder / "model")
        self.model.save(self.folder / "model", force=True)
        self.assertEqual(hopfit.load(self.folder / "model").deviance, self.model.deviance)


class Terms(Case):
    def test_every_way_to_give_a_graph(self):
        frame = chain(columns="abcd")
        expected = hopfit.fit(frame, "a*b + b*c + d")
        graph = nx.Graph([("a", "b"), ("c", "b"), ("d", "d"), ("a", "c", {"weight": 0})])
        nx.write_graphml(graph, self.folder / "graph.graphml")
        ways = [graph, nx.MultiDiGraph(graph), nx.to_pandas_edgelist(graph), self.folder / "graph.graphml",
                [("a", "b"), ["b", "c"], "d"], expected.to_networkx(), expected.adjacency(),
                expected.adjacency().to_numpy()]
        for number, way in enumerate(ways):
            with self.subTest(number):
                self.assert_same_estimates(hopfit.fit(frame, graph=way), expected)
        self.assert_same_estimates(hopfit.fit(frame, model=expected.terms), expected)

    def test_cliques_and_lattices(self):
        frame = chain(columns="abcd")
        self.assertEqual(hopfit.fit(frame, graph=nx.complete_graph("abc"), order="cliques").terms, [("a", "b", "c")])
        for lattice in ((2, 2), "2x2"):
            self.assertEqual(set(map("".join, hopfit.fit(frame, lattice=lattice).terms)), {"ab", "ac", "bd", "cd"})
        self.assertEqual(len(hopfit.fit(frame, lattice=4, periodic=True).edges), 4)

    def test_structural_zeros(self):
        frame = chain(levels=3).query("not (a == 0 and b == 2)")
        for zeros in ([{"a": 0, "b": 2}], pd.DataFrame({"a": [0], "b": [2], "c": [None]})):
            model = hopfit.fit(frame, "a*b + b*c", method="exact", structural_zeros=zeros)
            self.assertEqual(pickle.loads(pickle.dumps(model)).query({"a": 0}).marginals["b"][2], 0)
            self.assertEqual(model.impossible.values.tolist(), [["0", "2"]])

    def test_the_heading_counts_a_scale_s_coefficients(self):
        model = hopfit.fit(chain(levels=4), "a*b", ordinal=["a", "b"], trend="linear")
        self.assertIn("2 variables and 7 parameters", repr(model))

    def test_learning_obeys_its_inputs(self):
        frame = chain(2000, "abcd")
        self.assertEqual(hopfit.learn(frame, lfdr=0.01).terms, [("a", "b"), ("b", "c"), ("c", "d")])
        model = hopfit.learn(frame[:1000], require=nx.Graph([("a", "d")]), forbid=[("b", "c")], validation=frame[1000:])
        self.assertTrue(model.to_networkx().has_edge("a", "d") and not model.to_networkx().has_edge("b", "c"))
        self.assertIn("mean_pseudo_log_likelihood", model.validation)


class Copies(Case):
    def test_a_pickle_keeps_everything(self):
        model = hopfit.learn(chain().astype({"a": bool, "b": "category", "c": "int8"}).rename(columns={"c": 3}))
        for other in (pickle.loads(pickle.dumps(model)), copy.deepcopy(model)):
            self.assertEqual((other.notes, other.aic, repr(other)), (model.notes, model.aic, repr(model)))
            pd.testing.assert_frame_equal(other.sample(20), model.sample(20))
            for name in model.table_names:
                pd.testing.assert_frame_equal(other.table(name), model.table(name))

    def test_a_loaded_model_gives_what_its_labels_spell(self):
        frame = chain(columns="abcd").astype({"a": bool})
        frame = frame.assign(c=frame.c / 2, d=frame.d.map({0: "1", 1: "x"}).astype(object))
        hopfit.fit(frame, ".^2").save(self.folder / "model")
        rows = hopfit.load(self.folder / "model").sample(50)
        self.assertEqual((list(rows.dtypes), set(rows.d)), (list(frame.dtypes), {"1", "x"}))
