import numpy as np
import pytest
from PIL import ExifTags, Image

from irisstudio.core.errors import IrisError
from irisstudio.formats import images


@pytest.mark.parametrize("orientation", [1, 6])
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".bmp", ".ppm", ".jp2"])
def test_a_large_colour_image_is_read_as_a_small_one_is(tmp_path, monkeypatch, suffix, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"eye{suffix}"
    Image.fromarray(np.random.default_rng(0).integers(0, 256, (37, 51, 3), np.uint8)).save(path, exif=exif)
    as_small = images.read_image(path)
    monkeypatch.setattr(images, "DECODED_ALONE", 0)
    assert np.array_equal(images.read_image(path), as_small)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(IrisError, match="damaged"):
        images.read_image(path)
