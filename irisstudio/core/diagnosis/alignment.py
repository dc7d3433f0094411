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
from irisstudio.core.geometry import Boundary, angles
from irisstudio.core.segmentation import Part, Segmentation

_RADIUS = 56  # pixels of the limbus radius, in the reduced picture
_HALF = 84  # pixels from the middle of that picture to its edge
_THETA = angles(128)
_DEPTH = np.linspace(0.1, 0.85, 10)[:, None]  # of the circles that are read, from the pupil (0) to the limbus (1)
_TURNS = 256
_LOWEST_HARMONIC = 8  # slower changes around the iris come from the lighting, and are alike in all eyes
_REACH = 0.2
_GRID_STEP = 0.05
_NEIGHBOURS = np.array(list(itertools.product((0, -1, 1), repeat=3)))
_CUBE = _GRID_STEP * np.array(list(itertools.product(range(-4, 5), repeat=3)))
_GRID = _CUBE[np.linalg.norm(_CUBE, axis=1) <= _REACH + _GRID_STEP / 2]
"""The changes to a boundary's x, y and radius that are tried first."""
_STRETCH = 6  # its place in a change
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

        centre = limbus.x, limbus.y
        inner = (pupil.points(_THETA) - centre).T[:, None] / step
        outer = (limbus.points(_THETA) - centre).T[:, None] / step
        self._places = (_HALF + inner + _DEPTH * (outer - inner)).astype(np.float32)
        """(2, circles, angles): the x and y in the picture at which the detail is read."""
        self._moves = _moves(outer - inner)

    def spectra(self, changes: Array) -> Array:
        """(n, circles, harmonics) of the detail along circles, after each of (n, 7) changes."""
        changes = changes.astype(np.float32)
        x = changes @ self._moves[:, 0].reshape(7, -1) + self._places[0].ravel()
        y = changes @ self._moves[:, 1].reshape(7, -1) + self._places[1].ravel()
        circles = sample(self._detail, x, y).reshape(len(changes), len(_DEPTH), -1)
        spectra = np.fft.rfft(circles)
        spectra[..., :_LOWEST_HARMONIC] = 0
        return spectra

    def spectrum(self, change: Array) -> Array:
        return np.asarray(self.spectra(change[None])[0])

    def changed(self, change: Array) -> Segmentation:
        """The segmentation after a change, in whole pixels."""
        pupil, limbus = self.eye.segmentation.boundaries()
        pixels = np.rint(change * limbus.radius)
        pupil = _changed(pupil, *pixels[_COLUMNS["pupil"]].tolist())
        limbus = _changed(limbus, *pixels[_COLUMNS["limbus"]].tolist())
        return replace(self.eye.segmentation, pupil=pupil, limbus=limbus)


def _changed(boundary: Boundary, dx: float, dy: float, growth: float) -> Boundary:
    if not (dx or dy or growth):
        return boundary
    return boundary.moved(dx, dy).resized(max(boundary.radius + growth, 1))


def _moves(pupil_to_limbus: Array) -> Array:
    """(7, 2, circles, angles): how far each place moves in the picture, for a unit of each number of a change."""
    right = np.array([1.0, 0.0])[:, None, None]
    down = np.array([0.0, 1.0])[:, None, None]
    outwards = np.array([np.cos(_THETA), -np.sin(_THETA)])[:, None]
    moves = []
    for share in (1 - _DEPTH, _DEPTH):  # how much a circle follows the pupil, and then the limbus
        moves += [_RADIUS * share * direction for direction in (right, down, outwards)]
    moves.append(_DEPTH * (1 - _DEPTH) * pupil_to_limbus)
    return np.array(np.broadcast_arrays(*moves), np.float32)


def _uncovered(eye: Eye, x: Array, y: Array) -> Array:
    """Which points of a grid lie in the image, between the eyelids, and under no lash or glint."""
    found = eye.segmentation
    height, width = eye.grey.shape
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
    a = np.fft.irfft(first.spectrum(UNCHANGED), _TURNS)
    b = np.fft.irfft(second.spectrum(change), _TURNS)
    variance_by_chance = np.maximum(_correlation(a * a, b * b), 0)
    scores = _correlation(a, b) / np.sqrt(variance_by_chance + 1) / 2
    best = int(scores.argmax())
    degrees = best * 360 / _TURNS
    return Resemblance(float(scores[best]), (degrees + 180) % 360 - 180)


def _correlation(a: Array, b: Array) -> Array:
    """The sum of the products of two (circles, turns) arrays, at each turn of the second."""
    products = np.fft.rfft(a).conj() * np.fft.rfft(b)
    return np.fft.irfft(products.sum(0))


def _best(fixed: Array, moving: Texture, changes: Array) -> Array:
    """The change after which `moving` agrees best with the `fixed` spectrum, at any rotation."""
    spectra = moving.spectra(changes)
    agreement = np.fft.irfft(np.einsum("nrk,rk->nk", spectra, fixed.conj()), _TURNS).max(1)
    energy = np.square(spectra.view(np.float32)).sum((1, 2))
    return np.asarray(changes[(agreement / np.sqrt(energy + 1)).argmax()])


def _around(change: Array, steps: Array, *parts: Part) -> Array:
    """A change for each of (n, 3) steps, which is added to the x, y and radius of these parts."""
    changes = np.tile(change, (len(steps), 1))
    for part in parts:
        changes[:, _COLUMNS[part]] += steps
    return changes


def search_boundaries(fixed: Texture, moving: Texture, parts: tuple[Part, ...]) -> Array:
    """The change to one boundary, or to both, that makes `moving` most like `fixed`."""
    reference = fixed.spectrum(UNCHANGED)
    change = _best(reference, moving, _around(UNCHANGED, _GRID, *parts))
    for step in (_GRID_STEP / 2, _GRID_STEP / 2, _GRID_STEP / 4, _GRID_STEP / 6):
        for part in parts:
            change = _best(reference, moving, _around(change, step * _NEIGHBOURS, part))
    return change


def search_stretch(fixed: Texture, moving: Texture) -> Array:
    """The uneven stretch along the radius, such as dilation causes, that makes `moving` most like `fixed`."""
    changes = np.tile(UNCHANGED, (21, 1))
    changes[:, _STRETCH] = np.linspace(-1, 1, len(changes))
    return _best(fixed.spectrum(UNCHANGED), moving, changes)
