"""Measures that judge a segmentation."""

from fastseg.metrics.boundary_benchmark import BoundaryScores, boundary_benchmark
from fastseg.metrics.overlap import box_recall, dice, iou
from fastseg.metrics.regions import covering, rand_index, variation_of_information
from fastseg.metrics.superpixels import (
    achievable_accuracy,
    boundary_recall,
    undersegmentation_error,
)

__all__ = [
    "BoundaryScores",
    "achievable_accuracy",
    "boundary_benchmark",
    "boundary_recall",
    "box_recall",
    "covering",
    "dice",
    "iou",
    "rand_index",
    "undersegmentation_error",
    "variation_of_information",
]
