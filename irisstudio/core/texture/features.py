"""What the quality classifier sees of each place on a strip.

Every feature is a ratio of differences between grey levels, so a sensor's gain and offset cancel. The general ones
are taken on a strip of half the size, which leaves out the detail that depends on a sensor's resolution.
"""

import cv2
import numpy as np

from irisstudio.core.arrays import Array, median
from irisstudio.core.normalize import COLUMNS, ROWS, Strip, padded
from irisstudio.core.segmentation import Segmentation

STEP = 2  # strip pixels to a cell, the place that has features
CELL_ROWS = ROWS // STEP
CELL_COLUMNS = COLUMNS // STEP

GENERAL_FEATURES = (
    "shade",
    "darkest shade nearby",
    "brightest shade nearby",
    "shade of the neighbourhood",
    "shade of the sector",
    "detail",
    "edges along the ring, nearby",
    "edges across the ring, nearby",
    "edges along the ring, in the sector",
    "edges across the ring, in the sector",
    "blotches in the sector",
    "contrast of the texture",
    "dark marks nearby",
    "dark marks in the sector",
    "bright marks nearby",
    "bright marks in the sector",
    "depth",
    "eyelid nearby",
    "eyelid in the sector",
)
"""These mean the same on every sensor."""
FINE_FEATURES = (
    "grain nearby",
    "grain in the sector",
    "sharp steps in the sector",
    "grain in the quarter",
    "sharp steps in the quarter",
)
"""These show an artefact that is sharper than the iris. Only a project's own labels give them a weight."""
FEATURES = GENERAL_FEATURES + FINE_FEATURES
CONTRAST = FEATURES.index("contrast of the texture")
EYELID = slice(FEATURES.index("eyelid nearby"), len(GENERAL_FEATURES))

NEARBY, NEIGHBOURHOOD, SECTOR, QUARTER = (3, 3), (5, 7), (9, 19), (19, 33)  # rows and columns of cells
BLACK, WHITE = 2, 90  # percentiles of the levels around the iris; glints lie above the second
PLAIN = 30  # the percentile of the iris's edges that counts as usual, even when an artefact covers half of it
MARK = 0.15  # a shade beyond this is a dark or a bright mark
DARKEST_IRIS = 0.1  # of the sensor's range; added to the iris's level, so that a black one's noise is no texture
TINY = 1e-3


def features(strip: Strip, levels: tuple[float, float]) -> Array:
    """(features, 32, 256) for a strip, given the `black_and_white` of its image."""
    black, white = levels
    pixels = (strip.pixels - black) / max(white - black, 1.0)
    usable = strip.mask[::STEP, ::STEP]
    if not usable.any():
        usable = np.ones_like(usable)
    cells = smoothed(_to_cells(pixels), (2, 2))
    level = _level_by_row(cells, usable)
    shade = (cells - level[:, None]) / (max(median(level), 0) + DARKEST_IRIS)
    around, in_sector = smoothed(shade, NEIGHBOURHOOD), smoothed(shade, SECTOR)
    maps = {
        **_shade_features(shade, around, in_sector),
        **_edge_features(shade, around, in_sector, usable),
        **_mark_features(shade),
        **_place_features(strip),
        **_fine_features(pixels, usable),
    }
    return np.stack([maps[name] for name in FEATURES], dtype=np.float32)


# The factors and offsets from here on only bring each feature to a spread of about 1, which a network learns best from.


def _shade_features(shade: Array, around: Array, in_sector: Array) -> dict[str, Array]:
    shades = {
        "shade": shade,
        "darkest shade nearby": _lowest(shade, (3, 5)),
        "brightest shade nearby": -_lowest(-shade, (3, 5)),
        "shade of the neighbourhood": around,
        "shade of the sector": in_sector,
    }
    return {name: _squeezed(5 * each) for name, each in shades.items()}


def _edge_features(shade: Array, around: Array, in_sector: Array, usable: Array) -> dict[str, Array]:
    """All but the contrast are relative to the edges of this iris's plain parts."""
    along, across = (smoothed(np.abs(each), NEARBY) for each in _gradients(shade))
    usual = _usual(along + across, usable)
    detail = shade - around
    strengths = {
        "edges along the ring, nearby": along,
        "edges across the ring, nearby": across,
        "edges along the ring, in the sector": smoothed(along, SECTOR),
        "edges across the ring, in the sector": smoothed(across, SECTOR),
        "blotches in the sector": smoothed(np.abs(around - in_sector), SECTOR),
    }
    return {
        "detail": _squeezed(detail / usual),
        "contrast of the texture": np.log(smoothed(np.abs(detail), NEIGHBOURHOOD) + TINY) + 4,
        **{name: np.log(each / usual + 0.05) for name, each in strengths.items()},
    }


def _mark_features(shade: Array) -> dict[str, Array]:
    dark = np.clip(-shade - MARK, 0, 0.5)
    bright = np.clip(shade - MARK, 0, 1)
    marks = {
        "dark marks nearby": smoothed(dark, NEARBY),
        "dark marks in the sector": smoothed(dark, SECTOR),
        "bright marks nearby": smoothed(bright, NEARBY),
        "bright marks in the sector": smoothed(bright, SECTOR),
    }
    return {name: np.log(100 * each + 1) for name, each in marks.items()}


