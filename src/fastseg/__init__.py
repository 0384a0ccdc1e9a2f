"""Fast, exact classical image segmentation."""

from fastseg._config import get_config, show_config
from fastseg._core import VERSION as __version__
from fastseg._image import Image
from fastseg.edges.canny import canny
from fastseg.cuts.flow import Flow
from fastseg.cuts.grid_max_flow import GridFlow, grid_max_flow
from fastseg.cuts.max_flow import GraphFlow, max_flow
from fastseg.paths.backtracking import NoPathError, Path
from fastseg.paths.search import DistanceField, distance_field, shortest_path
from fastseg.clustering.mean_shift_filter import mean_shift_filter, mean_shift_segment
from fastseg.labels.region_graph import RegionGraph, region_graph
from fastseg.cuts.minimize_energy import Labeling, minimize_energy
from fastseg.cuts.graph_cut import InteractiveCut, graph_cut
from fastseg.cuts.refine import refine
