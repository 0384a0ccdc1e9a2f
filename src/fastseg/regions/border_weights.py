"""The logistic model of whether a border is a true boundary, from bench/tune_hierarchy.py."""

from __future__ import annotations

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
    "brightness 1": ((1.11, 0.2), (0.76, 0.06)),
    "chroma 1": ((0.49, 0.15), (0.0, -0.01)),
    "brightness 2": ((0.13, 0.04), (0.96, 0.26)),
    "chroma 2": ((-0.07, -0.1), (0.0, -0.01)),
    "brightness 4": ((-0.44, -0.12), (-0.98, -0.28)),
    "chroma 4": ((0.32, 0.07), (0.0, -0.01)),
    "colours 4": ((1.54, 0.28), (2.06, 0.17)),
    "textons 4": ((0.26, 0.07), (0.15, 0.08)),
    "brightness 8": ((-0.13, -0.03), (-0.11, 0.03)),
    "chroma 8": ((-0.2, -0.06), (0.0, -0.01)),
    "colours 8": ((0.52, 0.11), (0.15, -0.06)),
    "textons 8": ((0.28, 0.13), (0.15, 0.09)),
    "brightness 16": ((0.13, 0.06), (0.06, 0.01)),
    "chroma 16": ((0.04, 0.06), (0.0, -0.01)),
    "colours 16": ((0.13, -0.09), (0.24, 0.08)),
    "textons 16": ((-0.4, -0.21), (-0.61, -0.18)),
    "colours": ((1.89, 0.25), (0.48, 0.04)),
    "textons": ((0.51, 0.08), (0.49, 0.13)),
    "eigenvectors": ((0.15, -0.08), (0.25, -0.04)),
    "busyness": ((0.05, -0.01), (0.09, -0.04)),
    "brightness": ((-0.13, -0.05), (0.2, 0.02)),
    "chroma": ((-0.11, -0.07), (0.0, -0.01)),
    "length": ((-0.54, -0.01), (-0.53, -0.03)),
    "larger area": ((0.37, 0.07), (0.36, 0.05)),
    "smaller area": ((0.31, 0.03), (0.0, 0.03)),
}
_BIAS = (0.18, 0.0)


def border_model(has_color: bool) -> BorderModel:
    kind = 0 if has_color else 1
    pairs = [_WEIGHTS[name][kind] for name in FEATURES]
    return BorderModel(FLOORS, np.append(pairs, _BIAS[kind]).astype(np.float32))
