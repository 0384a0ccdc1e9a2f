"""Pictures to time on: a generated one, or the user's own at another size."""

import math

import numpy as np
import PIL.Image
from numpy.typing import NDArray

import fastseg as fs

type Photo = NDArray[np.uint8]  # (rows, columns, 3)

_ASPECT = 1.5
_LEAVES = 2500
_SMALLEST_SIDE = 16


def _pink_noise(shape: tuple[int, int], rng: np.random.Generator) -> NDArray[np.float32]:
    """Equal energy in every octave, which is a photograph's 1/f spectrum. Its deviation is 1."""
    noise = np.zeros((1, 1), np.float32)
    for halvings in range(min(shape).bit_length() - 1, -1, -1):
        rows, columns = (max(1, size >> halvings) for size in shape)
        coarse = PIL.Image.fromarray(noise).resize((columns, rows), PIL.Image.Resampling.BILINEAR)
        noise = np.asarray(coarse) + rng.standard_normal((rows, columns), np.float32)
    return np.asarray((noise - noise.mean()) / max(float(noise.std()), 1e-6))


def generate_scene(megapixels: float, rng: int = 0) -> Photo:
    """Overlapping discs of all sizes (the "dead leaves" model), shaded, blurred and noisy."""
    random = np.random.default_rng(rng)
    rows = max(2, round(math.sqrt(megapixels * 1e6 / _ASPECT)))
    shape = rows, round(rows * _ASPECT)
    leaves = np.zeros(shape, np.int16)
    radii = 0.4 * rows * np.arange(1, _LEAVES) ** -0.7  # Large ones lie beneath.
    for leaf, radius in enumerate(radii, start=1):
        center = random.uniform(0, shape)
        box = [slice(max(0, int(c - radius)), int(c + radius) + 1) for c in center]
        down, across = (
            np.arange(n)[part] - c for n, part, c in zip(shape, box, center, strict=True)
        )
        leaves[*box][down[:, None] ** 2 + across**2 <= radius**2] = leaf
    colors = random.uniform(25, 215, (_LEAVES, 1)) + random.normal(0, 16, (_LEAVES, 3))
    roughness = random.exponential(7, _LEAVES).astype(np.float32)
    shading = 8 * _pink_noise(shape, random) + roughness[leaves] * _pink_noise(shape, random)
    scene = colors.astype(np.float32)[leaves] + shading[..., None]
    for lines in (scene, scene.swapaxes(0, 1)):  # The lens.
        lines[1:-1] = 0.6 * lines[1:-1] + 0.2 * (lines[:-2] + lines[2:])
    scene += 1.5 * random.standard_normal(scene.shape, np.float32)
    return np.clip(scene.round(), 0, 255).astype(np.uint8)


def still_life() -> Photo:
    """A shaded, speckled flower before a muted scene, so that there is an object to find."""
    ground, rng = generate_scene(0.24, rng=3), np.random.default_rng(0)
    down, across = (axis - axis.mean() for axis in np.indices(ground.shape[:2]))
    reach = np.hypot(down, across / 1.4) / (98 + 18 * np.cos(7 * np.arctan2(down, across / 1.4)))
    petals = np.where(reach[..., None] < 0.3, (250, 205, 60), (235, 95, 50))
    light = 1 - 0.25 * reach + 0.04 * _pink_noise(ground.shape[:2], rng)
    cover = np.clip(80 * (1 - reach), 0, 1)[..., None]
    picture = cover * petals * light[..., None] + (1 - cover) * (ground * (0.5, 0.7, 0.7) + 20)
    return np.asarray(picture.clip(0, 255), np.uint8)


def as_photo(image: fs.Image) -> Photo:
    """Eight-bit RGB, which is what the workloads are defined on. Of a volume, the middle plane."""
    picture = fs.draw.to_rgb(image)
    return picture if picture.ndim == 3 else picture[len(picture) // 2]


def require_size(photo: Photo) -> None:
    if min(photo.shape[:2]) < _SMALLEST_SIDE:
        raise ValueError(f"the picture needs at least {_SMALLEST_SIDE} pixels each way to be timed")


def resized(photo: Photo, megapixels: float) -> Photo:
    factor = math.sqrt(megapixels * 1e6 / (photo.size / 3))
    rows, columns = (max(2, round(size * factor)) for size in photo.shape[:2])
    return np.array(
        PIL.Image.fromarray(photo).resize((columns, rows), PIL.Image.Resampling.LANCZOS)
    )
