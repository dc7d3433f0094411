"""What the buttons "Train" and "Did it help?" do to a project."""

from dataclasses import asdict, replace

from irisstudio.core.models import Model
from irisstudio.core.texture.cleaning import remedy_of
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import Dataset, with_models
from irisstudio.workflows.runtime.jobs import Job
from irisstudio.workflows.training.keeping import keep_model
from irisstudio.workflows.training.patches import ReadPatches, read_patches
from irisstudio.workflows.training.quality.benefit import did_it_help
from irisstudio.workflows.training.quality.benefit_result import Benefit
from irisstudio.workflows.training.quality.fitting import KIND
from irisstudio.workflows.training.quality.refitting import with_thresholds
from irisstudio.workflows.training.quality.training import Fitting, fit_to_patches, train_quality

REMEDY_NAMES = {"none": "no remedy", "mask": "masking", "flatten": "flattening"}


def train_and_keep(
    project: Project, job: Job, *, dataset: Dataset, patches: ReadPatches | None, name: str, fitting: Fitting
) -> Model:
    """Train a model with its thresholds, and put it to use. `patches` saves reading them again."""
    model = train_quality(_with_stored_models(dataset, project), name, patches=patches, job=job, **asdict(fitting))
    keep_model(project, model)
    return model


def _with_stored_models(dataset: Dataset, project: Project) -> Dataset:
    """The dataset with the project's models as they are now, since an earlier job may have changed them."""
    return with_models(dataset, project.usable_models(project.settings)[0])


def judge_and_keep(
    project: Project,
    job: Job,
    *,
    dataset: Dataset,
    patches: ReadPatches | None,
    fitting: Fitting | None,
    against: Model | None,
    matcher: str | None,
) -> Benefit:
    """Test a model that is trained by `fitting`, or else the one in use. `patches` saves reading them again.

    A new model is kept and put to use. So is a copy of the one in use, if the test chose another remedy for it.
    """
    dataset = _with_stored_models(dataset, project)
    patches = patches or read_patches(dataset, project.patches(), job)
    new_name = project.unused_model_name(KIND)
    model = dataset.models[KIND]
    if fitting:
        model = with_thresholds(fit_to_patches(dataset, patches, new_name, fitting, job), dataset, job)
    benefit = did_it_help(dataset, model, patches.cutouts, against, matcher, job)
    remedy = remedy_of(benefit.model)
    if fitting:
        keep_model(project, benefit.tested_model)
    elif remedy != remedy_of(model):
        name = f"{model.name}, {REMEDY_NAMES[remedy]}"
        keep_model(project, replace(benefit.tested_model, name=new_name if name in project.model_names(KIND) else name))
    return benefit
