"""Train the shipped segmenter on the public train sets. docs/network.md gives the commands and explains the sources.

DATA holds a folder for each set, with `labels.csv`, `images/` and perhaps `masks/` and `classes/`.
"""

import argparse
import csv
import logging
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from irisstudio.core.arrays import to_grey
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Boundary
from irisstudio.core.metrics.overlap import mask_scores
from irisstudio.core.models import Model, Models
from irisstudio.core.networks.trainable import Trainable
from irisstudio.core.segment.from_mask import fit_pupil
from irisstudio.core.segment.network.segmenter import Network
from irisstudio.core.segment.network.training.architecture import network_of
from irisstudio.core.segment.network.training.examples import (
    CLOSED_ONE_IN,
    Example,
    Field,
    label_of_mask,
    synthetic_example,
)
from irisstudio.core.segment.network.training.losses import HARSH_SHARE, train_part
from irisstudio.core.segment.network.views import GENERATION
from irisstudio.core.segmentation import PARTS, Segmentation
from irisstudio.formats.images import read_image
from irisstudio.workflows.datasets.dataset import open_dataset
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.segmenter_examples import confirmed_by_matching


@dataclass(frozen=True)
class Stage:
    steps: dict[str, int]
    """For each network that is trained."""
    peak_rate: float
    harsh_share: float
    shares: tuple[int, ...]
    """How many of a hundred views each of the `SOURCES` gives."""
    seed: int


SOURCES = (
    "interval-train",
    "iitd-train",
    "inp-train",
    "dim-train",
    "ubiris2-train",
    "lamp-train",
    "upol-train",
    "synthetic",
)
STAGES = {
    # A faster training forgets what the backbone knew.
    "broad": Stage({"locator": 6000, "outliner": 18000}, 8e-4, HARSH_SHARE, (19, 14, 9, 16, 13, 11, 3, 15), seed=0),
    # That leaves the edges of clean eyes a little off, so this stage shows more of those, mostly unaltered.
    "sharpening": Stage({"outliner": 17000}, 2.5e-4, 0.25, (36, 34, 5, 6, 6, 6, 1, 6), seed=2),
}
BACKBONE = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
SYNTHETIC, FURTHER_CLOSED = 1200, 150
UNLABELLED = "lamp-train", "upol-train"
SCLERA, IRIS, PUPIL = 1, 2, 3  # in `classes/`
LEAST_ROUNDNESS = 0.88
LOOSEST_BOX = 0.05  # of its width; a wider gap to the disc is the box's fault

log = logging.getLogger("recipe")


def images_of(folder: Path) -> Iterator[tuple[Path, np.ndarray]]:
    """Each image, with the name that its masks have."""
    for row in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        path = Path(row["image"])
        yield path.relative_to("images").with_suffix(".png"), read_image(folder / path)


def read_plane(path: Path) -> np.ndarray:
    return cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)


def from_classes(image: np.ndarray, classes: np.ndarray) -> Example:
    """The sclera tells where the iris has ended, and the long axis of the eye's opening gives its roll."""
    pupil = fit_pupil(classes == PUPIL, classes == IRIS) if (classes == PUPIL).any() else None
    label = label_of_mask(classes >= IRIS, pupil)
    moments = cv2.moments((classes > 0).astype(np.uint8))
    roll = -math.degrees(math.atan2(2 * moments["mu11"], moments["mu20"] - moments["mu02"]) / 2)
    curves = Segmentation(pupil, roll=roll if abs(roll) < 65 else 0.0)
    sclera = Field.of(classes == SCLERA, label.outline)
    return Example(image, replace(label, curves=curves, sclera=sclera, shows_pupil=pupil is not None))


def filling(disc: np.ndarray, box: np.ndarray) -> np.ndarray:
    """A model-labelled disc stretched to people's box. They draw a soft limbus about 2% farther out than the model."""
    inner, outer = (np.reshape(cv2.boundingRect(each.astype(np.uint8)), (2, 2)) for each in (disc, box))
    slack = LOOSEST_BOX * outer[1, 0]
    low = np.maximum(outer[0], inner[0] - slack) - 0.5
    high = np.minimum(outer.sum(0), inner.sum(0) + slack) - 0.5
    scale = (high - low) / inner[1]
    matrix = np.column_stack([np.diag(scale), low - scale * (inner[0] - 0.5)])
    return cv2.warpAffine(disc * np.float32(1), matrix, disc.shape[::-1]) > 0.5


def from_disc(image: np.ndarray, disc: np.ndarray, teacher: Network) -> Example:
    """The teacher's pupil is taken where it agrees about the disc, and the pupil is plainly darker than the iris."""
    found = teacher.segment(image)
    if not isinstance(found, Segmentation) or found.problem():
        return Example(image, label_of_mask(disc))
    ring = found.mask(disc.shape)
    its_disc = replace(found, pupil=None).mask(disc.shape)
    hole = its_disc & ~ring
    grey = to_grey(image)
    is_dark = hole.any() and np.percentile(grey[hole], 35) < 0.72 * np.median(grey[ring])
    agrees = mask_scores(disc, its_disc)["iou"] > 0.88
    return Example(image, label_of_mask(disc, found.pupil if agrees and is_dark else None))


