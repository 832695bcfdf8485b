"""Values that are missing at random, in models too wide for the exact fit."""

import re
import signal

import numpy as np

import support
from processes import saved_batches, wait_until
from small_models import lattice


class WideModel:
    """A binary pairwise model, sampled by Gibbs sweeps. The variables are x0, x1, ..."""

    def __init__(self, size, edges, weights, seed):
        self.random = np.random.default_rng(seed)
        self.edges = edges
        self.weight = np.zeros((size, size))
        self.weight[tuple(np.transpose(edges))] = weights
        self.weight += self.weight.T
        self.field = -self.weight.sum(axis=1) / 2

    @classmethod
    def lattice(cls, side=24, seed=1):
        return cls(side * side, lattice(side), 0.5, seed)

    @classmethod
    def random_graph(cls, size, density, seed=1):
        random = np.random.default_rng(seed)
        edges = np.argwhere(np.triu(random.random((size, size)) < density, 1))
        return cls(size, edges, random.normal(0, 1.2 / np.sqrt(size * density), len(edges)), seed)

    def neighbours(self, v):
        return np.flatnonzero(self.weight[v])

    def draw(self, rows):
        x = self.random.integers(0, 2, (len(self.field), rows)).astype(np.float32)
        near = [self.neighbours(v) for v in range(len(x))]
        for _ in range(12):
            for v, others in enumerate(near):
                odds = np.exp(np.float32(self.field[v]) + self.weight[v, others].astype(np.float32) @ x[others])
                x[v] = self.random.random(rows, np.float32) * (1 + odds) < odds
        return x.T.astype(np.int8)

    def lose(self, rows, columns, share, tilt):
        """A column is kept 1 + tilt times as often as the mean where its first neighbour is 1."""
        rows = rows.copy()
        for v in columns:
            kept = (1 - share) * (1 + tilt * (2 * rows[:, self.neighbours(v)[0]] - 1))
            rows[self.random.random(len(rows)) > kept, v] = -1
        return rows

    def lose_after_each_fifth(self, rows):
        rows[:, 1::5][(rows[:, :-1:5] == 1) & (self.random.random(rows[:, 1::5].shape) < 0.2)] = -1
        return rows


class WideTest(support.ProgramTest):
    def save(self, model, rows, extra=()):
        """Returns the fit's arguments. `extra` names further columns, of one digit."""
        text = np.full((len(rows), 2 * rows.shape[1]), ord(","), np.uint8)
        text[:, ::2], text[:, -1] = np.where(rows < 0, ord("?"), rows + ord("0")), ord("\n")
        header = ",".join([*(f"x{v}" for v in range(len(model.field))), *extra])
        return ("fit", self.write("data.csv", header + "\n" + text.tobytes().decode()), "--graph",
                self.write("graph.csv", "".join(f"x{u},x{v}\n" for u, v in model.edges)), "--threads", 1)

    def scores(self, model, rows, *options, extra=()):
        """By its variables, each `ok` parameter's error in standard errors."""
        self.summary = self.hopfit(*self.save(model, rows, extra), "--out", "m", "--force", *options).stdout
        scores = {}
        for (term, _), fitted in support.read_parameters(self.tmp / "m").items():
            at = tuple(int(name[1:]) for name in term.split(":"))
            if fitted.status == "ok":
                scores[at] = (fitted.estimate - (model.weight[at] if at[1:] else model.field[at])) / fitted.std_error
        return scores

    def assert_covers(self, trials, chosen, name):
        scores = [score for trial in trials for at, score in trial.items() if chosen(at)]
        covered = np.mean(np.abs(scores) < 1.96)
        print(f"{name}: {covered:.1%} of {len(scores)};", end=" ", flush=True)
        self.assertAlmostEqual(covered, 0.95, delta=0.03, msg=name)

    def assert_steady(self, model, rows, *options):
        """Returns the most that another seed moves an estimate, in standard errors."""
        first, second = (self.scores(model, rows, *options, "--seed", seed) for seed in (1, 2))
        moved = max(abs(first[at] - second[at]) for at in first.keys() & second.keys())
        print(f"a seed moves {moved:.3f};", end=" ", flush=True)
        self.assertLess(moved, 0.25)
        self.assertRegex(self.summary, r"It took \d+ rounds")
        return moved


