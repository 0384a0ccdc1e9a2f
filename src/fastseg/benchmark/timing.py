"""Timing calls."""

import statistics
import time
from collections.abc import Callable, Sequence
from typing import Any


def time_in_turns(
    calls: Sequence[Callable[[], Any]], *, seconds: float, min_rounds: int = 1
) -> tuple[list[float], list[Any]]:
    """Run the calls in turn for about ``seconds`` each. Returns their median times and results.

    The first round pays for threads and fresh memory, so it counts only if it is the only one.
    """
    times: list[list[float]] = [[] for _ in calls]
    results: list[Any] = [None] * len(calls)
    deadline = time.perf_counter() + seconds * len(calls)
    while len(times[0]) < min_rounds or time.perf_counter() < deadline:
        for index, call in enumerate(calls):
            results[index] = None
            start = time.perf_counter()
            results[index] = call()
            times[index].append(time.perf_counter() - start)
    return [statistics.median(taken[1:] or taken) for taken in times], results
