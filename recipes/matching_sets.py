"""What the matching recipes share. Run, it lists the train sets' images: python recipes/matching_sets.py DATA"""

import csv
import sys
from pathlib import Path

import irisstudio
from irisstudio.core.segmentation import Failure

GOOD_SENSORS = ("interval-train", "iitd-train", "lamp-train")
TEXTURED = (*GOOD_SENSORS, "upol-train", "ubiris2-train")
RESOURCES = Path(__file__).parents[1] / "resources"


def eyes_of(labels, spoil):
    """Each image's label, its eye, and True. Where `spoil(position, eye)` gives an image, then that too, with False."""
    dataset = irisstudio.open_dataset(labels)
    for position, image in enumerate(dataset.images):
        eye = dataset.eye(image)
        if isinstance(eye, Failure):
            continue
        yield image.eye, eye, True
        if (spoiled := spoil(position, eye)) is not None:
            try:
                yield image.eye, irisstudio.analyse(spoiled), False
            except irisstudio.IrisError:
                continue


if __name__ == "__main__":
    table = csv.writer(sys.stdout, lineterminator="\n")
    table.writerow(["image", "eye"])
    for name in TEXTURED:
        listed = irisstudio.open_dataset(Path(sys.argv[1]) / name / "labels.csv")
        table.writerows([listed.path(image).resolve(), f"{name}-{image.eye}"] for image in listed.images)
