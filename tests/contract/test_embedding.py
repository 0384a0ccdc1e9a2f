"""What every public function promises to the process that it runs in."""

import gc
import os
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastseg as fs
from fastseg.benchmark import workloads
from tests.contract.table import PUBLIC, arguments, call, numbers_in, picture, use
from tests.test_threads import run_python

COMPUTING = [n for n in PUBLIC if not n.startswith(("io.", "distributed.")) and "config" not in n]
PRELUDE = f"""
import os, sys, threading, time
from tests.contract.table import PUBLIC, arguments, call, picture, use
NAMES = {COMPUTING}
def run(name, shape=(150, 200)):
    return call(name, arguments(name, picture(shape)), shape)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, limits and /proc")


def test_many_threads_at_once():
    shape = 90, 130
    given = {name: arguments(name, picture(shape)) for name in COMPUTING}
    expected = {name: call(name, given[name], shape) for name in COMPUTING}
    names = np.repeat(COMPUTING, 3)
    with ThreadPoolExecutor(6) as pool:
        for name, found in zip(
            names, pool.map(lambda n: call(n, given[n], shape), names), strict=True
        ):
            np.testing.assert_equal(found, expected[name])


def test_one_object_shared_between_threads():
    image, points = picture((90, 130)), np.random.default_rng(0).integers(2, 88, size=(24, 2))
    finder, wire, cut = fs.PathFinder(image), fs.Livewire(image), fs.InteractiveCut(image)
    wire.anchor((5, 5))
    source, sink, arcs = workloads.two_tones(np.dstack([image] * 3).astype("u1"), 500)
    network = fs.GridFlow(source, sink, arcs)

    def seeds_with(point):
        seeds = arguments("graph_cut", image)["seeds"]
        seeds[*point] = 1
        return seeds

    def work(point):
        network.set_terminals(tuple(point), 0, 9999)
        network.solve()
        return (
            finder.shortest_path(point, (0, 0)),
            wire.path_to(point),
            cut.update(seeds_with(point), True),
        )

    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(work, points))
    for point, (path, traced, labels) in zip(points, found, strict=True):
        assert path.cost == fs.shortest_path(image, point, (0, 0)).cost
        assert traced.cost == fs.shortest_path(fs.edge_cost(image), (5, 5), point).cost
        np.testing.assert_array_equal(labels, fs.graph_cut(image, seeds_with(point)))
    source[*points.T], sink[*points.T] = 0, 9999
    assert network.solve().flow == fs.grid_max_flow(source, sink, arcs).flow


@pytest.mark.parametrize("name", COMPUTING)
def test_results_pickle(name):
    result = use(name, PUBLIC[name](**arguments(name, picture((9, 14)))), (9, 14))
    np.testing.assert_equal(numbers_in(pickle.loads(pickle.dumps(result))), numbers_in(result))


@on_linux
@pytest.mark.process
def test_fork_while_another_thread_is_inside_a_call():
    code = """
import signal
shape = 300, 400
classes = "GridFlow", "PathFinder", "InteractiveCut"
objects = {n: PUBLIC[n](**arguments(n, picture(shape))) for n in classes}
calls = [lambda n=n: use(n, objects[n], shape) for n in objects]
calls += [lambda n=n: run(n, shape) for n in ("canny", "kmeans", "slic", "grid_max_flow")]
statuses = set()
for work in calls:
    busy = True
    thread = threading.Thread(target=lambda: [work() for _ in iter(lambda: busy, False)])
    thread.start()
    for _ in range(5):
        time.sleep(0.003)
        if os.fork() == 0:
            signal.alarm(30)
            work()
            os._exit(7)
        statuses.add(os.waitstatus_to_exitcode(os.wait()[1]))
    busy = False
    thread.join()
print(statuses)
"""
    assert run_python(PRELUDE + code) == "{7}"


@pytest.mark.process
@pytest.mark.parametrize("method", ["fork", "spawn"] if os.name == "posix" else ["spawn"])
def test_multiprocessing(method):
    code = f"""
import multiprocessing
images = np.random.default_rng(0).random((4, 300, 300))
expected = list(map(fs.canny, images))
with multiprocessing.get_context({method!r}).Pool(2) as pool:
    print(np.array_equal(pool.map(fs.canny, images), expected))
"""
    assert run_python(code) == "True"


@pytest.mark.process
@pytest.mark.parametrize(
    "work",
    [
        "fs.canny(image, workers=3)",
        "fs.mean_shift_filter(image, 1000, 30, workers=3)",
        "fs.kmeans(image, 99, tol=0, progress=lambda *_: time.sleep(0.001))",
        "fs.minimize_energy(image[:90, :90, None] * [1, -1, 0], 1, method='bp', progress=max)",
    ],
)
def test_exit_with_a_call_running(work):
    code = f"""
import threading, time
image = np.random.default_rng(0).random((400, 400))
threading.Thread(target=lambda: [{work} for _ in range(10**9)], daemon=True).start()
time.sleep(0.3)
"""
    assert run_python(code) == ""


@on_linux
@pytest.mark.process
def test_an_address_space_limit_is_a_memory_error():
    code = """
import resource
shape, seen = (500, 700), set()
for name in NAMES:
    run(name)
    given = arguments(name, picture(shape))
    for room in (0.5, 2, 8):
        used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (used + int(room * 2**20), -1))
        try:
            call(name, given, shape)
        except MemoryError:
            seen.add(name)
        resource.setrlimit(resource.RLIMIT_AS, (-1, -1))
print(len(seen) > 20, run("canny")[0].any())
"""
    assert (
        run_python(PRELUDE + code, MALLOC_MMAP_THRESHOLD_="65536", MALLOC_ARENA_MAX="1")
        == "True True"
    )


@on_linux
@pytest.mark.process
def test_ten_thousand_calls_leak_nothing():
    import ctypes

    class Heap(ctypes.Structure):
        _fields_ = tuple((f"field{i}", ctypes.c_size_t) for i in range(10))

    def allocated():
        gc.collect()
        getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()
        heap = survey()
        return np.array(
            [heap.field4 + heap.field7, sys.getallocatedblocks()]
        )  # Mapped, and in use.

    if not (survey := getattr(ctypes.CDLL(None), "mallinfo2", None)):
        pytest.skip("needs glibc")
    survey.restype, shape = Heap, (6, 9)
    given = {name: arguments(name, picture(shape)) for name in COMPUTING}

    def rounds(count):
        for name in COMPUTING * count:
            call(name, given[name], shape)
        return allocated()

    count = -(-10_000 // len(COMPUTING))
    before = rounds(20)
    grown_bytes, grown_blocks = rounds(count) - before
    assert grown_bytes < 32 * count * 20
    assert grown_blocks < count


def test_more_pixels_than_32_bits_count_are_refused_at_once():
    shape = 2**16, 2**15 + 1
    for name in ("kmeans", "slic", "segment", "graph_cut", "distance_field", "grid_max_flow"):
        given = arguments(name, picture((2, 2)))
        huge = {
            key: np.broadcast_to(1.0, shape)
            for key, value in given.items()
            if np.shape(value) == (2, 2)
        }
        with pytest.raises(ValueError, match="limit"):
            PUBLIC[name](**given | huge)
