"""The dialog that describes one system."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.methods.base import Setting
from irisstudio.core.models import shipped_kinds
from irisstudio.core.segment import SEGMENTERS
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.model.session import Session
from irisstudio.gui.model.systems import SegmentationSource, SystemChoice
from irisstudio.gui.widgets.basic import Dialog, choice, form
from irisstudio.gui.widgets.settings_form import SettingsForm

AS_IN_THE_PROJECT, SHIPPED, FIRST_STORED = range(3)
"""Places in the list of a kind's models."""


class SystemDialog(Dialog):
    """Scores from a file can only be named."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        start: SystemChoice,
        action: str,
        done: Callable[[SystemChoice], object],
    ) -> None:
        self._start = start
        self.name = QLineEdit(start.name, placeholderText="What legends and tables call it")
        self.matcher = choice(dict.fromkeys([*MATCHERS, start.matcher]))
        self.matcher.setCurrentText(start.matcher)
        self._sources = _sources(session.model, start)
        self.source = choice(map(_source_text, self._sources))
        self.source.setCurrentIndex(self._sources.index(start.source))
        stored = {kind: session.stored_models.names(kind) for kind in shipped_kinds()}
        kinds = [kind for kind, names in stored.items() if names or kind in start.models]
        self.models = {kind: _model_choice(kind, stored[kind], start) for kind in kinds}
        self.settings = SettingsForm()
        self._declared: list[Setting] = []
        fields: dict[str, QWidget] = {"Name": self.name}
        if not start.scores:
            fields |= {"Segmentations": self.source}
            fields |= {f"{kind.capitalize()} model": box for kind, box in self.models.items()}
            fields |= {"Matcher": self.matcher}
        items = form(fields), self.settings, None
        super().__init__(parent, "System to evaluate", *items, action=action, run=lambda: done(self.chosen()))
        self.setMinimumWidth(480)
        self.matcher.currentTextChanged.connect(self._show_settings)
        if not start.scores:
            self._show_settings(start.matcher)

    def _show_settings(self, name: str) -> None:
        try:
            self._declared = MATCHERS[name].declared_settings()
            self.problem.hide()
        except IrisError as error:  # it is missing, or is a plug-in that does not load
            self._declared = []
            self.problem.setText(str(error))
            self.problem.show()
        self.settings.fill(self._declared, self._start.settings if name == self._start.matcher else None)

    def chosen(self) -> SystemChoice:
        """The system that the dialog's fields describe."""
        named = replace(self._start, name=self.name.text().strip())
        if named.scores:
            return named
        matcher, values = self.matcher.currentText(), self.settings.values()
        changed = {each.name: values[each.name] for each in self._declared if values[each.name] != each.default}
        return replace(
            named,
            matcher=matcher,
            settings=changed if matcher in MATCHERS else named.settings,
            source=self._sources[self.source.currentIndex()],
            models=self._chosen_models(),
        )

    def _chosen_models(self) -> dict[str, str | None]:
        """By kind, each model that is not as in the project: its name, or None for the shipped one."""
        chosen: dict[str, str | None] = {}
        for kind, box in self.models.items():
            if box.currentIndex() == SHIPPED:
                chosen[kind] = None
            elif box.currentIndex() != AS_IN_THE_PROJECT:
                chosen[kind] = box.currentText()
        return chosen


def _sources(model: ProjectModel, start: SystemChoice) -> list[SegmentationSource | None]:
    segmenters: list[SegmentationSource] = [("segmenter", name) for name in SEGMENTERS]
    layers: list[SegmentationSource] = [("layer", name) for name in model.layers.kinds()]
    return list(dict.fromkeys([None, *segmenters, *layers, start.source]))


def _source_text(source: SegmentationSource | None) -> str:
    return f"The {source[0]} {source[1]} alone" if source else "As shown: your work, and proposals elsewhere"


def _model_choice(kind: str, names: list[str], start: SystemChoice) -> QComboBox:
    chosen = start.models.get(kind)
    stored = list(dict.fromkeys(filter(None, [*names, chosen])))
    box = choice(["The one that the project uses", "The shipped one", *stored])
    if kind in start.models:
        box.setCurrentIndex(FIRST_STORED + stored.index(chosen) if chosen else SHIPPED)
    return box
