#!/usr/bin/env python3
"""Time whichever `arrayfire` module is installed; baseline.cpp does the same work from C++."""

from __future__ import annotations

import time
from collections.abc import Callable

import arrayfire as af

BATCHES = 15
IS_ARRAYFIRE_PY = hasattr(af, "BackendType")


def microseconds_of(work: Callable[[], object], calls: int) -> float:
    best = float("inf")
    for _ in range(BATCHES):
        start = time.perf_counter()
        for _ in range(calls):
            work()
        af.sync(af.get_device())
        best = min(best, time.perf_counter() - start)
    return best / calls * 1e6


def time_size(count: int, calls: int) -> None:
    shape = (count,) if IS_ARRAYFIRE_PY else count
    x, y = af.randu(shape), af.randu(shape)
    af.eval(x, y)
    mapping = microseconds_of(lambda: af.eval(x * 2.0 + y), calls)
    summing = microseconds_of(lambda: af.sum(x * y), calls)
    print(f"{count} elements: map {mapping:.1f} us, sum {summing:.1f} us")


if __name__ == "__main__":
    time_size(1 << 10, 100)
    time_size(1 << 24, 5)
