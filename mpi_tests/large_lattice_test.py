"""The default on large lattices of smooth blobs, which no nearest-neighbour model describes."""

import default_fit_test
import support
from default_fit_test import needs_cases


class Blobs(default_fit_test.DefaultFitTest):
    @needs_cases
    def test_blobs_are_drawn_as_often_as_they_were_seen(self):
        self.make("blobs")
        self.fit("data.csv", "--lattice", "128x128", timeout=400)
        self.assertAlmostEqual(self.sample(64, "--sweeps", 300).mean(), 0.31, delta=0.02)

    @needs_cases
    def test_a_model_that_cannot_be_mended_says_so(self):
        self.make("large-blobs")
        run = self.fit("data.csv", "--lattice", "128x128", code=1, timeout=500)
        self.assertEqual(run["equations"], "failed")
        self.assertIn("FAILED", self.said)
        self.assertEqual({p.status for p in support.read_parameters(self.tmp / "model").values()}, {"unconverged"})
        self.assertIn("failed", self.hopfit("export", "model", "--out", "graph.dot").stderr)


if __name__ == "__main__":
    support.main()
