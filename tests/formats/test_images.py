import cv2
import numpy as np
import pytest
from PIL import Image

from irisstudio.core.errors import IrisError
from irisstudio.core.segment import SEGMENTERS
from irisstudio.formats.images import NOT_DECODED, SUFFIXES, image_shape, page_count, read_image

GREY = np.random.default_rng(0).integers(0, 256, (48, 64), np.uint8)
COLOUR = np.dstack([GREY, GREY[::-1], GREY[:, ::-1]])


def deep(levels, bits):
    return np.rint(levels * ((2**bits - 1) / 255)).astype(np.uint16)


def turned(levels):
    """The pixels on their side, and the EXIF that stands them up."""
    exif = Image.Exif()
    exif[0x0112] = 6
    return np.ascontiguousarray(np.rot90(levels)), exif


@pytest.mark.parametrize("suffix", [".bmp", ".PNG", ".tif", ".pgm", ".jp2", ".gif", ".tga", ".pcx", ".sgi"])
def test_a_lossless_file_gives_its_true_pixels(tmp_path, suffix):
    Image.fromarray(GREY).save(path := tmp_path / f"虹彩 глаз 1{suffix}")
    assert np.array_equal(read_image(path), GREY)


@pytest.mark.parametrize("mode", ["P", "LA", "RGB", "RGBA", "F", "I"])
def test_grey_in_any_mode_is_the_same_grey(tmp_path, mode):
    Image.fromarray(GREY).convert(mode).save(path := tmp_path / "eye.tif")
    assert np.array_equal(read_image(path), GREY)


@pytest.mark.parametrize("bits", [10, 12, 16])
@pytest.mark.parametrize(
    ("suffix", "levels"),
    [(suffix, GREY) for suffix in (".png", ".tif", ".pgm", ".jp2")]
    + [(suffix, COLOUR) for suffix in (".png", ".tif", ".ppm", ".jp2")]
    + [(".png", np.dstack([COLOUR, GREY]))],
)
def test_deep_data_keeps_its_brightness_and_colour(tmp_path, suffix, levels, bits):
    stored = deep(levels if levels.ndim == 2 else levels[..., [2, 1, 0, 3][: levels.shape[2]]], bits)
    lossless = [cv2.IMWRITE_JPEG2000_COMPRESSION_X1000, 1000] if suffix == ".jp2" else []
    cv2.imwrite(str(path := tmp_path / f"eye{suffix}"), stored, lossless)
    assert np.abs(read_image(path).astype(int) - (levels if levels.ndim == 2 else COLOUR)).max() <= 1


def test_a_pgm_that_declares_twelve_bits(tmp_path):
    (path := tmp_path / "eye.pgm").write_bytes(b"P5 64 48 4095\n" + deep(GREY, 12).astype(">u2").tobytes())
    assert np.array_equal(read_image(path), GREY)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("levels", [GREY, COLOUR, deep(GREY, 12)])
def test_exif_rotation_is_applied(tmp_path, suffix, levels):
    pixels, exif = turned(levels)
    Image.fromarray(pixels).save(path := tmp_path / f"eye{suffix}", exif=exif)
    assert np.array_equal(read_image(path), COLOUR if levels.ndim == 3 else GREY)
    assert image_shape(path) == GREY.shape


def test_exif_rotation_is_applied_to_deep_colour(tmp_path):
    pixels, exif = turned(deep(COLOUR, 16)[..., ::-1])
    tags = [np.frombuffer(exif.tobytes()[6:], np.uint8)]
    cv2.imwriteWithMetadata(str(path := tmp_path / "eye.png"), pixels, [cv2.IMAGE_METADATA_EXIF], tags)
    assert np.array_equal(read_image(path), COLOUR)


def test_an_eye_saved_other_ways_gives_the_same_circles(tmp_path, eyes):
    grey, segmenter = eyes[0].grey, SEGMENTERS.create(SEGMENTERS.default)
    pixels, exif = turned(grey)
    Image.fromarray(pixels).save(tmp_path / "turned.jpg", exif=exif, quality=95)
    cv2.imwrite(str(tmp_path / "deep.png"), deep(np.dstack([grey] * 3), 12))
    expected = segmenter.segment(grey)
    for path in tmp_path.iterdir():
        found = segmenter.segment(read_image(path))
        for one, other in zip(found.boundaries(), expected.boundaries(), strict=True):
            assert (one.x, one.y, one.radius) == pytest.approx((other.x, other.y, other.radius), abs=0.5)


@pytest.mark.parametrize("suffix", [".bmp", ".png", ".jpg", ".tif", ".pgm", ".jp2"])
@pytest.mark.parametrize("share", [0, 0.01, 0.6])
def test_a_truncated_file_is_named(tmp_path, suffix, share):
    Image.fromarray(GREY).save(path := tmp_path / f"eye{suffix}")
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(IrisError, match=f"eye{suffix} is damaged"):
        read_image(path)


