"""Daugman's rubber sheet between two boundaries (Cremer 2012, 3.1.1).

Strip row 0 is at the pupil. Column 0 is at 3 o'clock, and columns run counter-clockwise on screen.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from irisstudio.core.arrays import Array, Shape, halve, halvings, sample, to_grey
from irisstudio.core.geometry import angles
from irisstudio.core.segmentation import Segmentation, counts_as_iris
from irisstudio.core.support.display import brief

ROWS = 64
COLUMNS = 512
DEGREES_PER_COLUMN = 360 / COLUMNS
LID_RASTER = 400  # pixels at most across the iris, when its eyelids are rasterised
SPOKES_A_COLUMN = 4  # when a point is mapped to the strip
WALKING_STEPS = 6  # from a point's bearing to its spoke
CROP_MARGIN = 8  # pixels around the iris, for the filter that halves the image
SHARPEST_RADIUS = 180  # pixels; a larger iris is reduced first, or the strip would alias


@dataclass(frozen=True, eq=False)
class Strip:
    """The unwrapped iris. Every array is 64 x 512."""

    pixels: Array
    """Grey levels, float32, 0 to 255."""
    mask: Array
    """True on usable iris."""
    iris: Array
    """True on iris between the eyelids, lashes and glints included."""
    in_frame: Array
    """True where the strip lies inside the image."""

    __repr__ = brief


def to_image(segmentation: Segmentation, rows: Array, columns: Array) -> tuple[Array, Array]:
    """Image x and y of strip positions. `rows` and `columns` broadcast."""
    pupil, limbus = segmentation.boundaries()
    theta = np.asarray(columns) * (2 * np.pi / COLUMNS)
    inner, outer = pupil.points(theta), limbus.points(theta)
    depth = (np.asarray(rows) + 0.5) / ROWS
    x, y = (inner[..., k] + depth * (outer[..., k] - inner[..., k]) for k in (0, 1))
    return x, y


def strip_in_image(segmentation: Segmentation) -> tuple[Array, Array]:
    """The image's x and y for every pixel of the strip, each 64 x 512."""
    return to_image(segmentation, np.arange(ROWS)[:, None], np.arange(COLUMNS))


def to_strip(segmentation: Segmentation, x: Array, y: Array) -> tuple[Array, Array]:
    """Strip row and column of image positions. Rows outside -0.5 to 63.5 are off the ring."""
    pupil, limbus = segmentation.boundaries()
    x, y = np.broadcast_arrays(np.asarray(x, np.float32), np.asarray(y, np.float32))
    count = SPOKES_A_COLUMN * COLUMNS
    spokes_a_radian = count / 2 / np.pi
    starts = pupil.points(angles(count)).astype(np.float32)
    spokes = limbus.points(angles(count)).astype(np.float32) - starts
    reach = np.maximum(np.hypot(x - pupil.x, y - pupil.y), pupil.radius)

    # Start from each point's bearing, and walk round to the spoke that passes through it.
    turn = np.arctan2(pupil.y - y, x - pupil.x) * spokes_a_radian
    for _ in range(WALKING_STEPS):
        turn = np.rint(turn)
        nearest = turn.astype(np.intp) % count
        dx = x - starts[nearest, 0]
        dy = y - starts[nearest, 1]
        spoke_x = spokes[nearest, 0]
        spoke_y = spokes[nearest, 1]
        length = np.hypot(spoke_x, spoke_y)
        turn = turn + (dx * spoke_y - dy * spoke_x) / (length * reach) * spokes_a_radian
    depth = (dx * spoke_x + dy * spoke_y) / length**2  # from 0 at the pupil to 1 at the limbus
    return depth * ROWS - 0.5, turn / SPOKES_A_COLUMN % COLUMNS


