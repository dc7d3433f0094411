from dataclasses import asdict, replace

import numpy as np
import pytest

from irisstudio.core import reshape
from irisstudio.core.geometry import CircleLid, Ellipse, ParabolaLid, SplineLid, angles, rim_distance
from irisstudio.core.segmentation import Segmentation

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


def eye_with(lid, roll):
    """One eye, turned as a whole."""
    return Segmentation(OVAL.resized(12).turned(roll), OVAL.turned(roll), upper=lid, roll=roll)


@pytest.mark.parametrize("roll", [0, 35, 90, -170])
@pytest.mark.parametrize("lid", LIDS)
def test_any_eyelid_moves_as_its_own_kind_and_has_handles_that_trace_it(lid, roll):
    eye = eye_with(lid, roll)
    on_lid = reshape.lid_outline(eye, "upper")[8:-8]
    moved = replace(eye, upper=reshape.moved_curve(eye, "upper", 3, -2))
    assert type(moved.upper) is type(lid)
    assert max(reshape.distance_to(moved, "upper", x + 3, y - 2) for x, y in on_lid) < 0.05
    traced = replace(eye, upper=reshape.lid_through(eye, reshape.lid_handles(eye, "upper")))
    assert max(reshape.distance_to(traced, "upper", x, y) for x, y in on_lid) < 0.05


@pytest.mark.parametrize("roll", [0, 35, 90, -170])
def test_the_outline_of_an_eyelid_lies_where_the_mask_ends(roll):
    eye = eye_with(LIDS[2], roll)
    outline = reshape.lid_outline(eye, "upper")
    down = np.array(eye.from_eye_frame(np.array(0.0), np.array(0.1)))
    assert eye.between_lids(*(outline + down).T).all()
    assert not eye.between_lids(*(outline - down).T).any()


def test_a_handle_cannot_pass_its_neighbour():
    lid = reshape.with_handle(eye_with(LIDS[2], 0), np.array(LIDS[2].points), 1, 500, 50)
    assert [y for _, y in lid.points] == [65, 50, 63]


@pytest.mark.parametrize(("side", "x", "roll"), [("upper", 75, 90), ("upper", 125, -90), ("lower", 125, 90)])
def test_a_steep_first_eyelid_gives_the_eye_its_roll(side, x, roll):
    points = np.array([(x, 60), (x, 80), (x, 100)], float)
    assert reshape.rolled_for_lid(Segmentation(limbus=OVAL), side, points).roll == pytest.approx(roll)
    assert reshape.rolled_for_lid(Segmentation(limbus=OVAL), side, points[:, ::-1]).roll == 0


def test_a_curve_set_by_hand_is_recorded_and_loses_only_its_own_clicks():
    eye = eye_with(LIDS[2], 0)
    on_pupil, on_limbus = (tuple(part.points(angles(1))[0]) for part in eye.boundaries())
    changed = reshape.set_by_hand(replace(eye, clicks=(on_pupil, on_limbus)), "limbus", OVAL.resized(40))
    assert (changed.by_hand, changed.clicks) == ({"limbus"}, (on_pupil,))


@pytest.mark.parametrize(("point", "kept"), [((188, 101), 0), ((181, 112), 1), ((128, 100), 1)])
def test_a_second_try_replaces_a_click_but_one_further_along_or_on_another_curve_does_not(point, kept):
    found = Segmentation(Ellipse.circle(100, 100, 25), Ellipse.circle(100, 100, 80), clicks=((180, 100),))
    assert reshape.clicks_with(found, point) == (*found.clicks[:kept], point)
