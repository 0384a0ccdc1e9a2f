import numpy as np
import pytest

import fastseg as fs

TRUTH = np.digitize(np.hypot(*(np.indices((60, 70)) - 30)), [12, 24])
IMAGE = np.random.default_rng(0).normal(60 * TRUTH + 30, 4)


def noisy_softmax(truth, classes):
    logits = np.random.default_rng(1).normal(
        2.0 * (truth == np.arange(classes)[:, None, None]), 1.5
    )
    return np.exp(logits) / np.exp(logits).sum(axis=0)


def test_removes_specks_and_follows_the_image():
    probabilities = noisy_softmax(TRUTH, 3)
    raw = (probabilities.argmax(axis=0) != TRUTH).sum()
    blind = (fs.refine(probabilities, class_axis=0) != TRUTH).sum()
    guided = (fs.refine(probabilities, IMAGE, class_axis=0) != TRUTH).sum()
    assert 2 * guided < blind < raw / 8


def test_without_smoothness_it_is_the_likeliest_class():
    probabilities = np.moveaxis(noisy_softmax(TRUTH, 3), 0, -1)
    found = fs.refine(probabilities, IMAGE, class_axis=-1, smoothness=0)
    np.testing.assert_array_equal(found, probabilities.argmax(axis=-1))


@pytest.mark.parametrize("dtype", ["f2", "u1", "?"])
def test_exact_zeros(dtype):
    certain = np.eye(3, dtype=dtype)[TRUTH]
    np.testing.assert_array_equal(fs.refine(certain, IMAGE, class_axis=-1), TRUTH)


def test_one_map_stands_for_two_classes():
    both = noisy_softmax(TRUTH > 0, 2)
    expected = fs.refine(both, IMAGE, class_axis=0)
    np.testing.assert_array_equal(fs.refine(both[1], IMAGE, class_axis=None), expected)


def test_a_masked_volume():
    probabilities = np.stack([noisy_softmax(TRUTH, 3)] * 5, axis=1)
    probabilities[:, 0] = np.nan
    found = fs.refine(
        probabilities, np.stack([IMAGE] * 5), class_axis=0, mask=probabilities[0] >= 0
    )
    assert (found[0] == -1).all()
    assert (found[1:] == TRUTH).mean() > 0.98


@pytest.mark.parametrize(
    ("probabilities", "message"),
    [
        (np.log(noisy_softmax(TRUTH, 3)), "softmax"),
        (np.full((2, 60, 70), np.nan), "mask="),
        (np.ones((2, 70, 60)), "shape"),
    ],
)
def test_bad_probabilities(probabilities, message):
    with pytest.raises(ValueError, match=message):
        fs.refine(probabilities, IMAGE, class_axis=0)
