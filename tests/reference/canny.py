import numpy as np
from scipy import ndimage


def _filter(values, sigma, spacing, derived_axis):
    for axis, step in enumerate(spacing):
        across_planes = axis == len(spacing) - 3
        radius = max(1, int(np.ceil(3.5 * sigma / (step if across_planes else 1))))
        places = np.arange(-radius, radius + 1)
        taps = np.exp(-0.5 * (places * step / sigma) ** 2)
        if axis == derived_axis:
            taps = places * taps / (places**2 * taps).sum() / step
        else:
            taps /= taps.sum()
        values = ndimage.correlate1d(values, taps, axis, mode="nearest")
    return values


def gradient(image, sigma, mask, spacing):
    """The magnitude, and the direction on a last axis. ``image`` is (*shape, channels)."""
    weight = mask.astype(float)
    total = np.maximum(_filter(weight, sigma, spacing, None), 1e-300)
    channels = []
    for values in np.moveaxis(image.astype(float), -1, 0):
        values = np.where(mask, values, 0)
        mean = _filter(values, sigma, spacing, None) / total
        slopes = [
            _filter(values, sigma, spacing, axis) - mean * _filter(weight, sigma, spacing, axis)
            for axis in range(mask.ndim)
        ]
        channels.append(np.stack(slopes, axis=-1) * (weight / total)[..., None])
    tensor = np.mean([g[..., :, None] * g[..., None, :] for g in channels], axis=0)
    values, vectors = np.linalg.eigh(tensor)
    return np.sqrt(np.maximum(values[..., -1], 0)), vectors[..., -1]


def hysteresis(weak, strong):
    chains, _ = ndimage.label(weak, np.ones((3,) * weak.ndim))
    return weak & np.isin(chains, chains[strong & weak])


def canny(image, sigma, low, high, mask=None, spacing=None, slack=0.0):
    """With a positive slack only edges that are beyond doubt; with a negative, all that may be."""
    mask = np.ones(image.shape[:-1], bool) if mask is None else mask
    spacing = np.ones(mask.ndim) if spacing is None else np.divide(spacing, min(spacing))
    magnitude, direction = gradient(image, sigma, mask, spacing)
    direction /= spacing
    direction /= np.abs(direction).max(axis=-1, keepdims=True)
    here = np.indices(magnitude.shape)
    neighbors = [
        ndimage.map_coordinates(
            magnitude, here + side * np.moveaxis(direction, -1, 0), order=1, mode="grid-constant"
        )
        for side in (-1, 1)
    ]
    magnitude = magnitude * (1 - slack)
    weak = (magnitude > np.maximum(*neighbors)) & (magnitude >= low)
    return hysteresis(weak, magnitude >= high)
