"""Every kind of column and container goes in, and comes back as it was."""

import importlib.util
import tracemalloc
import unittest

import numpy as np
import pandas as pd

import hopfit
from common import Case, chain

FORMULA = "a*b + b*c"
WORDS = {0: "high", 1: "low"}
DAYS = {0: pd.Timestamp("2020-01-01"), 1: pd.Timestamp("2021-01-01")}
# From a column of 0, 1 and NaN, to one with the same order of levels.
KINDS = {
    "float32": lambda x: x.astype("float32") / 4,
    "Int8": lambda x: x.astype("Int8") - 1,
    "UInt64": lambda x: x.astype("UInt64"),
    "Float64": lambda x: x.astype("Float64") / 2,
    "boolean": lambda x: x.astype("boolean"),
    "object numbers": lambda x: x.astype("Int64").astype(object),
    "object booleans": lambda x: x.map({0: False, 1: True}),
    "words": lambda x: x.map(WORDS),
    "object words": lambda x: x.map(WORDS).astype(object),
    "numbers as text": lambda x: x.map({0: " 0.0", 1: "1.0"}),
    "string": lambda x: x.map(WORDS).astype("string"),
    "category": lambda x: x.map({0: "z", 1: "y"}).astype(pd.CategoricalDtype(["z", "y"], ordered=True)),
    "category of numbers": lambda x: x.astype("Int64").astype("category"),
    "intervals": lambda x: pd.cut(x, [-1, 0.5, 2]),
    "dates": lambda x: x.map(DAYS),
    "sparse": lambda x: x.astype(pd.SparseDtype(float, 0)),
}
if importlib.util.find_spec("pyarrow"):
    KINDS |= {"arrow integers": lambda x: x.astype("int32[pyarrow]"),
              "arrow floats": lambda x: x.astype("double[pyarrow]"),
              "arrow booleans": lambda x: x.astype("boolean").astype("bool[pyarrow]"),
              "arrow strings": lambda x: x.map(WORDS).astype("string[pyarrow]")}


def with_gaps(frame):
    return frame.mask(np.random.default_rng(2).random(frame.shape) < 0.1)


