import io

import numpy as np
import pytest
from PIL import Image

from irisstudio.formats.png import decode_png, encode_png


@pytest.mark.parametrize("shape", [(1, 1), (7, 300), (301, 5)])
def test_a_mask_is_an_eight_bit_png_that_both_decoders_read(shape):
    mask = (np.random.default_rng(0).random(shape[::-1]) < 0.5).T
    data = encode_png(mask)
    np.testing.assert_array_equal(Image.open(io.BytesIO(data)), mask * np.uint8(255), strict=True)
    np.testing.assert_array_equal(decode_png(data), mask * np.uint8(255))
