from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.geometry import Ellipse
from irisstudio.core.normalize import unwrap
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.core.strokes import Ink, painted, swept, swept_on_strip

SHAPE = 200, 240
RING = Segmentation(Ellipse.circle(122, 101, 25), Ellipse(120, 100, 80, 70, 20))


def test_a_dab_covers_the_pixels_whose_centres_are_within_its_radius():
    y, x = np.indices(SHAPE)
    assert np.array_equal(swept((50.3, 60.6), (50.3, 60.6), 4, SHAPE).full(SHAPE), np.hypot(x - 50.3, y - 60.6) <= 4)


def test_the_finest_stroke_has_no_gaps_and_stops_at_the_edge():
    covered = swept((-30, 5.5), (400, 170.2), 0.01, SHAPE)
    assert covered.values.shape[1] == SHAPE[1]
    assert cv2.connectedComponents(covered.values, connectivity=4)[0] == 2
    assert not swept((-50, -50), (-20, -30), 5, SHAPE).values.size


@pytest.mark.parametrize(("start", "end"), [(10, 400), (480, 540), (0, 511)])
def test_a_stroke_on_the_strip_masks_that_part_of_the_strip(start, end):
    stroke = swept_on_strip(RING, (start, 30), (end, 30), (2, 2), SHAPE)
    mask = unwrap(np.zeros(SHAPE, np.uint8), painted(RING, stroke, Ink.LASH)).mask
    assert not mask[29:32, np.arange(start, end + 1) % 512].any()
    assert mask[:25].all()
    assert mask[36:].all()


@pytest.mark.parametrize(("ink", "in_iris_mask"), [(Ink.LASH, True), (Ink.GLINT, True), (Ink.NOT_IRIS, False)])
def test_each_ink_leaves_its_masks_and_the_eraser_undoes_it(ink, in_iris_mask):
    dab = swept((170, 100), (175, 100), 3, SHAPE)
    after = painted(RING, dab, ink)
    assert (after.mask(SHAPE)[100, 170], after.mask(SHAPE, "usable")[100, 170]) == (in_iris_mask, False)
    assert painted(after, dab, Ink.ERASE) == RING


def test_iris_is_added_to_and_removed_from_an_imported_mask():
    imported = Segmentation(base=Raster.of(RING.mask(SHAPE)))
    dab = swept((190, 100), (215, 100), 3, SHAPE)
    covered = dab.full(SHAPE) > 0
    assert np.array_equal(painted(imported, dab, Ink.IRIS).mask(SHAPE), imported.mask(SHAPE) | covered)
    removed = painted(imported, dab, Ink.NOT_IRIS)
    assert np.array_equal(removed.mask(SHAPE), imported.mask(SHAPE) & ~covered)
    assert replace(removed, occlusion=None) == imported == painted(removed, dab, Ink.ERASE)
