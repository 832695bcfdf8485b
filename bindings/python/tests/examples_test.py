"""The examples in the README and the manual run, and the wheel stands alone."""

import contextlib
import importlib.metadata
import io
import os
import re
import unittest
from pathlib import Path

import hopfit
from common import ROOT, Case, python


class Examples(Case):
    def run_page(self, page):
        blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.S | re.M)
        names = {}
        with contextlib.chdir(self.folder), contextlib.redirect_stdout(io.StringIO()):
            exec("\n".join(blocks), names)
        return names

    def test_the_readme(self):
        names = self.run_page("README.md")
        self.assertTrue(names["model"].converged)

    def test_the_manual(self):
        names = self.run_page("docs/python.md")
        self.assertAlmostEqual(names["answer"].marginals["cough"][True], 55 / 150)
        self.assertEqual(len(names["search"].best_estimator_.model_.variables), 3)

    def test_numpy_is_enough(self):
        self.assert_prints("""
            import sys
            sys.modules.update(pandas=None, networkx=None, sklearn=None, scipy=None)
            import hopfit
            model = hopfit.fit({"a": [0, 0, 1, 1], "b": ["x", "y"] * 2, "n": [40, 20, 10, 30]}, "a*b", count="n")
            repr(model), model._repr_html_(), model.covariance(), model.query(joint=["a", "b"])
            print(model.parameters["estimate"][2].round(6), model.sample(3)["a"].dtype,
                  model.impute({"a": [1], "b": [None]})["b"][0])
            """, "1.791759 int64 y")

    def test_the_version_is_the_projects(self):
        self.assertIn(f"project(hopfit VERSION {hopfit.__version__} ", (ROOT / "CMakeLists.txt").read_text())
        self.assertTrue((Path(hopfit.__file__).parent / "py.typed").exists())

    def test_public_names_have_docstrings(self):
        public = [getattr(hopfit, name) for name in hopfit.__all__ if name != "__version__"]
        public += [value for name, value in vars(hopfit.Model).items() if not name.startswith("_")]
        self.assertEqual([value for value in public if not value.__doc__], [])

    @unittest.skipUnless(os.environ.get("HOPFIT_BUNDLED"), "this is not the wheel that build-wheel.sh makes")
    def test_the_wheel_holds_its_libraries_and_their_licences(self):
        loaded = python("import hopfit; print(open('/proc/self/maps').read())").stdout
        libraries = set(re.findall(r"\S*/lib(?:fmt|hwy|pugixml|utf8proc|gomp|mpi)\S*", loaded))
        self.assertEqual({Path(path).parent for path in libraries}, {Path(hopfit.__file__).parent / ".libs"})
        files = " ".join(str(path) for path in importlib.metadata.files("hopfit") if "dist-info" in str(path))
        for name in ("LICENSE", "libfmt", "libgomp1.txt", "GPL", "libeigen", "libhwy"):
            self.assertIn(name, files)
        self.assertEqual(importlib.metadata.version("hopfit"), hopfit.__version__)


if __name__ == "__main__":
    unittest.main()
