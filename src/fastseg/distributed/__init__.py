"""Some of the functions, for Dask arrays: larger than memory, and larger than one machine.

They run on the current Dask scheduler, and give what the in-memory functions give. ``workers`` is
the threads within each task, by default 1. See docs/distributed.md.
"""

from fastseg import _lazy  # noqa: F401 (says what to install)
from fastseg.distributed.canny import canny, canny_thresholds
from fastseg.distributed.clustering import gaussian_mixture, kmeans
from fastseg.distributed.filters import gradient, mean_shift_filter, pixel_features
from fastseg.distributed.graph_cut import graph_cut
from fastseg.distributed.max_flow import grid_max_flow
from fastseg.distributed.paths import DistanceField, distance_field, shortest_path
from fastseg.distributed.slic import slic

__all__ = [
    "DistanceField",
    "canny",
    "canny_thresholds",
    "distance_field",
    "gaussian_mixture",
    "gradient",
    "graph_cut",
    "grid_max_flow",
    "kmeans",
    "mean_shift_filter",
    "pixel_features",
    "shortest_path",
    "slic",
]
