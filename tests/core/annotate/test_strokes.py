from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.annotate import strokes
from irisstudio.core.annotate.categories import Category
from irisstudio.core.annotate.strokes import Ink, painted, swept, swept_on_strip
from irisstudio.core.geometry import Ellipse, ParabolaLid
from irisstudio.core.normalize import unwrap
from irisstudio.core.segmentation import Occlusion, Raster, Segmentation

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
    assert painted(after, dab, Ink.ERASE).occlusion is None
    assert after.by_hand == {"paint"}


def test_iris_is_added_to_and_removed_from_an_imported_mask():
    imported = Segmentation(base=Raster.of(RING.mask(SHAPE)))
    dab = swept((190, 100), (215, 100), 3, SHAPE)
    covered = dab.full(SHAPE) > 0
    assert np.array_equal(painted(imported, dab, Ink.IRIS).mask(SHAPE), imported.mask(SHAPE) | covered)
    removed = painted(imported, dab, Ink.NOT_IRIS)
    assert np.array_equal(removed.mask(SHAPE), imported.mask(SHAPE) & ~covered)
    assert removed.base == imported.base
    assert np.array_equal(painted(removed, dab, Ink.ERASE).mask(SHAPE), imported.mask(SHAPE))


@pytest.mark.parametrize("ink", [Ink.LASH, Ink.GLINT, Ink.NOT_IRIS])
def test_paint_takes_only_where_it_can_be_seen(ink):
    eye = replace(RING, upper=ParabolaLid(0, 0, 60))
    after = painted(eye, Raster.of(np.ones(SHAPE)), ink)
    assert np.array_equal(after.occlusion.full(SHAPE) > 0, eye.mask(SHAPE))
    assert painted(eye, swept((5, 5), (30, 5), 4, SHAPE), ink) == eye


def test_paint_that_a_moved_boundary_hides_is_not_shown():
    inked = painted(RING, Raster.of(np.ones(SHAPE)), Ink.LASH)
    assert strokes.visible_paint(inked) == inked.occlusion
    shrunk = replace(inked, limbus=RING.limbus.resized(50))
    assert np.array_equal(strokes.visible_paint(shrunk).full(SHAPE) > 0, shrunk.mask(SHAPE))


def test_a_class_is_painted_anywhere_and_erased_alone_or_with_the_rest():
    lens = Category("lens", "Lens", hides_iris=True)
    band = swept((170, 100), (230, 100), 3, SHAPE)
    both = painted(painted(RING, band, Ink.LASH), band, lens)
    assert both.regions[0].pixels == band
    assert not both.mask(SHAPE)[100, 175]
    assert strokes.erased(both, band, lens) == painted(RING, band, Ink.LASH)
    bare = painted(both, band, Ink.ERASE)
    assert (bare.regions, bare.occlusion) == ((), None)


def test_new_lashes_leave_glints_alone():
    glint = swept((170, 100), (170, 100), 3, SHAPE)
    mine = painted(painted(RING, swept((70, 100), (70, 100), 3, SHAPE), Ink.LASH), glint, Ink.GLINT)
    theirs = painted(RING, swept((160, 100), (180, 100), 2, SHAPE), Ink.LASH)
    paint = strokes.with_lashes_of(mine, theirs).occlusion.full(SHAPE)
    assert paint[100, [70, 161, 170]].tolist() == [Occlusion.NONE, Occlusion.LASH, Occlusion.GLINT]
