#!/usr/bin/python3
"""Reruns section 5 of Massam and Wang (2013) through hopfit, for the tables and figures of docs/paper.md.

Exits with 1 if a simulation contradicts Theorem 2, or two-hop's or the default's error is 3% over the MLE's.
"""

import argparse
import sys
import tempfile
from pathlib import Path
from typing import Callable, Iterable

import numpy as np

from harness import ROOT, Bench
from paper_figures import Curve, Panels, draw
from paper_trials import RANDOM_GRAPH, STRENGTHS, Array, LatticeDivergence, Truth, fit, textbook_methods

LATTICES = ("4x4", "10x10")
ACCURACY_SIZES = [50, 100, 200, 400, 700]
VARIANCE_SIZES = [200, 700, 10_000]


def print_table(title: str, header: Iterable[object], rows: Iterable[Iterable[object]]) -> None:
    columns = list(header)
    print(f"\n## {title}\n")
    lines: list[Iterable[object]] = [columns, ["---"] * len(columns), *rows]
    for row in lines:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def mean_and_error(values: Array) -> tuple[float, float]:
    return float(values.mean()), float(values.std(ddof=1) / np.sqrt(len(values)))


def ratio_and_error(values: Array, reference: Array) -> tuple[float, float]:
    """Of the means of paired values, by the delta method."""
    ratio = float(values.mean() / reference.mean())
    return ratio, mean_and_error(values - ratio * reference)[1] / float(reference.mean())


def curve(sizes: list[int], samples: Iterable[Array]) -> Curve:
    means, errors = zip(*map(mean_and_error, samples))
    return Curve(sizes, list(means), list(errors))


def accuracy(bench: Bench, out: Path) -> bool:
    methods = textbook_methods("mean") | {"default": ()}
    panels: Panels = {}
    errors, existence = [], []
    for couplings, strength in STRENGTHS.items():
        for graph in LATTICES:
            truth = Truth(bench, graph, strength)
            trials = [truth.trials(rows, bench.repeats, methods) for rows in ACCURACY_SIZES]
            curves = panels[couplings, graph] = {
                name: curve(
                    ACCURACY_SIZES,
                    ((one.errors[name] ** 2).sum(axis=1) / (truth.theta**2).sum() for one in trials),
                )
                for name in methods
            }
            errors.append([f"{graph}, {couplings}", *(f"{curves[name].values[-1]:.3g}" for name in methods)])
            existence.append(
                [
                    f"{graph}, {couplings}",
                    *(
                        f"{1 - min(one.exists[name] for name in ('pseudo', 'one-hop', 'two-hop')):.0%}"
                        for one in trials
                    ),
                ]
            )
    print_table(f"Relative mean squared error at N = {ACCURACY_SIZES[-1]}", ["lattice", *methods], errors)
    print_table(
        "Samples in which a local estimate does not exist",
        ["lattice", *(f"N = {n}" for n in ACCURACY_SIZES)],
        existence,
    )
    draw(panels, "relative mean squared error", True, out / "paper-error.png")
    return True


def asymptotic_variances(truth: Truth, method: tuple[str, ...], table: Path, rows: int) -> Array:
    errors = truth.fit(table, method).std_errors
    return np.array([rows * errors[term] ** 2 for term in truth.terms])


def scaled_variances(errors: Array, rows: int) -> Array:
    """For each replicate, its part in N times the sample variance, averaged over the parameters."""
    return rows * ((errors - errors.mean(axis=0)) ** 2).mean(axis=1) * len(errors) / (len(errors) - 1)


def variance(bench: Bench, out: Path) -> bool:
    """Theorem 2 is about one region's estimates, so each parameter is taken from its first variable's."""
    methods = textbook_methods("owner")
    panels: Panels = {}
    table, agrees = [], True
    for couplings, strength in STRENGTHS.items():
        for graph in (*LATTICES, RANDOM_GRAPH):
            truth = Truth(bench, graph, strength)
            rows = 10**12 if graph == "4x4" else 10**6
            data = truth.expected_table(rows) if graph == "4x4" else truth.sample(rows, 1)
            theory = {
                name: asymptotic_variances(truth, method, data, rows) for name, method in methods.items()
            }
            trials = {n: truth.trials(n, bench.repeats, methods) for n in VARIANCE_SIZES}
            parts = {
                name: [scaled_variances(one.errors[name], n) for n, one in trials.items()] for name in methods
            }
            panels[couplings, graph] = {
                name: curve(VARIANCE_SIZES, parts[name])._replace(limit=theory[name].mean())
                for name in methods
            }
            table.append([f"{graph}, {couplings}"])
            for name in ("one-hop", "two-hop"):
                expected = theory[name].mean() / theory["exact"].mean()
                ratio, error = ratio_and_error(parts[name][-1], parts["exact"][-1])
                table[-1] += [f"{expected:.4f}", f"{ratio:.4f} ± {error:.4f}"]
                agrees &= abs(ratio - expected) < 3.5 * error
    print_table(
        f"Variance over the exact MLE's, in theory and simulated at N = {VARIANCE_SIZES[-1]:,}",
        ["graph", "one-hop, theory", "simulated", "two-hop, theory", "simulated"],
        table,
    )
    draw(panels, "N times the mean sample variance", False, out / "paper-variance.png")
    return agrees


