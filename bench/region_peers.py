"""The peers of normalized cuts, the hierarchy and object proposals."""

import warnings
from typing import Any

import numpy as np
import skimage.segmentation
import sklearn.cluster
import sklearn.manifold

import fastseg as fs
from bench.peer import Peer
from bench.proposals import selective_search

_AMG = {"eigen_solver": "amg", "random_state": 0}


def _spectral_clustering(problem: tuple[Any, int]) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # Of its unconverged vectors.
        return sklearn.cluster.spectral_clustering(problem[0], n_clusters=problem[1], **_AMG)


def _spectral_embedding(problem: tuple[Any, int]) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):
        return sklearn.manifold.spectral_embedding(problem[0], n_components=problem[1], **_AMG)


def _cuts_as_well(problem: tuple[Any, int], ours: np.ndarray, theirs: np.ndarray) -> bool:
    graph = fs.affinity(problem[0])
    return fs.cut_value(graph, ours) <= 1.05 * fs.cut_value(graph, theirs)


def _values_as_low(problem: tuple[Any, int], ours: fs.SpectralEmbedding, theirs: Any) -> bool:
    weighted = problem[0].sum(axis=1)[:, None] * theirs
    quotients = 1 - np.sum(theirs * (problem[0] @ theirs), axis=0) / np.sum(
        theirs * weighted, axis=0
    )
    return ours.values.sum() <= 1.001 * quotients.sum()


def _felzenszwalb_and_slic(photo: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return skimage.segmentation.felzenszwalb(photo), skimage.segmentation.slic(photo)


PEERS = {
    "normalized_cut": [
        Peer(
            "scikit-learn, given our graph",
            _spectral_clustering,
            _cuts_as_well,
            lambda problem: (fs.affinity(problem[0]), problem[1]),
            threaded=True,
        )
    ],
    "spectral_embedding": [
        Peer("scikit-learn", _spectral_embedding, _values_as_low, threaded=True)
    ],
    "hierarchy": [
        Peer(
            "scikit-image, felzenszwalb and slic",
            _felzenszwalb_and_slic,
            lambda _, ours, __: ours.n_leaves > 1,
        )
    ],
    "object_proposals": [
        Peer("OpenCV, selective search", selective_search, lambda _, ours, __: len(ours.boxes) > 0)
    ],
}
