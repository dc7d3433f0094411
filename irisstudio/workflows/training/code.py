"""Learning the cascade's filters from a dataset with eye labels."""

from collections import defaultdict
from itertools import count
from typing import TYPE_CHECKING

from irisstudio.core.errors import IrisError, require_extra
from irisstudio.core.eye import Eye
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Templates
from irisstudio.core.models import Model
from irisstudio.core.normalize import DEGREES_PER_COLUMN
from irisstudio.workflows.dataset import Dataset
from irisstudio.workflows.runtime.jobs import Job

if TYPE_CHECKING:
    from irisstudio.core.match.cascade.training import Pair

FEWEST_EYES = 4
MOST_IMAGES = 6000  # they are all held in memory
LINED_UP = 0.42  # `daugman` distance under which a pair's rotation, and its label, can be trusted


def train_code(
    dataset: Dataset,
    name: str = "code",
    *,
    steps: int = 1000,
    from_scratch: bool = False,
    seed: int = 0,
    job: Job | None = None,
) -> Model:
    """Fine-tune the filters in use, or learn new ones. Images of one size count as one sensor, and sensors alike."""
    require_extra("train", "torch", "onnx")
    from irisstudio.core.match.cascade.training import train_encoder

    if steps < 1 or seed < 0:
        raise IrisError("Training needs at least one step, and a seed of 0 or more.")
    job, matcher = job or Job(), MATCHERS.create("daugman", {}, dataset.models)
    labelled = dataset.subset([image for image in dataset.images if image.eye][:MOST_IMAGES])
    seen: defaultdict[tuple[object, str], list[tuple[Eye, Templates]]] = defaultdict(list)
    for image, found in labelled.map_eyes("Lining up pairs", lambda eye: (eye, matcher.encode(eye)), job):
        if isinstance(found, tuple):
            seen[found[0].grey.shape, image.eye].append(found)

    sensors: defaultdict[object, list[list[Pair]]] = defaultdict(list)
    for (sensor, _), images in seen.items():
        gallery = Templates.join([template for _, template in images])
        pairs = [
            (eye, other, round(rotation / DEGREES_PER_COLUMN))
            for eye, template in images
            for (other, _), distance, rotation in zip(images, *matcher.compare(template, gallery), strict=True)
            if other is not eye and distance < LINED_UP
        ]
        if pairs:
            sensors[sensor].append(pairs)
    groups = [eyes for eyes in sensors.values() if len(eyes) >= FEWEST_EYES]
    if not groups:
        raise IrisError(
            f"Training needs at least {FEWEST_EYES} labelled eyes with two matching images of one size each."
        )

    start, done = None if from_scratch else dataset.models["code"].arrays.get("encoder"), count(1)
    if start is None and not from_scratch:
        raise dataset.models["code"].damaged()
    encoder = train_encoder(
        groups, steps, start=start, seed=seed, on_step=lambda _: job.report("Training", next(done), steps)
    )
    info = {"eyes": sum(map(len, groups)), "steps": steps, "seed": seed, "from_scratch": from_scratch}
    return Model("code", name, {"encoder": encoder}, info)
