"""Each case under pytest-benchmark, to compare one commit with another: ``pytest bench``."""

import functools

import numpy as np
import pytest

import fastseg as fs
from fastseg.benchmark.cases import CASES
from fastseg.benchmark.scene import generate_scene

scene = functools.cache(generate_scene)


@pytest.mark.parametrize("workers", [1, None], ids=["one_thread", "all_threads"])
@pytest.mark.parametrize("megapixels", [0.15, 2])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(benchmark, case, megapixels, workers):
    job = case.prepare(scene(megapixels), workers)
    benchmark.group = case.name
    benchmark.extra_info["megapixels"] = job.pixels / 1e6
    assert benchmark(job.run) is not None


def test_a_cursor_move_300_pixels_from_a_new_anchor(benchmark):
    wire, rng = fs.Livewire(scene(12)), np.random.default_rng(0)

    def click():
        anchor, angle = wire.anchor(rng.integers(300, 2400, 2)), rng.uniform(0, 2 * np.pi)
        return (np.rint(anchor + 300 * np.array([np.sin(angle), np.cos(angle)])),), {}

    assert benchmark.pedantic(wire.path_to, setup=click, rounds=100).length >= 299


TINY = np.arange(16.0).reshape(4, 4)
TINY_CALLS = {
    "canny": lambda: fs.canny(TINY),
    "grid_max_flow": lambda: fs.grid_max_flow(TINY, 8, {(0, 1): TINY, (1, 0): TINY}),
    "mean_shift_filter": lambda: fs.mean_shift_filter(TINY, 2, 3),
    "shortest_path": lambda: fs.shortest_path(TINY, (0, 0), (3, 3)),
}


@pytest.mark.parametrize("name", TINY_CALLS)
def test_overhead_of_a_call(benchmark, name):
    benchmark.group = "4 x 4"
    assert benchmark(TINY_CALLS[name]) is not None
