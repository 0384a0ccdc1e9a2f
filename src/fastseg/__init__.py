"""Fast, exact classical image segmentation."""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from fastseg import _core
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
from fastseg.regions.mean_shift_segment import mean_shift_segment

__version__ = _core.VERSION

__all__ = [
    "Centerline",
    "Contour",
    "DistanceField",
    "Flow",
    "GaussianMixture",
    "Gradient",
    "GraphFlow",
    "GridFlow",
    "Image",
    "InteractiveCut",
    "KMeans",
    "Labeling",
    "Livewire",
    "MeanShift",
    "NoPathError",
    "Path",
    "PathFinder",
    "RegionGraph",
    "Seam",
    "canny",
    "canny_thresholds",
    "centerline",
    "distance_field",
    "edge_contours",
    "edge_cost",
    "gaussian_mixture",
    "get_config",
    "grabcut",
    "gradient",
    "graph_cut",
    "grid_max_flow",
    "hysteresis",
    "kmeans",
    "max_flow",
    "mean_shift",
    "mean_shift_filter",
    "mean_shift_segment",
    "minimize_energy",
    "non_max_suppression",
    "pixel_features",
    "refine",
    "region_graph",
    "ridge_cost",
    "seam",
    "shortest_path",
    "show_config",
    "slic",
]

if TYPE_CHECKING:
    from fastseg import io as io
    from fastseg import metrics as metrics
else:

    def __getattr__(name: str) -> ModuleType:
        """Import a subpackage on first use, so that ``import fastseg`` loads NumPy alone."""
        if name in ("io", "metrics"):
            return importlib.import_module(f"fastseg.{name}")
        raise AttributeError(f"module 'fastseg' has no attribute {name!r}")
