"""Training a model of any kind, and keeping it in a file or a project."""

import warnings
from collections.abc import Callable, Collection
from inspect import signature
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.workflows.datasets.contents import changed_images
from irisstudio.workflows.datasets.dataset import CHANGED, Dataset, Source, drafts_note, open_dataset
from irisstudio.workflows.datasets.trained_on import with_training_images
from irisstudio.workflows.quality import calibrate_off_angle
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.code import train_code
from irisstudio.workflows.training.keeping import keep_model
from irisstudio.workflows.training.noise import train_noise
from irisstudio.workflows.training.points import train_points
from irisstudio.workflows.training.quality.training import train_quality
from irisstudio.workflows.training.segmenter import Recipe, train_segmenter
from irisstudio.workflows.training.thresholds import calibrate_thresholds

TRAINERS: dict[str, Callable[..., Model]] = {
    "quality": train_quality,
    "noise": train_noise,
    "points": train_points,
    "segmenter": lambda dataset, name, job, **recipe: train_segmenter(dataset, name, Recipe(**recipe), job),
    "code": train_code,
    "thresholds": calibrate_thresholds,
    "off-angle": calibrate_off_angle,
}
LEARN_FROM_EVERY_EYE = ("code", "thresholds")  # with a label; the other trainers record which images they read


def train(
    kind: str,
    source: Source,
    *,
    name: str | None = None,
    out: str | Path | None = None,
    keep: bool = False,
    overwrite: bool = False,
    job: Job | None = None,
    notify: Callable[[str], object] = warnings.warn,
    **options: Any,
) -> Model:
    """Train a model on a source's images.

    Parameters
    ----------
    kind
        `quality`, `noise`, `points`, `segmenter`, `code`, `thresholds` or `off-angle`.
    source
        A folder, a list, a project, a dataset or the paths of some images.
    name
        What to call the model.
    out
        A file to write it to.
    keep
        Store it in the source's project, which then uses it unless it scored worse than the one before.
    overwrite
        Replace `out` if it exists.
    job
        For progress and cancelling.
    notify
        It is given a sentence about the drafts that wait, and one for each annotated file that has changed. Training
        uses neither. By default each is a warning.
    **options
        Those of the command `irisstudio train KIND`, but `count` for `--patches` and `matchers`, a list, for
        `--matcher`.

    Returns
    -------
    Model
        It can be passed wherever models are taken.

    Raises
    ------
    IrisError
        If the source has too little to train on, or the kind has no such option.

    Examples
    --------
    >>> model = irisstudio.train("points", "eyes/images/001-L", count=100)
    >>> irisstudio.make_matcher("rodrigues", [model]).models["points"] is model
    True
    """
    if kind not in TRAINERS:
        raise IrisError(f"There is no kind of model named '{kind}'; choose from {', '.join(TRAINERS)}.")
    _check_options(kind, options)
    dataset = open_dataset(source)
    path = Path(out) if out else None
    project = dataset.project if keep else None
    if keep and not project:
        raise IrisError("Only a project can keep a model; give --out FILE.")
    if project and name in project.model_names(kind):
        raise IrisError(f"The project already has a {kind} model named '{name}'.")
    check_free([path], overwrite, dataset.listing)
    name = name or (project.unused_model_name(kind) if project else path.stem if path else kind)
    for note in _left_out(dataset, job):
        notify(note)
    model = TRAINERS[kind](dataset.confirmed(), name=name, job=job, **options)
    if kind in LEARN_FROM_EVERY_EYE:
        model = with_training_images(model, dataset, [image for image in dataset.images if image.eye])
    if path:
        write_bytes(path, model.to_bytes())
    if project:
        keep_model(project, model)
    return model


def _check_options(kind: str, options: Collection[str]) -> None:
    parameters = signature(Recipe if kind == "segmenter" else TRAINERS[kind]).parameters
    known = [name for name in parameters if name not in ("dataset", "name", "job")]
    if unknown := [name for name in options if name not in known]:
        raise IrisError(f"Training a {kind} model has no option '{unknown[0]}'; it has {', '.join(known) or 'none'}.")


def _left_out(dataset: Dataset, job: Job | None) -> list[str]:
    if (project := dataset.project) is None:
        return []
    notes = [drafts_note(drafts, layer) for layer in dataset.layers if (drafts := project.drafts(layer))]
    annotated = set(project.patches()).union(*(project.statuses(layer) for layer in dataset.layers))
    changed = changed_images(project, job, [image.name for image in dataset.images if image.name in annotated])
    return [*notes, *(f"{name}: {CHANGED.reason}" for name in changed)]
