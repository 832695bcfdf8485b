#!/usr/bin/python3
"""Every command on many kinds of input, at two sizes, by the program and by the library, beside a peer or a limit.

Prints a table. Exits with 1 if the program is not shown to be twice as fast as a peer, or grows faster than its job.
"""

import argparse
import re
import shlex
import sys
from typing import NamedTuple, Optional

import sweep_rivals as rivals
from harness import Bench, Unavailable, add_bench_arguments, pinned_bench
from sweep_inputs import Input
from sweep_rivals import Finder, Rival, by_pandas, chained, gibbs, nodewise, read_and, sampling, scoring

LEAST_RATIO = 2
NOISE = 1.3


class Case(NamedTuple):
    name: str
    input: str
    command: str  # {x.NAME} is that property of the Input
    rival: Finder
    growth: float = 10  # of the job


def fit(name: str, shape: str, options: str = "", data: str = "csv", rival: Optional[Finder] = None,
        growth: float = 10) -> Case:
    return Case(f"fit, {name}", shape, f"fit '{{x.{data}}}' --model '{{x.model}}' --out out {options}",
                rival or (nodewise if data == "packed" else read_and(nodewise)), growth)


def method(name: str, shape: str, rival: Optional[Finder] = None, growth: float = 10) -> Case:
    return fit(name, shape, f"--method {name}", rival=rival, growth=growth)


def each(name: str, shapes: tuple[str, ...], command: str, rival: Finder) -> list[Case]:
    return [Case(name, shape, command, rival) for shape in shapes]


KINDS = ("lattice", "tall lattice", "4-level lattice", "tall 4-level lattice", "21-level ring", "3-D grid",
         "random graph", "scale-free", "dense blocks", "three-way terms")
USED = ("lattice", "tall lattice", "4-level lattice", "21-level ring", "dense blocks")
LEARN = "learn '{x.csv}' --out out"
FILL = by_pandas("fill with modes", lambda x: x.holes)
CASES = [
    *(case for shape in KINDS for case in (fit("auto", shape), method("pseudo", shape))),
    *(case for shape in ("lattice", "tall lattice") for case in (
        fit("packed", shape, data="packed"),
        fit("weights", shape, "--weights w", "weighted"),
        fit("clusters", shape, "--cluster site", "clustered"),
        fit("missing values", shape, data="holes"))),
    method("pseudo", "21-level cliques"),
    method("one-hop", "lattice"),
    method("two-hop", "lattice", rivals.loglin_regions),
    fit("ipf", "lattice", "--method two-hop --solver ipf", rival=rivals.loglin_regions),
    fit("refine", "lattice", "--refine", rival=gibbs(512, 400)),
    *(fit("em", shape, "--missing em", "holes", read_and(chained)) for shape in ("lattice", "tall dense")),
    method("exact", "table", rivals.loglin),
    method("exact", "strip", rivals.one_information, growth=100),
    *(method(name, shape) for name in ("bp", "joint-pseudo") for shape in ("lattice", "4-level lattice", "tall dense")),
    Case("fit in memory", "lattice", "table '{x.csv}' --model '{x.model}' --calls 1", nodewise),
    Case("one of 200 fits in memory", "small table", "table '{x.csv}' --model '{x.model}' --calls 200", rivals.loglin),
    *(Case("learn", shape, LEARN, rivals.all_pairs, 100) for shape in ("lattice", "4-level lattice", "random graph")),
    *each("learn", ("tall lattice", "dense blocks", "short 21-level ring"), LEARN, rivals.isingfit),
    Case("learn --ordinal", "questionnaire", "learn '{x.ratings}' --ordinal '*' --out out", rivals.glasso),
    Case("groups", "questionnaire", "groups '{x.grouped}' --by g --model '{x.model}' --out out", rivals.permuted),
    Case("couplings", "protein family", "couplings '{x.alignment}' --out out",
         rivals.potts_job("fit", "scikit-learn, site by site")),
    Case("mutants", "protein family", "mutants '{x.potts}' --out out.csv",
         rivals.potts_job("mutants", "numpy and pandas")),
    *each("simulate", ("lattice", "tall lattice"),
          "simulate --lattice {x.shape.graph} --rows {x.shape.rows} --out out", sampling),
    *each("sample", (*USED, "scale-free"), "sample '{x.truth}' --rows {x.shape.rows} --out out.hpk", sampling),
    *each("score", USED, "score '{x.truth}' '{x.csv}'", read_and(scoring)),
    *each("score, missing values", ("lattice", "tall lattice"), "score '{x.truth}' '{x.holes}'", read_and(scoring)),
    *each("impute", USED, "impute '{x.truth}' '{x.holes}' --out out.csv", FILL),
    *each("impute --draw", ("lattice", "tall lattice"), "impute '{x.truth}' '{x.holes}' --out out.csv --draw", FILL),
    *each("query", ("strip", "21-level ring", "three-way terms"), "query '{x.truth}'", rivals.agrum),
    Case("query", "wide strip", "query '{x.truth}'", rivals.messages_moved),
    *each("query", ("3-D grid", "random graph"), "query '{x.truth}'", gibbs(512, 1000)),
    Case("fitted", "table", "fitted '{x.fitted}' '{x.csv}' --out out.csv", rivals.loglin_table),
    Case("compare", "strip", "compare '{x.independent}' '{x.fitted}'", rivals.folders_read),
    *each("export", ("lattice", "21-level ring"), "export '{x.truth}' --out out.uai",
          by_pandas("copy", lambda x: x.truth / "parameters.csv")),
    *each("pack", ("lattice", "tall lattice"), "pack '{x.csv}' --out out.hpk", rivals.reading),
    *each("report", ("lattice", "tall lattice", "4-level lattice", "scale-free"),
          "report '{x.truth}' --data '{x.csv}' --out out.html", by_pandas("correlations", lambda x: x.csv)),
]


