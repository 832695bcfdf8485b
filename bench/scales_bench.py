"""`hopfit learn --ordinal` on questionnaires: held-out scores, expected influence and time."""

import json
import statistics
from typing import Iterator, Sequence

from harness import Bench, Quality, Result
from learned_graphs import read_rows

ORDINAL = ("--ordinal", "*")


def write_splits(bench: Bench, name: str, source: str, items: Sequence[str] = (), fold: int = 4) -> None:
    """The complete rows: all, every fifth from `fold` on, the others, and the first 250 of those."""
    rows = read_rows(bench.data(source))
    items = items or list(rows[0])
    lines = [",".join(row[item] for item in items) for row in rows if all(row[item] != "NA" for item in items)]
    training = [line for i, line in enumerate(lines) if i % 5 != fold]
    for part, chosen in (("all", lines), ("test", lines[fold::5]), ("train", training), ("few", training[:250])):
        (bench.work / f"{name}-{part}.csv").write_text("\n".join([",".join(items), *chosen]) + "\n")


def held_out(bench: Bench, name: str, part: str, *options: str) -> float:
    bench.hopfit("learn", f"{name}-{part}.csv", *options, "--out", "m", "--force")
    return float(json.loads(bench.hopfit("score", "m", f"{name}-test.csv", "--json"))["mean_pseudo_log_likelihood"])


def influence_correlation(bench: Bench, reference: dict[str, float], *options: str) -> float:
    bench.hopfit("learn", "bfi-all.csv", *options, "--out", "m", "--force")
    nodes = read_rows(bench.work / "m" / "nodes.csv")
    return statistics.correlation([float(node["expected_influence"]) for node in nodes],
                                  [reference[node["variable"]] for node in nodes])


def other_folds(bench: Bench, items: Sequence[str]) -> Iterator[Quality]:
    """The prior was not chosen on these."""
    cases = [(name, part, options) for name, part in (("bfi", "train"), ("bfi", "few"), ("wenchuan", "train"))
             for options in ((), ORDINAL)]
    scores = []
    for fold in range(4):
        write_splits(bench, "bfi", "wide/bfi/data.csv", items, fold)
        write_splits(bench, "wenchuan", "scales/wenchuan.csv", fold=fold)
        scores.append([held_out(bench, name, part, *options) for name, part, options in cases])
    for (name, part, options), folds in zip(cases, zip(*scores)):
        yield Quality(f"{name}, {part}, {'ordinal' if options else 'tables'}: other folds", statistics.mean(folds))


def run(bench: Bench) -> Iterator[Quality | Result]:
    glasso = {row.pop(""): sum(map(float, row.values())) for row in read_rows(bench.data("scales/bfi_ebicglasso.csv"))}
    write_splits(bench, "bfi", "wide/bfi/data.csv", list(glasso))
    write_splits(bench, "wenchuan", "scales/wenchuan.csv")
    yield Quality("bfi: held-out score", held_out(bench, "bfi", "train", *ORDINAL), "target", -33.9)
    yield Quality("bfi, 250 rows: held-out score", held_out(bench, "bfi", "few", *ORDINAL), "target", -35.5)
    yield Quality("wenchuan: held-out score", held_out(bench, "wenchuan", "train", *ORDINAL), "without --ordinal",
                  held_out(bench, "wenchuan", "train"))
    for label, options in (("tables", ()), ("ordinal", ORDINAL), ("linear", (*ORDINAL, "--trend", "linear"))):
        yield Quality(f"bfi, {label}: expected influence's correlation with EBICglasso's",
                      influence_correlation(bench, glasso, *options), "target", 0.9)
    yield from other_folds(bench, list(glasso))
    learn = ("learn", "bfi-all.csv", *ORDINAL, "--out", "m", "--force")
    yield Quality("bfi, --bootstrap 1000: seconds", bench.time(*learn, "--bootstrap", 1000), "target", 120, True)
    seconds = bench.time(*learn)
    for package, target in (("mgm", 20), ("bgms", 50)):
        peer = bench.peer("ordinal_networks.R", "bfi-all.csv", package)
        yield Result("bfi", seconds, package, peer["seconds"], target)
