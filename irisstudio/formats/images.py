"""The one image reader, so that the view and every method see the same pixels."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError
from PIL.ImageFile import ImageFile
from PIL.TiffImagePlugin import BITSPERSAMPLE, ImageFileDirectory_v2, TiffImageFile

from irisstudio.core.arrays import LONGEST_SIDE, Array, Shape, is_large
from irisstudio.core.errors import IrisError
from irisstudio.formats.depth import to_eight_bits
from irisstudio.formats.names import printable
from irisstudio.formats.picture import Picture

# The endings of the files that Pillow reads, spelled out because asking it would load every decoder at start-up.
SUFFIXES = frozenset(
    {".bmp", ".dib", ".png", ".apng", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".tif", ".tiff", ".gif", ".webp"}
    | {".avif", ".avifs", ".jp2", ".j2k", ".j2c", ".jpc", ".jpf", ".jpx", ".pbm", ".pgm", ".ppm", ".pnm", ".pfm"}
    | {".tga", ".icb", ".vda", ".vst", ".pcx", ".dcx", ".sgi", ".bw", ".rgb", ".rgba", ".ras", ".qoi", ".psd"}
    | {".fit", ".fits", ".im", ".dds", ".blp", ".pcd", ".pxr", ".msp", ".xbm", ".xpm", ".ico", ".icns", ".cur"}
    | {".fli", ".flc", ".ftc", ".ftu", ".gbr"}
)
VIDEO_SUFFIXES = frozenset({".avi", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".wmv", ".mpg", ".mpeg", ".mts", ".flv"})
UNREAD_SUFFIXES = frozenset(
    {".heic", ".heif", ".jxl", ".exr", ".dcm", ".wsq", ".raw", ".dng", ".cr2", ".cr3", ".nef", ".arw", ".orf", ".raf"}
)
"""Images that Pillow does not read."""
ARCHIVE_SUFFIXES = frozenset({".zip", ".7z", ".rar", ".tar", ".tgz", ".gz"})
NOT_DECODED = frozenset({"EPS", "WMF", "IPTC", "MPEG", "BUFR", "GRIB", "HDF5"})
"""Pillow knows these kinds, but has no decoder for them or hands them to another program."""
PAGED_ENDINGS = (".tif", ".tiff", ".gif", ".webp", ".apng", ".avif", ".avifs", ".dcx", ".fli", ".flc")
"""Only files of these kinds are opened to count their pages."""
ONE_PAGE = frozenset({"MPO", "PSD"})
"""The further frames of these kinds are previews, depth maps or layers of the first."""
LARGEST_IMAGE = 64_300_000  # a camera's "64 megapixels" is 9,248 x 6,944
BAND_PIXELS = 2_000_000
_decoding_large = threading.Lock()
"""Two threads that each decoded a large image at once would take a gigabyte."""
_NEW_SUBFILE_TYPE = 254  # a TIFF tag
_PREVIEW_OR_MASK = 0b101  # its bits for a reduced copy and for a transparency mask
_ON_ITS_SIDE = (5, 6, 7, 8)  # EXIF orientations
_UPSIDE_DOWN = (3, 4, 7, 8)  # once those on their side have their axes exchanged
_MIRRORED = (2, 3, 6, 7)
_CLASSIC_TIFF_STARTS = (b"II*\0", b"MM\0*")
_TIFF_STARTS = (*_CLASSIC_TIFF_STARTS, b"II+\0", b"MM\0+")

# Once, because catching warnings around each read is not safe across threads. We report damage and size ourselves.
warnings.filterwarnings("ignore", module="PIL")


def read_image(path: str | Path, page: int = 0) -> Array:
    """Read an image file as the window and every method see it.

    Parameters
    ----------
    path
        Any kind of file that Pillow reads. Deeper and floating-point levels are scaled to 8 bits.
    page
        Which page of a TIFF, or frame of an animation, counted from 0.

    Returns
    -------
    numpy.ndarray
        `uint8`, grey (h, w) or RGB (h, w, 3), upright as its EXIF says.

    Raises
    ------
    IrisError
        If the file is missing, damaged or larger than 64 megapixels, or has no such page.

    Examples
    --------
    >>> import irisstudio
    >>> irisstudio.read_image("eyes/images/001-L/001-L-01.png").shape
    (480, 640)
    """
    return to_eight_bits(read_levels(path, page))


def read_levels(path: str | Path, page: int = 0) -> Array:
    """The stored levels, unscaled: grey (h, w) or RGB (h, w, 3)."""
    with _decoded(path, page) as levels:
        return np.ascontiguousarray(levels)


def read_sparingly(path: str | Path, page: int = 0) -> Picture:
    """Like `read_image`, but a large colour image comes as its grey levels, with its colours apart and reduced."""
    with _decoded(path, page) as levels:
        return Picture.sparing(to_eight_bits(levels))


@contextmanager
def _decoded(path: str | Path, page: int) -> Iterator[Array]:
    """A page's levels, perhaps as a turned view. If it is large, no other thread decodes one within the `with`."""
    with ExitStack() as turn:
        try:
            with opened(path, page) as image:
                if is_large(image.size):
                    turn.enter_context(_decoding_large)
                levels = _decode(image, path)
                image.close()  # frees Pillow's own copy
        except _UnusualTiff:
            levels = _decode_with_opencv(path, page)
        yield levels[..., 0] if levels.ndim == 3 and _is_grey(levels) else levels


