"""The other libraries' way to do each case, from NumPy arrays to NumPy arrays."""

from typing import Any

import bkgco
import cv2
import maxflow
import numpy as np
import scipy.ndimage
import skimage.feature
import skimage.filters
import skimage.graph

import fastseg as fs
from bench import clustering_peers, path_peers, region_peers
from bench.peer import Peer
from fastseg.benchmark import workloads
from fastseg.benchmark.cases import CANNY_THRESHOLDS
from fastseg.cuts.offsets import as_edge_list

_SOBEL_GAIN = 8  # Both peers' gradients are this many times the slope.


def _opencv_canny(image: np.ndarray) -> np.ndarray:
    low, high = (_SOBEL_GAIN * value for value in CANNY_THRESHOLDS.values())
    return cv2.Canny(cv2.GaussianBlur(image, (0, 0), 1.4), low, high, L2gradient=True)


def _skimage_canny(image: np.ndarray) -> np.ndarray:
    gain = _SOBEL_GAIN * (257 if image.dtype == np.uint16 else 1)
    return skimage.feature.canny(image, 1.4, *(gain * value for value in CANNY_THRESHOLDS.values()))


def _edges_agree(_: Any, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """The filters differ a little, so: most of their edge pixels lie beside one of ours."""
    near_ours = cv2.dilate(ours.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    return near_ours[theirs > 0].sum() >= 0.75 * np.count_nonzero(theirs)


def _scipy_gradient(volume: np.ndarray) -> np.ndarray:
    return scipy.ndimage.gaussian_gradient_magnitude(volume, 1.4, np.float32, truncate=3.5)


def _opencv_gradient(image: np.ndarray) -> tuple[np.ndarray, ...]:
    smooth = cv2.GaussianBlur(image, (0, 0), 1.4)
    down, right = (
        cv2.Sobel(smooth, cv2.CV_32F, *order, scale=1 / _SOBEL_GAIN) for order in ((0, 1), (1, 0))
    )
    return down, right, cv2.magnitude(down, right)


def _gradients_agree(_: Any, ours: fs.Gradient, theirs: tuple[np.ndarray, ...]) -> bool:
    return np.corrcoef(ours.magnitude.ravel(), theirs[2].ravel())[0, 1] > 0.97


def _skimage_hysteresis(strength: np.ndarray) -> np.ndarray:
    """It links no diagonal neighbours, so it keeps fewer pixels."""
    return skimage.filters.apply_hysteresis_threshold(strength, **CANNY_THRESHOLDS)


def _opencv_contours(image: np.ndarray) -> Any:
    return cv2.findContours(_opencv_canny(image), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]


def _pymaxflow_grid(problem: workloads.GridProblem) -> tuple[int, np.ndarray]:
    source, sink, capacities = problem
    graph = maxflow.Graph[int](source.size, source.size * len(capacities))
    nodes = graph.add_grid_nodes(source.shape)
    for offset, weights in capacities.items():
        structure = np.zeros((3,) * source.ndim)
        structure[tuple(1 + step for step in offset)] = 1
        graph.add_grid_edges(nodes, weights=weights, structure=structure, symmetric=True)
    graph.add_grid_tedges(nodes, source, sink)
    return graph.maxflow(), graph.get_grid_segments(nodes)


def _bkgco_graph(problem: workloads.GraphProblem) -> tuple[int, np.ndarray]:
    graph = bkgco.BKGraph(edge_capacity=len(problem.edges), dtype=np.int32)
    graph.add_tweights(np.stack([problem.source, problem.sink], axis=1))
    graph.add_edges(problem.edges, np.stack([problem.capacities] * 2, axis=1))
    return graph.maxflow(), graph.get_segments()


def _bkgco_grid(problem: workloads.GridProblem) -> tuple[int, np.ndarray]:
    arcs = as_edge_list(problem.capacities, problem.source.shape, None)
    return _bkgco_graph(workloads.GraphProblem(problem.source.ravel(), problem.sink.ravel(), *arcs))


def _flows_agree(_: Any, ours: fs.Flow, theirs: tuple[int, np.ndarray]) -> bool:
    """The peers' sums may wrap at 32 bits, and their cut is any that holds the smallest."""
    flow, sink_side = theirs
    return (ours.flow - flow) % 2**32 == 0 and not sink_side.ravel()[ours.source_side.ravel()].any()


def _bkgco_expansion(problem: workloads.EnergyProblem) -> tuple[int, np.ndarray]:
    *shape, labels = problem.unary.shape
    edges, weights = as_edge_list(problem.weights, tuple(shape), None)
    with bkgco.GCO(num_sites=int(np.prod(shape)), num_labels=labels) as solver:
        solver.set_data_cost(problem.unary.reshape(-1, labels).astype(np.int32, copy=False))
        solver.set_smooth_cost(problem.pairwise.astype(np.int32))
        solver.set_neighbors(edges, weights.astype(np.int32))
        return solver.expansion(), solver.get_labeling()


def _energy_of_graph_cut(photo: np.ndarray) -> workloads.GridProblem:
    """The last cut that graph_cut makes, for a peer that is spared building the energy."""
    cut = fs.InteractiveCut(photo)
    cut.update(workloads.strokes(photo))
    network = cut._fitted[1]._network
    return workloads.GridProblem(network._source, network._sink, cut._contrast.weights)


def _cuts_agree(_: Any, ours: np.ndarray, theirs: tuple[int, np.ndarray]) -> bool:
    return np.mean((ours == 2) == theirs[1]) > 0.95


def opencv_grabcut(data: tuple[np.ndarray, tuple[int, ...]]) -> np.ndarray:
    """A photograph's middle has no one right answer, so bench/quality.py compares the results."""
    photo, (top, left, bottom, right) = data
    labels, box = np.zeros(photo.shape[:2], np.uint8), (left, top, right - left, bottom - top)
    cv2.grabCut(photo, labels, box, None, None, 5, cv2.GC_INIT_WITH_RECT)
    return labels % 2 == 1


def _opencv_mean_shift(photo: np.ndarray) -> np.ndarray:
    criteria = (cv2.TERM_CRITERIA_MAX_ITER + cv2.TERM_CRITERIA_EPS, 5, 1)
    return cv2.pyrMeanShiftFiltering(photo, 8, 16, maxLevel=0, termcrit=criteria)


def _modes_agree(_: Any, ours: np.ndarray, theirs: np.ndarray) -> bool:
    """OpenCV's window is square, and its positions and values are whole numbers."""
    return np.abs(ours - theirs).mean() < 3


def _regions_agree(_: Any, ours: fs.RegionGraph, theirs: Any) -> bool:
    means = [theirs.nodes[label]["mean color"] for label in ours.label]
    return len(ours.edges) == theirs.number_of_edges() and np.allclose(ours.mean, means)


_OPENCV_CANNY = Peer("OpenCV", _opencv_canny, _edges_agree, threaded=True)
_SKIMAGE_CANNY = Peer("scikit-image", _skimage_canny, _edges_agree)
_BARE_CUT = Peer("PyMaxflow, the cut alone", _pymaxflow_grid, _cuts_agree, _energy_of_graph_cut)

# By a case's name, or by the part before its slash.
_PEERS = {
    **clustering_peers.PEERS,
    **path_peers.PEERS,
    **region_peers.PEERS,
    "canny": [_OPENCV_CANNY],
    "canny/auto": [
        Peer(
            "OpenCV, given thresholds", _opencv_canny, lambda _, ours, __: ours.any(), threaded=True
        )
    ],
    "canny/uint16": [_SKIMAGE_CANNY],
    "canny/float32": [_SKIMAGE_CANNY],
    "canny/volume": [
        Peer("SciPy, the gradient alone", _scipy_gradient, lambda _, ours, __: ours.any())
    ],
    "gradient": [Peer("OpenCV", _opencv_gradient, _gradients_agree, threaded=True)],
    "hysteresis": [
        Peer("scikit-image", _skimage_hysteresis, lambda _, ours, theirs: ours[theirs].all())
    ],
    "edge_contours": [
        Peer(
            "OpenCV, whole pixels", _opencv_contours, lambda _, ours, __: bool(ours), threaded=True
        )
    ],
    "grid_max_flow": [
        Peer("PyMaxflow", _pymaxflow_grid, _flows_agree),
        Peer("bkgco", _bkgco_grid, _flows_agree),
    ],
    "max_flow": [Peer("bkgco", _bkgco_graph, _flows_agree)],
    "minimize_energy": [
        Peer("bkgco", _bkgco_expansion, lambda _, ours, theirs: ours.energy <= 1.002 * theirs[0])
    ],
    "graph_cut": [_BARE_CUT._replace(convert=lambda data: _energy_of_graph_cut(data[0]))],
    "grabcut": [Peer("OpenCV", opencv_grabcut, lambda _, ours, __: ours.any())],
    "graph_cut/correction": [_BARE_CUT],
    "mean_shift_filter": [Peer("OpenCV", _opencv_mean_shift, _modes_agree, lambda data: data[0])],
    "mean_shift_segment": [
        Peer("OpenCV, the filter alone", _opencv_mean_shift, lambda _, ours, __: ours.min() == 1)
    ],
    "region_graph": [
        Peer("scikit-image", lambda data: skimage.graph.rag_mean_color(*data, 1), _regions_agree)
    ],
}


def peers_of(name: str) -> list[Peer]:
    return _PEERS.get(name) or _PEERS[name.partition("/")[0]]


def use_threads(count: int) -> None:
    cv2.setNumThreads(count)
    clustering_peers.use_threads(count)