class Coverage(WideTest):
    def test_a_little_that_depends_on_a_neighbour(self):
        model = WideModel.lattice()
        trials = [self.scores(model, model.lose_after_each_fifth(model.draw(4000))) for _ in range(4)]
        self.assertRegex(self.summary, r"Safeguard: whether 'x\d*[16]' is missing depends on 'x\d*[05]'")
        self.assert_covers(trials, lambda at: len(at) == 1 and at[0] % 5 == 0, "the causes")
        self.assert_covers(trials, bool, "all")
        self.assertGreater(self.assert_steady(model, model.lose_after_each_fifth(model.draw(4000))), 0)

    def cover_with_columns_nearly_gone(self, model, columns, rows, samples, tilts=((0,), (0.5,))):
        samples = [model.draw(rows) for _ in range(samples)]
        for share in (0.9, 0.97):
            for pooled in tilts:
                trials = [self.scores(model, model.lose(sample, columns, share, tilt))
                          for sample in samples for tilt in pooled]
                self.assert_covers(trials, set(columns).intersection, f"{share:.0%} missing, tilt {pooled}")
                self.assert_covers(trials, bool, "all")
        self.assert_steady(model, model.lose(samples[0], columns, 0.97, 0.5))

    def test_a_column_nearly_gone_from_a_lattice(self):
        """The columns are five steps apart, so each is a trial of its own."""
        columns = [24 * row + column for row in range(2, 24, 5) for column in range(2, 24, 5)]
        self.cover_with_columns_nearly_gone(WideModel.lattice(), columns, 4000, 8)

    def test_a_column_nearly_gone_is_summed_out_only_if_its_edges_are_clear(self):
        """With weak edges that would be overconfident. With strong ones its 120 rows alone give errors of 0.45."""
        columns = [24 * row + column for row in range(2, 24, 4) for column in range(2, 24, 4)]
        for coupling in (0.05, 1):
            model = WideModel(576, lattice(24), coupling, 1)
            trials = [self.scores(model, model.lose(model.draw(4000), columns, 0.97, 0.5)) for _ in range(3)]
            self.assert_covers(trials, set(columns).intersection, f"edges of {coupling}")
        fitted = support.read_parameters(self.tmp / "m")
        self.assertLess(np.median([fitted[f"x{v}:x{v + 1}", "1:1"].std_error for v in columns]), 0.25)

    def test_a_column_nearly_gone_from_a_random_graph(self):
        model = WideModel.random_graph(300, 0.013)
        columns, taken = [], set()
        for v in range(300):
            if len(model.neighbours(v)) >= 3 and taken.isdisjoint(near := {v, *model.neighbours(v)}):
                columns.append(v)
                taken |= near
        self.cover_with_columns_nearly_gone(model, columns[:20], 3000, 4)

    def test_a_column_nearly_gone_from_all_pairs(self):
        """The prior makes these intervals wide: at 97% of 4,000 rows they cover 98%, and more with fewer rows."""
        self.cover_with_columns_nearly_gone(WideModel.random_graph(30, 1), [17], 8000, 8, tilts=[(0, 0.5)])
        self.assertIn("shrunk", self.summary)

    def test_a_block_of_questions_that_most_rows_skip(self):
        model, block = WideModel.random_graph(30, 1), range(10, 18)
        samples = [model.draw(3000) for _ in range(3)]
        for rows in samples:
            rows[model.random.random(3000) > np.where(rows[:, 0] == 1, 0.3, 0.1), 10:18] = -1
        trials = [self.scores(model, rows) for rows in samples]
        self.assert_covers(trials, set(block).intersection, "the block")
        self.assert_covers(trials, set(block).isdisjoint, "the rest")
        self.assertGreater(self.assert_steady(model, samples[0]), 0)

    def test_holes_in_every_column_of_all_pairs(self):
        model = WideModel.random_graph(30, 1)
        samples = [np.where(model.random.random((2000, 30)) < 0.15, -1, model.draw(2000)) for _ in range(2)]
        self.assert_covers([self.scores(model, rows) for rows in samples], bool, "all")
        self.assertGreater(self.assert_steady(model, samples[0]), 0)

    def test_informative_survey_weights(self):
        model, columns, trials = WideModel.lattice(), range(50, 576, 7), []
        for _ in range(3):
            rows = model.draw(8000)
            weights = 1 + 4 * (rows[:, 5] == rows[:, 6]) + 2 * rows[:, 0]
            sample = np.c_[model.lose(rows, columns, 0.6, 0.5), weights][model.random.random(8000) * weights < 1]
            trials.append(self.scores(model, sample, "--weights", "w", extra=["w"]))
        self.assert_covers(trials, set(columns).intersection, "the incomplete")
        self.assert_covers(trials, bool, "all")

    def test_after_a_skip_rule_only_what_is_never_seen_is_undetermined(self):
        model, asked = WideModel.lattice(), range(26, 550, 5)
        trials = []
        for _ in range(2):
            rows = model.draw(3000)
            for v in asked:
                rows[rows[:, v - 1] == 0, v] = -1
            trials.append(self.scores(model, rows))
        edges = {(v - 1, v) for v in asked} & set(model.edges)
        self.assertTrue(edges.isdisjoint(trials[0]))
        self.assertGreaterEqual(trials[0].keys(), set(model.edges) - edges)
        self.assert_covers(trials, set(asked).intersection, "the follow-ups")
        self.assert_covers(trials, bool, "all")