def _is_grey(rgb: Array) -> bool:
    """A band at a time, since a colour image is mostly known by its first."""
    bands = (np.moveaxis(rgb[top : top + 64], -1, 0) for top in range(0, len(rgb), 64))
    return all(np.array_equal(red, green) and np.array_equal(red, blue) for red, green, blue in bands)


def page_count(path: str | Path) -> int:
    """How many pages a TIFF has, or frames an animation; 1 for any other image. It decodes no pixels."""
    try:
        with opened(path) as image:
            return len(_frames(image))
    except _UnusualTiff:
        return max(1, cv2.imcount(str(path), cv2.IMREAD_UNCHANGED))


def pages_in(path: Path) -> int:
    """How many pages are listed as items. A file that cannot be read counts as one, whose failure is then reported."""
    if not path.name.lower().endswith(PAGED_ENDINGS):
        return 1
    try:
        return 1 if _is_tiff_of_one_page(path) else page_count(path)
    except (IrisError, OSError):
        return 1


def _is_tiff_of_one_page(path: Path) -> bool:
    """Reading only its first directory is seven times as fast as opening it, which counts in a large folder."""
    with path.open("rb") as file:
        header = file.read(8)
        if len(header) < 8 or header[:4] not in _CLASSIC_TIFF_STARTS:
            return False
        directory = ImageFileDirectory_v2(header)
        file.seek(directory.next)
        directory.load(file)
        return not directory.next


def image_shape(path: str | Path, page: int = 0) -> Shape:
    """The height and width that `read_image` gives, from the file's header."""
    try:
        with opened(path, page) as image:
            # Pillow turns a TIFF's size itself, and would decode a PNG to look for EXIF after the pixels.
            exif = Image.Image.getexif(image) if image.format != "TIFF" else {}
            is_turned = exif.get(ExifTags.Base.Orientation) in _ON_ITS_SIDE
            return (image.width, image.height) if is_turned else (image.height, image.width)
    except _UnusualTiff:
        height, width = _decode_with_opencv(path, page).shape[:2]
        return height, width


class _UnusualTiff(IrisError):
    """A TIFF that Pillow does not know: one of 64-bit floats, of floats in colour, or a damaged one."""


@contextmanager
def opened(path: str | Path, page: int = 0) -> Iterator[ImageFile]:
    """Open one page, decoded as far as its header. Any error while it is open becomes an `IrisError`."""
    shown = printable(str(path))
    refuse_unread_kinds(Path(path))
    start = b""
    try:
        # Given a path, Pillow would map the file into memory, which scrambles a rotated TIFF.
        with Path(path).open("rb") as file:
            start = file.peek(4)[:4]
            with Image.open(file) as image:
                if image.format in NOT_DECODED:
                    raise IrisError(f"{shown} is a kind of file ({image.format}) that is not read; save it as PNG.")
                if page:
                    _turn_to(image, page, shown)
                _check_size(image.size, shown)
                yield image
    except FileNotFoundError:
        raise IrisError(f"{shown} does not exist.") from None
    except Image.DecompressionBombError:
        raise IrisError(f"{shown} is larger than the limit of 64 megapixels.") from None
    except IrisError:
        raise
    except Exception as error:  # a decoder may raise anything on a damaged file
        if isinstance(error, OSError) and error.filename:
            raise IrisError(f"{shown} could not be read: {error.strerror}.") from error
        is_unusual = isinstance(error, UnidentifiedImageError) and start in _TIFF_STARTS
        raise (_UnusualTiff if is_unusual else IrisError)(f"{shown} is damaged or is not an image.") from error


def refuse_unread_kinds(path: Path) -> None:
    """Raise `IrisError` for a video, an archive or a camera's raw file, which would otherwise be called damaged."""
    if path.suffix.lower() in VIDEO_SUFFIXES:
        raise IrisError(f"{printable(str(path))} is a video; save its frames as images first.")
    if path.suffix.lower() in ARCHIVE_SUFFIXES:
        raise IrisError(f"{printable(str(path))} is an archive; unpack it first.")
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise IrisError(f"{printable(str(path))} is a kind of image that is not read; save it as PNG or TIFF.")


def _check_size(sides: tuple[int, ...], shown: str) -> None:
    if sides[0] * sides[1] > LARGEST_IMAGE:
        raise IrisError(f"{shown} is larger than the limit of 64 megapixels.")
    if max(sides) > LONGEST_SIDE:
        raise IrisError(f"{shown} is longer than the limit of {LONGEST_SIDE:,} pixels a side.")


