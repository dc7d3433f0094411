"""Training the noise classifier on a dataset's masks."""

from collections.abc import Sequence

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model
from irisstudio.core.normalize import COLUMNS, ROWS
from irisstudio.core.quality.noise import classifier as noise
from irisstudio.core.quality.noise.error_rates import Pixels, error_table
from irisstudio.core.quality.noise.features import FEATURES, features
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.workflows.datasets.dataset import Dataset, eye_key
from irisstudio.workflows.datasets.trained_on import with_training_images
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import spread_over_eyes

FEWEST_IMAGES = 4
MOST_IMAGES = 1000
DRAWN_PIXELS = 800_000
PIXELS_A_CLASS = 20_000
FEWEST_PIXELS = 500
HELD_OUT = 4  # one eye in this many gives no training pixels


def train_noise(
    dataset: Dataset,
    name: str = "noise",
    *,
    hidden: int = noise.HIDDEN_UNITS,
    stopping_error: float = noise.STOPPING_ERROR,
    seed: int = 0,
    job: Job | None = None,
) -> Model:
    """Train the noise classifier on a dataset's masks.

    Noise is whatever the usable mask leaves out. `info["errors"]` is Table 1, on eyes that were held out.

    Of a project's layers only ground truth counts; a dataset with no layers gives its segmenter's masks.
    """
    noise.check_training(hidden, stopping_error)
    job = job or Job()
    dataset = dataset.confirmed()
    images = dataset.images
    if dataset.layers:
        images = [image for image in images if (entry := dataset.stored(image)) and entry.is_ground_truth]
    drawn = _draw_pixels(dataset, spread_over_eyes(images, MOST_IMAGES, seed), seed, job)
    if len(drawn) < FEWEST_IMAGES:
        kind = "accepted or edited images" if dataset.layers else "images with an iris"
        raise IrisError(
            f"Training the noise classifier needs at least {FEWEST_IMAGES} {kind}, and there are {len(drawn)}."
        )
    held_out = _held_out(list(drawn))
    train = _joined([pixels for image, pixels in drawn.items() if image not in held_out])
    test = _joined([pixels for image, pixels in drawn.items() if image in held_out])
    rng = np.random.default_rng(seed)
    noisy = rng.permutation(np.flatnonzero(train.is_noise))[:PIXELS_A_CLASS]
    clean = rng.permutation(np.flatnonzero(~train.is_noise))[:PIXELS_A_CLASS]
    count = min(len(noisy), len(clean))
    if count < FEWEST_PIXELS:
        raise IrisError("The masks must show both iris and noise; mark the eyelids, lashes and glints first.")
    network = noise.fit_noise_network(
        train.features[:, noisy[:count]],
        train.features[:, clean[:count]],
        float(train.is_noise.mean()),
        hidden,
        stopping_error,
        seed,
        lambda done, total: job.report("Fitting the network", done, total),
    )
    info = {
        "hidden": hidden,
        "stopping_error": stopping_error,
        "seed": seed,
        "labels": "project" if dataset.layers else "model-labelled",
        "images": len(drawn) - len(held_out),
        "held_out_images": len(held_out),
        "errors": error_table(network, train, test),
    }
    return with_training_images(Model("noise", name, network, info), dataset, set(drawn) - held_out)


def _draw_pixels(dataset: Dataset, images: Sequence[ImageRef], seed: int, job: Job) -> dict[ImageRef, Pixels]:
    def one(k: int) -> Pixels | None:
        eye = dataset.eye(images[k])
        if not isinstance(eye, Eye):
            return None
        at = np.random.default_rng([seed, k]).permutation(ROWS * COLUMNS)[: DRAWN_PIXELS // len(images)]
        at = at[eye.strip.in_frame.ravel()[at]]
        return Pixels(features(eye.strip.pixels).reshape(len(FEATURES), -1)[:, at], ~eye.strip.mask.ravel()[at])

    found = job.map("Reading masks", one, range(len(images)), picklable=True)
    return {image: pixels for image, pixels in zip(images, found, strict=True) if pixels}


def _held_out(images: Sequence[ImageRef]) -> set[ImageRef]:
    """Whole eyes, unless all the images are of one."""
    eyes = list(dict.fromkeys(eye_key(image) for image in images))
    if len(eyes) == 1:
        return set(images[1::HELD_OUT])
    chosen = set(eyes[1::HELD_OUT])
    return {image for image in images if eye_key(image) in chosen}


def _joined(parts: Sequence[Pixels]) -> Pixels:
    return Pixels(np.hstack([part.features for part in parts]), np.hstack([part.is_noise for part in parts]))
