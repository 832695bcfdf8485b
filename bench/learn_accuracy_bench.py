"""The graphs and parameters that `hopfit learn` recovers from simulated data, against IsingFit's method."""

from typing import Iterator

from harness import Bench, Quality
from learned_graphs import edge_f1, interactions, random_edges, relative_error, scale_free_edges, write_edges

COUPLINGS = {"weak": ("--strength", 0.4), "medium": ("--strength", 1),
             "strong": ("--coding", "spin", "--strength", 0.7)}
# Levels, the side of the lattice, and rows. The peer's multinomial paths are too slow for more.
SIZES = ((2, 9, 10_000), (2, 7, 1000), (4, 4, 4000))


def compare(bench: Bench, case: str, *simulation: object) -> Iterator[Quality]:
    folder = bench.simulate(case.replace(" ", "-"), *simulation)
    truth = interactions(folder)
    bench.hopfit("learn", folder / "data.csv", "--out", "learned", "--force")
    ours = interactions(bench.work / "learned")
    listed = bench.peer("isingfit.R", folder / "data.csv", 10**6)["parameters"]
    theirs = {(term, levels): value for term, levels, value in listed}
    peer = "glmnet paths with EBIC"
    yield Quality(f"{case}: edge F1", edge_f1(ours, truth), peer, edge_f1(theirs, truth))
    yield Quality(f"{case}: error", relative_error(ours, truth), peer, relative_error(theirs, truth), True)


def run(bench: Bench) -> Iterator[Quality]:
    for levels, side, rows in SIZES:
        graphs = {
            "lattice": ("--lattice", f"{side}x{side}"),
            "random": ("--graph", write_edges(bench.work / "random.csv", random_edges(side**2, 2))),
            "scale-free": ("--graph", write_edges(bench.work / "hubs.csv", scale_free_edges(side**2, 2))),
        }
        for graph, structure in graphs.items():
            for couplings, strength in COUPLINGS.items():
                yield from compare(bench, f"{graph} of {side**2}, {levels} levels, {rows} rows, {couplings}",
                                   *structure, *strength, "--levels", levels, "--rows", rows)
    for levels in (2, 4):
        folder = bench.simulate(f"independent-{levels}", "--lattice", "20x20", "--order", 1,
                                "--levels", levels, "--rows", 10_000)
        bench.hopfit("learn", folder / "data.csv", "--out", "learned", "--force")
        edges = {term for term, _ in interactions(bench.work / "learned")}
        yield Quality(f"400 independent columns, {levels} levels: edges", len(edges), "a few", 2, True)
