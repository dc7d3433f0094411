from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.geometry import ParabolaLid
from irisstudio.core.match.base import Templates
from irisstudio.core.match.thesis.daugman import TYPICAL_BITS, Daugman


def distance(variant, arrays):
    gallery = Templates(arrays)
    return Daugman(variant, rotation=0).compare(gallery.take([0]), gallery.take([1]))[0][0]


def test_each_variant_follows_its_formula():
    rng = np.random.default_rng(0)
    code, quality = rng.integers(0, 256, (2, 2, 2048), np.uint8)
    mask = (rng.random((2, 2048)) < 0.6) * np.uint8(255)
    wrong, both, weight = np.bitwise_count(code[0] ^ code[1]) / 8, mask.all(0), quality.min(0)
    masked, weighted = wrong[both].mean(), np.average(wrong, weights=weight)
    normalised = 0.5 - (0.5 - masked) * np.sqrt(8 * both.sum() / TYPICAL_BITS)
    expected = {
        "no-mask": wrong.mean(),
        "mask": masked,
        "normalised": normalised,
        "weighted": weighted,
        "switched": weighted,
    }
    for variant, value in expected.items():
        assert distance(variant, {"code": code, "mask": mask, "quality": quality}) == pytest.approx(value)
    assert distance("switched", {"code": code, "mask": mask, "quality": quality // 8}) == pytest.approx(masked)


def test_the_noise_mask_replaces_or_joins_the_segmentation(eyes):
    found = eyes[0].segmentation
    covered = replace(eyes[0], segmentation=replace(found, lower=ParabolaLid(0, 0, found.limbus.y)))
    own, noise, both = (Daugman(mask=each).encode(covered)["mask"] > 0 for each in ("segmentation", "proenca", "both"))
    assert (noise & ~own).any()
    assert both.any()
    assert not (both & ~(own & noise)).any()
