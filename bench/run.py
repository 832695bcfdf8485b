#!/usr/bin/python3
"""Times hopfit against its peers on one core, and prints a table. Exits with 1 if a target is missed.

A benchmark is a file NAME_bench.py beside this one, whose run(bench) yields Results or Qualities.
"""

import argparse
import importlib
import sys

from harness import ROOT, Quality, Result, Unavailable, add_bench_arguments, pinned_bench

NAMES = sorted(path.name.removesuffix("_bench.py") for path in (ROOT / "bench").glob("*_bench.py"))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
    add_bench_arguments(parser)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"no benchmark is named {', '.join(unknown)}")
    return arguments


def table_row(result: Result | Quality) -> str:
    if isinstance(result, Quality):
        if result.peer_value is None:
            return f"| {result.case} | {result.value:.6g} | | | | |"
        bound = "no higher" if result.lower_is_better else "no lower"
        return (f"| {result.case} | {result.value:.6g} | {result.peer} | {result.peer_value:.6g} | "
                f"| {bound}, {'MISSED' if result.missed else 'met'} |")
    verdict = "" if result.target is None else f"{result.target:g}x, {'MISSED' if result.missed else 'met'}"
    return (f"| {result.case} | {result.seconds:.3g} | {result.peer} | {result.peer_seconds:.3g} "
            f"| {result.ratio:.2f}x | {verdict} |")


def main() -> int:
    arguments = parse_arguments()
    print("| hopfit | seconds | peer | seconds | ratio | target |\n|---|---|---|---|---|---|")
    missed = False
    with pinned_bench(arguments) as bench:
        for name in arguments.names or NAMES:
            try:
                for result in importlib.import_module(f"{name}_bench").run(bench):
                    print(table_row(result), flush=True)
                    missed |= result.missed
            except Unavailable as reason:
                print(f"| {name} | | not run: {reason} | | | |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
