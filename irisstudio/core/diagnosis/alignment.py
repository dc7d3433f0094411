"""A quick measure of how alike two irises are, at any rotation, and a search for the boundaries that raise it.

It is independent of the matcher under study, which would be too slow to try thousands of boundaries with.
Lengths are in limbus radii.
"""

import itertools
import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from irisstudio.core.arrays import Array, blur, sample, sample_reduced
from irisstudio.core.eye import Eye
from irisstudio.core.geometry import angles
from irisstudio.core.segmentation import Part, Segmentation

_RADIUS, _HALF = 56, 84  # pixels of the limbus radius, and of half the window, in the reduced picture
_THETA, _DEPTH = angles(128), np.linspace(0.1, 0.85, 10)[:, None]
_TURNS = 256
_LOWEST_HARMONIC = 8  # slower changes around the iris come from the lighting, and are alike in all eyes
_REACH, _GRID_STEP = 0.2, 0.05
_NEIGHBOURS = np.array(list(itertools.product((0, -1, 1), repeat=3)))
_GRID = _GRID_STEP * np.array(list(itertools.product(range(-4, 5), repeat=3)))
_GRID = _GRID[np.linalg.norm(_GRID, axis=1) <= _REACH + _GRID_STEP / 2]
_COLUMNS: dict[Part, slice] = {"pupil": slice(0, 3), "limbus": slice(3, 6)}


@dataclass(frozen=True)
class Resemblance:
    score: float
    """The texture's correlation, in units of what chance gives over the same area."""
    rotation_deg: float
    """How far the second iris is turned counter-clockwise from the first."""


class Texture:
    """An iris's fine detail, which can be read along changed boundaries.

    A change is seven numbers: the pupil's x, y and radius, the limbus's, and an uneven stretch along the radius.
    """

    def __init__(self, eye: Eye) -> None:
        self.eye = eye
        pupil, limbus = eye.segmentation.boundaries()
        step = limbus.radius / _RADIUS
        offsets = np.arange(-_HALF, _HALF + 1) * step
        x, y = np.meshgrid(limbus.x + offsets, limbus.y + offsets)
        times = max(0, round(math.log2(step)))
        picture = sample_reduced(eye.grey, x, y, times).astype(np.float32)
        self._detail = _detail(picture, _uncovered(eye, x, y), np.arctan2(y - pupil.y, x - pupil.x))

        inner, outer = ((each.points(_THETA) - (limbus.x, limbus.y)).T[:, None] / step for each in (pupil, limbus))
        self._places = (_HALF + inner + _DEPTH * (outer - inner)).astype(np.float32)
        ways = np.array([[[1.0]], [[0.0]]]), np.array([[[0.0]], [[1.0]]])
        moves = [
            np.broadcast_to(_RADIUS * share * way, self._places.shape)
            for share in (1 - _DEPTH, _DEPTH)
            for way in (*ways, np.array([[np.cos(_THETA)], [-np.sin(_THETA)]]))
        ]
        self._moves = np.array([*moves, _DEPTH * (1 - _DEPTH) * (outer - inner)], np.float32)

    def spectra(self, changes: Array) -> Array:
        """(n, rows, harmonics) of the detail along circles, after each of (n, 7) changes."""
        x, y = (
            (changes.astype(np.float32) @ self._moves[:, k].reshape(7, -1) + self._places[k].ravel()) for k in (0, 1)
        )
        spectra = np.fft.rfft(sample(self._detail, x, y).reshape(len(changes), len(_DEPTH), -1))
        spectra[..., :_LOWEST_HARMONIC] = 0
        return spectra

    def changed(self, change: Array) -> Segmentation:
        """The segmentation after a change, in whole pixels."""
        pupil, limbus = self.eye.segmentation.boundaries()
        px, py, pr, lx, ly, lr = np.rint(change[:6] * limbus.radius).tolist()
        return replace(
            self.eye.segmentation,
            pupil=pupil.moved(px, py).resized(max(pupil.radius + pr, 1)) if px or py or pr else pupil,
            limbus=limbus.moved(lx, ly).resized(limbus.radius + lr) if lx or ly or lr else limbus,
        )


def _uncovered(eye: Eye, x: Array, y: Array) -> Array:
    found, (height, width) = eye.segmentation, eye.grey.shape
    clear = found.between_lids(x[:1], y[:, :1]) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
    if found.occlusion is not None:
        clear &= found.occlusion.at(x, y) == 0
    if found.base is not None:
        clear &= found.base.at(x, y) > 0
    return np.asarray(clear)


def _detail(picture: Array, clear: Array, bearing: Array) -> Array:
    """The slope around the pupil, which the boundaries' own edges lack, at even contrast and zero where covered."""
    down, right = np.gradient(blur(picture, 1.1))
    weight = np.clip(3 * blur(clear.astype(np.float32), 1.5) - 2, 0, 1)
    slope = (down * np.cos(bearing) - right * np.sin(bearing)).astype(np.float32)
    return np.asarray(weight * slope / np.sqrt(cv2.GaussianBlur(slope * slope, (0, 0), 2.0) + 0.01))


UNCHANGED = np.zeros(7)


def resemblance(first: Texture, second: Texture, change: Array = UNCHANGED) -> Resemblance:
    """How alike two textures are at the best of all rotations, after a change to the second."""
    a, b = (np.fft.irfft(each.spectra(by[None])[0], _TURNS) for each, by in ((first, UNCHANGED), (second, change)))
    agreement, chance = (
        np.fft.irfft((np.fft.rfft(u).conj() * np.fft.rfft(v)).sum(0)) for u, v in ((a, b), (a * a, b * b))
    )
    scores = agreement / np.sqrt(np.maximum(chance, 0) + 1) / 2
    best = int(scores.argmax())
    return Resemblance(float(scores[best]), (best * 360 / _TURNS + 180) % 360 - 180)


def _best(fixed: Array, moving: Texture, changes: Array) -> Array:
    spectra = moving.spectra(changes)
    agreement = np.fft.irfft(np.einsum("nrk,rk->nk", spectra, fixed.conj()), _TURNS).max(1)
    energy = np.square(spectra.view(np.float32)).sum((1, 2))
    return np.asarray(changes[(agreement / np.sqrt(energy + 1)).argmax()])


def _around(change: Array, steps: Array, *parts: Part) -> Array:
    changes = np.tile(change, (len(steps), 1))
    for part in parts:
        changes[:, _COLUMNS[part]] += steps
    return changes


def search_boundaries(fixed: Texture, moving: Texture, parts: tuple[Part, ...]) -> Array:
    """The change to one boundary, or to both, that makes `moving` most like `fixed`."""
    reference = fixed.spectra(UNCHANGED[None])[0]
    change = _best(reference, moving, _around(UNCHANGED, _GRID, *parts))
    for step in (_GRID_STEP / 2, _GRID_STEP / 2, _GRID_STEP / 4, _GRID_STEP / 6):
        for part in parts:
            change = _best(reference, moving, _around(change, step * _NEIGHBOURS, part))
    return change


def search_stretch(fixed: Texture, moving: Texture) -> Array:
    """The uneven stretch along the radius, such as dilation causes, that makes `moving` most like `fixed`."""
    return _best(fixed.spectra(UNCHANGED[None])[0], moving, np.outer(np.linspace(-1, 1, 21), np.eye(7)[6]))
