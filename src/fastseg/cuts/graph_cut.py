"""Segmentation from seeds, by graph cuts."""

import functools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import as_generator, choice, integer, number
from fastseg._arrays import both
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import (
    ChannelAxis,
    ImageLike,
    SpacingLike,
    as_image,
    as_labels,
    require_int32_pixels,
)
from fastseg._threads import Lock
from fastseg.cuts.contrast import BYTES_PER_PIXEL, STEPS_PER_NAT, Contrast, typical_contrast
from fastseg.cuts.distance_prior import DEFAULT_PRIOR, distance_prior
from fastseg.cuts.labelers import PixelLabeler, SuperpixelLabeler
from fastseg.cuts.mixture_model import MixtureModel
from fastseg.cuts.regional import Costs, HistogramModel, Pricing, expected_value_costs
from fastseg.cuts.seeds import Seeds
from fastseg.filters.row_loader import Color, LoadedImage, load_colors
from fastseg.filters.statistics import Sample
from fastseg.labels.components import keep_anchored_pieces
from fastseg.labels.numbering import number_regions

type Model = Literal["histogram", "mixture"] | Mapping[int, ArrayLike]
type Connected = bool | int | Collection[int]

SMOOTHNESS = {2: 50.0, 3: 3.0}
_COMPONENTS = 10
REFITS = 1
_REFIT_SAMPLE = 1 << 17


class Regional(NamedTuple):
    """The options that say what each label costs at a pixel."""

    model: Model
    prior: float
    refits: int
    seed: int  # Each fit draws alike.

    @classmethod
    def of(cls, model: Model, prior: float, refits: int, rng: Any) -> Regional:
        if not isinstance(model, Mapping):
            choice("model", model, ("histogram", "mixture"))
        prior = number("prior", prior, maximum=1000)
        refits = integer("refits", refits, minimum=0, maximum=100)
        return cls(model, prior, refits, int(as_generator(rng).integers(2**63)))

    def pricings(
        self,
        loaded: LoadedImage,
        sample: Sample,
        seeds: Seeds,
        classes_at: Callable[[Pricing, NDArray[np.int64]], NDArray[np.int32]],
        workers: int,
    ) -> Iterator[Pricing]:
        """By the seeds, and then after each refit to the classes that the last one gives."""
        if isinstance(self.model, Mapping):
            yield functools.partial(expected_value_costs, self.model, seeds.values.tolist())
            return
        learnt: HistogramModel | MixtureModel
        if self.model == "histogram":
            learnt = HistogramModel(loaded, sample, seeds)
        else:
            rng = np.random.default_rng(self.seed)
            learnt = MixtureModel(loaded, sample, seeds.by_class(), _COMPONENTS, rng, workers)
        yield (pricing := learnt.pricing())
        for _ in range(self.refits):
            pixels = loaded.image.sample_indices(_REFIT_SAMPLE)
            members = Seeds(seeds.values, pixels, classes_at(pricing, pixels)).by_class()
            yield (pricing := learnt.pricing(members))


def in_steps(colors: Costs, prior: Costs | float) -> NDArray[np.int32]:
    """This uses up ``colors``."""
    colors += prior
    return np.multiply(colors, STEPS_PER_NAT, out=colors).astype(np.int32)


