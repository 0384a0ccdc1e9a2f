import numpy as np


def mean_shift_filter(pixels, spatial_radius, range_radius, max_iter, mask=None, spacing=None):
    """``pixels`` is (*shape, channels)."""
    shape = pixels.shape[:-1]
    valid = np.ones(shape, bool) if mask is None else mask
    spacing = 1 if spacing is None else np.divide(spacing, min(spacing))
    places = np.argwhere(valid) * spacing / spatial_radius
    values = pixels[valid].astype(float) / range_radius
    modes = np.zeros(pixels.shape)
    for point, start, value in zip(np.argwhere(valid), places, values, strict=True):
        place = start
        for _ in range(max_iter):
            near = ((places - place) ** 2).sum(axis=1) <= 1 + 1e-5
            near &= ((values - value) ** 2).sum(axis=1) <= 1 + 1e-5
            if not near.any():
                break
            moved, changed = places[near].mean(axis=0) - place, values[near].mean(axis=0) - value
            place, value = place + moved, value + changed
            if moved @ moved + changed @ changed < 0.1**2 or np.linalg.norm(place - start) > 4:
                break
        modes[tuple(point)] = value * range_radius
    return modes
