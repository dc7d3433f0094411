from dataclasses import replace

import numpy as np
import pytest

from irisstudio.core.annotate.consensus import mean_of, with_piece
from irisstudio.core.geometry import CircleLid, Contour, Ellipse, ParabolaLid
from irisstudio.core.metrics.overlap import boundary_errors, mask_scores
from irisstudio.core.segmentation import Landmark, Raster, Region, Segmentation

SHAPE = 200, 240
RING = Segmentation(Ellipse.circle(120, 100, 25), Ellipse.circle(120, 100, 70))


def level_lid(height, roll=0.0):
    """The ring, turned about (0, 0) with its eyelid."""
    pupil, limbus = (each.turned(roll) for each in RING.boundaries())
    return Segmentation(pupil, limbus, ParabolaLid(0, 0, height), roll=roll)


def iou(one, other):
    return mask_scores(one.mask(SHAPE), other.mask(SHAPE))["iou"]


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (Ellipse(120, 100, 70, 60, 30), Ellipse(124, 100, 64, 80, 120), Ellipse(122, 100, 75, 62, 30)),
        (Ellipse(120, 100, 70, 60, 1), Ellipse(120, 100, 70, 60, 179), Ellipse(120, 100, 70, 60, 0)),
        (Contour(120, 100, (60.0,) * 32), Ellipse.circle(120, 104, 70), Ellipse.circle(120, 102, 65)),
    ],
)
def test_a_mean_boundary_lies_halfway(one, other, expected):
    mean = mean_of(replace(RING, limbus=one), replace(RING, limbus=other), SHAPE)
    assert boundary_errors(mean.limbus, expected)["hausdorff"] < 0.15


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        (level_lid(50), level_lid(70), level_lid(60)),
        (level_lid(70), RING, level_lid(50)),
        (level_lid(50, 2), level_lid(70, -2), level_lid(60)),
        (replace(RING, upper=CircleLid(120, 5050, 5000)), level_lid(70), level_lid(60)),
    ],
)
def test_a_mean_eyelid_lies_halfway_either_way_round(one, other, expected):
    assert min(iou(mean_of(one, other, SHAPE), expected), iou(mean_of(other, one, SHAPE), expected)) > 0.98


def test_masks_regions_and_points_have_a_mean_and_all_paint_is_kept():
    def version(radius, x):
        mask = Raster.of(replace(RING, limbus=RING.limbus.resized(radius)).mask(SHAPE))
        corners = Landmark("corner", x, 0), Landmark("corner", 200 + x, 0)
        lash = Raster(x, 0, np.ones((1, 1), np.uint8))
        return Segmentation(base=mask, occlusion=lash, regions=(Region("s", mask),), landmarks=corners[:: x - 1])

    mean = mean_of(version(60, 0), version(80, 2), SHAPE)
    assert iou(mean, RING) > 0.98
    assert mean.regions[0].pixels == mean.base
    assert sorted(point.x for point in mean.landmarks) == [1, 201]
    assert mean.occlusion.values.tolist() == [[1, 0, 1]]


def test_a_curve_can_be_put_into_an_imported_mask():
    imported = Segmentation(base=Raster.of(level_lid(50).mask(SHAPE)))
    donor = replace(RING, pupil=RING.pupil.resized(40))
    assert iou(with_piece(imported, donor, "pupil", SHAPE), replace(level_lid(50), pupil=donor.pupil)) > 0.98
