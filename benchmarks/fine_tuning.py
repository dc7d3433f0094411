"""What 30 corrected images of a new sensor gain: python benchmarks/fine_tuning.py DATA SENSOR MODEL

MODEL is a segmenter that never saw the sensor: see docs/segmenters.md. It is fine-tuned, with the default options, on
30 of people's masks from SENSOR-train, and both models are scored on SENSOR-bench.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from targets import Targets
from truth import mask_kind, overlap, plane_of

import irisstudio
from irisstudio.core.segmentation import Raster, Segmentation
from irisstudio.project.records import Edit, Entry, EntryChange

CORRECTED = 30


def fine_tuned(folder, model, work):
    project = irisstudio.new_project(work / "work.iris", folder / "labels.csv")
    changes = []
    for image in np.random.default_rng(0).choice(project.images(), CORRECTED, replace=False):
        marked = Segmentation(base=Raster.of(plane_of(folder, "masks", image) > 127))
        changes.append(EntryChange(image.name, project.settings.layer, None, Entry("edited", marked)))
    project.apply(Edit("Annotate", tuple(changes)))
    return irisstudio.train("segmenter", irisstudio.open_dataset(project, models=[model]), aside=0)


def mean_error(folder, model):
    """One less the mean IoU."""
    dataset = irisstudio.open_dataset(folder / "labels.csv")
    segmenter = irisstudio.make_segmenter(models=[model])
    overlaps = [
        overlap(segmenter.segment(dataset.read(image)), plane_of(folder, "masks", image) > 127, mask_kind(folder))
        for image in dataset.images
    ]
    return 1 - np.mean(overlaps)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sensor")
    parser.add_argument("model", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        tuned = fine_tuned(options.data / f"{options.sensor}-train", options.model, Path(work))
    before, after = (mean_error(options.data / f"{options.sensor}-bench", each) for each in (options.model, tuned))
    print(f"Mean IoU: {1 - before:.3f} before, {1 - after:.3f} after")
    targets = Targets()
    targets.at_most("Share of the error that is left", after / before, 0.5)
    targets.finish()
