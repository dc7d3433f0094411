from dataclasses import asdict

import numpy as np
import pytest

from irisstudio.core import reshape
from irisstudio.core.geometry import CircleLid, Ellipse, ParabolaLid, SplineLid, angles, rim_distance

OVAL = Ellipse(100, 80, 40, 30, 25)
LIDS = [CircleLid(100, 150, 95), ParabolaLid(0.005, -1, 105), SplineLid(((60, 65), (100, 55), (140, 63)))]


def test_clicked_points_give_a_circle_until_they_determine_an_ellipse():
    points = OVAL.points(angles(5))
    assert reshape.boundary_through(points[:4]).is_circle
    assert reshape.boundary_through(points, "circle").is_circle
    assert asdict(reshape.boundary_through(points)) == pytest.approx(asdict(OVAL))
    assert reshape.boundary_through(Ellipse(0, 0, 50, 10).points(angles(6))).is_circle


def test_a_contour_passes_through_its_points():
    points = OVAL.points(angles(9)) + np.random.default_rng(0).normal(0, 1.5, (9, 2))
    assert np.abs(rim_distance(reshape.boundary_through(points, "contour"), points)).max() < 0.1


@pytest.mark.parametrize("end", range(4))
def test_an_axis_end_follows_and_the_other_axis_keeps_its_length(end):
    target = reshape.axis_ends(OVAL)[end] + (4, -3)
    changed = reshape.with_axis_end(OVAL, end, *target)
    assert np.hypot(*(reshape.axis_ends(changed) - target).T).min() < 1e-9
    assert changed.a == OVAL.a if end % 2 else changed.b == OVAL.b


def test_bending_is_local():
    bent = reshape.bent(OVAL, 0, 5)
    gaps = rim_distance(OVAL, bent.points(angles(4)))
    assert gaps == pytest.approx([5, 0, 0, 0], abs=1e-3)


@pytest.mark.parametrize("lid", LIDS)
def test_any_eyelid_moves_as_its_own_kind_and_has_handles_that_trace_it(lid):
    x = np.linspace(65, 135, 15)
    moved = reshape.moved(lid, 3, -2)
    assert type(moved) is type(lid)
    assert moved.height(x + 3, "upper") == pytest.approx(lid.height(x, "upper") - 2)
    traced = SplineLid.through(reshape.lid_handles(lid, "upper", OVAL))
    assert traced.height(x, "upper") == pytest.approx(lid.height(x, "upper"), abs=0.05)


def test_a_handle_cannot_pass_its_neighbour():
    lid = reshape.with_handle(np.array(LIDS[2].points), 1, 500, 50)
    assert [y for _, y in lid.points] == [65, 50, 63]
