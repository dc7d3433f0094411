from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.geometry import CircleLid, Ellipse, ParabolaLid
from irisstudio.core.segmentation import Occlusion, Raster, Region, Segmentation

RING = Segmentation(Ellipse.circle(50, 40, 10), Ellipse.circle(52, 40, 30))
Y, X = np.mgrid[:80, :100]


def test_the_mask_is_exactly_the_geometry():
    found = replace(RING, upper=ParabolaLid(0.01, -1, 45.5), lower=CircleLid(50, -40, 100.5))
    ring = (np.hypot(X - 52, Y - 40) <= 30) & (np.hypot(X - 50, Y - 40) > 10)
    lids = (Y >= 0.01 * X**2 - X + 45.5) & (np.hypot(X - 50, Y + 40) <= 100.5)
    off_the_rim = (np.hypot(X - 52, Y - 40) != 30) & (np.hypot(X - 50, Y - 40) != 10)
    assert np.array_equal(found.mask((80, 100))[off_the_rim], (ring & lids)[off_the_rim])


def test_lashes_and_glints_count_as_iris_but_not_as_usable():
    marks = np.array([[Occlusion.LASH, Occlusion.GLINT, Occlusion.OTHER, Occlusion.NONE]])
    found = replace(RING, occlusion=Raster.of(marks, 30, 40))
    assert found.mask((80, 100))[40, 30:34].tolist() == [True, True, False, True]
    assert found.mask((80, 100), "usable")[40, 30:34].tolist() == [False, False, False, True]


def test_an_imported_mask_is_kept_pixel_for_pixel():
    mask = np.random.default_rng(0).random((80, 100)) > 0.5
    assert np.array_equal(replace(RING, base=Raster.of(mask)).mask(mask.shape), mask)


@pytest.mark.parametrize(
    ("pupil", "problem"),
    [
        (None, "no pupil"),
        (Ellipse.circle(80, 40, 10), "not inside"),
        (Ellipse.circle(50, 40, 0), "no size"),
        (Ellipse.circle(np.nan, 40, 5), "usable position"),
    ],
)
def test_degenerate_boundaries_are_named(pupil, problem):
    assert problem in replace(RING, pupil=pupil).problem()


def test_eyelids_turn_with_the_roll():
    upright = Segmentation(None, Ellipse.circle(0, 0, 40), upper=ParabolaLid(0, 0, -10))
    sideways = replace(upright, roll=90)  # the brow is now on the left
    x, y = np.array([-20.0, 20.0, 0.0]), np.array([0.0, 0.0, -20.0])
    assert upright.between_lids(x, y).tolist() == [True, True, False]
    assert sideways.between_lids(x, y).tolist() == [False, True, True]


def test_only_a_region_that_hides_iris_leaves_the_mask():
    disc = Segmentation(None, Ellipse.circle(50, 50, 40))
    square = Raster.of(np.ones((10, 10)), 45, 45)
    areas = [replace(disc, regions=(Region("lens", square, hides),)).mask((100, 100)).sum() for hides in (False, True)]
    assert disc.lacks_pupil
    assert areas[0] - areas[1] == 100


@pytest.mark.parametrize("seed", range(20))
def test_a_mask_holds_exactly_the_pixels_within_its_curves(seed):
    random = np.random.default_rng(seed)
    limbus = Ellipse(*random.uniform(0, 90, 2), *random.uniform(20, 50, 2), random.uniform(0, 180))
    pupil = Ellipse(limbus.x + 2, limbus.y - 1, *random.uniform(3, 15, 2), random.uniform(0, 180))
    lower = ParabolaLid(-0.002, 0.1, limbus.y + 10) if seed % 2 else None
    found = Segmentation(pupil, limbus, ParabolaLid(0.002, -0.2, limbus.y - 10), lower)
    y, x = np.indices((80, 100))
    expected = (limbus.level(x, y) <= 1) & (pupil.level(x, y) > 1) & found.between_lids(x, y)
    assert np.array_equal(found.mask((80, 100)), expected)
