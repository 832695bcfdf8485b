"""joint-pseudo on models large and dense enough for the dense kernel, against the objective's gradient in numpy."""

import itertools

import numpy as np

import support

LEVELS = [2, 12, 3, 5, 2, 11, 4, 7, 3, 6] * 2


def draw(rows, seed):
    """Each variable follows the one before it in a third of the rows."""
    random = np.random.default_rng(seed)
    values = random.integers(LEVELS, size=(rows, len(LEVELS)))
    for v in range(1, len(LEVELS)):
        values[:, v] = np.where(random.random(rows) < 0.3, values[:, v - 1] % LEVELS[v], values[:, v])
    return values, random.integers(0, 3, rows)


class DensePairs(support.ProgramTest):
    pairs = [pair for pair in itertools.combinations(range(len(LEVELS)), 2) if sum(pair) % 7]

    def fit(self, values, counts, *options, **how):
        lines = [",".join([*(f"v{v}" for v in range(len(LEVELS))), "constant", "n"])]
        lines += [",".join([*(chr(97 + level) for level in row), "a", str(n)]) for row, n in zip(values, counts)]
        self.write("rows.csv", "\n".join(lines) + "\n")
        formula = " + ".join(["constant", *(f"v{a}*v{b}" for a, b in self.pairs)])
        return self.hopfit("fit", "rows.csv", "--count", "n", "--formula", formula, "--method", "joint-pseudo",
                           "--out", "m", "--force", *options, **how)

    def steepest(self, values, counts, pull):
        """The gradient's largest entry in sum-to-zero coding. pull(variables, table) is the penalty's part."""
        starts = np.cumsum([0, *LEVELS])
        tables, fields = np.zeros((starts[-1],) * 2), np.zeros(starts[-1])
        for (term, levels), parameter in support.read_parameters(self.tmp / "m").items():
            at = [starts[int(name[1:])] + ord(level) - 97 for name, level in zip(term.split(":"), levels.split(":"))]
            (fields if len(at) == 1 else tables)[tuple(at)] = parameter.estimate
        tables += tables.T
        site = np.repeat(range(len(LEVELS)), LEVELS)
        same = (site[:, None] == site).astype(float)
        hot = np.eye(starts[-1])[values + starts[:-1]].sum(1)
        odds = np.exp(hot @ tables + fields)
        residuals = counts[:, None] * (odds / (odds @ same) - hot)
        centring = np.eye(len(site)) - same / same.sum(1)
        by_table = centring @ (hot.T @ residuals + residuals.T @ hot) @ centring
        centred, mains = centring @ tables @ centring, centring @ (fields + tables @ (1 / same.sum(1)))
        parts = [residuals.sum(0)[site == v] + pull([v], mains[site == v]) for v in range(len(LEVELS))]
        for pair in self.pairs:
            block = np.ix_(site == pair[0], site == pair[1])
            parts.append(by_table[block] + pull(pair, centred[block]))
        return max(np.abs(part).max() for part in parts)

    def test_without_a_prior_on_any_ranks(self):
        values, counts = draw(26000, 1)
        results = set()
        for threads, ranks in ((1, 0), (3, 0), (2, 2), (1, 5)):
            self.fit(values, counts, "--threads", threads, ranks=ranks)
            results.add((self.tmp / "m/parameters.csv").read_bytes())
        self.assertEqual(len(results), 1)
        self.assertGreater(len(support.read_parameters(self.tmp / "m")), 3000)
        self.assertLess(self.steepest(values, counts, lambda _, table: 0 * table), 1e-5)

    def test_with_two_ridges(self):
        values, counts = draw(700, 2)
        self.fit(values, counts, "--ridge", 3, "--main-ridge", 0.25)
        self.assertLess(self.steepest(values, counts, lambda term, table: (0.25, 3)[len(term) - 1] * table), 1e-6)

    def test_the_default_prior_where_there_is_no_maximum(self):
        degrees = np.bincount(np.ravel(self.pairs))

        def pull(term, table):
            strength = 0.5 if len(term) == 1 else degrees[list(term)].min() / 4
            return strength * table / (1 + strength * (table ** 2).sum() / (16 * np.prod(np.array(table.shape) - 1)))

        values, counts = draw(400, 3)
        self.assertIn("weak prior", self.fit(values, counts).stdout)
        self.assertLess(self.steepest(values, counts, pull), 1e-6)

        # No margin is empty, but one variable is the majority of three others.
        values, counts = draw(5000, 4)
        values[:, 0] = (values[:, [4, 6, 10]] % 2).sum(1) > 1
        self.assertIn("could not be established", self.fit(values, counts).stdout)
        self.assertLess(self.steepest(values, counts, pull), 1e-5)

    def test_a_limit_on_the_steps_is_no_reason_for_the_prior(self):
        self.assertNotIn("weak prior", self.fit(*draw(5000, 5), "--max-iterations", 3, code=1).stdout)
        self.assertEqual({p.status for p in support.read_parameters(self.tmp / "m").values()}, {"unconverged"})


if __name__ == "__main__":
    support.main()
