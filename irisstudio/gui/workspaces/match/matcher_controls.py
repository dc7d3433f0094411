"""Keeping the inspector's list of matchers and its form of settings in step with the analysis."""

from collections.abc import Mapping

from PySide6.QtCore import QObject

from irisstudio.core.match import MATCHERS
from irisstudio.core.methods.base import Setting
from irisstudio.gui.workspaces.match.analysis import Analysis
from irisstudio.gui.workspaces.match.inspector import MatchInspector


class MatcherControls(QObject):
    def __init__(self, analysis: Analysis, panel: MatchInspector) -> None:
        super().__init__(analysis)
        self._analysis = analysis
        self._panel = panel
        self._in_form: tuple[str, list[Setting]] | None = None
        """The name and the declared settings of the matcher that the form was filled for."""
        panel.matcher.currentTextChanged.connect(self._choose)
        panel.form.changed.connect(lambda: self._configure(panel.form.values()))
        analysis.studied.connect(self._fill_form)

    def take_over(self, name: str, settings: Mapping[str, object]) -> None:
        """Use the matcher of another workspace. The caller restarts the analysis."""
        self._analysis.matcher_name = name
        self._analysis.settings[name] = dict(settings)
        self._panel.list_matchers(name)
        self._in_form = None

    def try_settings(self, settings: Mapping[str, object]) -> None:
        """Apply the settings that a diagnosis suggests, and show them."""
        self._configure(settings)
        self._in_form = None
        self._fill_form()
        self._panel.unfold("settings")

    def follow_methods(self) -> None:
        """List the matchers again, after the user has changed their own. A new one becomes the chosen one."""
        added = [name for name in MATCHERS if self._panel.matcher.findText(name) < 0]
        wanted = *added, self._analysis.matcher_name, MATCHERS.default
        chosen = next(name for name in wanted if name in MATCHERS)
        self._panel.list_matchers(chosen)
        self._choose(chosen)

    def _choose(self, name: str) -> None:
        self._analysis.matcher_name = name
        self._analysis.restart()

    def _configure(self, values: Mapping[str, object]) -> None:
        name, declared = self._in_form or (self._analysis.matcher_name, [])
        defaults = {each.name: each.default for each in declared}
        merged = {**self._analysis.settings[name], **values}
        self._analysis.settings[name] = {key: value for key, value in merged.items() if value != defaults.get(key)}
        self._analysis.restart()

    def _fill_form(self) -> None:
        name = self._analysis.matcher_name
        matcher = self._analysis.matcher
        if matcher is None or matcher.name != name or self._in_form == (name, matcher.declared_settings()):
            return
        self._in_form = name, matcher.declared_settings()
        self._panel.show_settings(matcher.declared_settings(), self._analysis.settings[name])
        if name not in MATCHERS.built_in:
            self._panel.unfold("settings")
