"""On two worker processes, which the tests start on loopback."""

import json
import os
import signal
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
import zarr
from distributed import Client, LocalCluster, WorkerPlugin
from numpy.testing import assert_allclose, assert_array_equal

import fastseg as fs
from fastseg.benchmark import workloads
from tests.cli.test_verbs import run, statuses

pytestmark = [pytest.mark.filterwarnings("ignore::ResourceWarning"), pytest.mark.process]


@pytest.fixture(scope="module")
def cluster():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(
        2, **options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
    ) as started:
        yield started


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with dask.config.set(scheduler=None):
        yield


class Death(WorkerPlugin):
    """Kills the first worker that has done some tasks of a kind, and so holds results."""

    name = "death"

    def __init__(self, kind, mark):
        self.kind, self.mark, self.seen = kind, mark, 0

    def transition(self, key, start, finish, **_):
        self.seen += finish == "executing" and self.kind in str(key)
        if self.seen > 2 and not self.mark.exists():
            self.mark.touch()
            os.kill(os.getpid(), signal.SIGTERM if os.name == "nt" else signal.SIGKILL)


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        ("detect", lambda api, image: api.canny(image)),
        ("sums", lambda api, image: api.kmeans(image * 1.0, 3, n_init=1).centers),
        ("visit", lambda api, image: api.distance_field(image[..., 0], (0, 0)).distance),
        ("discharge", lambda api, image: api.graph_cut(image, workloads.strokes(image), refits=0)),
    ],
)
def test_the_answer_survives_a_killed_worker(cluster, photo, tmp_path, kind, call):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        client.register_plugin(Death(kind, tmp_path / "killed"))
        found = np.asarray(call(fs.distributed, da.from_array(photo, (150, 150, 3))))
        client.unregister_worker_plugin("death")
    assert (tmp_path / "killed").exists()
    assert_allclose(found, call(fs, photo), rtol=1e-6)


def test_tasks_use_one_thread(photo, monkeypatch):
    kernel, asked = fs._core.canny_of_core, set()
    monkeypatch.setattr(
        fs._core, "canny_of_core", lambda *given: asked.add(given[-1]) or kernel(*given)
    )
    fs.distributed.canny(da.from_array(photo, (150, 150, 3)))
    assert asked == {1}


@pytest.fixture
def image(photo, monkeypatch):
    monkeypatch.setattr("fastseg._lazy._CHUNK_VALUES", 100_000)
    zarr.create_array("a.zarr", data=photo, chunks=(100, 100, 3))
    return photo


def test_a_batch_and_a_zarr_image_go_to_the_scheduler(cluster, image):
    Path("in").mkdir()
    Path("a.zarr").rename("in/a.zarr")
    fs.io.write_image("in/b.png", image)
    Path("in/c.png").touch()
    line = f"edges in -o out --scheduler {cluster.scheduler_address}"
    before = cluster.scheduler.n_tasks
    assert statuses(line, 1) == ["written", "failed", "written"]
    assert cluster.scheduler.n_tasks > before + 10
    assert_array_equal(zarr.open("out/a.zarr")[:], fs.canny(image))
    assert_array_equal(fs.io.read_labels("out/b.png") > 0, fs.canny(image))
    assert statuses("edges in -o out", 1) == ["skipped", "failed", "skipped"]


def test_the_verbs_take_zarr_with_nothing_to_start(image):
    fs.io.write_labels("seeds.zarr", seeds := workloads.strokes(image))
    for line, expected in {
        "cluster -k 3 --max-pixels 9": fs.kmeans(image, 3).labels + 1,
        "cut --seeds seeds.zarr --max-pixels 9": fs.graph_cut(image, seeds),
        "segment --overlay": fs.segment(image),
    }.items():
        run(f"{line} a.zarr -o b.zarr --overwrite")
        assert_array_equal(fs.io.read_labels("b.zarr"), expected)
    (report,) = json.loads(run("superpixels a.zarr -o b.png --json").stdout)
    assert report["regions"] == fs.io.read_labels("b.png").max() > 425
    assert "--overwrite" in run("edges a.zarr -o b.zarr", 1).stderr
    assert not list(Path().glob(".*"))


def test_ome_zarr():
    pixels = np.random.default_rng(0).random((1, 2, 5, 20, 30))
    axes = [{"name": "t", "type": "time"}, {"name": "c", "type": "channel"}]
    axes += [{"name": name, "type": "space", "unit": "micrometer"} for name in "zyx"]
    level = {
        "path": "0",
        "coordinateTransformations": [{"type": "scale", "scale": [1, 1, 4, 1, 1]}],
    }
    group = zarr.create_group(
        "a.ome.zarr", attributes={"ome": {"multiscales": [{"axes": axes, "datasets": [level]}]}}
    )
    group.create_array("0", data=pixels)
    expected = fs.Image(pixels[0], 0, (4, 1, 1))
    run("edges a.ome.zarr -o b.zarr --low 0.01 --high 0.02")
    assert fs.io.open_zarr("b.zarr").spacing == (4, 1, 1)
    assert_array_equal(fs.io.read_labels("b.zarr"), fs.canny(expected, low=0.01, high=0.02))
    assert "is an input" in run("edges a.ome.zarr/0 -o a.ome.zarr --overwrite", 2).stderr


def test_a_store_is_never_read_as_zeros(image, monkeypatch, tmp_path):
    opened = fs.io.open_zarr("a.zarr")
    monkeypatch.chdir("..")
    assert_array_equal(opened.pixels, image)
    (tmp_path / "a.zarr").rename(tmp_path / "moved.zarr")
    with pytest.raises(ValueError, match=r"a\.zarr"):
        opened.pixels.compute()


def test_bad_chunks_are_reported_and_groups_kept(image):
    zarr.create_group("project.zarr").create_array("raw", data=image)
    assert "not replaced" in run("edges a.zarr -o project.zarr --overwrite", 1).stderr
    assert "within an input" in run("edges a.zarr -o a.zarr/c/b.zarr", 2).stderr
    Path("a.zarr/c/1/1/0").write_text("junk")
    assert statuses("edges a.zarr project.zarr/raw -o out", 1) == ["failed", "written"]


def test_planes_are_joined_into_cubes_and_lazy_images_are_written():
    zarr.create_array("a.zarr", shape=(64, 8192, 8192), chunks=(1, 1024, 1024), dtype="u1")
    assert fs.io.open_zarr("a.zarr").pixels.chunksize == (32, 1024, 1024)
    fs.io.write_image("b.zarr", fs.Image(da.ones((2, 5, 6), chunks=2), 0, (3, 1)))
    assert fs.io.read_image("b.zarr").pixels.shape == (5, 6, 2)
