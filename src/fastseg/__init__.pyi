from fastseg import distributed as distributed
from fastseg import draw as draw
from fastseg import io as io
from fastseg import metrics as metrics
from fastseg._config import get_config, show_config
from fastseg._image import Image
from fastseg.clustering.gaussian_mixture import GaussianMixture, gaussian_mixture
from fastseg.clustering.kmeans import KMeans, kmeans
from fastseg.clustering.mean_shift import MeanShift, mean_shift
from fastseg.clustering.mean_shift_filter import mean_shift_filter
from fastseg.clustering.pixel_features import pixel_features
from fastseg.clustering.slic import slic
from fastseg.cuts.flow import Flow
from fastseg.cuts.grabcut import grabcut
from fastseg.cuts.graph_cut import InteractiveCut, graph_cut
from fastseg.cuts.grid_max_flow import GridFlow, grid_max_flow
from fastseg.cuts.max_flow import GraphFlow, max_flow
from fastseg.cuts.minimize_energy import Labeling, minimize_energy
from fastseg.cuts.refine import refine
from fastseg.edges.canny import canny, canny_thresholds
from fastseg.edges.edge_contours import Contour, edge_contours
from fastseg.edges.hysteresis import hysteresis
from fastseg.edges.suppression import non_max_suppression
from fastseg.filters.gradient import Gradient, gradient
from fastseg.labels.region_graph import RegionGraph, region_graph
from fastseg.paths.centerline import Centerline, centerline
from fastseg.paths.distance_field import DistanceField, distance_field
from fastseg.paths.edge_cost import edge_cost
from fastseg.paths.livewire import Livewire
from fastseg.paths.path import NoPathError, Path
from fastseg.paths.ridge_cost import ridge_cost
from fastseg.paths.seam import Seam, seam
from fastseg.paths.shortest_path import PathFinder, shortest_path
from fastseg.regions.affinity import affinity
from fastseg.regions.eigensolvers import ConvergenceError
from fastseg.regions.hierarchy import Hierarchy, hierarchy, segment
from fastseg.regions.mean_shift_segment import mean_shift_segment
from fastseg.regions.minimum_cut import MinimumCut, minimum_cut
from fastseg.regions.normalized_cut import cut_value, normalized_cut
from fastseg.regions.object_proposals import Proposals, object_proposals, objectness
from fastseg.regions.spectral import SpectralEmbedding, spectral_embedding

__version__: str

__all__ = [
    "Centerline",
    "Contour",
    "ConvergenceError",
    "DistanceField",
    "Flow",
    "GaussianMixture",
    "Gradient",
    "GraphFlow",
    "GridFlow",
    "Hierarchy",
    "Image",
    "InteractiveCut",
    "KMeans",
    "Labeling",
    "Livewire",
    "MeanShift",
    "MinimumCut",
    "NoPathError",
    "Path",
    "PathFinder",
    "Proposals",
    "RegionGraph",
    "Seam",
    "SpectralEmbedding",
    "affinity",
    "canny",
    "canny_thresholds",
    "centerline",
    "cut_value",
    "distance_field",
    "edge_contours",
    "edge_cost",
    "gaussian_mixture",
    "get_config",
    "grabcut",
    "gradient",
    "graph_cut",
    "grid_max_flow",
    "hierarchy",
    "hysteresis",
    "kmeans",
    "max_flow",
    "mean_shift",
    "mean_shift_filter",
    "mean_shift_segment",
    "minimize_energy",
    "minimum_cut",
    "non_max_suppression",
    "normalized_cut",
    "object_proposals",
    "objectness",
    "pixel_features",
    "refine",
    "region_graph",
    "ridge_cost",
    "seam",
    "segment",
    "shortest_path",
    "show_config",
    "slic",
    "spectral_embedding",
]