@pytest.mark.parametrize("side", [8100, 60_000])
def test_an_image_past_the_limit_is_refused_from_its_header(tmp_path, side):
    (path := tmp_path / "huge.pgm").write_bytes(f"P5 {side} {side} 255\n".encode())
    with pytest.raises(IrisError, match="64 megapixels"):
        read_image(path)


def test_an_image_too_long_to_resample_is_refused(tmp_path):
    Image.new("L", (33_000, 9)).save(tmp_path / "long.png")
    with pytest.raises(IrisError, match="32,000 pixels a side"):
        read_image(tmp_path / "long.png")


def test_every_kind_that_pillow_reads_is_listed():
    kinds = Image.registered_extensions()
    assert {suffix for suffix, kind in kinds.items() if kind in Image.OPEN.keys() - NOT_DECODED} <= SUFFIXES


@pytest.mark.parametrize(("suffix", "kind"), [(".webp", "WEBP"), (".jfif", "JPEG"), (".avif", "AVIF")])
def test_a_lossy_file_gives_nearly_its_pixels(tmp_path, eyes, suffix, kind):
    Image.fromarray(eyes[0].grey).save(path := tmp_path / f"eye{suffix}", kind, quality=95)
    assert np.abs(np.atleast_3d(read_image(path))[..., 0].astype(int) - eyes[0].grey).mean() < 2


def test_a_video_is_called_a_video(tmp_path):
    (tmp_path / "eye.MP4").write_bytes(b"\0\0\0 ftypisom")
    with pytest.raises(IrisError, match="is a video"):
        read_image(tmp_path / "eye.MP4")


@pytest.mark.parametrize("defect", [np.s_[3, 3], np.s_[3:6, 3:6], np.s_[:, 9], np.s_[::7, ::9]])
@pytest.mark.parametrize(("kind", "level"), [(np.uint16, 65535), (np.uint16, 40_000), (np.float32, 1e9)])
def test_hot_pixels_do_not_darken_the_rest(tmp_path, defect, kind, level):
    levels = deep(GREY, 10).astype(kind)
    levels[defect] = level
    Image.fromarray(levels).save(path := tmp_path / "hot.tif")
    expected = GREY.copy()
    expected[defect] = 255
    assert np.array_equal(read_image(path), expected)


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize(("black", "white"), [(0, 1), (0, 0.01), (0, 6), (-3, 3), (0, 255), (0, 4000.5)])
def test_floats_of_any_range_keep_their_contrast(tmp_path, kind, black, white):
    ramp = np.repeat(np.arange(256), 5)[None].repeat(8, 0)
    cv2.imwrite(str(path := tmp_path / "eye.tif"), (black + ramp / 255 * (white - black)).astype(kind))
    assert np.abs(read_image(path) - ramp).max() <= 1
    assert (page_count(path), image_shape(path)) == (1, ramp.shape)


def test_floats_in_colour(tmp_path):
    plain = [cv2.IMWRITE_TIFF_COMPRESSION, 1]
    cv2.imwrite(str(path := tmp_path / "eye.tif"), (COLOUR[..., ::-1] / 255).astype(np.float32), plain)
    assert np.array_equal(read_image(path), COLOUR)


@pytest.mark.parametrize("suffix", [".tif", ".gif", ".png"])
def test_every_page_is_read(tmp_path, suffix):
    pages = [GREY, GREY[::-1], GREY[:, ::-1]]
    first, *others = map(Image.fromarray, pages)
    first.save(path := tmp_path / f"stack{suffix}", save_all=True, append_images=others)
    assert page_count(path) == 3
    for number, page in enumerate(pages):
        assert np.array_equal(read_image(path, number), page)
    with pytest.raises(IrisError, match="no page 4; it has 3"):
        read_image(path, 3)


def test_pages_of_deep_colour(tmp_path):
    cv2.imwritemulti(str(path := tmp_path / "stack.tif"), [deep(each, 12) for each in (COLOUR, COLOUR[..., ::-1])])
    assert np.array_equal(read_image(path, 1), COLOUR)


def test_a_preview_is_not_a_page(tmp_path):
    preview = Image.fromarray(GREY[::4, ::4])
    preview.encoderinfo = {"tiffinfo": {254: 1}}
    last = Image.fromarray(GREY[::-1])
    Image.fromarray(GREY).save(path := tmp_path / "eye.tif", save_all=True, append_images=[preview, last])
    assert page_count(path) == 2
    assert np.array_equal(read_image(path, 1), GREY[::-1])
