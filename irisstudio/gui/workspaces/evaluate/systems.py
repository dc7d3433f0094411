"""The systems that the workspace evaluates, and the dialog that describes one."""

from collections.abc import Callable, Iterable, Sequence

from PySide6.QtWidgets import QWidget

from irisstudio.core.match import MATCHERS
from irisstudio.core.methods import settings_of
from irisstudio.core.models import Models
from irisstudio.core.segment import SEGMENTERS
from irisstudio.formats.scores.reading import read_scores
from irisstudio.gui.model.systems import Source, SystemChoice
from irisstudio.gui.widgets.basic import Dialog, choice, form, label
from irisstudio.gui.widgets.settings_form import SettingsForm
from irisstudio.workflows.dataset import Dataset, with_models
from irisstudio.workflows.evaluation.systems import System, segmented_by


def build(recipes: Sequence[SystemChoice], shown: Dataset) -> list[System]:
    """Systems with the same segmentations share one dataset, so that it is segmented once."""
    datasets: dict[object, Dataset] = {}
    systems = []
    for recipe in recipes:
        dataset = with_models(shown, Models()) if recipe.shipped_models else shown
        dataset = segmented_by(dataset, *recipe.source) if recipe.source else dataset
        dataset = datasets.setdefault((recipe.source, recipe.shipped_models), dataset)
        if recipe.scores:
            systems.append(System(dataset, read_scores(recipe.scores, dataset.images)))
        else:
            systems.append(
                System(dataset, MATCHERS.create(recipe.matcher, recipe.settings, dataset.models), recipe.title)
            )
    return systems


class SystemDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        layers: Iterable[str],
        start: SystemChoice,
        action: str,
        done: Callable[[SystemChoice], object],
    ) -> None:
        self._sources: dict[str, Source | None] = {"As shown: your work, and proposals elsewhere": None}
        self._sources |= {f"The segmenter {name} alone": ("segmenter", name) for name in SEGMENTERS}
        self._sources |= {f"The layer {name} alone": ("layer", name) for name in layers}
        self.matcher, self.source = choice(MATCHERS), choice(self._sources)
        self.models = choice(["Those in use in this project", "The shipped ones"])
        self.settings = SettingsForm(settings_of(MATCHERS[start.matcher]), start.settings)
        fields = form({"Segmentations": self.source, "Models": self.models, "Matcher": self.matcher})
        heading = label("The matcher's settings", "heading")
        super().__init__(
            parent,
            "System to evaluate",
            fields,
            heading,
            self.settings,
            None,
            action=action,
            run=lambda: done(self.recipe()),
        )
        self.setMinimumWidth(480)
        self.matcher.setCurrentText(start.matcher)
        self.source.setCurrentText(next((text for text, each in self._sources.items() if each == start.source), ""))
        self.models.setCurrentIndex(start.shipped_models)
        self.matcher.currentTextChanged.connect(lambda name: self.settings.fill(settings_of(MATCHERS[name])))

    def recipe(self) -> SystemChoice:
        name, values = self.matcher.currentText(), self.settings.values()
        changed = {
            each.name: values[each.name] for each in settings_of(MATCHERS[name]) if values[each.name] != each.default
        }
        return SystemChoice(name, changed, self._sources[self.source.currentText()], bool(self.models.currentIndex()))
