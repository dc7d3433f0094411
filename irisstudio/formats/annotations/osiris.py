"""The `osiris` format: OSIRIS 4.1's contour parameters in whole pixels, and its mask."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary, Contour, angles
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.formats.annotations.masks import read_mask
from irisstudio.formats.annotations.shared.base import Format
from irisstudio.formats.annotations.shared.incoming import Reading, by_ending, files_by_stem
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing
from irisstudio.formats.annotations.shared.points import (
    ROUNDED_POINTS,
    ROUNDING,
    blaming,
    read_numbers,
    simplest_boundary,
)
from irisstudio.formats.names import file_of
from irisstudio.formats.png import encode_image

ENDINGS = PARAMETERS, MASK = "_para.txt", "_mask.bmp"
LIST = "list.txt"
CONTOUR_RADII = 128
"""About as many as OSIRIS's own contours have points."""
OFF_THE_RAY = 2.0
"""Pixels. Points that lie further than this from the rays of their angles were given no true angles."""


def encode(item: Outgoing) -> list[bytes]:
    theta = angles(ROUNDED_POINTS)
    lines = [str(ROUNDED_POINTS)] * 2
    for boundary in item.ring().boundaries():
        points = np.rint(boundary.points(theta)).astype(int).tolist()
        triples = [f"{x} {y} {angle:.6f}" for (x, y), angle in zip(points, theta.tolist(), strict=True)]
        lines.append(" ".join(triples))
    return ["\n".join([*lines, ""]).encode(), encode_image(item.mask(), ".bmp")]


def files(encoded: Iterator[tuple[Outgoing, list[bytes]]], writing: Writing) -> Iterator[File]:
    """OSIRIS drops the folders from a listed name when it looks for these files, so they go into one folder."""
    stems = {name: writing.in_subset(name, file_of(stem)) for name, stem in writing.stems.items()}
    if len({stem.casefold() for stem in stems.values()}) < len(stems):
        stems = writing.stems
        writing.notes.append(
            "File names repeat across folders, and OSIRIS knows an image by its file name alone. The folders were "
            f"kept: run OSIRIS once for each, on its {LIST}."
        )
    listed = defaultdict(list)
    for item, contents in encoded:
        stem = stems[item.image.name]
        yield from zip((stem + ending for ending in ENDINGS), contents, strict=True)
        if item.image.number > 1:
            item.remark(f"OSIRIS reads one eye a file, so a further eye or page is not in {LIST}.")
        elif any(map(str.isspace, item.image.path)):
            item.remark(f"OSIRIS cannot read a name with a space, so the image is not in {LIST}.")
        else:
            folder = stem.removesuffix(file_of(stem))
            listed[folder].append(f"{item.image.path}\n")
    for folder, lines in listed.items():
        yield folder + LIST, "".join(lines).encode(errors="surrogateescape")


def read(source: Path, reading: Reading) -> None:
    groups = files_by_stem(source, ENDINGS)
    for stem, image in reading.each(groups):
        paths = groups[stem]
        base = None
        if MASK in paths:
            mask = read_mask(paths[MASK])
            reading.checked_shape(paths[MASK], mask.shape, image)
            base = Raster.of(mask)
        contours = _contours(paths[PARAMETERS]) if PARAMETERS in paths else []
        with reading.refusing(image), blaming(paths.get(PARAMETERS, source)):
            pupil, limbus = map(_boundary, contours) if contours else (None, None)
            reading.add(image, Segmentation(pupil, limbus, base=base))


def _contours(path: Path) -> list[Array]:
    """The pupil's and the limbus's, each as (n, 3) rows of x, y and angle."""
    numbers = [number for line in read_numbers(path) for number in line]
    counts, triples = numbers[:2], numbers[2:]
    are_counts = len(counts) == 2 and all(count >= 0 and count % 1 == 0 for count in counts)
    if not are_counts or len(triples) != 3 * sum(counts):
        raise IrisError(f"{path} must hold two counts, and then that many triples of x, y and angle.")
    return np.split(np.reshape(triples, (-1, 3)), [int(counts[0])])


def _boundary(contour: Array) -> Boundary:
    """A boundary that is at each point at that point's angle, so that it unwraps as OSIRIS does.

    OSIRIS measures the angles of both contours about the pupil, so those of a limbus are not about its own centre.
    """
    points = contour[:, :2]
    theta = contour[:, 2]
    simplest = simplest_boundary(points, ROUNDING)
    if np.linalg.norm(simplest.points(theta) - points, axis=1).max() <= ROUNDING:
        return simplest

    # The centre from which each point lies along its angle.
    along = np.stack([np.cos(theta), -np.sin(theta)], 1)
    across = np.stack([np.sin(theta), np.cos(theta)], 1)
    centre = np.linalg.lstsq(across, np.sum(across * points, 1))[0]
    radii = np.sum(along * (points - centre), 1)
    sideways = np.sum(across * (points - centre), 1)
    if radii.min() <= 0 or np.abs(sideways).max() > OFF_THE_RAY:
        return simplest
    even_radii = np.interp(angles(CONTOUR_RADII), theta, radii, period=2 * np.pi)
    return Contour(float(centre[0]), float(centre[1]), tuple(even_radii.tolist()))


FORMAT = Format(
    "OSIRIS contours and masks", ENDINGS, read, by_ending([PARAMETERS]), encode, files, options=("mask_kind",)
)
