"""Random changes to the eye in a shot, which stand in for other people and other lamps."""

import math

import numpy as np

from irisstudio.core.arrays import Array, blur, sample
from irisstudio.core.segment.network.training.scenery import clutter
from irisstudio.core.segment.network.training.shots import Shot, enlarged
from irisstudio.core.segment.network.views import DISC, PUPIL, STRIDE, VISIBLE
from irisstudio.core.synthetic.parts import noise


def _soft(cells: Array, width: float) -> Array:
    """Opacity of the region where a map of distances is positive."""
    return np.asarray(np.clip(enlarged(cells) / width + 0.5, 0, 1))


def _level(shot: Shot, chosen: Array) -> float | None:
    """The usual grey level of some cells."""
    levels = shot.pixels[STRIDE // 2 :: STRIDE, STRIDE // 2 :: STRIDE][chosen]
    return float(np.median(levels)) if levels.size > 2 else None


def iris_level(shot: Shot) -> float | None:
    return _level(shot, (shot.distances[PUPIL] < -2) & (shot.distances[VISIBLE] > 2))


def bend_pupil(shot: Shot, rng: np.random.Generator) -> None:
    """Make the pupil irregular, as disease and surgery do."""
    cells = shot.distances.shape[1:]
    freedom = np.clip(shot.distances[VISIBLE] / (0.3 * shot.radius), 0, 1) * shot.radius * rng.uniform(0.03, 0.08)
    dx, dy = (noise(cells, rng.uniform(7, 12), rng) * freedom for _ in "xy")
    v, u = np.indices(cells, np.float32)
    shot.distances[PUPIL] = sample(shot.distances[PUPIL], u + dx / STRIDE, v + dy / STRIDE)
    v, u = np.indices(shot.pixels.shape, np.float32)
    shot.pixels = sample(shot.pixels, u + enlarged(dx), v + enlarged(dy))


def dilate_pupil(shot: Shot, rng: np.random.Generator) -> None:
    """Widen the pupil, as darkness does. Without such views, a very wide pupil is taken for a dark iris."""
    level = _level(shot, np.minimum(shot.distances[PUPIL], shot.distances[VISIBLE]) > 1)
    on_limbus = np.abs(shot.distances[DISC]) < STRIDE
    if level is None or not on_limbus.any():
        return
    narrowest_ring = -shot.distances[PUPIL][on_limbus].max()
    shot.distances[PUPIL] += max(narrowest_ring - 0.17 * shot.radius, 0) * rng.uniform(0.3, 1)
    pupil = _soft(shot.distances[PUPIL], rng.uniform(1.5, 4)) * _soft(shot.distances[VISIBLE], 4)
    shot.pixels += pupil * np.minimum(level - shot.pixels, 0)


def relight_pupil(shot: Shot, rng: np.random.Generator) -> None:
    """A pupil barely darker than the iris, one lit from behind, or one that cannot be seen at all."""
    seen = np.minimum(shot.distances[PUPIL], shot.distances[VISIBLE])
    iris, pupil = iris_level(shot), _level(shot, seen > 1)
    if iris is None or pupil is None:
        return
    kind = rng.choice(["faint", "bright", "unseen"], p=[0.62, 0.23, 0.15])
    wanted = iris * {"faint": rng.uniform(0.35, 0.88), "bright": rng.uniform(1.15, 1.9), "unseen": 1.0}[kind]
    shot.pixels += _soft(seen, 2) * np.maximum(wanted - np.maximum(shot.pixels, pupil), 0)
    if kind == "unseen":
        flat = blur(np.minimum(shot.pixels, 1.1 * iris), 0.25 * shot.radius) * rng.uniform(0.2, 0.6)
        inside = _soft(shot.distances[VISIBLE], 0.08 * shot.radius) * (shot.pixels < iris + 90)
        shot.pixels += inside * (flat - shot.pixels)
        shot.shows_pupil = False
        shot.weights[PUPIL] *= 0.1


def relight_iris(shot: Shot, rng: np.random.Generator) -> None:
    """Give iris, sclera and skin the brightness that other wavelengths and other people would."""
    iris = _soft(shot.distances[DISC], rng.uniform(0.05, 0.14) * shot.radius)
    opening = _soft(shot.opening, 0.08 * shot.radius)
    sclera_gain = rng.uniform(0.85, 1.5)
    iris_gain = math.exp(rng.uniform(-1.6, 0.2))
    skin_gain = rng.uniform(0.3, 1.2) if rng.random() < 0.5 else 1
    gain = sclera_gain + iris * (iris_gain - sclera_gain)
    shot.pixels *= skin_gain + opening * (gain - skin_gain)


def shade_lid(shot: Shot, rng: np.random.Generator) -> None:
    """The shadow of a brow or of thick lashes, in which a dark iris runs into its eyelid."""
    across = (shot.below_lid / shot.radius - rng.uniform(-0.3, 0.1)) / rng.uniform(0.15, 0.6)
    shot.pixels *= enlarged(1 - rng.uniform(0.3, 0.8) * np.exp(-np.minimum(across**2, 20)))


def mirror_room(shot: Shot, rng: np.random.Generator) -> Array:
    """Lay the faint image of a room on the cornea, and return what it adds to each pixel."""
    room = np.maximum(clutter(shot.view.size, rng) - rng.uniform(60, 180), 0) * rng.uniform(0.1, 0.6)
    cornea = np.minimum(shot.distances[VISIBLE], shot.distances[DISC] - 0.1 * shot.radius)
    added = room * _soft(cornea, 0.15 * shot.radius)
    shot.pixels += added
    return np.asarray(added)
