from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.match.base import compare
from irisstudio.core.match.cascade import kernels as cascade_kernels
from irisstudio.core.match.cascade.matcher import Cascade
from irisstudio.core.match.evidence import Arrows
from irisstudio.core.synthetic.eye import Capture, render


def words(points):
    """(256, 32) bytes as the kernels take them."""
    return np.ascontiguousarray(np.ascontiguousarray(points).view("<u8").T)


@pytest.mark.parametrize("turn", [-7, 0, 20])
def test_the_agreement_of_each_piece_follows_the_formula(turn):
    a, mask_a, b, mask_b = np.random.default_rng(0).integers(0, 256, (4, 256, 32), np.uint8)
    net, shared = cascade_kernels.agreement(words(a), words(mask_a), words(b), words(mask_b), turn)
    assert shared == np.bitwise_count(mask_a & np.roll(mask_b, -turn, 0)).sum()
    for down, along in np.ndindex(net.shape[2:]):
        slid, slid_mask = (
            np.roll(np.pad(x, ((0, 0), (3, 3))), 4 - along - turn, 0)[:, down:][:, :32] for x in (b, mask_b)
        )
        both = mask_a & slid_mask
        points = np.bitwise_count(both).astype(int) - 2 * np.bitwise_count((a ^ slid) & both)
        assert np.array_equal(net[:, :, down, along], points.reshape(16, 16, 2, 16).sum((1, 3)).T)


def test_the_slides_of_a_deformed_code_are_recovered():
    code = np.random.default_rng(0).integers(0, 256, (256, 32), np.uint8)
    other, mask = np.roll(code, (1, 2), (0, 1)), words(np.full_like(code, 255))
    found = cascade_kernels.slides(*cascade_kernels.agreement(words(code), mask, words(other), mask, 0))
    assert (found - (cascade_kernels.DOWN, cascade_kernels.ALONG) == (2, 1)).all()


def test_the_closer_look_forgives_a_misplaced_pupil(eyes):
    found = eyes[0].segmentation
    off = replace(eyes[0], segmentation=replace(found, pupil=found.pupil.moved(5, 0)))
    closer, quick = compare(Cascade(), eyes[1], off, explain=True), compare(Cascade(gate=0), eyes[1], off)
    assert closer.decision == "match"
    assert closer.distance < quick.distance - 0.05
    assert any(isinstance(each, Arrows) and each.down.any() for each in closer.evidence)


def test_a_strongly_tilted_head_matches(eyes):
    made = render(1, Capture(seed=9, rotation=-35))
    result = compare(Cascade(), eyes[0], replace(eyes[0], image=made.image, segmentation=made.truth))
    assert (result.decision, result.rotation_deg) == ("match", pytest.approx(-35, abs=1.5))


@pytest.mark.parametrize("level", [0, 128, 255])
def test_two_blank_irises_do_not_match(eyes, level):
    blank = replace(eyes[0], image=np.full_like(eyes[0].image, level))
    assert compare(Cascade(), blank, blank).decision == "undecided"