def unwrap(image: Array, segmentation: Segmentation) -> Strip:
    """The strip of an 8-bit grey or RGB image; raises `IrisError` unless the boundaries form a ring."""
    x, y = (each.astype(np.float32) for each in strip_in_image(segmentation))
    height, width = image.shape[:2]
    in_frame = (x >= -0.5) & (x <= width - 0.5) & (y >= -0.5) & (y <= height - 0.5)
    iris = in_frame & _between_lids(segmentation, x, y)
    if segmentation.base is not None:
        iris &= segmentation.base.at(x, y) > 0
    for region in segmentation.hiding_regions:
        iris &= region.pixels.at(x, y) == 0
    mask = iris
    if segmentation.occlusion is not None:
        occlusion = segmentation.occlusion.at(x, y)
        mask = iris & counts_as_iris(occlusion, "usable")
        iris = iris & counts_as_iris(occlusion, "iris")
    _, limbus = segmentation.boundaries()
    return Strip(_resample(image, x, y, limbus.radius), mask, iris, in_frame)


def _between_lids(segmentation: Segmentation, x: Array, y: Array) -> Array:
    """Rasterise the eyelids over the strip's reach and look the points up: much faster than a curve per point."""
    step = max(1.0, float(np.ptp(x)) / LID_RASTER)
    left, top = float(x.min()), float(y.min())
    columns = np.arange(left, x.max() + step, step)
    rows = np.arange(top, y.max() + step, max(step, np.ptp(y) / LID_RASTER))
    visible = segmentation.between_lids(columns, rows[:, None]).view(np.uint8)
    row_step = float(rows[1] - rows[0])
    return np.asarray(cv2.remap(visible, (x - left) / step, (y - top) / row_step, cv2.INTER_NEAREST) > 0)


def _resample(image: Array, x: Array, y: Array, radius: float) -> Array:
    """The grey levels at these points. A large iris is reduced first, so that it does not alias."""
    times = halvings(radius, SHARPEST_RADIUS)
    height, width = image.shape[:2]
    left = int(np.clip(x.min() - CROP_MARGIN, 0, width - 1))
    top = int(np.clip(y.min() - CROP_MARGIN, 0, height - 1))
    right = max(left, int(x.max())) + CROP_MARGIN + 1
    bottom = max(top, int(y.max())) + CROP_MARGIN + 1
    crop = to_grey(image[top:bottom, left:right])
    return sample(halve(crop, times).astype(np.float32), (x - left) / 2**times, (y - top) / 2**times)


@dataclass(frozen=True, eq=False)
class Wrapped:
    """Strip values laid back over the eye: pixel (i, j) of `values` lies at (left + j * step, top + i * step)."""

    values: Array
    left: float
    top: float
    step: float


def wrap(values: Array, segmentation: Segmentation, shape: Shape, size: int = 192) -> Wrapped:
    """Map a 64 x 512 array back onto the eye, at most `size` pixels across, with NaN off the ring."""
    _, limbus = segmentation.boundaries()
    rim = limbus.points(angles(64))
    height, width = shape
    corners = np.clip([rim.min(0) - 1, rim.max(0) + 1], 0, (width - 1, height - 1))
    (left, top), (right, bottom) = corners.round()
    step = max(1.0, max(right - left, bottom - top) / size)
    x = np.arange(left, right + 1, step)
    y = np.arange(top, bottom + 1, step)[:, None]
    rows, columns = to_strip(segmentation, x, y)
    closed = np.concatenate([values, values[:, :1]], 1)  # the last column blends into the first
    wrapped = sample(closed.astype(np.float32), columns, rows)
    wrapped[(rows < -0.5) | (rows > ROWS - 0.5)] = np.nan
    return Wrapped(wrapped, float(left), float(top), float(step))


def padded(values: Array, rows: int, columns: int) -> Array:
    """A strip-shaped array continued across the seam, and mirrored at the pupil and the limbus."""
    around = cv2.copyMakeBorder(values, 0, 0, columns, columns, cv2.BORDER_WRAP)
    return cv2.copyMakeBorder(around, rows, rows, 0, 0, cv2.BORDER_REFLECT_101)


def local_mean(values: Array, rows: int, columns: int) -> Array:
    """The mean of a strip-shaped array over a window of odd size around each pixel, wrapped at the seam."""
    half = columns // 2
    return np.asarray(cv2.blur(padded(values, 0, half), (columns, rows))[:, half:-half])
