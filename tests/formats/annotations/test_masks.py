import cv2
import numpy as np
import pytest
from PIL import Image

from irisstudio.core.errors import IrisError
from irisstudio.formats.annotations.masks import read_mask

REACH = np.hypot(*np.ogrid[-120:120, -150:170])
IRIS, PUPIL = (REACH > 12) & (REACH < 90), REACH <= 12


def save(path, levels, palette=None, **options):
    image = Image.fromarray(np.asarray(levels, np.uint8))
    if palette:
        image.putpalette(palette)
    image.save(path, **options)
    return path


@pytest.mark.parametrize(
    ("levels", "palette"),
    [
        (IRIS, None),
        (IRIS * 255, None),
        (IRIS * 100 + 50, None),
        (IRIS, [0, 0, 0, 128, 0, 0]),
        (~IRIS, [255, 255, 255, 0, 0, 0]),
        (IRIS[..., None] * [0, 0, 255], None),
        (np.dstack([IRIS * 0] * 3 + [IRIS * 255]), None),
        (np.dstack([IRIS * 0 + 255] * 3 + [IRIS * 255]), None),
    ],
)
def test_two_levels_are_read_exactly(tmp_path, levels, palette):
    assert np.array_equal(read_mask(save(tmp_path / "m.png", levels, palette)), IRIS)


@pytest.mark.parametrize(("white", "quality", "wrong"), [(255, 95, 0), (255, 60, 0), (1, 100, 0.003), (1, 95, 0.02)])
def test_two_levels_survive_jpeg(tmp_path, white, quality, wrong):
    assert np.mean(read_mask(save(tmp_path / "m.jpg", IRIS * white, quality=quality)) != IRIS) <= wrong


def test_smoothed_edges_are_not_a_third_class(tmp_path):
    smooth = cv2.GaussianBlur(np.uint8(IRIS * 255), (0, 0), 2)
    assert np.mean(read_mask(save(tmp_path / "m.png", smooth)) != IRIS) < 0.001


@pytest.mark.parametrize(
    ("name", "levels", "palette", "value", "wrong"),
    [
        ("m.png", IRIS + PUPIL * 2, None, "1", 0),
        ("m.png", IRIS * 255 + PUPIL * 128, None, "255", 0),
        ("m.png", IRIS + PUPIL * 255, None, "1", 0),
        ("m.png", IRIS * 2 + PUPIL, [0, 0, 0, 128, 0, 0, 0, 128, 0], "2", 0),
        ("m.png", IRIS + PUPIL * 2, [0, 0, 0, 200, 0, 0, 0, 0, 255], "#c80000", 0),
        ("m.png", IRIS[..., None] * [0, 255, 0] + PUPIL[..., None] * [255, 0, 0], None, "#00FF00", 0),
        ("m.jpg", IRIS * 128 + PUPIL * 255, None, "128", 0.001),
    ],
)
def test_with_more_classes_the_user_names_the_iris(tmp_path, name, levels, palette, value, wrong):
    path = save(tmp_path / name, levels, palette)
    with pytest.raises(IrisError, match="more than two levels"):
        read_mask(path)
    assert np.mean(read_mask(path, value) != IRIS) <= wrong


def test_a_photograph_is_not_a_mask(tmp_path, eyes):
    with pytest.raises(IrisError, match="more than two levels"):
        read_mask(save(tmp_path / "eye.png", eyes[0].grey))
