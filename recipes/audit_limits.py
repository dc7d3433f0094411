"""Measure what the audit's limits must lie beyond, and print it beside them.

    python recipes/audit_limits.py DATA

They are `LARGEST_GAP` in core/annotate/misfit.py, and `ALIKE_FROM_AFAR` and `ALIKE_IN_DETAIL` in
core/metrics/duplicates.py. The gaps depend on the segmenter, so run this again when that is retrained.
"""

import argparse
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from irisstudio import Failure, open_dataset
from irisstudio.core.annotate.misfit import LARGEST_GAP, rim_gap
from irisstudio.core.arrays import to_grey
from irisstudio.core.metrics import duplicates
from irisstudio.core.segmentation import PARTS
from irisstudio.formats.annotations import circles_csv

SETS = "interval-train", "iitd-train", "lamp-train"
PAIRS_A_SET = 150
COPY_SCALE, COPY_JPEG_QUALITY = 0.75, 75


def print_gaps(folder: Path) -> None:
    """Between people's circles and the default segmenter's rims."""
    dataset = open_dataset(folder / "labels.csv")
    circles = circles_csv.segmentations_in(folder / "circles.csv", dataset.listing)
    gaps = {part: [] for part in PARTS}
    for image in (each for each in dataset.images if each.name in circles):
        eye = dataset.eye(image)
        for part in () if isinstance(eye, Failure) else PARTS:
            gap = rim_gap(circles[image.name].boundary(part), part, eye.segmentation)
            gaps[part].append(gap / eye.segmentation.limbus.radius)
    for part, values in gaps.items():
        nearly_all, widest = np.percentile(values, [99.5, 100])
        print(
            f"{part}: 99.5% of gaps are under {nearly_all:.3f}, the widest is {widest:.3f}; limit {LARGEST_GAP[part]}"
        )


def copy_of(grey: np.ndarray) -> np.ndarray:
    smaller = cv2.resize(grey, None, fx=COPY_SCALE, fy=COPY_SCALE, interpolation=cv2.INTER_AREA)
    return cv2.imdecode(cv2.imencode(".jpg", smaller, [cv2.IMWRITE_JPEG_QUALITY, COPY_JPEG_QUALITY])[1], 0)


def print_correlations(folder: Path) -> None:
    """Of images with their smaller JPEG copies, and with the next capture of their eye."""
    dataset = open_dataset(folder / "labels.csv")
    neighbours = [(a, b) for a, b in pairwise(dataset.images) if a.eye == b.eye]
    from_afar, of_copies, of_captures = [], [], []
    for pair in neighbours[:: max(1, len(neighbours) // PAIRS_A_SET)]:
        first, second = (to_grey(dataset.read(image)) for image in pair)
        copy = copy_of(first)
        from_afar.append(duplicates.thumbnail(first) @ duplicates.thumbnail(copy))
        of_copies.append(duplicates.detail_correlation(first, copy))
        of_captures.append(duplicates.detail_correlation(first, second))
    print(
        f"{folder.name}: copies reach {min(from_afar):.5f} from afar (limit {duplicates.ALIKE_FROM_AFAR}) and "
        f"{min(of_copies):.2f} in detail; 99% of captures stay under {np.percentile(of_captures, 99):.2f} "
        f"(limit {duplicates.ALIKE_IN_DETAIL})"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    for name in SETS:
        print_correlations(data / name)
    print_gaps(data / SETS[0])


if __name__ == "__main__":
    main()
