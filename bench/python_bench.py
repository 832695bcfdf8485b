"""The Python package on data frames in memory: against the C++ calls that it makes, and against R's usual tools."""

import json
import os
import zipfile
from pathlib import Path
from typing import Iterator

from harness import Bench, Quality, Result, Unavailable


def unpacked_wheel(bench: Bench) -> Path:
    built = next(bench.program.parent.glob("dist/hopfit-*.whl"), None)
    wheel = os.environ.get("HOPFIT_WHEEL") or built
    if wheel is None or not (bench.program.parent / "bench" / "time_values").exists():
        raise Unavailable("it needs ./run packages, and the CMake target benchmarks")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(bench.work / "wheel")
    return bench.work / "wheel"


def run(bench: Bench) -> Iterator[Result | Quality]:
    package = unpacked_wheel(bench)
    for side, rows in ((3, 1_000), (10, 10_000)):
        truth = bench.simulate(f"frames-{side}", "--lattice", f"{side}x{side}", "--rows", rows)
        python = bench.peer("hopfit_frames.py", package, "calls", truth / "data.csv", side)
        for kind, bits in (("numbers", 64), ("categoricals", 32)):
            library = json.loads(bench.tool("time_values", truth / "data.csv", side, bits))
            for call, seconds in python[kind].items():
                yield Result(f"Python {call}, {rows:,} rows of {side * side} {kind}", seconds, "1.2 x C++, and 1 ms",
                             1.2 * library[call] + 0.001, 1)
    yield Result("Python learn, 10,000 rows of 100 numbers", python["numbers"]["learn"], "glmnet paths with EBIC",
                 bench.peer("isingfit.R", truth / "data.csv", 100)["seconds"], 100)

    small = bench.work / "frames-3"
    fitted = bench.peer("hopfit_frames.py", package, "table", small / "data.csv", small / "model.txt")
    loglin = bench.peer("loglin_whole.R", small / "data.csv", small / "model.txt")
    if abs(fitted["deviance"] - loglin["deviance"]) > 0.01:
        raise AssertionError(f"loglin's deviance is {loglin['deviance']}, and hopfit's {fitted['deviance']}")
    yield Result("Python fit, a table of 512 cells", fitted["seconds"], "R loglin", loglin["fit"], 1)

    for dtype in ("int64", "Int64", "category", "object"):
        yield Quality(f"Python fit, memory added in copies of {dtype} columns",
                      bench.peer("hopfit_frames.py", package, "copies", dtype), "one copy", 1, True)
