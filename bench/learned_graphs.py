"""Graphs to learn, and measures of what was learned."""

import csv
import itertools
import math
import random
from pathlib import Path

Interactions = dict[tuple[str, str], float]  # by term and levels, in baseline coding


def read_rows(path: Path) -> list[dict[str, str]]:
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def interactions(folder: Path) -> Interactions:
    return {(row["term"], row["levels"]): float(row["estimate"])
            for row in read_rows(folder / "parameters.csv") if ":" in row["term"]}


def edge_f1(found: Interactions, truth: Interactions) -> float:
    ours, true = {term for term, _ in found}, {term for term, _ in truth}
    return 2 * len(ours & true) / (len(ours) + len(true))


def relative_error(found: Interactions, truth: Interactions) -> float:
    """The distance from the true interactions over their length. One that is absent counts as zero."""
    errors = (found.get(key, 0) - truth.get(key, 0) for key in found.keys() | truth.keys())
    return math.hypot(*errors) / math.hypot(*truth.values())


def random_edges(vertices: int, seed: int) -> list[tuple[int, int]]:
    """Twice as many edges as vertices, all equally likely."""
    return random.Random(seed).sample(list(itertools.combinations(range(vertices), 2)), 2 * vertices)


def scale_free_edges(vertices: int, seed: int) -> list[tuple[int, int]]:
    """Each new vertex joins two others, chosen in proportion to their degrees (Barabasi and Albert)."""
    draw = random.Random(seed)
    edges = [(0, 1)]
    for v in range(2, vertices):
        targets: set[int] = set()
        while len(targets) < 2:
            targets.add(draw.choice(draw.choice(edges)))
        edges += [(target, v) for target in sorted(targets)]
    return edges


def write_edges(path: Path, edges: list[tuple[int, int]]) -> Path:
    path.write_text("from,to\n" + "".join(f"V{a + 1},V{b + 1}\n" for a, b in edges))
    return path
