"""The R package on data in memory: against the C++ calls that it makes, and against R's usual tools."""

import json
from typing import Iterator

from harness import Bench, Quality, Result, Unavailable


def run(bench: Bench) -> Iterator[Result | Quality]:
    if not (bench.program.parent / "bench" / "time_values").exists():
        raise Unavailable("it needs the CMake target benchmarks, and the package installed in R")
    for side, rows in ((3, 1_000), (10, 10_000)):
        data = bench.simulate(f"frames-{side}", "--lattice", f"{side}x{side}", "--rows", rows) / "data.csv"
        limits = {call: 1.2 * seconds + 0.001
                  for call, seconds in json.loads(bench.tool("time_values", data, side)).items()}
        times = bench.peer("hopfit_frames.R", "calls", data, side)
        for case, seconds in times.items():
            call, kind = case.split()
            yield Result(f"R {call}, {rows:,} rows of {side * side} {kind}", seconds, "1.2 x C++, and 1 ms",
                         limits[call], 1)
    yield Result("R hopfit_learn, 10,000 rows of 100 numbers", times["learn numbers"], "glmnet paths with EBIC",
                 bench.peer("isingfit.R", data, 100)["seconds"], 100)

    for case, (seconds, loglin) in bench.peer("hopfit_frames.R", "tables").items():
        yield Result(f"R fit, all pairs of {case}", seconds, "loglin", loglin, 1)
    for kind in ("integer", "double", "factor", "character", "matrix"):
        yield Quality(f"R fit, memory added in copies of {kind} columns",
                      bench.peer("hopfit_frames.R", "copies", kind), "one copy", 1, True)
