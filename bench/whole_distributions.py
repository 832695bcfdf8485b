#!/usr/bin/python3
"""The default against each named method, by the test log-likelihood of real 0/1 data.

    bench/whole_distributions.py [--only REGEX] [--program FILE] [--shared DIR]

Log Z comes from the numpy annealer in the shared folder. Exits with 1 if a named method is over 0.15 better, or if
the default's ones a row are over 10% from the test data's.
"""

import argparse
import csv
import importlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Optional

import numpy as np

from harness import ROOT

NAMED = [("two-hop",), ("one-hop",), ("pseudo",), ("joint-pseudo",), ("bp",),
         ("two-hop", "--refine"), ("one-hop", "--refine"), ("pseudo", "--refine")]


class Trial:
    """One data set."""

    def __init__(self, options: argparse.Namespace, name: str, work: Path) -> None:
        self.program, self.work = options.program, work
        self.judge: Any = importlib.import_module("judge")
        self.reading: list[object]
        if name == "usps":
            folder = options.shared / "data/wide/usps"
            self.reading = [folder / "train.csv"]
            self.names = (folder / "test.csv").read_text().split("\n", 1)[0].split(",")
            self.rows = np.loadtxt(folder / "test.csv", delimiter=",", skiprows=1)
        else:
            folder = options.shared / "data/density" / name
            self.reading = [folder / f"{name}.train.data.gz", "--no-header"]
            self.rows = np.loadtxt(folder / f"{name}.test.data.gz", delimiter=",")
            self.names = [f"V{v + 1}" for v in range(self.rows.shape[1])]

    def fit(self, out: str, command: str, *options: object) -> bool:
        """Whether a model was written."""
        words = [self.program, command, *self.reading, *options, "--threads", 1, "--out", self.work / out, "--force"]
        return subprocess.run(list(map(str, words)), capture_output=True).returncode in (0, 1)

    def load(self, out: str) -> tuple[Any, ...]:
        with open(self.work / out / "variables.csv", newline="") as file:
            varying = {row["variable"] for row in csv.DictReader(file) if row["level"] == "1"}
        kept = [v for v, name in enumerate(self.names) if name in varying]
        return (*self.judge.load(self.work / out, [self.names[v] for v in kept]), self.rows[:, kept])

    def score(self, out: str, to_beat: float = -np.inf) -> Optional[dict[str, float]]:
        """By a short run. None if the mean-field bound alone proves that the model is worse."""
        model = self.load(out)
        if self.judge.judge(*model, chains=8, steps=1)["at_most"] < to_beat:
            return None
        return self.judge.judge(*model, chains=300, steps=300)

    def compare(self, case: str, default: list[object], terms: list[object]) -> bool:
        self.fit("default", str(default[0]), *default[1:])
        own = self.score("default")
        assert own is not None
        own["ones"] = self.judge.judge(*self.load("default"))["ones"]  # which a short run knows only to 15%
        best, winner = -np.inf, "all are proved worse"
        for method in NAMED:
            if self.fit("named", "fit", *terms, "--method", *method):
                theirs = self.score("named", max(best, own["log_likelihood"] - 0.15))
                if theirs is not None and theirs["log_likelihood"] > best:
                    best, winner = theirs["log_likelihood"], " ".join(method)
        is_met = own["log_likelihood"] >= best - 0.15 and abs(own["ones"] / own["ones_in_data"] - 1) <= 0.1
        print(f"| {case} | {own['log_likelihood']:.2f} | {best:.2f} | {winner} | {own['ones']:.2f} | "
              f"{own['ones_in_data']:.2f} | {'' if is_met else 'MISSED'} |", flush=True)
        return is_met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="")
    parser.add_argument("--program", type=Path, default=ROOT / "build/hopfit")
    parser.add_argument("--shared", type=Path, default=ROOT.parent / "shared")
    options = parser.parse_args()
    sys.path.append(str(options.shared / "tools"))
    print("| case | default | best named | which | ones a row | in the data | |\n" + "|---" * 7 + "|")
    all_met = True
    for name in ("nltcs", "kdd", "plants", "jester", "dna", "usps"):
        with tempfile.TemporaryDirectory() as folder:
            work = Path(folder)
            pairs: list[object] = ["--formula", ".^2"]
            cases: dict[str, tuple[list[object], list[object]]] = {
                f"{name}, learned": (["learn"], ["--model", work / "default/model.txt"]),
                f"{name}, all pairs": (["fit", *pairs], pairs)}
            for case, (default, terms) in cases.items():
                if re.search(options.only, case):
                    all_met &= Trial(options, name, work).compare(case, default, terms)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
