"""Learning the cascade's filters from a dataset with eye labels."""

from collections import defaultdict
from itertools import count
from typing import TYPE_CHECKING

import numpy as np

from irisstudio.core.errors import IrisError, require_extra
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher, Templates
from irisstudio.core.match.cascade.examples import IrisCrop
from irisstudio.core.models import Model
from irisstudio.core.normalize import DEGREES_PER_COLUMN
from irisstudio.core.segmentation import Failure
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.runtime.jobs import Job

if TYPE_CHECKING:
    from irisstudio.core.match.cascade.training import Sensor

FEWEST_EYES = 4
MOST_IMAGES = 6000  # they are all held in memory
LINED_UP = 0.42  # `daugman` distance under which a pair's rotation, and its label, can be trusted
STRANGERS_AS_CLOSE = 0.002  # and at most this share of the sensor's strangers may come as close
LINKED_ON_A_GOOD_SENSOR = 0.9  # of its images

EncodedCrops = list[tuple[IrisCrop, Templates]]


def train_code(
    dataset: Dataset,
    name: str = "code",
    *,
    steps: int = 1000,
    from_scratch: bool = False,
    seed: int = 0,
    job: Job | None = None,
) -> Model:
    """Fine-tune the filters in use, or learn new ones. Images of one size count as one sensor."""
    require_extra("train", "torch", "onnx")
    from irisstudio.core.match.cascade.training import train_encoder

    if steps < 1 or seed < 0:
        raise IrisError("Training needs at least one step, and a seed of 0 or more.")
    job = job or Job()
    sensors = _sensors(dataset, job)
    if not sensors:
        raise IrisError(f"Training needs at least {FEWEST_EYES} labelled eyes with two images of one size each.")

    start = None
    if not from_scratch:
        in_use = dataset.models["code"]
        if "encoder" not in in_use.arrays:
            raise in_use.damaged()
        start = in_use.arrays["encoder"]
    done = count(1)
    encoder = train_encoder(
        sensors, steps, start=start, seed=seed, on_step=lambda _: job.report("Training", next(done), steps)
    )
    info = {"eyes": sum(map(len, sensors)), "steps": steps, "seed": seed, "from_scratch": from_scratch}
    return Model("code", name, {"encoder": encoder}, info)


def _sensors(dataset: Dataset, job: Job) -> list["Sensor"]:
    matcher = MATCHERS.create("daugman", {}, dataset.models)

    def prepare(eye: Eye) -> tuple[tuple[int, ...], IrisCrop, Templates]:
        return eye.image.shape, IrisCrop.of(eye), matcher.encode(eye)

    labelled = dataset.subset([image for image in dataset.images if image.eye][:MOST_IMAGES])
    by_size: defaultdict[tuple[int, ...], defaultdict[str, EncodedCrops]] = defaultdict(lambda: defaultdict(list))
    for image, found in labelled.map_eyes("Lining up images", prepare, job):
        if not isinstance(found, Failure):
            size, example, template = found
            by_size[size][image.eye].append((example, template))
    sensors = []
    for eyes in by_size.values():
        with_mates = [images for images in eyes.values() if len(images) > 1]
        sensors.append(_lined_up(with_mates, matcher))
    return [sensor for sensor in sensors if len(sensor) >= FEWEST_EYES]


def _lined_up(eyes: list[EncodedCrops], matcher: Matcher) -> "Sensor":
    """One sensor's crops by eye, each with the turn that lines it up with its mates.

    On a good sensor, an image that matches no mate is left out, since its label or its boundaries may be wrong.
    On a poor one that is common, so its label is believed and its head is taken to be upright.
    """
    if len(eyes) < FEWEST_EYES:
        return []
    limit = min(LINED_UP, _closest_strangers(eyes, matcher))
    turns = [_turns(images, matcher, limit) for images in eyes]
    linked = sum(len(each) for each in turns if len(each) > 1)
    is_poor = linked < LINKED_ON_A_GOOD_SENSOR * sum(map(len, eyes))
    views = []
    for images, turn_of in zip(eyes, turns, strict=True):
        kept = range(len(images)) if is_poor else sorted(turn_of)
        crops = [crop for crop, _ in images]
        views.append([(crops[position], turn_of.get(position, 0)) for position in kept])
    return [each for each in views if len(each) > 1]


def _closest_strangers(eyes: list[EncodedCrops], matcher: Matcher) -> float:
    sample = [(eye, template) for eye, images in enumerate(eyes[:40]) for _, template in images[:6]]
    labels = np.array([eye for eye, _ in sample])
    gallery = Templates.join([template for _, template in sample])
    distances = np.concatenate([matcher.compare(probe, gallery)[0][labels != eye] for eye, probe in sample])
    return float(np.quantile(np.nan_to_num(distances, nan=1), STRANGERS_AS_CLOSE))


def _turns(images: EncodedCrops, matcher: Matcher, limit: float) -> dict[int, int]:
    """In strip columns, for each image that a chain of matches joins to the eye's most typical one."""
    from scipy.sparse.csgraph import breadth_first_order, minimum_spanning_tree  # slow to import

    gallery = Templates.join([template for _, template in images])
    distance, rotation = np.stack([matcher.compare(probe, gallery) for probe in gallery], 1)
    matched = distance < limit
    tree = minimum_spanning_tree(np.where(matched, 1 + distance, 0))  # 0 is no link
    order, parents = breadth_first_order(tree, int(matched.sum(1).argmax()), directed=False)
    degrees = np.zeros(len(images))
    for k in order[1:]:
        degrees[k] = degrees[parents[k]] + rotation[parents[k], k]
    return {k: round(degrees[k] / DEGREES_PER_COLUMN) for k in order.tolist()}
