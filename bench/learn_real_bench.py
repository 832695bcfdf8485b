"""`hopfit learn` on real data: held-out scores, and graphs whose groups are known."""

import json
from collections import defaultdict
from typing import Iterator

from harness import Bench, Quality
from learned_graphs import read_rows

# The test split's score under an all-pairs Ising model whose ridge was tuned on the validation split.
ALL_PAIRS = {"nltcs": -4.951, "plants": -9.375, "jester": -48.623, "dna": None}


def density(bench: Bench, name: str) -> Quality:
    train, valid, test = (bench.data(f"density/{name}/{name}.{split}.data.gz") for split in ("train", "valid", "test"))
    bench.hopfit("learn", train, "--no-header", "--validation", valid, "--out", "learned", "--force")
    score = json.loads(bench.hopfit("score", "learned", test, "--no-header", "--json"))
    return Quality(f"{name}: test pseudo-log-likelihood", score["mean_pseudo_log_likelihood"],
                   "all pairs with a tuned ridge (recorded)", ALL_PAIRS[name])


def senate(bench: Bench) -> Iterator[Quality]:
    bench.hopfit("learn", bench.data("wide/senate109/data.csv"), "--out", "learned", "--force")
    party = {next(iter(row.values())): row["party"] for row in read_rows(bench.data("wide/senate109/senators.csv"))}
    edges = read_rows(bench.work / "learned" / "edges.csv")
    yield Quality("senate109: edges", len(edges))
    yield Quality("senate109: share within a party",
                  sum(party[edge["from"]] == party[edge["to"]] for edge in edges) / len(edges), "most", 0.5)


def personality(bench: Bench) -> Iterator[Quality]:
    """An item's group is the first letter of its name."""
    bench.hopfit("learn", bench.data("wide/bfi/data.csv"), "--drop", "gender,education,age", "--out", "learned", "--force")
    edges = read_rows(bench.work / "learned" / "edges.csv")
    ties: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for edge in edges:
        for item, other in ((edge["from"], edge["to"]), (edge["to"], edge["from"])):
            ties[item][other[0]] += float(edge["strength"])
    yield Quality("bfi: edges", len(edges))
    yield Quality("bfi: edges within a group", sum(edge["from"][0] == edge["to"][0] for edge in edges))
    yield Quality("bfi: items with a neighbour", len(ties), "all", 25)
    yield Quality("bfi: items tied most to their own group",
                  sum(max(groups, key=groups.__getitem__) == item[0] for item, groups in ties.items()), "all", 25)


def run(bench: Bench) -> Iterator[Quality]:
    yield from senate(bench)
    yield from personality(bench)
    for name in ALL_PAIRS:
        yield density(bench, name)
