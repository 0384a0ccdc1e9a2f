"""The logistic model of whether a border is a true boundary, from bench/tune_hierarchy.py."""

import numpy as np

from fastseg.regions.agglomeration import BorderModel
from fastseg.regions.local_contrast import CUES

# Cues are averaged along the border, and their number is a scale in pixels. Descriptors are
# compared between the two regions.
_DESCRIPTORS = ("colours", "textons", "eigenvectors", "busyness", "brightness", "chroma")
FEATURES = (*CUES, *_DESCRIPTORS, "length", "larger area", "smaller area")
FLOORS = np.array([0.05] * len(CUES) + [0.1, 0.1] + [0.05] * 4 + [1e-3] * 3, np.float32)

# The weight of a feature's logarithm, and what that gains with the logarithm of the smaller area:
# for an image with colour, and then for one without.
_WEIGHTS = {
    "brightness 1": ((1.05, 0.19), (0.59, 0.03)),
    "chroma 1": ((0.5, 0.19), (0.0, -0.02)),
    "brightness 2": ((0.33, 0.08), (1.01, 0.29)),
    "chroma 2": ((-0.05, -0.15), (0.0, -0.02)),
    "brightness 4": ((-0.57, -0.12), (-0.94, -0.29)),
    "chroma 4": ((0.29, 0.08), (0.0, -0.02)),
    "colours 4": ((1.81, 0.26), (1.92, -0.02)),
    "textons 4": ((0.19, -0.02), (0.13, 0.08)),
    "brightness 8": ((-0.23, -0.07), (-0.1, 0.05)),
    "chroma 8": ((-0.25, -0.08), (0.0, -0.02)),
    "colours 8": ((0.65, 0.16), (0.55, 0.07)),
    "textons 8": ((0.39, 0.21), (0.11, 0.06)),
    "brightness 16": ((0.09, 0.04), (-0.05, -0.01)),
    "chroma 16": ((0.11, 0.07), (0.0, -0.02)),
    "colours 16": ((0.05, -0.08), (0.16, 0.04)),
    "textons 16": ((-0.54, -0.25), (-0.64, -0.14)),
    "colours": ((2.12, 0.21), (0.49, 0.08)),
    "textons": ((0.35, 0.07), (0.55, 0.12)),
    "eigenvectors": ((0.19, -0.05), (0.28, -0.01)),
    "busyness": ((0.11, 0.0), (0.08, -0.04)),
    "brightness": ((-0.02, -0.05), (0.4, -0.03)),
    "chroma": ((-0.09, -0.06), (0.0, -0.02)),
    "length": ((-0.59, 0.0), (-0.53, 0.02)),
    "larger area": ((0.36, 0.06), (0.3, 0.05)),
    "smaller area": ((0.31, 0.02), (0.01, 0.0)),
}
_BIAS = (-0.02, 0.0)


def border_model(has_color: bool) -> BorderModel:
    kind = 0 if has_color else 1
    pairs = [_WEIGHTS[name][kind] for name in FEATURES]
    return BorderModel(FLOORS, np.append(pairs, _BIAS[kind]).astype(np.float32))
