"""`hopfit couplings` against plmc and CCMpred, which the variables PLMC and CCMPRED name, or else the PATH."""

import os
import shutil
import subprocess
import time
from pathlib import Path
from typing import Iterator, NamedTuple, Optional

import numpy as np
from scipy.stats import spearmanr

import protein_checks as checks
from harness import Bench, Quality, Result, Unavailable
from learned_graphs import read_rows

FIELD_RIDGE = 0.01


class Family(NamedTuple):
    name: str
    alignment: Path
    alphabet: str = checks.PROTEIN
    focus: Optional[str] = None
    distances: Optional[Path] = None


class Usage(NamedTuple):
    seconds: float
    megabytes: float


def find_peer(name: str) -> str:
    if found := shutil.which(os.environ.get(name.upper(), name)):
        return found
    raise Unavailable(f"{name} is not on the PATH, and {name.upper()} does not name it")


def measure(bench: Bench, *command: object, simd: str = "avx512") -> Usage:
    start = time.perf_counter()
    subprocess.run(["/usr/bin/time", "-o", "usage", "-f", "%U %S %M", *map(str, command)], cwd=bench.work, check=True,
                   env=os.environ | {"HOPFIT_SIMD": simd, "OMP_NUM_THREADS": "1"}, capture_output=True)
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, (bench.work / "usage").read_text().split())
    return Usage(user + system if bench.cpu_time else seconds, kilobytes / 1024)


def compare_contacts(bench: Bench, family: Family, distances: Path, sites: int) -> Iterator[Quality]:
    ours = {(int(row["i"]), int(row["j"])): float(row["score"]) for row in read_rows(bench.work / "model/contacts.csv")}
    theirs = {(int(i), int(j)): score for i, j, score in np.loadtxt(bench.work / "plmc.txt", usecols=(0, 2, 5))}
    for count in (sites, sites // 2):
        yield Quality(f"{family.name}, precision of the best {count} pairs", checks.precision(ours, distances, count),
                      "plmc's less 0.03", checks.precision(theirs, distances, count) - 0.03)


def compare(bench: Bench, family: Family) -> Iterator[Result | Quality]:
    letters = checks.read_letters(family.alignment, family.alphabet, family.focus)
    ridge = round(0.01 * (len(family.alphabet) - 1) * (letters.shape[1] - 1), 2)
    fit = [bench.program, "couplings", family.alignment, *(["--focus", family.focus] if family.focus else []),
           "--out", "model", "--force"]
    narrow, ours = (min(measure(bench, *fit, simd=simd) for _ in range(bench.repeats)) for simd in ("avx2", "avx512"))
    bench.hopfit("export", "model", "--out", "hopfit.params", "--force")

    plain = checks.write_fasta(bench.work / "plain.fasta", letters, family.alphabet)
    plmc = measure(bench, find_peer("plmc"), "-a", "-" + family.alphabet, "-g", "-m", 100, "-lh", FIELD_RIDGE,
                   "-le", ridge, "-c", "plmc.txt", "-o", "plmc.params", plain)
    yield Result(family.name, ours.seconds, "plmc", plmc.seconds, 20)
    yield Result(f"{family.name}, AVX2", narrow.seconds, "plmc", plmc.seconds, 12)
    if family.alphabet == checks.PROTEIN:
        (bench.work / "plain.aln").write_text("\n".join(checks.as_text(letters, family.alphabet)) + "\n")
        yield Result(family.name, ours.seconds, "CCMpred",
                     measure(bench, find_peer("ccmpred"), "plain.aln", "ccmpred.mat").seconds, 15)
    yield Quality(f"{family.name}, MB", ours.megabytes, "plmc", plmc.megabytes, lower_is_better=True)

    weights = checks.identity_weights(letters)
    own, other = (checks.objective(checks.read_params(bench.work / file), letters, weights, (FIELD_RIDGE, ridge))
                  for file in ("hopfit.params", "plmc.params"))
    yield Quality(f"{family.name}, objective", own, "plmc", other, lower_is_better=True)
    if family.distances:
        yield from compare_contacts(bench, family, family.distances, letters.shape[1])


def mutation_scan(bench: Bench) -> Quality:
    bench.hopfit("couplings", bench.data("protein/PDZ5.fasta.gz"), "--out", "model", "--force")
    bench.hopfit("mutants", "model", "--sequence", bench.data("protein/PDZ5.wildtype.txt"), "--out", "effects.csv")
    effects = {row["mutant"][1:]: float(row["effect"]) for row in read_rows(bench.work / "effects.csv")}
    scan = np.loadtxt(bench.data("protein/PDZ5.scan.csv.gz"), str, delimiter=",", skiprows=1)
    both = [(effects[column + mutant[-1]], float(effect)) for mutant, column, effect in scan]
    return Quality("PDZ5, Spearman correlation with the scan", spearmanr(both)[0], "at least", 0.52)


def refinement(bench: Bench) -> Iterator[Quality]:
    alignment = bench.data("protein/PF00014.fasta.gz")
    seconds = measure(bench, bench.program, "couplings", alignment, "--refine", "--out", "model", "--force").seconds
    yield Quality("PF00014, seconds with --refine", seconds)
    bench.hopfit("sample", "model", "--rows", 10_000, "--seed", 2, "--out", "drawn.fasta")
    levels = len(checks.PROTEIN)
    letters, drawn = (checks.read_letters(path, checks.PROTEIN) for path in (alignment, bench.work / "drawn.fasta"))
    correlation = np.corrcoef(checks.pair_covariances(letters, checks.identity_weights(letters), levels),
                              checks.pair_covariances(drawn, np.ones(len(drawn)), levels))[0, 1]
    yield Quality("PF00014 refined, correlation of 10,000 draws' pair covariances", correlation, "at least", 0.9)


def run(bench: Bench) -> Iterator[Result | Quality]:
    yield mutation_scan(bench)
    yield from refinement(bench)
    for name in ("PF00014", "PDZ5"):
        yield from compare(bench, Family(name, bench.data(f"protein/{name}.fasta.gz"),
                                         distances=bench.data(f"protein/{name}.distances.csv.gz")))
    yield from compare(bench, Family("DHFR", bench.data("protein/DHFR.a2m.gz"), focus="DYR_ECOLI"))
    yield from compare(bench, Family("RF00162", bench.data("protein/RF00162.fasta.gz"), checks.RNA))
    wide = checks.write_fasta(bench.work / "wide.fasta", checks.simulate_family(1500, 250, 1), checks.PROTEIN)
    yield from compare(bench, Family("simulated, 1,500 x 250", wide))
