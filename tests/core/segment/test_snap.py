import numpy as np
import pytest

from irisstudio.core import reshape
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, ParabolaLid
from irisstudio.core.segment.snap import snapped
from irisstudio.core.segmentation import Segmentation

SHAPE = 240, 240


def drawn_eye(roll, has_pupil):
    """A flat picture of an eye whose upper eyelid passes 40 px from its centre, with its true segmentation."""
    limbus = Ellipse.circle(120, 120, 70)
    upright = limbus.turned(-roll)
    lid = reshape.moved_lid(ParabolaLid(0.003, 0, -40), upright.x, upright.y)
    eye = Segmentation(limbus.resized(22) if has_pupil else None, limbus, lid, roll=roll)
    y, x = np.indices(SHAPE).astype(float)
    image = np.select([~eye.between_lids(x, y), eye.mask(SHAPE), limbus.level(x, y) < 1], [150, 80, 20], 210)
    return image.astype(np.uint8), eye


@pytest.mark.parametrize("has_pupil", [True, False])
@pytest.mark.parametrize("roll", [0, 60, -90])
def test_an_eyelid_snaps_to_its_edge_at_any_roll(roll, has_pupil):
    image, eye = drawn_eye(roll, has_pupil)
    rough = reshape.with_curve(eye, "upper", reshape.moved_lid(eye.upper, 0, 7))
    found = snapped(image, rough, "upper")
    assert max(reshape.distance_to(found, "upper", *point) for point in reshape.lid_outline(eye, "upper")[16:48]) < 2.5
    assert (found.by_hand, found.limbus) == ({"upper"}, eye.limbus)


def test_a_missing_eyelid_is_named():
    image, eye = drawn_eye(0, True)
    with pytest.raises(IrisError, match="lower eyelid"):
        snapped(image, eye, "lower")
