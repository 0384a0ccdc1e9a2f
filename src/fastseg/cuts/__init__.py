"""Max-flow, and the segmentations that rest on it."""
