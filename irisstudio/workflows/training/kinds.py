"""Training a model of any kind, and keeping it in a file or a project."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.models import Model
from irisstudio.formats.outputs import check_free, write_bytes
from irisstudio.project.store import Project
from irisstudio.workflows.dataset import Source, open_dataset
from irisstudio.workflows.quality import calibrate_off_angle
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.code import train_code
from irisstudio.workflows.training.noise import train_noise
from irisstudio.workflows.training.points import train_points
from irisstudio.workflows.training.quality import train_quality
from irisstudio.workflows.training.segmenter import Recipe, is_worse, train_segmenter
from irisstudio.workflows.training.thresholds import calibrate

TRAINERS: dict[str, Callable[..., Model]] = {
    "quality": train_quality,
    "noise": train_noise,
    "points": train_points,
    "segmenter": lambda dataset, name, job, **recipe: train_segmenter(dataset, name, Recipe(**recipe), job),
    "code": train_code,
    "thresholds": calibrate,
    "off-angle": calibrate_off_angle,
}


def train(
    kind: str,
    source: Source,
    *,
    name: str | None = None,
    out: str | Path | None = None,
    keep: bool = False,
    overwrite: bool = False,
    job: Job | None = None,
    **options: Any,
) -> Model:
    """Train a model, with the options of its trainer. `out` is a file for it, and `keep` stores it in the project."""
    if kind not in TRAINERS:
        raise IrisError(f"There is no kind of model named '{kind}'; choose from {', '.join(TRAINERS)}.")
    dataset, path = open_dataset(source), Path(out) if out else None
    project = dataset.project if keep else None
    if keep and not project:
        raise IrisError("Only a project can keep a model; give --out FILE.")
    if project and name in project.model_names(kind):
        raise IrisError(f"The project already has a {kind} model named '{name}'.")
    check_free([path], overwrite, dataset.listing)
    name = name or (project.unused_model_name(kind) if project else path.stem if path else kind)
    model = TRAINERS[kind](dataset, name=name, job=job, **options)
    if path:
        write_bytes(path, model.to_bytes())
    if project:
        keep_model(project, model)
    return model


def keep_model(project: Project, model: Model) -> None:
    """Store a model in a project, which then uses it unless it scored worse than the one before."""
    project.add_model(model)
    if not is_worse(model):
        project.use_model(model.kind, model.name)
