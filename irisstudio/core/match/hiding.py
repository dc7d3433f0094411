"""Evidence for a matcher that gives none of its own: what hiding each part of the iris does to the distance."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match.evidence import Evidence, Note, StripMap
from irisstudio.core.normalize import COLUMNS, DEGREES_PER_COLUMN, ROWS

FINE_GRID, COARSE_GRID = (4, 16), (2, 8)  # rings and sectors
SLOW_PAIR = 0.05  # seconds of processor time; a slower matcher gets the coarse grid
TITLE = "What pushes them apart"


def hiding_map(compare: Callable[[Eye, Eye], tuple[Array, Array]], a: Eye, b: Eye) -> Evidence:
    """How much the distance falls when a part is hidden in both strips. `compare` gives a distance and a rotation."""
    started = time.thread_time()
    distance, rotation = (float(each[0]) for each in compare(a, b))
    rings, sectors = COARSE_GRID if time.thread_time() - started > SLOW_PAIR else FINE_GRID
    if not np.isfinite(distance):
        return Note("No map", "The pair has no distance, so hiding parts of it shows nothing.")
    height, width = ROWS // rings, COLUMNS // sectors
    shift = round(rotation / DEGREES_PER_COLUMN)
    falls = np.full((rings, sectors), np.nan, np.float32)
    for ring, sector in np.ndindex(rings, sectors):
        part = np.zeros((ROWS, COLUMNS), bool)
        part[ring * height : (ring + 1) * height, sector * width : (sector + 1) * width] = True
        without = compare(_hidden(a, part), _hidden(b, np.roll(part, shift, axis=1)))[0][0]
        if without != distance or a.strip.mask[part].any():  # else it was hidden already
            falls[ring, sector] = distance - without
    largest = float(falls[np.isfinite(falls)].max(initial=0))
    if not largest:
        return Note("No map", "Hiding any one part of the strip does not bring the two closer.")
    return StripMap(TITLE, np.maximum(falls, 0), 0, largest)


def _hidden(eye: Eye, part: Array) -> Eye:
    """The eye with a part of its strip masked, and also made plain grey for a matcher that reads no mask."""
    strip = eye.strip
    grey = (strip.pixels[strip.mask] if strip.mask.any() else strip.pixels).mean()
    pixels = np.where(part, grey, strip.pixels)
    return eye.with_strip(replace(strip, pixels=pixels, mask=strip.mask & ~part, iris=strip.iris & ~part))
