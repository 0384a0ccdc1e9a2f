"""What the three clustering functions promise alike."""

import numpy as np
import pytest

import fastseg as fs
from tests.strategies import blobs, same_partition

METHODS = {
    "kmeans": lambda image, **options: fs.kmeans(image, 3, **options),
    "gaussian_mixture": lambda image, **options: fs.gaussian_mixture(image, 3, **options),
    "mean_shift": fs.mean_shift,
}
every_method = pytest.mark.parametrize("cluster", METHODS.values(), ids=METHODS)


@every_method
@pytest.mark.parametrize(
    "convert",
    [
        lambda image: image.astype(np.uint16) * 16,
        lambda image: image / np.float32(255),
        lambda image: image / 255 - 0.5,
        lambda image: (image.astype(np.int16) - 128).astype(np.int8),
        lambda image: image + 1e9,
        lambda image: image * 1e-25,
        lambda image: image + np.array([0, 1e9, -3e12]),
        lambda image: image + np.random.default_rng(0).normal(0, 1e-3, image.shape),
    ],
)
def test_type_scale_and_offset_do_not_matter(photo, cluster, convert):
    assert np.mean(cluster(convert(photo)).labels == cluster(photo).labels) > 0.995


def test_one_value_off_the_lattice_is_not_rounded():
    image = np.tile(np.float32([0, 100, 200]), (80, 30))
    image[41, 5] = 240
    assert fs.kmeans(image, 3).centers.max() == pytest.approx(200 + 40 / 2400, abs=1e-4)


@pytest.mark.parametrize("name", ["kmeans", "gaussian_mixture"])
def test_a_far_pixel_changes_no_other_prediction(photo, name):
    found, image = METHODS[name](photo), photo.astype(np.float32)
    image[0, 0] = 1e12
    np.testing.assert_array_equal(found.predict(image)[1:], found.labels[1:])
    assert found.predict(image)[0, 0] >= 0
    image[0, 0] = -3.4e38
    with pytest.raises(ValueError, match=r"missing data.*mask="):
        found.predict(image)


@pytest.mark.parametrize("function", [*METHODS.values(), fs.pixel_features])
def test_a_fill_value_is_refused(photo, function):
    image = photo[..., 0].astype(np.float32)
    image[0, 0] = 1e20
    with pytest.raises(ValueError, match=r"missing data.*mask="):
        function(image)


@every_method
@pytest.mark.parametrize("shape", [(900,), (30, 40), (9, 10, 11)])
@pytest.mark.parametrize("channels", [1, 2, 5, 30])
def test_tables_images_and_volumes(cluster, shape, channels):
    rng = np.random.default_rng(1)
    (image, which), mask = blobs(rng, shape, channels), rng.random(shape) < 0.9
    image[~mask] = np.nan
    labels = cluster(image, channel_axis=-1, mask=mask, spacing=2).labels
    assert labels.dtype == np.int32
    assert same_partition(labels, np.where(mask, which, -1))
    assert (labels[~mask] == -1).all()


@every_method
def test_weightless_points_are_labelled_but_do_not_count(cluster):
    points, which = blobs(np.random.default_rng(2), (600,), 2)
    weights = np.arange(600) >= 5
    points[:5] *= 50
    labels = cluster(points, channel_axis=-1, sample_weight=weights).labels
    assert same_partition(labels[5:], which[5:])
    assert set(labels) == {0, 1, 2}


@every_method
@pytest.mark.parametrize("image", [[[7]], np.zeros((70, 70)), np.full((70, 70, 3), 9, np.uint8)])
def test_one_value_is_one_cluster(cluster, image):
    assert (cluster(image).labels == 0).all()


@every_method
@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.zeros((500, 5)), {}, "channel_axis=-1 if it is a table.*channel_axis=None"),
        (np.zeros((6, 16, 16)), {}, "channel_axis=None if it is a volume"),
        ([[0, 1, np.nan]], {}, r"\(0, 2\).*mask="),
        ([[0, 1]], {"mask": [[0, 0]]}, "mask leaves no pixel"),
        ([[0, 1]], {"sample_weight": [1, 1]}, "one value a point"),
        ([[0, 1]], {"sample_weight": [[1, -1]]}, r"is -1 at \(0, 1\)"),
        ([[0, 1]], {"sample_weight": [[0, 0]]}, "0 at every"),
    ],
)
def test_bad_input(cluster, image, options, message):
    with pytest.raises(ValueError, match=message):
        cluster(image, **options)
