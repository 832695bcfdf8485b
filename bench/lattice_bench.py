"""The headline: a 64x64 binary lattice with 10,000 rows, from CSV, from a packed file and from memory."""

import csv
from pathlib import Path
from typing import Iterator, Optional

from harness import Bench, Result

SIDE = 64
SAMPLED_VERTICES = 128


def check_same_estimates(bench: Bench, data: Path, main_effects: list[float]) -> None:
    bench.hopfit("fit", data, "--lattice", f"{SIDE}x{SIDE}", "--method", "pseudo", "--merge", "mean",
                 "--out", "fit", "--force")
    with open(bench.work / "fit" / "parameters.csv", newline="", encoding="utf-8") as file:
        gap = max(abs(float(row["estimate"]) - theirs)
                  for row, theirs in zip(csv.DictReader(file), main_effects))
    if gap > 1e-5:
        raise AssertionError(f"the numpy script's estimates differ from hopfit's by {gap}")


def run(bench: Bench) -> Iterator[Result]:
    data = bench.simulate("lattice", "--lattice", f"{SIDE}x{SIDE}", "--rows", 10_000) / "data.csv"
    loglin = bench.peer("loglin_two_hop.R", data, SIDE, SAMPLED_VERTICES)["fit"]
    loglin_name = f"R loglin without reading, scaled from {SAMPLED_VERTICES} vertices"
    numpy = bench.peer("numpy_pseudo.py", data, SIDE)
    check_same_estimates(bench, data, numpy["main_effects"])

    def fit(source: object, method: str, env: Optional[dict[str, str]] = None) -> float:
        return bench.time("fit", source, "--lattice", f"{SIDE}x{SIDE}", "--method", method, "--out", "fit",
                          "--force", env=env)

    two_hop = fit(data, "two-hop")
    script = numpy["read"] + min(numpy["fit_each"], numpy["fit_stacked"])
    yield Result("two-hop, CSV", two_hop, loglin_name, loglin, 600)
    yield Result("two-hop, CSV", two_hop, "pandas and numpy pseudo-likelihood", script, 2)
    yield Result("pseudo, CSV", fit(data, "pseudo"), "pandas and numpy pseudo-likelihood", script, 4)
    yield Result("auto (with its test), CSV", fit(data, "auto"), "hopfit two-hop", two_hop, 0.91)

    bench.hopfit("pack", data, "--out", "lattice.hpk")
    for simd, cap in (("widest vectors", ""), ("AVX2", "avx2")):
        env = {"HOPFIT_SIMD": cap}
        pseudo = fit("lattice.hpk", "pseudo", env)
        yield Result(f"two-hop, packed, {simd}", fit("lattice.hpk", "two-hop", env), loglin_name, loglin, 600)
        yield Result(f"pseudo, packed, {simd}", pseudo, "numpy fit, vertex by vertex", numpy["fit_each"], 10)
    for source, words in (("bytes", ()), ("a Data", ("--packed",))):
        seconds = float(bench.tool("time_library", "bytes", data, "--side", SIDE, "--method", "pseudo", *words))
        yield Result(f"pseudo, from {source} in memory", seconds, "numpy fit, stacked Newton", numpy["fit_stacked"], 10)
