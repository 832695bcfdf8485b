"""What the package's tests share. They run against the installed package: see ../test-wheel.sh."""

import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

import hopfit

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = Path(os.environ.get("HOPFIT_PROGRAM", ROOT / "build" / "hopfit"))
SHARED = Path(os.environ.get("HOPFIT_SHARED_DIR", ROOT.parent / "shared"))
ROCHDALE = ROOT / "configs" / "rochdale.csv"
ROCHDALE_MODEL = ROOT / "configs" / "rochdale-model.txt"


def smokers() -> pd.DataFrame:
    """A 2x2 table whose odds ratio is 6."""
    return pd.DataFrame({"smoke": ["no", "no", "yes", "yes"], "cough": ["no", "yes"] * 2, "n": [40, 20, 10, 30]})


def chain(rows: int = 600, columns: str = "abc", levels: int = 2) -> pd.DataFrame:
    """Integers from 0. Each column repeats the one before it in most rows."""
    random = np.random.default_rng(1)
    values = random.integers(0, levels, (rows, len(columns)))
    for j in range(1, len(columns)):
        values[:, j] = np.where(random.random(rows) < 0.6, values[:, j - 1], values[:, j])
    return pd.DataFrame(values, columns=list(columns))


def program(*words: object) -> str:
    return subprocess.run([PROGRAM, *map(str, words)], check=True, stdout=subprocess.PIPE, text=True).stdout


def python(script: str) -> "subprocess.CompletedProcess[str]":
    """Runs a script in a new interpreter."""
    return subprocess.run([sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=60)


class Case(unittest.TestCase):
    """Has a scratch folder. A warning of hopfit's that a test does not expect fails it."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.enterContext(warnings.catch_warnings())
        warnings.simplefilter("error", hopfit.HopfitWarning)

    def assert_same_estimates(self, model: hopfit.Model, other: hopfit.Model) -> None:
        for column in ("estimate", "std_error"):
            np.testing.assert_array_equal(model.parameters[column], other.parameters[column])

    def assert_prints(self, script: str, expected: str) -> None:
        done = python(script)
        self.assertEqual((done.returncode, done.stdout.strip()), (0, expected), done.stderr)