def _place_features(strip: Strip) -> dict[str, Array]:
    eyelid = _to_cells((~strip.iris).astype(np.float32))
    depth = np.linspace(-1, 1, CELL_ROWS, dtype=np.float32)
    return {
        "depth": np.broadcast_to(depth[:, None], eyelid.shape),
        "eyelid nearby": 2 * np.sqrt(np.abs(smoothed(eyelid, NEIGHBOURHOOD))),
        "eyelid in the sector": 2 * np.sqrt(np.abs(smoothed(eyelid, SECTOR))),
    }


def black_and_white(grey: Array, segmentation: Segmentation) -> tuple[float, float]:
    """The levels of the pupil or the lashes, and of the skin or the sclera: the range that this sensor uses."""
    limbus = segmentation.boundaries()[1]
    reach = 1.4 * limbus.radius
    step = max(1, round(reach / 24))

    def near(middle: float) -> slice:
        return slice(max(0, round(middle - reach)), max(0, round(middle + reach)), step)

    around = grey[near(limbus.y), near(limbus.x)]
    if not around.size:
        return 0.0, 255.0
    black = _percentile(around, BLACK)
    white = _percentile(around, WHITE)
    return black, white


def to_pixels(cells: Array) -> Array:
    """A 32 x 256 map of cells, enlarged to the strip's 64 x 512."""
    around = padded(cells, 0, 1)
    return np.ascontiguousarray(cv2.resize(around, None, fx=STEP, fy=STEP)[:, STEP:-STEP])


def _to_cells(values: Array) -> Array:
    return cv2.resize(values, (CELL_COLUMNS, CELL_ROWS), interpolation=cv2.INTER_AREA)


def _fine_features(pixels: Array, usable: Array) -> dict[str, Array]:
    """The strength of the finest detail against that of plain iris, and how unevenly it is spread."""
    grain = np.abs(cv2.Laplacian(padded(pixels, 0, 1), cv2.CV_32F)[:, 1:-1])
    nearby = smoothed(_to_cells(grain), NEARBY)
    usual = _usual(nearby, usable)
    # Away from lashes and glints, which would count for the whole sector around them.
    counted = _lowest(usable.view(np.uint8), (3, 3)).astype(np.float32)
    # Unwrapping stretches the rows near the pupil most, so each row has its own usual grain.
    plain = counted * (nearby < 1.5 * usual)
    by_row = ((nearby * plain).sum(1) + 5 * usual) / (plain.sum(1) + 5)
    grain = np.minimum(grain / np.repeat(by_row, STEP)[:, None], 8)
    sums = counted, counted * _to_cells(grain), counted * _to_cells(grain * grain)
    maps = {"grain nearby": np.log(nearby / by_row[:, None] + 0.05)}
    for area, size in (("sector", SECTOR), ("quarter", QUARTER)):
        weight, total, squares = (smoothed(each, size) + 0.05 for each in sums)
        maps[f"grain in the {area}"] = 4 * np.log(total / weight)
        maps[f"sharp steps in the {area}"] = 8 * np.log(squares * weight / total**2) - 4
    return maps


def _level_by_row(cells: Array, usable: Array) -> Array:
    """The iris's own level in each row. A row with little usable iris takes that of the whole."""
    whole = _percentile(cells[usable], 50)
    near = np.clip(cells - whole, -0.5 * abs(whole) - 0.05, 0.5 * abs(whole) + 0.05)
    return np.asarray(whole + (near * usable).sum(1) / (usable.sum(1) + 8), np.float32)


def _usual(energy: Array, usable: Array) -> float:
    return _percentile(energy[::2, ::2][usable[::2, ::2]] if usable[::2, ::2].any() else energy, PLAIN) + TINY / 10


def _percentile(values: Array, percent: int) -> float:
    """Several times quicker than NumPy's, which interpolates."""
    rank = values.size * percent // 100
    return float(np.partition(values.ravel(), rank)[rank])


def _gradients(cells: Array) -> tuple[Array, Array]:
    along = np.roll(cells, -1, 1) - np.roll(cells, 1, 1)
    return along, cv2.Sobel(cells, cv2.CV_32F, 0, 1, ksize=1, borderType=cv2.BORDER_REPLICATE)


def smoothed(cells: Array, size: tuple[int, int]) -> Array:
    """Two box filters of these rows and columns, wrapped at the seam."""
    rows, columns = size
    around = padded(cells, 0, columns)
    once = cv2.blur(around, (columns, rows))
    # The second anchor mirrors the first, so that a box of even size moves nothing.
    twice = cv2.blur(once, (columns, rows), anchor=((columns - 1) // 2, (rows - 1) // 2))
    return np.asarray(twice[:, columns:-columns])


def _lowest(cells: Array, size: tuple[int, int]) -> Array:
    """The minimum over a box of these rows and columns, wrapped at the seam."""
    half = size[1] // 2
    return np.asarray(cv2.erode(padded(cells, 0, half), np.ones(size, np.uint8))[:, half:-half])


def _squeezed(values: Array) -> Array:
    """Nearly unchanged around 0, and logarithmic far from it."""
    return np.asarray(np.copysign(np.log(1 + np.abs(values)), values))
