"""Timing for the Python peers, on the clock that the harness names."""

import os
import time
from typing import Callable, TypeVar

T = TypeVar("T")
clock = time.process_time if os.environ.get("BENCH_CLOCK") == "cpu" else time.perf_counter


def timed(work: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least time over the repeats, and the result. Work that takes over 5 s is not repeated."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < 5:
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result
