"""`hopfit learn --bootstrap` on bfi: its time against bootnet's, and how stable it makes noise look."""

import statistics
from typing import Iterator

from harness import Bench, Quality, Result
from learned_graphs import read_rows

RESAMPLES = 1000
PEER_RESAMPLES = 10


def null_pairs(bench: Bench) -> Iterator[Quality]:
    """Z1 to Z3 are shuffled items, so each pair that has one is null."""
    bench.hopfit("learn", bench.data("scales/bfi_with_noise.csv"), "--bootstrap", 200, "--out", "noisy")
    frequencies = {f"{row['from']}:{row['to']}": float(row["frequency"])
                   for row in read_rows(bench.work / "noisy" / "bootstrap.csv")}
    null = [frequency for term, frequency in frequencies.items() if "Z" in term]
    yield Quality("bfi with noise: mean frequency of the 33 null pairs", sum(null) / 33, "rare", 0.15, True)
    yield Quality("bfi with noise: largest frequency of a null pair", max(null, default=0))
    clear = {row["term"]: frequencies[row["term"]] for row in read_rows(bench.work / "noisy" / "evidence.csv")
             if float(row["minus_log_p"]) > 20}
    within = [frequency for term, frequency in clear.items() if term[0] == term[3]]
    yield Quality("bfi with noise, edges with p < exp(-20): least frequency within a trait", min(within), "most", 0.9)
    yield Quality("the same, among all: least frequency", min(clear.values()))
    yield Quality("the same, among all: mean frequency", statistics.mean(clear.values()))


def speed(bench: Bench) -> Iterator[Result]:
    """hopfit's one run does the work of two of bootnet's: it resamples the edges, and drops cases."""
    rows = read_rows(bench.data("wide/bfi/data.csv"))
    items = [name for name in rows[0] if len(name) == 2]
    complete = ([row[item] for item in items] for row in rows if all(row[item] != "NA" for item in items))
    lines = [",".join(items), *(",".join(str(int(int(cell) > 3)) for cell in row) for row in complete)]
    (bench.work / "binary.csv").write_text("\n".join(lines) + "\n")
    seconds = bench.time("learn", "binary.csv", "--bootstrap", RESAMPLES, "--out", "binary", "--force")
    each = bench.peer("bootnet_ising.R", "binary.csv", PEER_RESAMPLES)
    case = f"bfi cut to binary, --bootstrap {RESAMPLES}"
    peer = f"bootnet with IsingFit, scaled from {PEER_RESAMPLES} resamples"
    yield Result(case, seconds, f"{peer}: edges alone", RESAMPLES * each["edges"], 50)
    yield Result(case, seconds, f"{peer}: edges and case-dropping", RESAMPLES * (each["edges"] + each["cases"]), 50)


def run(bench: Bench) -> Iterator[Result | Quality]:
    yield from null_pairs(bench)
    yield from speed(bench)
