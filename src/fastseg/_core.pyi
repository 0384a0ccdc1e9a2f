"""The compiled core, whose sources are in _core/. It trusts its arguments."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type _Bytes = NDArray[np.uint8]
type _Int32s = NDArray[np.int32]
type _Int64s = NDArray[np.int64]
type _Floats = NDArray[np.float32]
type _Doubles = NDArray[np.float64]
type _Part = Sequence[Sequence[int]]
type _Rounding = tuple[bool, float, int, int]

# core.pxi

VERSION: str

def best_isa() -> int: ...
def use_isa(level: int) -> None: ...
def neighbor_offsets(count: int) -> list[tuple[int, int, int]]: ...

class Array:
    def __init__(self, array: NDArray[Any], *, channels: bool = False) -> None: ...

# filters.pxi

TEXTURE_FILTERS: int

class Pixels:
    def __init__(
        self,
        pixels: Array,
        mask: Array | None,
        spacing: Sequence[float],
        offset: float,
        scale: float,
        color: int,
        chroma: float,
    ) -> None: ...

def load_points(image: Pixels, indices: _Int64s, out: _Floats) -> None: ...
def value_range(
    array: Array, mask: Array | None, workers: int
) -> tuple[float, float, bool, bool, bool]: ...
def load_planes(image: Pixels, out: _Floats, workers: int) -> None: ...
def gaussian_filter(
    shape: Sequence[int],
    spacing: Sequence[float],
    sigma: float,
    planes: _Floats,
    out: _Floats,
    workers: int,
) -> None: ...
def gaussian_radius(sigma: float) -> int: ...
def gradient(
    image: Pixels,
    sigma: float,
    gain: float,
    magnitude: _Floats,
    components: _Floats | None,
    workers: int,
) -> None: ...
def stretch_rows(values: _Floats, factor: int, out: _Floats, workers: int) -> None: ...
def sum_texture(
    stencils: _Floats,
    faint: float,
    smoothed: _Floats,
    mask: Array | None,
    shape: Sequence[int],
    cell: Sequence[int],
    sums: _Floats,
    workers: int,
) -> None: ...

# labels.pxi

def label_similar(
    shape: Sequence[int],
    values: _Floats,
    distance: float,
    cell: float,
    mask: Array | None,
    labels: _Int32s,
    workers: int,
) -> None: ...
def measure_regions(
    image: Pixels,
    labels: _Int32s,
    sizes: _Int64s,
    centroids: _Doubles,
    boxes: _Int64s,
    means: _Doubles,
    deviations: _Doubles,
    workers: int,
) -> None: ...
def find_borders(
    shape: Sequence[int], labels: _Int32s, label_count: int, faces: Sequence[float], workers: int
) -> bytearray: ...
def squared_distance_transform(
    shape: Sequence[int], spacing: Sequence[float], squares: _Floats, workers: int
) -> None: ...
def count_overlaps(
    first: _Int32s, second: _Int32s, first_count: int, second_count: int, workers: int
) -> bytearray: ...
def merge_regions(
    sizes: _Int64s, means: _Doubles, edges: _Int32s, options: dict[str, Any], numbers: _Int32s
) -> None: ...

# edges.pxi

def canny(
    image: Pixels, sigma: float, low: float, high: float, edges: _Bytes, workers: int
) -> None: ...
def non_max_suppression(
    shape: Sequence[int],
    spacing: Sequence[float],
    magnitude: _Floats,
    components: _Floats,
    out: _Floats,
    workers: int,
) -> None: ...
def hysteresis(
    shape: Sequence[int], weak: _Bytes, strong: _Bytes, edges: _Bytes, workers: int
) -> None: ...
def link_edges(
    shape: Sequence[int],
    spacing: Sequence[float],
    sigma: float,
    magnitude: _Floats,
    components: _Floats,
    pixels: _Int64s,
    places: _Doubles,
    ordered: _Int64s,
    workers: int,
) -> bytearray: ...
def canny_threshold(image: Pixels, sigma: float, workers: int) -> float: ...
def label_basins(
    shape: Sequence[int], spacing: Sequence[float], heights: _Floats, labels: _Int32s, workers: int
) -> int: ...

# pooling.pxi

def sum_over_regions(
    labels: _Int32s, cell: Sequence[int], values: _Floats, sums: _Floats
) -> None: ...
def count_over_regions(
    labels: _Int32s, cell: Sequence[int], words: _Int32s, sums: _Floats
) -> None: ...
def sum_along_borders(
    labels: _Int32s,
    count: int,
    edges: _Int32s,
    faces: Sequence[float],
    cell: Sequence[int],
    values: _Floats,
    sums: _Floats,
) -> None: ...
def draw_borders(
    labels: _Int32s, count: int, edges: _Int32s, values: _Floats, out: _Floats, workers: int
) -> None: ...

# points.pxi

BLOCK: int
LATTICE_BITS: int

class PointBlocks:
    size: int
    padded_size: int
    def __init__(
        self,
        image: Pixels,
        weights: _Floats | None,
        lattice: tuple[float, float, int],
        places: _Int32s,
        workers: int,
    ) -> None: ...
    def take(self, points: _Int64s, out: _Floats) -> None: ...
    def moments(self, workers: int) -> list[float]: ...

def spread_labels(labels: _Int32s, places: _Int32s, workers: int) -> None: ...
def draw_sample(
    image: Pixels,
    weights: _Floats | None,
    mean: _Floats,
    even: float,
    by_distance: float,
    seed: int,
    part: _Part,
    workers: int,
) -> bytearray: ...
def kmeans_plus_plus(
    values: _Floats, weights: _Floats, uniforms: _Doubles, chosen: _Int64s
) -> None: ...

# clustering.pxi

class Gaussians:
    def __init__(
        self,
        means: _Floats,
        biases: _Floats,
        whitening: _Floats,
        log_scales: _Floats,
        diagonal: bool,
    ) -> None: ...
    def moments(self, blocks: PointBlocks, hard: bool, workers: int) -> bytearray: ...
    def classify(self, blocks: PointBlocks, labels: _Int32s, workers: int) -> None: ...
    def evaluate(
        self,
        image: Pixels,
        workers: int,
        labels: _Int32s | None = None,
        log_densities: _Floats | None = None,
        probabilities: _Floats | None = None,
    ) -> None: ...

class Tree:
    def __init__(self, blocks: PointBlocks, workers: int) -> None: ...
    def shift_windows(
        self,
        options: dict[str, Any],
        windows: _Floats,
        densities: _Doubles,
        arrived: _Bytes,
        workers: int,
    ) -> None: ...
    def choose_leaders(self, places: _Int32s, radius: float, leaders: _Int32s) -> None: ...

def slic(image: Pixels, options: dict[str, Any], labels: _Int32s, workers: int) -> None: ...
def lloyd(
    blocks: PointBlocks,
    centers: _Doubles,
    max_iterations: int,
    tolerance: float,
    labels: _Int32s,
    cluster_weights: _Doubles,
    listener: Callable[[int, float], object] | None,
    workers: int,
) -> tuple[float, int]: ...
def nearest_to_points(
    blocks: PointBlocks, centers: _Doubles, labels: _Int32s, distances: _Floats, workers: int
) -> bytearray: ...
def nearest_to_pixels(image: Pixels, centers: _Doubles, labels: _Int32s, workers: int) -> None: ...
def mean_shift_reach(radius: float) -> int: ...
def mean_shift_filter(
    image: Pixels, options: dict[str, Any], modes: _Floats, workers: int
) -> None: ...

# metrics.pxi

def match_boundaries(
    levels: NDArray[np.uint16],
    truths: _Bytes,
    reach: float,
    cuts: NDArray[np.uint16],
    counts: _Int64s,
    workers: int,
) -> None: ...

# paths.pxi

type _Route = tuple[bytearray, float, int]

class Strategy:
    def __init__(
        self,
        sweeps: bool,
        limit: float,
        bottleneck: bool,
        stops_early: bool,
        weight: float,
        buckets: bool,
        estimates: _Doubles | None,
    ) -> None: ...

class Costs:
    def __init__(
        self,
        costs: Array,
        spacing: Sequence[float],
        cut_corners: bool,
        has_walls: bool,
        rates: tuple[float, float],
        entered: bool,
        scales: Sequence[float],
        factors: Sequence[_Doubles | None],
    ) -> None: ...
    def has_narrow_corridors(self, has_goal: bool) -> bool: ...
    def find_distances(
        self, how: Strategy, sources: _Int64s, out: _Doubles, workers: int
    ) -> int: ...
    def spread(self, limit: float, starts: _Int64s, distance: _Doubles, workers: int) -> None: ...
    def trace_field(
        self,
        how: Strategy,
        distance: _Doubles,
        sources: _Int64s,
        directions: _Bytes,
        nearest: _Int32s,
        workers: int,
    ) -> None: ...
    def walk_greedily(self, start: int, goal: int) -> _Route: ...

class Router:
    def __init__(self, costs: Costs, directions: _Bytes) -> None: ...
    def prepare(self, workers: int) -> None: ...
    def find(self, how: Strategy, sources: _Int64s, goals: _Int64s, workers: int) -> _Route: ...
    def find_with_turns(
        self,
        how: Strategy,
        penalty: float,
        memory: float,
        sources: _Int64s,
        waypoints: _Int64s,
        goals: _Int64s,
        workers: int,
    ) -> _Route: ...

def line_response(
    offsets: _Int64s,
    taps: int,
    deviation_weight: float,
    padded: _Floats,
    first: Sequence[int],
    out: _Floats,
    workers: int,
) -> None: ...
def fill_path_array(
    costs: Array,
    max_step: int,
    cut_corners: bool,
    totals: _Doubles,
    previous: _Int32s,
    workers: int,
) -> None: ...
def follow_directions(
    shape: Sequence[int], neighbors: int, directions: _Bytes, first: int
) -> bytearray: ...

# max_flow.pxi

class Network:
    def solve(self, source_side: _Bytes, workers: int) -> None: ...
    def change_terminals(
        self, nodes: _Int64s, before: Array, after: Array, given: _Rounding
    ) -> None: ...

class GridProblem:
    def __init__(
        self,
        source: Array,
        sink: Array,
        mask: Array | None,
        arcs: list[Array | None],
        symmetric: bool,
        rounding: _Rounding,
        bk: bool,
    ) -> None: ...
    def network(self, workers: int) -> Network: ...
    def cut_value(self, source_side: _Bytes, workers: int) -> int | float: ...

class Graph:
    def __init__(self, nodes: int, ends: _Int32s, workers: int) -> None: ...
    @property
    def degree(self) -> int: ...

class GraphProblem:
    def __init__(
        self,
        graph: Graph,
        source: Array,
        sink: Array,
        forward: Array,
        back: Array,
        rounding: _Rounding,
        bk: bool,
    ) -> None: ...
    def network(self, workers: int) -> Network: ...
    def cut_value(self, source_side: _Bytes, workers: int) -> int | float: ...
    def edge_flows(self, network: Network, flows: _Int64s, workers: int) -> None: ...

# energy.pxi

class Moves:
    def __init__(
        self,
        unary: Array,
        unary_scale: float,
        unary_limit: int,
        pairwise: _Doubles,
        edge_limit: float,
        fits_32_bits: bool,
        weights: GridProblem | GraphProblem,
        labels: _Int32s,
        workers: int,
    ) -> None: ...
    def expand(self, label: int) -> int: ...
    def swap(self, a: int, b: int) -> int: ...
    def read_labels(self, labels: _Int32s) -> None: ...

class RandomField:
    def __init__(
        self, graph: Graph, unary: _Doubles, pairwise: _Doubles, weights: _Doubles, workers: int
    ) -> None: ...
    def icm_sweep(self, labels: _Int32s) -> int: ...
    def gibbs_sweep(
        self, temperature: float, seed: int, labels: _Int32s, marginals: _Doubles | None
    ) -> None: ...
    def mean_field_sweep(self, temperature: float, marginals: _Doubles) -> float: ...
    def propagate_beliefs(self, reweighted: bool, messages: _Doubles, labels: _Int32s) -> float: ...

# graph_cut.pxi

BINS_PER_CHANNEL: int
CHANNELS_PER_HISTOGRAM: int

def contrast_weights(
    image: Pixels,
    typical: float,
    strength: float,
    weights: _Int32s,
    steepness: _Floats,
    workers: int,
) -> None: ...
def histogram_bins(
    image: Pixels, lowest: _Floats, widths: _Floats, bins: NDArray[np.uint16], workers: int
) -> None: ...

# spectral.pxi

type _WeightedGraph = tuple[_Int32s, _Int32s, _Doubles, _Doubles]

def group_nodes(graph: _WeightedGraph, groups: _Int32s, workers: int) -> int: ...
def group_inseparable(graph: _WeightedGraph, bound: float, groups: _Int32s) -> int: ...
def contract(
    graph: _WeightedGraph,
    groups: _Int32s,
    starts: _Int32s,
    neighbors: _Int32s,
    weights: _Doubles,
    volumes: _Doubles,
    workers: int,
) -> None: ...

VECTORS_AT_ONCE: int

class SearchSpace:
    def __init__(
        self,
        levels: Sequence[tuple[_WeightedGraph, _Int32s | None]],
        components: _Int32s,
        shift: float,
        start: _Doubles,
        workers: int,
    ) -> None: ...
    def correct(self, overlaps: _Doubles, energies: _Doubles) -> None: ...
    def advance(self, coefficients: _Doubles, values: _Doubles, squares: _Doubles) -> None: ...
    def read_estimates(self, out: _Doubles) -> None: ...

def improve_cut(
    graph: _WeightedGraph, part_count: int, parts: _Int32s, at_border: _Bytes
) -> float: ...

class PixelWeights:
    def __init__(
        self,
        shape: Sequence[int],
        nodes: _Int32s,
        features: _Floats,
        contours: _Floats | None,
        offsets: _Int64s,
        gains: _Doubles,
        floor: float,
    ) -> None: ...
    def count(self, counts: _Int32s, workers: int) -> None: ...
    def fill(
        self, starts: _Int32s, neighbors: _Int32s, weights: _Doubles, sums: _Doubles, workers: int
    ) -> None: ...

# hierarchy.pxi

def describe_borders(regions: object, floors: _Floats, out: _Floats) -> None: ...
def border_strengths(
    regions: object, floors: _Floats, weights: _Floats | None, out: _Floats
) -> None: ...
def agglomerate(
    regions: object, floors: _Floats, weights: _Floats | None, share: float, until: int
) -> bytearray: ...
def average_levels(
    regions: object,
    floors: _Floats,
    weights: _Floats | None,
    shares: Sequence[float],
    levels: _Floats,
    workers: int,
) -> None: ...
def meeting_levels(leaves: int, raw_merges: _Bytes, edges: _Int32s, levels: _Floats) -> None: ...
def find_parents(leaves: int, raw_merges: _Bytes, parents: _Int32s) -> None: ...
def gather_boxes(parents: _Int32s, boxes: _Int64s) -> None: ...

# proposals.pxi

def measure_boxes(
    boxes: _Floats,
    regions: _Floats,
    weights: _Floats,
    strengths: _Floats,
    out: _Floats,
    workers: int,
) -> None: ...
def suppress_overlaps(boxes: _Floats, overlap: float, most: int) -> bytearray: ...

# chunks.pxi

def canny_of_core(
    image: Pixels, sigma: float, low: float, high: float, part: _Part, edges: _Bytes, workers: int
) -> bytearray: ...

class Sampling:
    is_done: bool
    def __init__(self, shape: Sequence[int], sigma: float, sizes: Sequence[int]) -> None: ...
    def take(
        self, image: Pixels, part: _Part, workers: int
    ) -> tuple[bytearray, bytearray, int]: ...
    def threshold(
        self, magnitudes: _Floats, roughness: _Floats, valid: int, spacing: Sequence[float]
    ) -> float: ...

def start_region(
    problem: GridProblem, planes: _Bytes, part: _Part, levels: _Int32s, workers: int
) -> None: ...
def discharge_region(planes: _Bytes, part: _Part, levels: _Int32s, workers: int) -> None: ...