class InteractiveCut:
    """A :func:`graph_cut` that follows strokes as they are added and erased.

    Takes the same options. The image is read again whenever the model is fitted, so it must not
    change meanwhile.

    Examples
    --------
    >>> cut = fs.InteractiveCut([[10, 12, 50, 52, 90, 92]])
    >>> cut.update([[1, 0, 1, 0, 0, 2]])
    array([[1, 1, 1, 1, 2, 2]], dtype=int32)
    >>> cut.update([[1, 0, 2, 2, 0, 2]])
    array([[1, 1, 2, 2, 2, 2]], dtype=int32)
    """

    def __init__(
        self,
        image: ImageLike,
        *,
        smoothness: float | None = None,
        model: Model = "histogram",
        prior: float = DEFAULT_PRIOR,
        refits: int = REFITS,
        connected: Connected = False,
        superpixels: ArrayLike | None = None,
        neighbors: int | None = None,
        color: Color = "lab",
        value_range: tuple[float, float] | None = None,
        channel_axis: ChannelAxis = "auto",
        spacing: SpacingLike = None,
        mask: ArrayLike | None = None,
        rng: Any = 0,
        workers: int | None = None,
    ) -> None:
        self._regional = Regional.of(model, prior, refits, rng)
        self._connected = np.asarray(
            list(connected) if isinstance(connected, Collection) else connected
        )
        if self._connected.size and self._connected.dtype.kind not in "biu":
            raise TypeError(f"connected must be True, False or some labels, not {connected!r}")
        self._workers = workers = resolve_workers(workers)
        checked = as_image(image, channel_axis, spacing, mask)
        require_int32_pixels(checked.shape)
        require_memory(BYTES_PER_PIXEL * math.prod(checked.shape))
        self._regions = None
        if superpixels is not None:
            regions = as_labels("superpixels", superpixels, checked.shape, missing=-1)
            self._regions = number_regions(regions, checked.mask)[1].copy()
            if regions.min() < 0:
                checked = checked._replace(mask=both(checked.mask, regions >= 0))
        self._image = checked
        self._loaded = load_colors(checked, color, value_range, workers)
        self._sample = Sample.of(self._loaded)
        smoothness = SMOOTHNESS[len(checked.shape)] if smoothness is None else smoothness
        typical = typical_contrast(self._sample)
        self._contrast = Contrast.of(self._loaded, typical, smoothness, neighbors, workers)
        self._fitted: tuple[NDArray[np.int32], PixelLabeler | SuperpixelLabeler] | None = None
        self._lock = Lock()

    def update(self, seeds: ArrayLike, refit: bool = False) -> NDArray[np.int32]:
        """Return the labels for all the seeds as they now stand.

        The regional costs stay as first fitted, which is what makes a correction quick. They are
        fitted anew if ``refit``, or if a label has come or gone; the result is then
        :func:`graph_cut`'s.
        """
        with self._lock:
            return self._cut(seeds, refit=refit, again=True)

    def _cut(self, seed_map: ArrayLike, *, refit: bool, again: bool) -> NDArray[np.int32]:
        seeds = Seeds.of(seed_map, self._image)
        seeds.require_two_labels()
        rule = self._connected
        ruled = (
            np.full(len(seeds.values), rule.any())
            if rule.dtype == bool
            else np.isin(seeds.values, rule)
        )
        if rule.size and rule.dtype != bool and not ruled.any():
            raise ValueError(f"connected is {rule}, but the seeds have the labels {seeds.values}")
        if refit or not self._fitted or not np.array_equal(seeds.values, self._fitted[0]):
            self._fitted = seeds.values, self._fit(seeds)
        classes = self._fitted[1].classes(seeds, again=again)

        mask = self._image.mask
        if ruled.any():
            classes = keep_anchored_pieces(classes, seeds.pixels, ruled, mask, self._workers)
        labels = np.append(seeds.values, np.int32(0)).take(classes, mode="wrap")
        return labels if mask is None else np.multiply(labels, mask, out=labels)

    def _fit(self, seeds: Seeds) -> PixelLabeler | SuperpixelLabeler:
        image, loaded, workers = self._image, self._loaded, self._workers
        prior: Costs | float = 0.0
        colors_of = functools.lru_cache(1)(lambda pricing: pricing(loaded, workers))

        def labeler(pricing: Pricing) -> PixelLabeler | SuperpixelLabeler:
            steps = in_steps(colors_of(pricing), prior)
            colors_of.cache_clear()
            if self._regions is None:
                return PixelLabeler(steps, self._contrast.weights, image.shape, image.mask, workers)
            return SuperpixelLabeler(steps, self._contrast.weights, self._regions, workers)

        def classes_at(pricing: Pricing, pixels: NDArray[np.int64]) -> NDArray[np.int32]:
            return labeler(pricing).classes(seeds, again=False).reshape(-1)[pixels]

        pricings = self._regional.pricings(loaded, self._sample, seeds, classes_at, workers)
        first = next(pricings)
        if weight := self._regional.prior:
            prior = distance_prior(
                image, self._contrast.steepness, colors_of(first), seeds, workers
            )
            prior *= weight
        return labeler([first, *pricings][-1])


def graph_cut(
    image: ImageLike,
    seeds: ArrayLike,
    *,
    smoothness: float | None = None,
    model: Model = "histogram",
    prior: float = DEFAULT_PRIOR,
    refits: int = REFITS,
    connected: Connected = False,
    superpixels: ArrayLike | None = None,
    neighbors: int | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Label every pixel of an image or a volume from a few strokes.

    Seeds keep their labels. Each other pixel pays -log P(colour | label), and for its distance from
    the label's seeds; neighbours pay for differing, less so across an edge. Two labels are solved
    exactly, by one cut, and more by expansion moves.

    Parameters
    ----------
    image : array or Image
    seeds : int array of the image's spatial shape
        0 where unknown, and from 2 to 256 different positive labels.
    smoothness : float, optional
        The cost, in nats, of parting two equal neighbours: 50 in an image and 3 in a volume.
    model : {"histogram", "mixture"} or mapping
        Colour histograms or Gaussian mixtures of the seeds, or each label's expected value, as in
        ``{1: 200, 2: 40}``.
    prior : float
        The weight of the cost for distance. With 0, only colour and edges count.
    refits : int
        How often the colours are learnt again from the result. Each takes another cut.
    connected : bool, or one or more labels
        Keep only the pieces that hold a seed, for all labels or for these. The others join a
        neighbour, or get 0 if the mask leaves them none.
    superpixels : int array, optional
        Regions to label as wholes. One with seeds of two labels is cut by its pixels.
    neighbors : int, optional
        4 or 8 (default) in an image; 6 (default), 18 or 26 in a volume.
    color, value_range, channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    int32 array of the image's spatial shape
        The seeds' labels, and 0 outside the mask.

    References
    ----------
    Y. Boykov and M.-P. Jolly, "Interactive graph cuts for optimal boundary and region segmentation
    of objects in N-D images", 2001.

    Examples
    --------
    >>> fs.graph_cut([[10, 12, 11, 90, 92]], seeds=[[1, 0, 0, 0, 2]])
    array([[1, 1, 1, 2, 2]], dtype=int32)
    """
    cut = InteractiveCut(
        image,
        smoothness=smoothness,
        model=model,
        prior=prior,
        refits=refits,
        connected=connected,
        superpixels=superpixels,
        neighbors=neighbors,
        color=color,
        value_range=value_range,
        channel_axis=channel_axis,
        spacing=spacing,
        mask=mask,
        rng=rng,
        workers=workers,
    )
    return cut._cut(seeds, refit=True, again=False)
