"""The `osiris` format: OSIRIS 4.1's contour parameters in whole pixels, and its mask."""

from pathlib import Path

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import angles
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.annotations.base import Annotations, Outgoing, Progress, files_by_stem, no_progress, read_each
from irisstudio.formats.annotations.masks import read_base
from irisstudio.formats.annotations.points import blaming, read_numbers, simplest_boundary
from irisstudio.formats.images import encode_image
from irisstudio.formats.listing import Listing

ENDINGS = PARAMETERS, MASK = "_para.txt", "_mask.bmp"
RIM_POINTS = 720  # so many that their rounding averages out when they are read again
ROUNDING = 0.9  # pixels: half a diagonal, and the error of the fit


def encode(item: Outgoing) -> list[bytes]:
    theta = angles(RIM_POINTS)
    lines = [str(RIM_POINTS)] * 2
    for boundary in item.segmentation.boundaries():
        points = np.rint(boundary.points(theta)).astype(int)
        lines.append(" ".join(f"{x} {y} {angle:.6f}" for (x, y), angle in zip(points, theta, strict=True)))
    return ["\n".join([*lines, ""]).encode(), encode_image(item.mask, ".bmp")]


def read(source: Path, listing: Listing, progress: Progress = no_progress) -> Annotations:
    return read_each(files_by_stem(source, ENDINGS), listing, _segmentation, progress)


def _segmentation(files: dict[str, Path], image: Path) -> Segmentation:
    base = read_base(files[MASK], image) if MASK in files else None
    if PARAMETERS not in files:
        return Segmentation(base=base)
    path = files[PARAMETERS]
    numbers = [number for line in read_numbers(path) for number in line]
    counts, triples = numbers[:2], numbers[2:]
    if len(counts) < 2 or any(count < 0 or count % 1 for count in counts) or len(triples) != 3 * sum(counts):
        raise IrisError(f"{path} must hold two counts, and then that many triples of x, y and angle.")
    with blaming(path):
        contours = np.split(np.reshape(triples, (-1, 3))[:, :2], [int(counts[0])])
        pupil, limbus = (simplest_boundary(points, ROUNDING) for points in contours)
    return Segmentation(pupil, limbus, base=base)
