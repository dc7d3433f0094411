"""Keeping a newly trained model in a project."""

from irisstudio.core.models import Model
from irisstudio.project.store import Project
from irisstudio.workflows.training.segmenter import is_worse


def keep_model(project: Project, model: Model) -> None:
    """Store a model in a project, which then uses it unless it scored worse than the one before."""
    project.add_model(model)
    if not is_worse(model):
        project.use_model(model.kind, model.name)
