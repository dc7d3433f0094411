import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Contour, Ellipse, SplineLid, angles, fit_circle, fit_ellipse, rim_distance

ellipses = st.builds(
    Ellipse, st.floats(-500, 500), st.floats(-500, 500), st.floats(40, 90), st.floats(40, 90), st.floats(0, 180)
)


def test_angles_start_at_three_o_clock_and_run_counter_clockwise_on_screen():
    assert Ellipse.circle(10, 20, 5).points(angles(4)) == pytest.approx(
        np.array([[15, 20], [10, 15], [5, 20], [10, 25]])
    )


@given(ellipses)
def test_five_points_give_back_their_ellipse(ellipse):
    fitted = fit_ellipse(ellipse.points(angles(5)))
    assert fitted.points(angles(16)) == pytest.approx(ellipse.points(angles(16)), abs=1e-6)


@given(ellipses)
def test_a_contour_through_a_rim_follows_it(ellipse):
    contour = Contour.through(ellipse.points(angles(200)))
    assert np.abs(rim_distance(ellipse, contour.points(angles(50)))).max() < 0.5


def test_three_points_give_an_exact_circle():
    circle = fit_circle(np.array([[13, 4], [3, 14], [-7, 4]]))
    assert circle.is_circle
    assert (circle.x, circle.y, circle.radius) == pytest.approx((3, 4, 10))


@pytest.mark.parametrize("points", [[[0, 0], [1, 1], [2, 2]], [[5, 5]] * 3, [[0, 0], [1, 0]]])
def test_points_that_fix_no_circle_are_refused(points):
    with pytest.raises(IrisError):
        fit_circle(np.array(points))


@pytest.mark.parametrize("offset", [0, 1e-14, 1e-9, 1e-3])
def test_the_centre_is_a_radius_from_the_rim(offset):
    assert rim_distance(Ellipse.circle(5, 5, 10), np.array([[5 + offset, 5]])) == pytest.approx([-10], abs=0.01)


def test_a_spline_lid_reproduces_a_parabola():
    knots, x = np.array([0.0, 3, 4, 10]), np.linspace(0, 10, 21)
    lid = SplineLid.through(np.stack([knots, (knots - 5) ** 2], 1))
    assert lid.height(x, "upper") == pytest.approx((x - 5) ** 2)
