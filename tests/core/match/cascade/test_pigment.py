from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.arrays import blur
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import compare
from irisstudio.core.match.cascade.matcher import BY_PIGMENT, Cascade
from irisstudio.core.match.evidence import Curves, Note
from irisstudio.core.synthetic.eye import Capture, render


def painted(identity, pattern, seed):
    """One eye's fine texture, under coarse blotches of brown that `pattern` chooses."""
    made = render(identity, Capture(seed=seed, width=320, height=280))
    blotches = blur(np.random.default_rng(pattern).standard_normal(made.image.shape, np.float32), 5)
    brown = 30 + 8 * blotches / blotches.std()
    colours = made.image[..., None] + brown[..., None] * (0.2, 0, -1)  # the grey levels stay as they were
    return Eye(colours.clip(0, 255).astype(np.uint8), made.truth)


@pytest.fixture(scope="module")
def strangers():
    """The first two have like pigment."""
    return painted(3, pattern=0, seed=1), painted(4, pattern=0, seed=1), painted(4, pattern=1, seed=1)


def test_like_pigment_brings_a_pair_closer_but_makes_no_match(strangers):
    alike, unlike = (compare(Cascade(), strangers[0], other) for other in strangers[1:])
    assert alike.threshold < alike.distance < unlike.distance - 0.02


def test_the_distance_is_symmetric_and_is_the_bottom_of_the_curve(strangers):
    forth, back = (compare(Cascade(), *pair, explain=True) for pair in (strangers[:2], strangers[1::-1]))
    assert (forth.distance, forth.rotation_deg) == (back.distance, -back.rotation_deg)
    (curve,), (note,) = ([each for each in forth.evidence if isinstance(each, kind)] for kind in (Curves, Note))
    assert curve.lines["distance"][1].min() == forth.distance
    assert note.text == BY_PIGMENT


def test_a_grey_image_that_is_stored_as_colour_keeps_its_distance(eyes):
    a, b = (replace(eye, image=eye.grey[..., None].repeat(3, 2)) for eye in eyes[::2])
    assert compare(Cascade(), a, b).distance == compare(Cascade(), *eyes[::2]).distance


def test_a_large_image_has_the_same_distance_when_it_is_read_in_grey(strangers, monkeypatch):
    monkeypatch.setattr("irisstudio.core.arrays.LARGE_IMAGE", 1000)
    in_grey = (replace(eye, image=eye.grey) for eye in strangers[:2])
    assert compare(Cascade(), *strangers[:2]).distance == compare(Cascade(), *in_grey).distance
