"""Fast, exact classical image segmentation."""

import importlib

from fastseg import _core
from fastseg._config import get_config, show_config
from fastseg._threads import IMPORTING

__version__ = _core.VERSION

# Each is imported on first use. Type checkers read `__init__.pyi`.
_SUBPACKAGES = ("distributed", "draw", "io", "metrics")
_MODULES = {
    "_image": ("Image",),
    "clustering.gaussian_mixture": ("GaussianMixture", "gaussian_mixture"),
    "clustering.kmeans": ("KMeans", "kmeans"),
    "clustering.mean_shift": ("MeanShift", "mean_shift"),
    "clustering.mean_shift_filter": ("mean_shift_filter",),
    "clustering.pixel_features": ("pixel_features",),
    "clustering.slic": ("slic",),
    "cuts.flow": ("Flow",),
    "cuts.grabcut": ("grabcut",),
    "cuts.graph_cut": ("InteractiveCut", "graph_cut"),
    "cuts.grid_max_flow": ("GridFlow", "grid_max_flow"),
    "cuts.max_flow": ("GraphFlow", "max_flow"),
    "cuts.minimize_energy": ("Labeling", "minimize_energy"),
    "cuts.refine": ("refine",),
    "edges.canny": ("canny", "canny_thresholds"),
    "edges.edge_contours": ("Contour", "edge_contours"),
    "edges.hysteresis": ("hysteresis",),
    "edges.suppression": ("non_max_suppression",),
    "filters.gradient": ("Gradient", "gradient"),
    "labels.region_graph": ("RegionGraph", "region_graph"),
    "paths.centerline": ("Centerline", "centerline"),
    "paths.distance_field": ("DistanceField", "distance_field"),
    "paths.edge_cost": ("edge_cost",),
    "paths.livewire": ("Livewire",),
    "paths.path": ("NoPathError", "Path"),
    "paths.ridge_cost": ("ridge_cost",),
    "paths.seam": ("Seam", "seam"),
    "paths.shortest_path": ("PathFinder", "shortest_path"),
    "regions.affinity": ("affinity",),
    "regions.hierarchy": ("Hierarchy", "hierarchy", "segment"),
    "regions.mean_shift_segment": ("mean_shift_segment",),
    "regions.minimum_cut": ("MinimumCut", "minimum_cut"),
    "regions.normalized_cut": ("cut_value", "normalized_cut"),
    "regions.object_proposals": ("Proposals", "object_proposals", "objectness"),
    "regions.eigensolvers": ("ConvergenceError",),
    "regions.spectral": ("SpectralEmbedding", "spectral_embedding"),
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

__all__ = ["get_config", "show_config"]
__all__ += _HOMES


def __getattr__(name: str) -> object:
    if name not in _HOMES and name not in _SUBPACKAGES:
        raise AttributeError(f"module 'fastseg' has no attribute {name!r}")
    with IMPORTING:
        module = importlib.import_module(f"fastseg.{_HOMES.get(name, name)}")
    globals()[name] = getattr(module, name) if name in _HOMES else module
    return globals()[name]


def __dir__() -> list[str]:
    return sorted([*__all__, *_SUBPACKAGES, "__version__"])
