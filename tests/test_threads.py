import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import fastseg as fs
from fastseg.benchmark import workloads
from tests.calls import CALLS, assert_same

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def run_python(code, **environment):
    command = [sys.executable, "-W", "ignore", "-c", f"import fastseg as fs, numpy as np\n{code}"]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=120
    )
    return (done.stdout + done.stderr).strip() + (
        f" [{done.returncode}]" if done.returncode else ""
    )


@pytest.mark.parametrize("name", CALLS)
def test_results_are_identical_for_any_workers(photo, name):
    expected = CALLS[name](photo, 1)
    for workers in (2, 5):
        assert_same(CALLS[name](photo, workers), expected)


def test_many_callers_share_the_pool(photo):
    names = ["canny", "grid_max_flow", "distance_field"] * 8
    expected = {name: CALLS[name](photo, 1) for name in set(names)}
    with ThreadPoolExecutor(6) as callers:
        for name, result in zip(
            names, callers.map(lambda n: CALLS[n](photo, 3), names), strict=True
        ):
            assert_same(result, expected[name])


@posix_only
@pytest.mark.process
def test_a_forked_child_can_use_threads():
    code = """
import os
image = np.random.default_rng(0).random((600, 600))
before = fs.canny(image, workers=3)
if os.fork() == 0:
    os._exit(7 if (fs.canny(image, workers=3) == before).all() else 1)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert run_python(code) == "7"


def interrupt(call):
    def repeat():
        while True:
            call()

    timer = threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        repeat()
    timer.join()


@posix_only
@pytest.mark.parametrize("workers", [1, 3])
def test_ctrl_c_stops_a_call_that_would_take_hours(photo, workers):
    image = np.tile(photo, (5, 5, 1))
    interrupt(lambda: fs.mean_shift_filter(image, 1000, 30, workers=workers))
    assert_same(fs.canny(photo, workers=workers), fs.canny(photo, workers=1))


@posix_only
def test_ctrl_c_stops_long_clustering():
    table = np.random.default_rng(0).random((400_000, 12))
    interrupt(lambda: fs.mean_shift(table, 0.5, starts="all", channel_axis=-1))
    interrupt(lambda: fs.gaussian_mixture(table, 30, max_iter=10**9, tol=0, channel_axis=-1))


@posix_only
def test_an_interrupted_path_finder_is_still_usable():
    cost = np.random.default_rng(0).random((700, 700))
    finder, expected = fs.PathFinder(cost), fs.shortest_path(cost, (0, 0), (30, 40))
    interrupt(lambda: finder.shortest_path((0, 0), (699, 699), turn_penalty=1))
    assert_same(finder.shortest_path((0, 0), (30, 40)), expected)


@posix_only
@pytest.mark.parametrize("method", ["push_relabel", "bk"])
def test_an_interrupted_network_is_still_usable(photo, method):
    problem = workloads.seeds_only(np.tile(photo, (2, 2, 1)))
    network = fs.GridFlow(*problem, method=method)
    interrupt(network.solve)
    assert network.solve().flow == fs.grid_max_flow(*problem).flow


@pytest.mark.parametrize(("own", "shared", "expected"), [("3", "5", "3"), ("", "5,2", "5")])
def test_the_environment_sets_the_threads(own, shared, expected):
    code = "print(fs.get_config()['threads'])"
    assert run_python(code, FASTSEG_NUM_THREADS=own, OMP_NUM_THREADS=shared) == expected


def test_the_environment_lowers_the_instruction_set():
    code = "print(fs.get_config()['instruction set'])"
    assert run_python(code, FASTSEG_ISA="baseline") == "baseline"
    assert "FASTSEG_ISA is 'mmx'" in run_python(code, FASTSEG_ISA="mmx")
