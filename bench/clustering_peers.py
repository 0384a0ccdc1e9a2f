"""The peers of the clustering cases."""

import importlib.util
import platform
import warnings
from typing import Any

import cv2
import faiss
import numpy as np
import skimage.feature
import sklearn.cluster
import sklearn.mixture
import threadpoolctl

import fastseg as fs
from bench.peer import Peer
from fastseg.benchmark import workloads
from fastseg.benchmark.cases import CLUSTER_ITERATIONS

_threads = -1


def use_threads(count: int) -> None:
    global _threads
    _threads = count
    threadpoolctl.threadpool_limits(count)


def _table(image: np.ndarray, dtype: type = np.float32) -> np.ndarray:
    return image.reshape(-1, image.shape[-1]).astype(dtype, copy=False)


def _sklearn_kmeans(
    problem: workloads.ClusterProblem, module: Any = sklearn.cluster, **options: Any
) -> np.ndarray:
    image, start = problem
    model = module.KMeans(
        len(start), init=start, n_init=1, max_iter=CLUSTER_ITERATIONS, tol=0, **options
    )
    return model.fit(_table(image)).labels_


def _intelex_kmeans(problem: workloads.ClusterProblem) -> np.ndarray:
    return _sklearn_kmeans(problem, importlib.import_module("sklearnex.cluster"), n_jobs=_threads)


def _faiss_kmeans(problem: workloads.ClusterProblem) -> np.ndarray:
    table, (k, channels) = _table(problem.image), problem.start.shape
    model = faiss.Kmeans(channels, k, niter=CLUSTER_ITERATIONS, max_points_per_centroid=len(table))
    model.train(table, init_centroids=problem.start)
    return model.index.search(table, 1)[1]


def _with_first_labels(problem: workloads.ClusterProblem) -> tuple[np.ndarray, np.ndarray, int]:
    """OpenCV starts from labels."""
    image, start = problem
    labels = fs.kmeans(image, len(start), init=start, max_iter=0, channel_axis=-1).labels
    return image, labels.reshape(-1, 1), len(start)


def _opencv_kmeans(data: tuple[np.ndarray, np.ndarray, int]) -> np.ndarray:
    image, labels, k = data
    criteria = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, CLUSTER_ITERATIONS, 0)
    return cv2.kmeans(_table(image), k, labels.copy(), criteria, 1, cv2.KMEANS_USE_INITIAL_LABELS)[
        1
    ]


def _scatter(image: np.ndarray, labels: np.ndarray) -> float:
    graph = fs.region_graph(image, labels.reshape(image.shape[:-1]), channel_axis=-1)
    return graph.size @ np.square(graph.deviation).sum(axis=1)


def _partitions_agree(problem: workloads.ClusterProblem, ours: fs.KMeans, theirs: Any) -> bool:
    """The peers sum in float32, and differ in what they do with an empty cluster."""
    return _scatter(problem.image, ours.labels) <= 1.02 * _scatter(problem.image, theirs)


def _sklearn_mixture(data: tuple[np.ndarray, fs.GaussianMixture]) -> Any:
    image, start = data
    model = sklearn.mixture.GaussianMixture(
        len(start.weights),
        max_iter=CLUSTER_ITERATIONS,
        tol=0,
        init_params="random_from_data",  # The cheapest, and replaced by what follows.
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=np.linalg.inv(start.covariances),
    )
    with warnings.catch_warnings(action="ignore"):
        model.fit_predict(_table(image, np.float64))
    return model


def _with_first_mixture(problem: workloads.ClusterProblem) -> tuple[np.ndarray, fs.GaussianMixture]:
    image, start = problem
    return image, fs.gaussian_mixture(image, len(start), init=start, max_iter=0)


def _mixtures_agree(
    problem: workloads.ClusterProblem, ours: fs.GaussianMixture, theirs: Any
) -> bool:
    return ours.log_likelihood > theirs.score(_table(problem.image, np.float64)) - 1e-3


def _sklearn_mean_shift(data: tuple[np.ndarray, float]) -> np.ndarray:
    model = sklearn.cluster.MeanShift(bandwidth=data[1], bin_seeding=True, n_jobs=_threads)
    return model.fit(_table(data[0])).cluster_centers_


def _modes_agree(_: Any, ours: fs.MeanShift, theirs: np.ndarray) -> bool:
    """Nearly all pixels have a mode of the peer's, or one that either side would merge with it."""
    apart = np.linalg.norm(ours.centers[:, None] - theirs, axis=-1).min(axis=1)
    return np.mean(apart[ours.labels] < ours.bandwidth) > 0.95


def fast_slic_labels(image: np.ndarray, count: int) -> np.ndarray:
    isa = "Avx2" if platform.machine() in ("x86_64", "AMD64") else "Neon"
    method = getattr(importlib.import_module(f"fast_slic.{isa.lower()}"), f"Slic{isa}")
    return method(num_components=count, num_threads=_threads).iterate(image).view(np.uint16)


def _fast_slic(image: np.ndarray) -> np.ndarray:
    pixels = image if image.dtype == np.uint8 else cv2.convertScaleAbs(image, alpha=255)
    return fast_slic_labels(pixels, workloads.superpixel_count(image))


def _superpixels_agree(image: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """bench/quality.py compares them with people's regions."""
    return ours.max() >= len(np.unique(theirs)) and _scatter(image, ours) < 1.2 * _scatter(
        image, theirs
    )


def _skimage_features(data: tuple[np.ndarray]) -> np.ndarray:
    """24 filters too, but other ones, and not pooled."""
    return skimage.feature.multiscale_basic_features(
        workloads.grey(data[0]), sigma_min=0.5, sigma_max=2, num_sigma=6, workers=_threads
    )


PEERS = {
    "pixel_features": [
        Peer(
            "scikit-image", _skimage_features, lambda _, ours, __: ours.pixels.any(), threaded=True
        )
    ],
    "kmeans": [
        Peer("scikit-learn", _sklearn_kmeans, _partitions_agree, threaded=True),
        Peer("faiss", _faiss_kmeans, _partitions_agree, threaded=True),
        Peer("OpenCV", _opencv_kmeans, _partitions_agree, _with_first_labels, threaded=True),
    ],
    "gaussian_mixture": [
        Peer("scikit-learn", _sklearn_mixture, _mixtures_agree, _with_first_mixture)
    ],
    "mean_shift": [Peer("scikit-learn", _sklearn_mean_shift, _modes_agree, threaded=True)],
    "slic": [Peer("fast-slic", _fast_slic, _superpixels_agree, threaded=True)],
}
if importlib.util.find_spec("sklearnex"):
    PEERS["kmeans"].append(Peer("intelex", _intelex_kmeans, _partitions_agree, threaded=True))
