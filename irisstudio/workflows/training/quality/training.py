"""Training a quality model: the classifier that gives Q, and the thesis's mixture for the thesis's matchers."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.models import Model, shipped
from irisstudio.core.texture import gmm
from irisstudio.core.texture.classifier import CLASSES, CLEAR, classifier_of
from irisstudio.core.texture.cleaning import remedy_in
from irisstudio.core.texture.learning import Cells, cells_from_mask, fit_network, on_any_sensor
from irisstudio.figures.export import write_chart
from irisstudio.workflows.configure import MatcherChoice, load_models
from irisstudio.workflows.datasets.dataset import Dataset
from irisstudio.workflows.datasets.trained_on import with_training_images
from irisstudio.workflows.provenance import provenance
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.patches import ReadPatches, patch_quality, read_patches, spread_over_eyes
from irisstudio.workflows.training.quality.benefit import did_it_help
from irisstudio.workflows.training.quality.fitting import KIND, fit_classifier, fit_mixture, mixture_of
from irisstudio.workflows.training.quality.held_out import cross_validated, quality_by_class, separation
from irisstudio.workflows.training.quality.refitting import with_kept_thresholds, with_thresholds
from irisstudio.workflows.training.quality.suggestions import typical_patches

MIXTURE_PIXELS = 100_000
MOST_MASKS = 1000
MASK_CELLS = 200_000


@dataclass(frozen=True)
class Fitting:
    """How a quality model is fitted."""

    components: int = 10
    """Gaussians in the thesis's mixture."""
    seed: int = 0
    from_scratch: bool = False
    """Learn the classifier from the dataset's masks, in place of starting from the shipped one."""
    keep_mixture: bool = False
    """Take the thesis's mixture from the model in use, so that the thesis's matchers do not change."""


def train_quality(
    dataset: Dataset,
    name: str = KIND,
    *,
    components: int = 10,
    seed: int = 0,
    from_scratch: bool = False,
    keep_mixture: bool = False,
    count: int = 50,
    patches: ReadPatches | None = None,
    test: bool = False,
    against: Model | str | Path | None = None,
    matcher: MatcherChoice = None,
    plot: str | Path | None = None,
    job: Job | None = None,
) -> Model:
    """Train on a project's labelled patches; a folder or a list has none, so `count` of each class are suggested.

    `patches` saves reading them again, and `Fitting` describes the first four options.
    The model carries what it does to the thresholds of the matchers that read it.

    With `test`, `info["test"]` is what `did_it_help` finds, by `matcher` and `against` another model, and `plot` is a
    file for its chart. If the model in use cleans the strip, the test is always run, so that the gain is not lost.
    """
    job = job or Job()
    fitting = Fitting(components, seed, from_scratch, keep_mixture)
    rival = _rival(against, dataset)
    read = patches or training_patches(dataset, count, fitting.seed, job)
    model = with_thresholds(fit_to_patches(dataset, read, name, fitting, job), dataset, job)
    keeps_remedy = remedy_in(dataset.models) != "none" and not fitting.from_scratch
    if not (test or against or matcher or plot or keeps_remedy):
        return model
    benefit = did_it_help(dataset, model, read.cutouts, rival, matcher, job)
    if plot:
        record = provenance(dataset=dataset, models=dataset.models.using([benefit.model]))
        write_chart(benefit.chart(), Path(plot), columns=2, provenance=record)
    return benefit.tested_model


def _rival(against: Model | str | Path | None, dataset: Dataset) -> Model | None:
    """A model, a file, or the name of one in the project."""
    if isinstance(against, str) and dataset.project and against in dataset.project.model_names(KIND):
        return dataset.project.model(KIND, against)
    rival = load_models([against])[0] if against else None
    if rival and rival.kind != KIND:
        raise IrisError(f"'{rival.name}' is a {rival.kind} model, not a quality model.")
    return rival


def training_patches(dataset: Dataset, count: int, seed: int, job: Job) -> ReadPatches:
    if dataset.project:
        return read_patches(dataset, dataset.project.patches(), job)
    return ReadPatches(typical_patches(dataset, count, seed, job), {})


