"""Canny and k-means on a 2-gigapixel Zarr image: ``python -m bench.gigapixels PHOTO``.

The image is the photograph's grey, mirrored again and again. Each core has a worker with 1 GiB.
"Storage aside" is the same run on chunks that the workers make without reading, and do not write.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask
import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import fastseg as fs
from fastseg.benchmark import workloads
from fastseg.benchmark.timing import time_in_turns

_CHUNK, _CHUNKS = (4096, 8192), (10, 6)


def _peak_memory() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 2**20


def _view(path: Path) -> np.ndarray:
    return np.load(path, mmap_mode="r").view(np.ndarray)


def _discard(array: Any) -> None:
    dask.compute(*map(dask.delayed(len), array.to_delayed().ravel()))


def main(photo: str, folder: Path) -> None:
    grey = workloads.grey(fs.io.read_image(photo).pixels)
    chunk = np.pad(grey, [(0, side) for side in _CHUNK], "symmetric")[: _CHUNK[0], : _CHUNK[1]]
    np.save(folder / "chunk.npy", chunk)
    chunks = tuple((side,) * count for side, count in zip(_CHUNK, _CHUNKS, strict=True))
    at_hand = da.map_blocks(_view, folder / "chunk.npy", chunks=chunks, meta=chunk[:0, :0])
    low, high = fs.canny_thresholds(chunk)
    methods: dict[str, Callable[[Any, Any], Any]] = {
        "canny": lambda api, image: api.canny(image, low=low, high=high),
        "canny, automatic thresholds": lambda api, image: api.canny(image),
        "kmeans, 8": lambda api, image: api.kmeans(image, 8).labels,
    }

    def rate(action: Callable[..., None], *arguments: Any) -> float:
        started = time.perf_counter()
        action(*arguments)
        return at_hand.size / 1e6 / (time.perf_counter() - started)

    def on_disk(method: Any) -> None:
        result = method(fs.distributed, fs.io.open_zarr(folder / "image.zarr"))
        fs.io.write_labels(folder / "result.zarr", result, overwrite=True)

    part = np.tile(chunk, (4, 2))
    in_memory = [
        part.size / 1e6 / time_in_turns([lambda m=m: m(fs, part)], seconds=2)[0][0]
        for m in methods.values()
    ]

    def storage_aside(method: Any) -> None:
        _discard(method(fs.distributed, at_hand))

    on_threads = [rate(storage_aside, method) for method in methods.values()]
    options = {"threads_per_worker": 1, "memory_limit": "1GiB", "dashboard_address": None}
    with LocalCluster(fs.get_config()["threads"], **options) as cluster, Client(cluster) as client:
        fs.io.write_labels(folder / "image.zarr", at_hand)
        _discard(fs.distributed.canny(at_hand[:5000]))  # The workers import their modules.
        print(
            "| megapixels a second | in memory | threads, storage aside | workers, storage aside |",
            end="",
        )
        print(" workers, Zarr to Zarr |\n|" + " --- |" * 5)
        for (name, method), *rates in zip(methods.items(), in_memory, on_threads, strict=True):
            rates += [rate(storage_aside, method), rate(on_disk, method)]
            print(f"| {name} | {' | '.join(f'{each:.0f}' for each in rates)} |")
        print(f"Peak memory of a worker: {max(client.run(_peak_memory).values()):.2f} GiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