def _frames(image: ImageFile) -> list[int]:
    """Pillow's numbers for the frames that are pages. The first always is."""
    frames = list(range(1 if image.format in ONE_PAGE else getattr(image, "n_frames", 1)))
    if not isinstance(image, TiffImageFile):
        return frames
    pages = frames[:1]
    for frame in frames[1:]:
        image.seek(frame)
        if not image.tag_v2.get(_NEW_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
            pages.append(frame)
    return pages


def _turn_to(image: ImageFile, page: int, shown: str) -> None:
    frames = _frames(image)
    if not 0 <= page < len(frames):
        raise IrisError(f"{shown} has no page {page + 1}; it has {len(frames)}.")
    image.seek(frames[page])


def _decode(image: ImageFile, path: str | Path) -> Array:
    is_deep = _is_deep_colour(image)
    is_large_colour = image.mode == "RGB" and is_large(image.size) and not is_deep
    if is_large_colour and (levels := _decode_in_place(image)) is not None:
        return levels
    ImageOps.exif_transpose(image, in_place=True)  # decodes it all, so refuses a truncated file
    if is_deep:
        return _decode_with_opencv(path, image.tell())
    is_plain = image.mode in ("L", "RGB", "I", "F") or image.mode.startswith("I;16")
    return _as_array(image, image.mode if is_plain else "RGB")


def _decode_in_place(image: ImageFile) -> Array | None:
    """RGB levels, in the very memory that Pillow decodes into, which saves 200 MB of a 64-megapixel image's 450.

    None if Pillow used memory of its own after all, as it does to turn a TIFF upright.
    """
    if image.format == "TIFF" and image.getexif().get(ExifTags.Base.Orientation) in _ON_ITS_SIDE:
        return None  # its size is not that of the stored pixels
    width, height = image.size
    memory = np.empty(height * width * 4, np.uint8)  # Pillow pads each pixel to four bytes
    ours = image.im = Image.frombuffer("RGBX", image.size, memory, "raw", "RGBX", 0, 1).im
    image.load()
    if image.im is not ours:
        return None
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    for row in range(height):
        padded = memory[4 * width * row : 4 * width * (row + 1)].reshape(1, width, 4)
        memory[3 * width * row : 3 * width * (row + 1)] = cv2.cvtColor(padded, cv2.COLOR_RGBA2RGB).ravel()
    image.close()
    del ours, padded  # nothing may point into the memory when it shrinks
    memory.resize((height, width, 3), refcheck=False)
    return _upright(memory, orientation)


def _upright(levels: Array, orientation: int | None) -> Array:
    """A view, which takes no memory, of the levels turned as their EXIF orientation says."""
    if orientation in _ON_ITS_SIDE:
        levels = levels.swapaxes(0, 1)
    if orientation in _UPSIDE_DOWN:
        levels = levels[::-1]
    if orientation in _MIRRORED:
        levels = levels[:, ::-1]
    return levels


def _as_array(image: Image.Image, mode: str) -> Array:
    """A band of rows at a time, since Pillow hands over pixels through two more copies of them."""
    rows = max(1, BAND_PIXELS // image.width)
    levels = np.empty(0)
    for top in range(0, image.height, rows):
        band = image if rows >= image.height else image.crop((0, top, image.width, min(top + rows, image.height)))
        part = np.asarray(band if band.mode == mode else band.convert(mode))
        if band is image:
            return part
        if not top:
            levels = np.empty((image.height, *part.shape[1:]), part.dtype)
        levels[top : top + rows] = part
    return levels


def _decode_with_opencv(path: str | Path, frame: int) -> Array:
    """Decode a frame of a depth that Pillow cuts short or does not know."""
    shown = printable(str(path))
    flags = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    try:
        _, frames = cv2.imdecodemulti(np.fromfile(path, np.uint8), flags, range=(frame, frame + 1))
    except cv2.error:
        frames = []
    if not frames:
        raise IrisError(f"{shown} is damaged or is not an image.")
    levels = np.asarray(frames[0])
    _check_size(levels.shape[:2], shown)
    # OpenCV 4 garbles a 16-bit TIFF if it is asked for RGB order.
    return np.ascontiguousarray(levels[..., 2::-1]) if levels.ndim == 3 else levels


def _is_deep_colour(image: ImageFile) -> bool:
    """Whether it may be colour of over 8 bits. Pillow keeps only the high byte, so 12-bit data is nearly black."""
    if image.mode not in ("RGB", "RGBA", "LA"):
        return False
    if image.format == "JPEG2000":
        return image.mode == "RGB"  # Pillow does not tell its depth
    if isinstance(image, TiffImageFile):
        return 16 in image.tag_v2.get(BITSPERSAMPLE, ())
    if image.format == "PPM":
        settings = image.tile[0].args
        return isinstance(settings, tuple) and settings[-1] > 255
    return image.format == "PNG" and ";16" in str(image.tile[0].args)
