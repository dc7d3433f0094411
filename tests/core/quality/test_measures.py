import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import Ellipse, SplineLid
from irisstudio.core.models import DEFAULT_MODELS
from irisstudio.core.quality.measures import MEASURES, measure, measure_outline, out_of_range
from irisstudio.core.quality.off_angle import calibrate, is_off_angle, off_angle, threshold
from irisstudio.core.segmentation import Segmentation

RING = Segmentation(Ellipse.circle(135, 150, 40), Ellipse.circle(130, 150, 100))


def discs(*spots):
    image = np.full((300, 400), 200, np.uint8)
    cv2.circle(image, (130, 150), 100, 100, -1)
    cv2.circle(image, (135, 150), 40, 20, -1)
    for spot in spots:
        cv2.circle(image, spot, 5, 255, -1)
    return image


def test_each_measure_follows_its_formula():
    values = measure(Eye(discs(), RING))
    shares = np.unique(discs(), return_counts=True)[1] / discs().size
    expected = {
        "usable_area": 100,
        "iris_sclera_contrast": 100 * 100 / 260,
        "iris_pupil_contrast": 100 * 2 / 2.75,
        "grey_scale_use": -(shares @ np.log2(shares)),
        "iris_radius": 100,
        "dilation": 40,
        "concentricity": 95,
        "margin": 100 * 30.5 / 60,
    }
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-3)
    assert math.isnan(values["off_angle"])
    assert MEASURES["off_angle"].text(values["off_angle"]) == "none"
    assert out_of_range(values, DEFAULT_MODELS) == ["grey_scale_use", "margin"]


def test_a_pupil_brighter_than_the_iris_has_no_contrast():
    image = cv2.circle(discs(), (135, 150), 40, 220, -1)
    values = measure(Eye(image, RING))
    assert values["iris_pupil_contrast"] == 0
    assert "iris_pupil_contrast" in out_of_range(values, DEFAULT_MODELS)


def test_an_eye_on_its_side_measures_the_same():
    upright = replace(RING, upper=SplineLid(((0, 100), (400, 100))))
    # A quarter turn takes (x, y) to (y, 399 - x), and the eyelid's own frame moves by -399 along x.
    pupil, limbus = Ellipse.circle(150, 264, 40), Ellipse.circle(150, 269, 100)
    rolled = Segmentation(pupil, limbus, SplineLid(((-399, 100), (1, 100))), roll=90)
    image = discs((140, 160))
    expected, found = measure(Eye(image, upright)), measure(Eye(np.rot90(image).copy(), rolled))
    for name in MEASURES:
        assert found[name] == pytest.approx(expected[name], rel=0.05), name


def test_an_iris_with_no_pupil_has_the_measures_that_need_none():
    values = measure_outline(discs(), replace(RING, pupil=None))
    measured = {name for name, value in values.items() if not math.isnan(value)}
    assert measured == {"usable_area", "grey_scale_use", "iris_radius", "margin", "sharpness"}
    assert values["usable_area"] == pytest.approx(100, abs=0.5)


def test_usable_area_is_area_of_the_image():
    covered = replace(RING, upper=SplineLid(((0, 100), (400, 100))))
    expected = 100 * covered.mask((300, 400)).sum() / RING.mask((300, 400)).sum()
    assert measure(Eye(discs(), covered))["usable_area"] == pytest.approx(expected, abs=1)


def test_blur_lowers_sharpness(eyes):
    blurred = Eye(cv2.GaussianBlur(eyes[0].image, (0, 0), 2.5), eyes[0].segmentation)
    assert measure(blurred)["sharpness"] < measure(eyes[0])["sharpness"] / 2


@pytest.mark.parametrize(
    "segmentation",
    [
        replace(RING, upper=SplineLid(((0, 290), (400, 290)))),
        Segmentation(RING.pupil.moved(900, 0), RING.limbus.moved(900, 0)),
    ],
)
def test_a_closed_or_absent_eye_is_measured_without_error(segmentation):
    assert measure(Eye(discs(), segmentation))["usable_area"] == 0


def test_the_main_reflection_is_the_round_one_on_the_cornea():
    image = discs((135, 90), (330, 150))
    cv2.line(image, (100, 210), (160, 210), 255, 4)
    found = off_angle(Eye(image, RING))
    assert (found.x, found.y, found.score) == pytest.approx((135, 90, 1.5), abs=0.6, rel=0)
    assert found.score == pytest.approx(1.5, abs=0.02)


def test_off_angle_is_by_flag_or_by_the_threshold_in_use():
    straight, askew = Eye(discs((140, 150)), RING), Eye(discs((135, 90)), RING)
    assert is_off_angle(askew)
    assert not is_off_angle(straight)
    assert is_off_angle(replace(straight, flags=frozenset({"off-angle"})))
    lenient = DEFAULT_MODELS.using([calibrate([1.8] * 10, [], "side lamp")])
    assert not is_off_angle(replace(askew, models=lenient))


def test_calibration_keeps_to_the_false_positives_asked_for():
    model = calibrate(np.linspace(0, 0.5, 201).tolist(), [0.3, 0.8, 0.9, 1.4], "sensor")
    assert threshold(model) == pytest.approx(0.4925)
    assert model.info["false_positives"] <= 0.015
    assert model.info["false_negatives"] == 0.25
    assert model.arrays["false_positives"][[0, -1]].tolist() == [1, 0]
    assert model.arrays["false_negatives"][[0, -1]].tolist() == [0, 1]
    with pytest.raises(IrisError, match="at least 10"):
        calibrate([0.2], [1.0], "sensor")
