"""Worst cases for time, and for Ctrl-C: ``python -m bench.stress [WORD...]``.

Each case runs at about 1 and 10 megapixels. "Growth" is the ratio of the times a pixel, so 1 is
linear. "Deaf" is the longest that the larger run leaves a signal unhandled.
"""

import functools
import math
import signal
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

import fastseg as fs
from fastseg.benchmark.cases import CASES
from fastseg.benchmark.scene import generate_scene

Call = Callable[[], Any]
_SIZES = (1, 10)
_photo = functools.cache(generate_scene)


def _square(megapixels: float) -> tuple[int, int]:
    return (round(math.sqrt(megapixels * 1e6)) // 4 * 4,) * 2


def _spiral(megapixels: float) -> np.ndarray:
    """One line from the corner to the middle, a pixel from its last turn."""
    side = _square(megapixels)[0]
    down, across = np.indices((side, side), np.int32)
    ring = np.minimum.reduce([down, across, side - 1 - down, side - 1 - across])
    return (ring % 2 == 0) ^ ((down == across + 1) & (down < side // 2))


def _noise(megapixels: float) -> np.ndarray:
    return np.random.default_rng(0).random(_square(megapixels), np.float32)


def _hysteresis(size: float) -> Call:
    strength = _spiral(size).astype(np.uint8)
    strength[0, 0] = 2
    return functools.partial(fs.hysteresis, strength, 1, 2)


def _field(method: Any) -> Callable[[float], Call]:
    return lambda size: functools.partial(
        fs.distance_field, np.where(_spiral(size), 1, np.inf), (0, 0), method=method
    )


def _thin_grid(rows: int, method: Any) -> Callable[[float], Call]:
    def make(size: float) -> Call:
        source, sink = np.zeros((2, rows, int(size * 1e6) // rows), np.int32)
        source[:, 0] = sink[:, -1] = 10**6
        arcs = np.random.default_rng(0).integers(50, 100, source.shape, np.int32)
        return functools.partial(
            fs.grid_max_flow, source, sink, {(0, 1): arcs, (1, 0): arcs}, method=method
        )

    return make


def _spiral_flow(size: float) -> Call:
    source, sink = np.zeros((2, *(line := _spiral(size)).shape), np.int32)
    source[0, 0] = 9
    sink[*(slice(len(line) // 2 - 2, len(line) // 2 + 2),) * 2] = 9
    return functools.partial(fs.grid_max_flow, source, sink, {(0, 1): 5, (1, 0): 5}, mask=line)


def _chain(size: float) -> Call:
    nodes = np.arange(int(size * 1e6), dtype=np.int32)
    edges, source = np.stack([nodes[:-1], nodes[1:]], axis=1), 9 * (nodes == 0)
    return functools.partial(fs.max_flow, source, source[::-1], edges, 5, 5)


def _on(
    make: Callable[[float], Any], function: Callable[..., Any], *more: Any
) -> Callable[[float], Call]:
    return lambda size: functools.partial(function, make(size), *more)


def _flat(size: float) -> np.ndarray:
    return np.zeros(_square(size), np.uint8)


def _ramp(size: float) -> np.ndarray:
    return np.indices(_square(size), np.float32).sum(axis=0)


WORST: dict[str, Callable[[float], Call]] = {
    "hysteresis, spiral": _hysteresis,
    "distance_field, spiral": _field("auto"),
    "distance_field by fstar, spiral": _field("fstar"),
    "mean_shift_segment, flat": _on(_flat, fs.mean_shift_segment),
    "mean_shift_segment, ramp": _on(_ramp, fs.mean_shift_segment),
    "mean_shift, flat": _on(_flat, fs.mean_shift),
    "mean_shift, noise": _on(_noise, fs.mean_shift),
    "slic, noise": _on(_noise, fs.slic, 1000),
    "segment, noise": _on(_noise, fs.segment),
    "grid_max_flow, 1 row": _thin_grid(1, "auto"),
    "grid_max_flow, 8 rows": _thin_grid(8, "auto"),
    "grid_max_flow by bk, 1 row": _thin_grid(1, "bk"),
    "grid_max_flow, spiral": _spiral_flow,
    "max_flow, chain": _chain,
    "distance_field, from most pixels": lambda size: functools.partial(
        fs.distance_field, _noise(size), _noise(size) > 0.1
    ),
}


def _ordinary(case: Any, size: float) -> Call:
    return type(case)(**vars(case) | {"max_megapixels": math.inf}).prepare(_photo(size), None).run


def measure(call: Call, patience: float = 8) -> tuple[float, float]:
    """Its seconds, infinite if it outlasts the patience; and its longest deafness."""
    heard = [time.perf_counter()]

    def listen(*_: object) -> None:
        heard.append(time.perf_counter())
        if heard[-1] - heard[0] > patience:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise TimeoutError

    signal.signal(signal.SIGALRM, listen)
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        call()
        seconds = time.perf_counter() - heard[0]
    except TimeoutError:
        seconds = math.inf
    signal.setitimer(signal.ITIMER_REAL, 0)
    return seconds, float(np.diff([*heard, time.perf_counter()]).max())


if __name__ == "__main__":
    ordinary = {
        case.name: functools.partial(_ordinary, case)
        for case in CASES
        if "maze" not in case.name and "spectral" not in case.name
    }
    print("| case | seconds | seconds, ten times the size | growth | deaf |\n|" + " --- |" * 5)
    for name, make in (WORST | ordinary).items():
        if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
            (small, _), (large, deaf) = (measure(make(size)) for size in _SIZES)
            print(
                f"| {name} | {small:.3f} | {large:.2f} | {large / small / 10:.1f} | {deaf:.2f} |",
                flush=True,
            )