def measure(bench: Bench, case: Case) -> tuple[list[str], bool]:
    """A row of the table, and whether it misses a target. Growth is the library's, which has no start-up."""
    given = [Input(bench, case.input, scale) for scale in (1, 10)]
    small, large = (shlex.split(case.command.format(x=x).replace("--out", "--force --out")) for x in given)
    program = None if large[0] == "table" else bench.time(*large)
    before, after = (float(bench.tool("time_library", *words)) for words in (small, large))
    try:
        rival = case.rival(given[1])
    except Unavailable as reason:
        rival = Rival(f"not run: {reason}", float("nan"))
    ratio, growth = rival.seconds / (program or after), after / before
    slow, steep = not rival.is_limit and not ratio >= LEAST_RATIO, growth > NOISE * case.growth
    return [f"{program:.3g}" if program else "", f"{after:.3g}", rival.name, f"{rival.seconds:.3g}",
            f"{ratio:.3g}x" + ", MISSED" * slow, f"{growth:.1f} of {case.growth:g}" + ", MISSED" * steep], slow or steep


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="the cases whose first column matches")
    add_bench_arguments(parser)
    arguments = parser.parse_args()
    missed = False
    with pinned_bench(arguments, patience=1) as bench:
        limits = rivals.machine(Input(bench, "", 1))
        print(f"One core reads {limits['bandwidth'] / 1e9:.3g} GB and does {limits['peak'] / 1e9:.3g} billion "
              "multiply-adds a second.\n\n| case | program | library | peer or limit | seconds | ratio | growth |\n"
              "|---|---|---|---|---|---|---|")
        for case in CASES:
            if re.search(arguments.only, title := f"{case.name}: {case.input}"):
                cells, miss = measure(bench, case)
                print("|", " | ".join([title, *cells]), "|", flush=True)
                missed |= miss
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