def labelled_examples(folder: Path, discs: Path, teacher: Network) -> Iterator[Example]:
    is_boxes = (folder / "mask-kind.txt").read_text().strip() == "box"
    for name, image in images_of(folder):
        try:
            if (folder / "classes").is_dir():
                yield from_classes(image, read_plane(folder / "classes" / name))
            elif is_boxes:
                disc = filling(read_plane(discs / name) > 127, read_plane(folder / "masks" / name) > 127)
                yield from_disc(image, disc, teacher)
            else:
                yield Example(image, label_of_mask(read_plane(folder / "masks" / name) > 127))
        except IrisError as error:
            log.info("%s of %s is left out: %s", name, folder.name, error)


def self_labelled_examples(folder: Path, teacher: Network) -> Iterator[Example]:
    dataset = replace(open_dataset(folder / "labels.csv"), models=teacher.models)
    for each in confirmed_by_matching(dataset, dataset.images, Job(workers=1)):
        # These sets look straight ahead, so a flat boundary is one that the teacher squeezed between the eyelids.
        curves = each.label.curves
        flat = {part: None for part in PARTS if _is_flat(curves.boundary(part))}
        yield Example(dataset.read(each.image), replace(each.label, curves=replace(curves, **flat)))


def _is_flat(boundary: Boundary) -> bool:
    return min(boundary.radii) < LEAST_ROUNDNESS * max(boundary.radii)


def examples_of(source: str, options: argparse.Namespace, teacher: Network) -> list[Example]:
    if source == "synthetic":
        closed = [CLOSED_ONE_IN * (10**4 + number) - 2 for number in range(FURTHER_CLOSED)]
        return [synthetic_example(number) for number in [*range(SYNTHETIC), *closed]]
    if source in UNLABELLED:
        return list(self_labelled_examples(options.data / source, teacher))
    return list(labelled_examples(options.data / source, options.discs, teacher))


def load_backbone(network: Trainable) -> None:
    """Give the backbone its ImageNet weights."""
    weights = {}
    for key, value in load_file(hf_hub_download(BACKBONE, "model.safetensors")).items():
        if not key.startswith(("blocks", "conv_stem", "bn1")):  # the classifier
            continue
        *layer, kind, name = key.split(".")
        weights[f"{'convs' if kind.startswith('conv') else 'norms'}.{'_'.join(layer) or 'stem'}.{name}"] = value

    # Our two views of the grey image stand in for red, green and blue. The clicks' channels stay as they were drawn.
    stem = network.convs["stem"].weight.detach().clone()
    stem[:, :2] = weights["convs.stem.weight"].sum(1, keepdim=True) / 2
    missing, _ = network.load_state_dict(weights | {"convs.stem.weight": stem}, strict=False)
    assert not any("blocks" in key or "stem" in key for key in missing)
    network.keep_depthwise_kernels()


def trained(part: str, steps: int, stage: Stage, groups: list[list[Example]], start: Model | None) -> np.ndarray:
    losses: list[float] = []

    def on_step(loss: float) -> None:
        losses.append(loss)
        if len(losses) % 250 == 0:
            log.info("%s, step %d of %d: loss %.4f", part, len(losses), steps, np.mean(losses[-250:]))

    torch.manual_seed(0)
    network = network_of(part, start.arrays[part] if start else None)
    if start is None:
        load_backbone(network)
    settings = {"peak_rate": stage.peak_rate, "harsh_share": stage.harsh_share, "seed": stage.seed}
    return train_part(network, groups, steps, on_step=on_step, **settings)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("discs", type=Path, help="what boxes_to_discs.py wrote for ubiris2-train")
    parser.add_argument("teacher", type=Path, help="a model of version 0.1, which labels what people did not")
    parser.add_argument("out", type=Path)
    parser.add_argument("--stage", choices=STAGES, default="broad")
    parser.add_argument("--start", type=Path, metavar="MODEL", help="what the stage before it wrote")
    parser.add_argument("--without", nargs="*", default=[], choices=SOURCES)
    parser.add_argument("--steps", type=int, help="for each network, in place of the stage's own")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    torch.set_num_threads(1)
    cv2.setNumThreads(1)

    start = Model.from_bytes(options.start.read_bytes()) if options.start else None
    stage = STAGES[options.stage]
    teacher = Network(Models((Model.from_bytes(options.teacher.read_bytes()),)))
    sources = {name: examples_of(name, options, teacher) for name in SOURCES if name not in options.without}
    counts = {name: len(examples) for name, examples in sources.items()}
    log.info("Examples: %s", counts)
    shares = dict(zip(SOURCES, stage.shares, strict=True))
    groups = [examples for name, examples in sources.items() for _ in range(shares[name])]

    steps = {part: options.steps or count for part, count in stage.steps.items()}
    arrays = {part: trained(part, count, stage, groups, start) for part, count in steps.items()}
    if start:
        info = {**start.info, f"{options.stage}_steps": steps}
        model = Model("segmenter", "default", {**start.arrays, **arrays}, info)
    else:
        model = Model("segmenter", "default", arrays | GENERATION, {"examples": counts, "steps": steps})
    options.out.write_bytes(model.to_bytes())


if __name__ == "__main__":
    main()
