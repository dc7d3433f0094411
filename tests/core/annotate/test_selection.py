import numpy as np
import pytest

from irisstudio.core.annotate import selection
from irisstudio.core.annotate.strokes import swept
from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation

SHAPE = 200, 240
RING = Segmentation(Ellipse.circle(120, 100, 25), Ellipse.circle(120, 100, 80))
LASH = np.s_[90:110, 160:162]
GLINT = np.s_[98:103, 175:180]


@pytest.fixture(params=["grey", "colour"])
def image(request):
    """A noisy iris on white, with a dark lash and a glint."""
    pixels = np.full(SHAPE, 210.0)
    pixels[RING.mask(SHAPE)] = 90
    pixels[LASH] = 30
    pixels[GLINT] = 250
    pixels = (pixels + np.random.default_rng(0).uniform(-4, 4, SHAPE)).astype(np.uint8)
    return pixels if request.param == "grey" else np.dstack([pixels] * 3)


def only(part):
    chosen = np.zeros(SHAPE, bool)
    chosen[part] = True
    return chosen


@pytest.mark.parametrize(("takes", "part"), [("dark", LASH), ("bright", GLINT)])
def test_a_brush_takes_only_what_stands_out(image, takes, part):
    stroke = swept((162, 100), (180, 100), 14, SHAPE)
    assert np.array_equal(selection.taken(image, RING, stroke, takes).full(SHAPE), only(part))


def test_a_brush_can_leave_out_the_iris_and_the_pupil(image):
    line = selection.taken(image, RING, swept((0, 100), (239, 100), 1, SHAPE), "outside").full(SHAPE)[100]
    assert line[[20, 70, 120, 220]].tolist() == [1, 0, 0, 1]


@pytest.mark.parametrize(("point", "part"), [((160, 95), LASH), ((177, 100), GLINT)])
def test_the_wand_takes_a_whole_lash_or_glint(image, point, part):
    tolerance = selection.wand_tolerance(image, RING, point, on_iris=True)
    assert np.array_equal(selection.flooded(image, RING, point, tolerance, on_iris=True).full(SHAPE), only(part))


def test_the_wand_takes_a_region_off_the_iris_and_nothing_off_the_image(image):
    tolerance = selection.wand_tolerance(image, RING, (10, 10), on_iris=False)
    sclera = selection.flooded(image, RING, (10, 10), tolerance, on_iris=False).full(SHAPE)
    assert (sclera[100, 220], sclera[100, 70]) == (1, 0)
    assert not selection.flooded(image, RING, (10, 10), 20, on_iris=True).values.size
    assert not selection.flooded(image, RING, (-5, 10), 20, on_iris=False).values.size