def efficiency(bench: Bench, _: Path) -> bool:
    """Five models share the replicates."""
    methods = {
        "exact": ("--method", "exact"),
        "default": (),
        "two-hop": ("--method", "two-hop"),
        "two-hop, mean": ("--method", "two-hop", "--merge", "mean"),
        "pseudo": ("--method", "pseudo"),
        "pseudo, mean": ("--method", "pseudo", "--merge", "mean"),
    }
    losses: dict[str, list[tuple[float, float]]] = {name: [] for name in methods}
    for seed in range(1, 6):
        truth = Truth(bench, "10x10", STRENGTHS["strong"], seed)
        divergence = LatticeDivergence(truth, 10)
        for name, errors in truth.trials(10_000, max(bench.repeats // 5, 1), methods).errors.items():
            losses[name] += [(float(error @ error), divergence(error)) for error in errors]
    exact = np.array(losses.pop("exact")).T
    ratios = {name: list(map(ratio_and_error, np.array(values).T, exact)) for name, values in losses.items()}
    print_table(
        "Error over the exact MLE's: 10x10, strong couplings, N = 10,000",
        ["method", "mean squared error", "KL divergence"],
        ([name, *(f"{ratio:.3f} ± {error:.3f}" for ratio, error in pair)] for name, pair in ratios.items()),
    )
    return all(ratio < 1.03 for ratio, _ in ratios["default"] + ratios["two-hop"])


def time(bench: Bench, _: Path) -> bool:
    methods = textbook_methods("mean")
    table = []
    for graph in LATTICES:
        truth = Truth(bench, graph, STRENGTHS["weak"])
        data = truth.sample(700, 1)
        seconds = [min(truth.fit(data, method).seconds for _ in range(20)) for method in methods.values()]
        table.append([graph, *(f"{1e6 * least / len(truth.variables):.0f}" for least in seconds)])
    print_table("Microseconds a vertex on one core, N = 700", ["lattice", *methods], table)
    return True


def rochdale(bench: Bench, _: Path) -> bool:
    methods = textbook_methods("mean")
    table = []
    for terms, order in (("its edges", "2"), ("its cliques", "cliques")):
        model = ("--graph", ROOT / "configs" / "rochdale-model.txt", "--order", order)
        fits = {
            name: fit(bench, ROOT / "configs" / "rochdale.csv", *model, *method)
            for name, method in methods.items()
        }
        exact = fits.pop("exact")
        table.append(
            [
                terms,
                *(
                    f"{sum(abs(one.estimates[term] - value) for term, value in exact.estimates.items()):.2g}"
                    + ("" if one.exists and exact.exists else " (under a prior)")
                    for one in fits.values()
                ),
            ]
        )
    print_table("Rochdale: the sum of absolute differences from the exact MLE", ["terms", *fits], table)
    return True


EXPERIMENTS: dict[str, Callable[[Bench, Path], bool]] = {
    run.__name__: run for run in (accuracy, variance, efficiency, time, rochdale)
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=EXPERIMENTS, default=list(EXPERIMENTS))
    parser.add_argument("--program", type=Path, default=ROOT / "build" / "hopfit")
    parser.add_argument(
        "--out", type=Path, default=ROOT / "build" / "paper", help="the folder for the figures"
    )
    parser.add_argument("--replicates", type=int, default=100, help="samples of each size, as in the paper")
    arguments = parser.parse_args()
    if arguments.replicates < 10:
        parser.error("error bars need at least 10 replicates")
    arguments.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="hopfit-paper-") as work:
        bench = Bench(arguments.program.resolve(), ROOT, Path(work), arguments.replicates, cpu_time=False)
        failed = [name for name in arguments.only if not EXPERIMENTS[name](bench, arguments.out)]
    print(
        f"\nMISSED: {', '.join(failed)}"
        if failed
        else f"\nEvery check held. Any figures are in {arguments.out}."
    )
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
