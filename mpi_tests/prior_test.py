"""What the priors do to the estimates, and what is said of them."""

import numpy as np

import support
from small_models import as_csv


class DefaultPrior(support.ProgramTest):
    def test_intervals_cover_strong_edges_among_many_absent_ones(self):
        """Twenty independent pairs, each with a log odds ratio of 4, are fitted with all 780 edges."""
        random = np.random.default_rng(1)
        for rows in (300, 500, 1000):
            covered = []
            for _ in range(10):
                table = np.repeat(random.random((rows, 20)) < 0.5, 2, axis=1)
                table[:, 1::2] ^= random.random((rows, 20)) < 1 / (1 + np.exp(2))
                self.write("data.csv", as_csv([f"x{v}" for v in range(40)], table.astype(int)))
                self.hopfit("fit", "data.csv", "--formula", ".^2", "--out", "m", "--force", "--threads", 1)
                fitted = support.read_parameters(self.tmp / "m")
                pairs = [fitted[f"x{v}:x{v + 1}", "1:1"] for v in range(0, 40, 2)]
                covered += [abs(pair.estimate - 4) < 1.96 * pair.std_error for pair in pairs]
            print(f"{rows} rows: {np.mean(covered):.1%}", end=" ")
            self.assertGreaterEqual(np.mean(covered), 0.88, rows)


if __name__ == "__main__":
    support.main()