def fit_to_patches(dataset: Dataset, read: ReadPatches, name: str, fitting: Fitting, job: Job) -> Model:
    """Fit a model's mixture and its classifier. It also keeps each patch's Q from a fit that left it out."""
    cutouts = read.cutouts
    fitting = _allowed_fitting(fitting, read)
    start = _from_masks(dataset, name, fitting.seed, job) if fitting.from_scratch else shipped(KIND)
    # Suggested patches come from the masks, so they have nothing to add to a classifier that learned those.
    is_adapted = bool(dataset.project) or not fitting.from_scratch
    job.report("Fitting the model", 0, 1)
    if fitting.keep_mixture:
        mixture = mixture_of(dataset.models[KIND])
    else:
        mixture = fit_mixture(cutouts, fitting.components, fitting.seed, MIXTURE_PIXELS)
    classifier = fit_classifier(cutouts, start) if is_adapted else classifier_of(start)
    held_out = cross_validated(cutouts, start) if is_adapted else patch_quality(classifier, cutouts)
    from_masks = {} if start is shipped(KIND) else start.arrays
    arrays = {**from_masks, **mixture, **vars(classifier)}
    if is_adapted:
        arrays |= {"trained_at": np.array([(each.patch.x, each.patch.y) for each in cutouts]), "held_out": held_out}
    table = {label: vars(row) for label, row in quality_by_class(cutouts, held_out).items()}
    info = {
        **asdict(fitting),
        "patches": {label: sum(each.patch.label == label for each in cutouts) for label in CLASSES},
        "labels": "project" if dataset.project else "model-labelled",
        "left_out": read.left_out,
        "held_out": table,
        "auc": separation(cutouts, held_out),
    }
    images = dataset.images if fitting.from_scratch else [each.image for each in cutouts]
    model = with_training_images(Model(KIND, name, arrays, info), dataset, images)
    return with_kept_thresholds(model, dataset.models) if fitting.keep_mixture else model


def _allowed_fitting(fitting: Fitting, read: ReadPatches) -> Fitting:
    """What these patches allow. With too few of high texture the classifier still learns, and the mixture stays."""
    gmm.check_settings(fitting.components, fitting.seed)
    clear = sum(each.patch.label in CLEAR for each in read.cutouts)
    if clear < gmm.FEWEST_PATCHES:
        needed = f"Training needs at least {gmm.FEWEST_PATCHES} patches of high or low texture, and has {clear}."
        raise IrisError(" ".join([needed, *left_out_notes(read.left_out)[:1]]))
    good = [each.features for each in read.cutouts if each.patch.label == "high"]
    if fitting.keep_mixture or len(good) < gmm.FEWEST_PATCHES:
        return replace(fitting, keep_mixture=True)
    gmm.check_patches(good)
    return fitting


def left_out_notes(left_out: Mapping[str, str]) -> list[str]:
    return [f"The patches of {image} were left out. {reason}" for image, reason in left_out.items()]


def _from_masks(dataset: Dataset, name: str, seed: int, job: Job) -> Model:
    """A classifier that is fitted to the dataset's masks alone."""
    dataset = dataset.confirmed()
    images = spread_over_eyes(dataset.images, MOST_MASKS, seed)

    def one(k: int) -> Cells | None:
        eye = dataset.eye(images[k])
        rng = np.random.default_rng([seed, k])
        if not isinstance(eye, Eye):
            return None
        seen = replace(eye, image=on_any_sensor(eye.grey, eye.segmentation.boundaries()[1].radius, rng))
        return cells_from_mask(seen.quality_features(), eye.strip, eye.segmentation, MASK_CELLS // len(images), rng)

    drawn = [cells for cells in job.map("Reading masks", one, range(len(images)), picklable=True) if cells]
    if not drawn:
        raise IrisError("Training from scratch needs images in which an iris is found.")
    job.report("Fitting the network", 0, 1)
    return Model(KIND, name, fit_network(Cells.join(drawn), seed))
