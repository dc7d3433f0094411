import numpy as np

from irisstudio.core.synthetic.eye import Capture, render


def test_a_seed_always_gives_the_same_eye():
    first, again, other = (render(k, Capture.wild(5, 160, 120)).image for k in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_ground_truth_lies_on_the_drawn_pupil():
    made = render(3, Capture(openness=1.3, lashes=0, noise=0, blur=0.3, gaze=(15, 0)))
    y, x = np.mgrid[:480, :640]
    level = made.truth.pupil.level(x, y)
    assert np.median(made.image[(level > 0.85) & (level < 0.93)]) < 32
    assert np.median(made.image[(level > 1.1) & (level < 1.2)]) > 45


def test_a_closed_eye_shows_no_iris():
    assert not render(3, Capture(openness=0)).truth.mask((480, 640)).any()
