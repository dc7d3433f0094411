"""The cascade's evidence."""

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.match.cascade import closer, quick
from irisstudio.core.match.cascade.code import CODE_ROWS, STEP
from irisstudio.core.match.evidence import Arrows, Curves, StripMap
from irisstudio.core.normalize import local_mean

WINDOW = 9, 21  # code rows and columns over which agreement is counted
BY_CHANCE, BEYOND_DOUBT = 8.0, 18.0  # a window's score; strangers mostly stay under the first


def agreement_map(code_a: Array, code_b: Array, slides: Array, turn: int) -> StripMap:
    """Near each point, how far the codes agree beyond what strangers reach, once each piece of B has slid."""
    rows, columns = closer.places(slides, turn)
    spare = closer.ROWS - CODE_ROWS
    ours = np.pad(code_a, ((0, 0), (0, spare), (0, 0)))
    theirs = np.pad(code_b, ((0, 0), (closer.DOWN, spare + closer.DOWN), (0, 0)))[:, rows + closer.DOWN, columns]
    product = ours * theirs
    net, compared = (local_mean(bits.sum(0, np.float32), *WINDOW) * np.prod(WINDOW) for bits in (product, product != 0))
    beyond = (net / np.sqrt(compared.clip(1)) - BY_CHANCE) / (BEYOND_DOUBT - BY_CHANCE)
    shows_both = (local_mean(product.any(0).astype(np.float32), 3, 5) > 0.01) & (rows < CODE_ROWS + closer.DOWN)
    return StripMap("Agreement beyond chance", np.where(shows_both, beyond.clip(0, 1), np.nan), 0, 1, "agreement")


def quick_look_curve(by_shift: Array, rotation_deg: float, distance: float) -> Curves:
    """The quick look's distances, with the pair's final distance at the rotation that was chosen."""
    degrees = (np.arange(len(by_shift)) - len(by_shift) // 2) * quick.DEGREES_PER_SHIFT
    points = dict(zip(degrees.tolist(), by_shift.tolist(), strict=True)) | {rotation_deg: distance}
    x, y = np.array(sorted(points.items())).T
    return Curves("Distance against rotation", "Rotation (°)", "Distance", {"distance": (x, y)}, kind="rotation")


def arrows(slides: Array, surfaces: Array) -> Arrows:
    """An arrow for each piece that holds some iris, from `closer.slides` and `closer.surfaces`."""
    ring, sector = np.nonzero(surfaces.any((1, 2)).T)
    rows = STEP * closer.RING_ROWS * (ring + 0.5)
    columns = STEP * closer.WIDTH * (sector + 0.5)
    down, along = STEP * slides[ring, sector].T
    return Arrows("How each piece moved", rows, columns, down, along, lambda k: surfaces[sector[k], :, :, ring[k]])
