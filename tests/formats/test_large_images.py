import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from irisstudio.core import arrays
from irisstudio.core.errors import IrisError
from irisstudio.formats import images, picture


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".bmp", ".ppm", ".jp2"])
def test_a_large_colour_image_is_read_as_a_small_one_is(tmp_path, monkeypatch, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"eye{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (37, 51, 3), np.uint8)).save(path, exif=exif)
    as_small = images.read_image(path)
    monkeypatch.setattr(arrays, "LARGE_IMAGE", 0)
    assert np.array_equal(images.read_image(path), as_small)
    assert np.array_equal(images.read_sparingly(path).pixels, arrays.to_grey(as_small))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(IrisError, match="damaged"):
        images.read_image(path)


def test_a_part_is_shown_with_the_colours_that_were_kept_apart(monkeypatch):
    monkeypatch.setattr(arrays, "LARGE_IMAGE", 0)
    monkeypatch.setattr(picture, "COLOUR_PIXELS", 8_000)
    y, x = np.mgrid[:301, :203]
    detail = np.random.default_rng(0).integers(0, 40, (301, 203, 1))
    image = (np.dstack([x, y // 2, 203 - x]) + detail).astype(np.uint8)
    spared = picture.Picture.sparing(image)
    assert (spared.pixels.shape, spared.colours.shape) == ((301, 203), (101, 68, 3))
    part = spared.part((50, 180, 100, 90), (100, 90), cv2.INTER_NEAREST)
    assert np.abs(part.astype(int) - image[180:270, 50:150]).max() <= 2