class Choice(WideTest):
    def setUp(self):
        super().setUp()
        self.model = WideModel.lattice()
        self.rows = self.model.draw(2000)

    def test_holes_by_pure_chance_keep_the_one_pass(self):
        self.scores(self.model, np.where(self.model.random.random(self.rows.shape) < 0.03, -1, self.rows))
        self.assertEqual(support.read_run(self.tmp / "m")["missing"], "available")
        self.assertNotIn("--missing em", self.summary)

    def test_a_named_method_keeps_its_rows_and_says_that_they_are_biased(self):
        rows = self.model.lose_after_each_fifth(self.rows)
        for options in (("--method", "two-hop"), ("--missing", "available")):
            self.scores(self.model, rows, *options)
            self.assertEqual(support.read_run(self.tmp / "m")["missing"], "available")
            self.assertRegex(self.summary, "is missing depends on .* use --missing em")

    def test_the_limit_on_rounds_is_reported(self):
        model = WideModel.lattice(4)
        rows = np.where(model.random.random((4000, 16)) < 0.8, -1, model.draw(4000))
        self.scores(model, rows, "--method", "pseudo")
        self.assertGreater(float(re.search(r"limit of \d+ rounds.* up to (\S+) standard", self.summary)[1]), 0.055)

    def test_a_region_that_covers_the_model_gives_the_exact_fit(self):
        model = WideModel.lattice(3)
        rows = np.where(model.random.random((1500, 9)) < 0.3, -1, model.draw(1500))
        exact, whole = (self.scores(model, rows, "--missing", "em", *method)
                        for method in (("--method", "exact"), ("--hops", 4)))
        np.testing.assert_allclose([whole[at] for at in exact], list(exact.values()), atol=1e-5)

    def test_ranks_shipping_and_resuming_change_no_byte(self):
        rows = self.model.lose(self.model.lose_after_each_fifth(self.rows), [100], 0.9, 0)
        fit = (*self.save(self.model, np.c_[rows, 1 + rows[:, 0] + rows[:, 2]], ["n"]), "--count", "n")
        self.hopfit(*fit, "--out", "alone")
        for ship in ("tables", "columns"):
            self.hopfit(*fit, "--out", ship, "--ship", ship, ranks=2)
        batches = sum(support.read_run(self.tmp / "alone")["batches_by_rank"])
        process = support.start(*fit, "--out", self.tmp / "resumed")
        wait_until(lambda: saved_batches(self.tmp / "resumed") > batches / 4, process)
        process.send_signal(signal.SIGUSR1)
        self.assertEqual(support.finish(process).returncode, 75)
        self.hopfit(*fit, "--out", "resumed", "--resume")
        self.assertGreater(support.read_run(self.tmp / "resumed")["batches_resumed"], batches / 4)
        expected = (self.tmp / "alone/parameters.csv").read_bytes()
        for name in ("tables", "columns", "resumed"):
            self.assertEqual((self.tmp / name / "parameters.csv").read_bytes(), expected, name)


if __name__ == "__main__":
    support.main()
