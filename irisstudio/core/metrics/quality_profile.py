"""What is kept of each eye so that the quality of any pair can be told without its images."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.eye import Eye
from irisstudio.core.match import gabor
from irisstudio.core.match.base import Encoder, Templates
from irisstudio.core.match.thesis.pair_quality import COUNTED_LEVELS
from irisstudio.core.quality.measures import MEASURES, Measure, measure

OCCLUSION = "Occlusion rate"
GLOBAL_QUALITIES = "GlobQ1", "GlobQ2", "GlobQ3", "GlobQ4"
PAIR_MEASURES = *GLOBAL_QUALITIES, OCCLUSION
CHUNK = 2000  # pairs


@dataclass(frozen=True)
class Profiler(Encoder):
    """Encodes like a matcher: Q and the mask on the thesis's grid of 8 x 128 points, and the image's measures."""

    name: ClassVar[str] = "quality profile"

    def encode(self, eye: Eye) -> Templates:
        rows = gabor.grid_rows(8)
        quality = gabor.on_grid(eye.quality.values, rows)[::2]
        mask = gabor.on_grid(eye.strip.mask, rows)[::2]
        values = measure(eye)
        return Templates.single(
            quality=gabor.quality_bytes(quality).ravel(),
            mask=np.packbits(mask),
            measures=np.array([values[name] for name in MEASURES]),
        )


def pair_measures(profiles: Templates, first: Array, second: Array) -> Iterator[tuple[str, Array]]:
    """Each measure's title and its value for pairs of profiles, turned so that higher is better.

    GlobQ and the occlusion rate are taken before any rotation. An image's measure counts by the worse of the two.
    """
    quality, mask = profiles["quality"], profiles["mask"]
    chunks = []
    for start in range(0, len(first), CHUNK):
        chunk = slice(start, start + CHUNK)
        lower = np.minimum(quality[first[chunk]], quality[second[chunk]])
        chunks.append(global_qualities(lower))
    yield from zip(GLOBAL_QUALITIES, np.concatenate(chunks, 1), strict=True)
    yield OCCLUSION, np.bitwise_count(mask[first] & mask[second]).mean(1)
    for each, values in zip(MEASURES.values(), profiles["measures"].T, strict=True):
        merit = np.where(np.isnan(values), np.inf, _merit(each, values))
        yield each.title, np.minimum(merit[first], merit[second])


def global_qualities(lower: Array) -> Array:
    """GlobQ1 to 4, as (4, pairs), from the lower of each pair's two Qs, as (pairs, points) bytes."""
    counted = ((lower > int(255 * level)).mean(1) for level in COUNTED_LEVELS.values())
    return np.stack([lower.mean(1) / 255, *counted])


def _merit(each: Measure, values: Array) -> Array:
    """The values, turned so that higher is better. For a measure with a good range, its middle is best."""
    if math.isfinite(each.high):
        return np.asarray(-np.abs(values - (each.low + each.high) / 2))
    return -values if each.name == "off_angle" else values
