"""`hopfit learn` on real data: held-out scores, and graphs whose groups are known."""

import itertools
import json
import statistics
from collections import Counter
from typing import Iterator

from harness import Bench, Quality
from learned_graphs import read_rows

# The test split's score under an all-pairs Ising model whose ridge was tuned on the validation split.
ALL_PAIRS = {"nltcs": -4.951, "plants": -9.375, "jester": -48.623, "dna": None}


def density(bench: Bench, name: str) -> Quality:
    train, valid, test = (bench.data(f"density/{name}/{name}.{split}.data.gz")
                          for split in ("train", "valid", "test"))
    bench.hopfit("learn", train, "--no-header", "--validation", valid, "--out", "learned", "--force")
    score = json.loads(bench.hopfit("score", "learned", test, "--no-header", "--json"))
    return Quality(f"{name}: test pseudo-log-likelihood", score["mean_pseudo_log_likelihood"],
                   "all pairs with a tuned ridge (recorded)", ALL_PAIRS[name])


def senate(bench: Bench) -> Iterator[Quality]:
    bench.hopfit("learn", bench.data("wide/senate109/data.csv"), "--out", "learned", "--force")
    party = {row["name"]: row["party"] for row in read_rows(bench.data("wide/senate109/senators.csv"))}
    edges = read_rows(bench.work / "learned" / "edges.csv")
    yield Quality("senate109: edges", len(edges))
    yield Quality("senate109: share within a party",
                  sum(party[edge["from"]] == party[edge["to"]] for edge in edges) / len(edges), "most", 0.5)


def clusters_of(strengths: dict[frozenset[str], float], count: int) -> list[set[str]]:
    """Joins the two clusters with the greatest mean strength between them, until `count` are left."""
    def tie(pair: tuple[set[str], set[str]]) -> float:
        return statistics.mean(strengths.get(frozenset(ends), 0) for ends in itertools.product(*pair))

    clusters = [{item} for item in sorted({item for edge in strengths for item in edge})]
    while len(clusters) > count:
        first, second = max(itertools.combinations(clusters, 2), key=tie)
        clusters.remove(second)
        first |= second
    return clusters


def personality(bench: Bench) -> Iterator[Quality]:
    """An item's group is the first letter of its name."""
    bench.hopfit("learn", bench.data("wide/bfi/data.csv"), "--drop", "gender,education,age",
                 "--out", "learned", "--force")
    folder = bench.work / "learned"
    strengths = {frozenset((edge["from"], edge["to"])): float(edge["strength"])
                 for edge in read_rows(folder / "edges.csv")}
    evidence = {frozenset(edge["term"].split(":")): float(edge["minus_log_p"])
                for edge in read_rows(folder / "evidence.csv") if edge["selected"] == "true"}
    yield Quality("bfi: edges", len(strengths))
    yield Quality("bfi: edges among the 50 pairs within a group", sum(a[0] == b[0] for a, b in strengths))
    yield Quality("bfi: items with a neighbour", len(frozenset().union(*strengths)), "all", 25)
    # A strength sums 25 squared estimates, noise included, so it separates the groups less.
    for name, weights, target in (("evidence", evidence, 5), ("strength", strengths, None)):
        clusters = clusters_of(weights, 5)
        leaders = [Counter(item[0] for item in cluster).most_common(1)[0] for cluster in clusters]
        yield Quality(f"bfi, clustered by {name}: leading groups", len(dict(leaders)), "all", target)
        yield Quality(f"bfi, clustered by {name}: their items", sum(count for _, count in leaders))


def run(bench: Bench) -> Iterator[Quality]:
    yield from senate(bench)
    yield from personality(bench)
    for name in ALL_PAIRS:
        yield density(bench, name)