class Columns(Case):
    def test_every_dtype_is_fitted_sampled_and_imputed_as_numbers_are(self):
        numbers = with_gaps(chain()).set_axis(np.arange(600)[::-1] // 2)
        plain = hopfit.fit(numbers, FORMULA)
        for kind, convert in KINDS.items():
            with self.subTest(kind):
                frame = numbers.apply(convert)
                before = frame.copy()
                model = hopfit.fit(frame, FORMULA)
                self.assert_same_estimates(model, plain)
                for ours, expected in ((model.sample(50), plain.sample(50)),
                                       (model.impute(frame), plain.impute(numbers))):
                    self.assertEqual(list(ours.dtypes), list(frame.dtypes))
                    self.assertEqual(ours.to_dict("split"), expected.apply(convert).to_dict("split"))
                pd.testing.assert_frame_equal(frame, before)

    def test_categories_keep_their_order_seen_or_not(self):
        frame = chain().assign(a=lambda x: pd.Categorical(x.a.map(WORDS), ["low", "none", "high"]))
        with self.assertWarnsRegex(hopfit.HopfitWarning, "no finite estimate"):
            self.assertEqual(hopfit.fit(frame, FORMULA).variables["a"], ["low", "none", "high"])

    def test_a_level_that_never_occurs_is_none_of_a_plain_column(self):
        model = hopfit.fit(chain().assign(a=False), FORMULA)
        self.assertEqual(model.variables, {"a": [False], "b": [0, 1], "c": [0, 1]})

    def test_levels_baselines_and_missing_codes_take_the_users_values(self):
        frame = chain(levels=3)
        with self.assertWarnsRegex(hopfit.HopfitWarning, "no finite estimate"):
            model = hopfit.fit(frame, FORMULA, levels={"a": [2, 7, 1, 0]}, baseline={"b": 2})
        self.assertEqual(model.variables, {"a": [2, 7, 1, 0], "b": [2, 0, 1], "c": [0, 1, 2]})
        self.assertEqual(list(model.sample(5).dtypes), [np.int64] * 3)
        gappy = with_gaps(chain())
        coded = gappy.fillna(-9).astype("int8")
        model = hopfit.fit(coded, FORMULA, na=[-9])
        self.assert_same_estimates(model, hopfit.fit(gappy, FORMULA))
        pd.testing.assert_frame_equal(model.impute(coded, na=-9), model.impute(gappy).astype("int8"))

    def test_an_empty_cell_may_be_a_level(self):
        ticks = chain().assign(a=lambda x: x.a.map({1: True}))
        self.assertEqual(hopfit.fit(ticks, FORMULA, empty=False).variables["a"], [False, True])

    def test_text_stays_text(self):
        names, levels = ["=a:b", 'x, "y" --seed 3', "<é>"], {0: "-1,5 </svg>", 1: '=\\ "b"'}
        frame = chain().replace(levels).set_axis(names, axis=1)
        model = hopfit.fit(frame, ".^2", levels={names[1]: [levels[1], levels[0]]})
        model.save(self.folder / "model")
        for copy in (model, hopfit.load(self.folder / "model")):
            self.assertEqual(list(copy.parameters.term[:3]), names)
            self.assertEqual(copy.variables[names[1]], [levels[1], levels[0]])
            self.assertEqual(set(copy.sample(50)[names[0]]), set(levels.values()))
            self.assertEqual(copy._repr_html_().count("</svg>"), 1)
        with self.assertRaisesRegex(hopfit.InputError, "--seed 3"):
            model.query({names[1]: "other"})

    def test_only_the_columns_needed_are_read(self):
        frame = chain().assign(notes=[[row] for row in range(600)])
        self.assert_same_estimates(hopfit.fit(frame, FORMULA), hopfit.fit(chain(), FORMULA))
        self.assert_same_estimates(hopfit.learn(frame, drop="notes"), hopfit.learn(chain()))
        with self.assertRaisesRegex(hopfit.InputError, "'notes'"):
            hopfit.learn(frame)

    def test_numbers_and_categoricals_are_not_copied(self):
        frame = chain(100_000).astype({"b": "category", "c": "Int64"})
        for data in (frame, np.ascontiguousarray(chain(100_000))):
            tracemalloc.start()
            hopfit.fit(data, ".")
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            self.assertLess(peak, 100_000)


class Containers(Case):
    def setUp(self):
        super().setUp()
        self.frame = chain()
        self.model = hopfit.fit(self.frame, ".^2")

    def test_arrays_of_any_layout(self):
        values = self.frame.to_numpy()
        unaligned = np.zeros(values.nbytes + 1, "u1")[1:].view("i8").reshape(values.shape)
        unaligned[:] = values
        arrays = [np.ascontiguousarray(values), values[::-1], np.repeat(values, 2, axis=1)[:, ::2], unaligned,
                  values.view(np.matrix), values.tolist(), self.frame.to_records(index=False),
                  *(values.astype(dtype) for dtype in ("?", "u1", ">i4", "f2", "g", "U1", "S1", "O", "M8[D]"))]
        for number, array in enumerate(arrays):
            with self.subTest(number):
                self.assert_same_estimates(hopfit.fit(array, ".^2"), self.model)

    def test_an_array_comes_back_as_an_array(self):
        values = self.frame.to_numpy("int16")
        model = hopfit.fit(values, graph=[(0, 1), (1, 2), (0, 2)])
        self.assertEqual(list(model.parameters.term[:3]), ["V1", "V2", "V3"])
        rows = model.sample(20, given={0: 1})
        self.assertEqual((rows.dtype, rows.shape, set(rows[:, 0])), (np.int16, (20, 3), {1}))
        np.testing.assert_array_equal(model.impute(np.array([[1, np.nan, 1]])), [[1, 1, 1]])
        self.assertEqual(self.model.score(values).mean_log_likelihood, model.score(values).mean_log_likelihood)

    def test_masked_entries_are_missing(self):
        gappy = with_gaps(self.frame)
        masked = np.ma.array(self.frame.to_numpy(), mask=gappy.isna())
        model = hopfit.fit(masked, ".^2")
        self.assert_same_estimates(model, hopfit.fit(gappy, ".^2"))
        self.assertEqual(model.impute(masked).tolist(), hopfit.fit(gappy, ".^2").impute(gappy).to_numpy().tolist())

    def test_a_dict_of_columns(self):
        columns = {"a": self.frame.a.tolist(), "b": self.frame.b.to_numpy(), "c": self.frame.c.astype("category")}
        model = hopfit.fit(columns, ".^2")
        self.assert_same_estimates(model, self.model)
        self.assertEqual({key: len(values) for key, values in model.sample(4).items()}, dict.fromkeys("abc", 4))

    def test_column_labels_need_not_be_text(self):
        for labels in ([2, 1, 0], pd.MultiIndex.from_tuples([("x", 1), ("x", 2), ("y", 1)])):
            frame, (a, b, c) = self.frame.set_axis(labels, axis=1), labels
            model = hopfit.fit(frame, graph=[(a, b), (b, c), (a, c)])
            self.assert_same_estimates(model, self.model)
            self.assertEqual(list(model.sample(1).columns), list(labels))
            self.assertEqual(model.query({a: 1}, joint=b).marginals[c], self.model.query({"a": 1}).marginals["c"])
            self.assertEqual(list(hopfit.learn(frame, drop=a).variables), [b, c])

    def test_repeated_names_matter_only_among_the_variables(self):
        frame = pd.concat([with_gaps(self.frame), chain(columns="xx")], axis=1)
        self.assertEqual(list(hopfit.fit(frame, FORMULA).impute(frame).columns), list("abcxx"))
        with self.assertRaisesRegex(hopfit.InputError, "more than one column is named 'x'"):
            hopfit.fit(frame, "a*x")

    def test_counts_and_weights_may_be_arrays(self):
        numbers = np.arange(600) % 3 + 1
        for role in ("count", "weights"):
            self.assert_same_estimates(hopfit.fit(self.frame, ".^2", **{role: numbers}),
                                       hopfit.fit(self.frame.assign(x=numbers.astype(object)), ".^2", **{role: "x"}))
        with self.assertRaisesRegex(hopfit.InputError, "another index"):
            hopfit.fit(self.frame, ".^2", weights=pd.Series(numbers)[::-1])


class Imputing(Case):
    def test_labels_mean_what_they_meant_in_the_fit(self):
        frame = pd.DataFrame({"a": ["x", None, "y"] * 40, "b": [0, 1] * 60})
        self.assertAlmostEqual(hopfit.fit(frame, "a*b", empty="no").score(frame).mean_log_likelihood, -np.log(6))
        frame["a"] = ["NA", "Yes", "yes"] * 40
        model = hopfit.fit(frame.astype("category"), "a*b")
        self.assertAlmostEqual(model.score(frame).mean_log_likelihood, -np.log(6))
        pd.testing.assert_frame_equal(model.impute(frame), frame)

    def test_a_name_may_end_in_a_space(self):
        frame = pd.DataFrame({"age ": [0, 1, 1, None] * 10, "b": [0, 1] * 20})
        filled = hopfit.fit(frame, ".").impute(frame)
        self.assertEqual((list(filled.columns), filled["age "].tolist()), (["age ", "b"], [0, 1, 1, 1] * 10))

    def test_other_columns_and_observed_cells_stay(self):
        model = hopfit.fit(chain().apply(lambda x: x.map({0: "no", 1: "yes"})), FORMULA)
        frame = pd.DataFrame({"id": [7, 8], "b": ["YES", None], "a": pd.Categorical([None, "no"])}, index=["x", "y"])
        expected = frame.assign(b=["YES", "no"], a=pd.Categorical(["yes", "no"], ["no", "yes"]), c=["yes", "no"])
        pd.testing.assert_frame_equal(model.impute(frame), expected)
        self.assertEqual(list(model.impute(frame.assign(a=np.nan, b="no")).a), ["no", "no"])

    def test_drawing_splits_a_row_with_a_count(self):
        model = hopfit.fit(chain(), FORMULA)
        frame = pd.DataFrame({"a": [1, 0], "b": [np.nan, 0], "c": [0, 0], "n": [2000, 5]}, index=["x", "y"])
        drawn = model.impute(frame, draw=True, count="n")
        self.assertEqual((list(drawn.index), drawn.n.dtype, drawn.n["x"].sum()), (["x", "x", "y"], np.int64, 2000))
        self.assertAlmostEqual((drawn.n * drawn.b).sum() / 2000, model.query({"a": 1, "c": 0}).marginals["b"][1],
                               delta=0.05)


if __name__ == "__main__":
    unittest.main()
