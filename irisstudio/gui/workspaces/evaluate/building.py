"""From the systems that the project names to ones that can run. Nothing that a project names is ever loaded as code."""

from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.models import Models
from irisstudio.core.segment import SEGMENTERS
from irisstudio.formats.scores.reading import read_scores
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SystemChoice
from irisstudio.workflows.datasets.dataset import Dataset, with_models
from irisstudio.workflows.evaluation.systems import System, segmented_by


def why_missing(choice: SystemChoice) -> str:
    """A sentence, if the system needs a method that this window has not loaded."""
    if not choice.scores and choice.matcher not in MATCHERS:
        return f"The matcher '{choice.matcher}' is missing. Add it with Edit › Your own methods."
    if choice.source and choice.source[0] == "segmenter" and choice.source[1] not in SEGMENTERS:
        return f"The segmenter '{choice.source[1]}' is missing. Add it with Edit › Your own methods."
    return ""


class Builder:
    """It builds on a worker. Systems with the same segmentations and models share one dataset."""

    def __init__(self, session: Session) -> None:
        """Make it on the GUI thread, since it takes the dataset as it is shown now."""
        self.shown = session.model.dataset()
        self._folder = session.model.path.parent
        self._stored_models = session.stored_models
        self._datasets: dict[object, Dataset] = {}

    def build(self, choice: SystemChoice) -> System:
        if problem := why_missing(choice):
            raise IrisError(problem)
        key = choice.source, frozenset(choice.models.items())
        if key not in self._datasets:
            dataset = with_models(self.shown, self._models(choice)) if choice.models else self.shown
            self._datasets[key] = segmented_by(dataset, *choice.source) if choice.source else dataset
        dataset = self._datasets[key]
        if choice.scores:
            return System(dataset, read_scores(self._folder / choice.scores, dataset.images), choice.title)
        return System(dataset, MATCHERS.create(choice.matcher, choice.settings, dataset.models), choice.title)

    def _models(self, choice: SystemChoice) -> Models:
        kept = (model for model in self.shown.models.chosen if model.kind not in choice.models)
        stored = (self._stored_models.read(kind, name) for kind, name in choice.models.items() if name is not None)
        return Models((*kept, *stored))


def path_to_keep(scores: Path, project: Path) -> str:
    """The path to store for a score file: relative if it lies in the project's folder, so the two can move."""
    return scores.relative_to(project.parent).as_posix() if scores.is_relative_to(project.parent) else str(scores)
