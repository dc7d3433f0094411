"""A method's parameters as a form, built from their declarations."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDoubleSpinBox, QLineEdit, QWidget

from irisstudio.core.methods.base import Setting
from irisstudio.gui.widgets.basic import column, form, panel

FARTHEST = 1e6  # for a number whose setting declares no range


class SettingsForm(QWidget):
    changed = Signal()

    def __init__(self, settings: Sequence[Setting] = (), values: Mapping[str, Any] | None = None) -> None:
        super().__init__()
        self._body = QWidget()
        self._layout = column(self._body)
        self.setLayout(self._layout)
        self.fill(settings, values)

    def fill(self, settings: Sequence[Setting], values: Mapping[str, Any] | None = None) -> None:
        """Show these settings in place of the present ones. Those without a value have their default."""
        self._readers: dict[str, Callable[[], Any]] = {}
        self.fields = {each.name: self._field(each, (values or {}).get(each.name, each.default)) for each in settings}
        for each in settings:
            self.fields[each.name].setToolTip(each.help)
        rows = form({name.replace("_", " ").capitalize(): field for name, field in self.fields.items()})
        rows.setContentsMargins(0, 0, 0, 0)
        old = self._body
        self._body = panel(rows)
        self._layout.addWidget(self._body)
        self.blockSignals(True)  # a field that loses the focus reports what was being typed
        old.hide()
        self.blockSignals(False)
        old.deleteLater()

    def values(self) -> dict[str, Any]:
        return {name: read() for name, read in self._readers.items()}

    def _field(self, setting: Setting, value: Any) -> QWidget:
        """The control that suits a setting's type. How to read it back goes into `_readers`."""
        if setting.choices:
            choice = QComboBox()
            choice.addItems([str(each) for each in setting.choices])
            choice.setCurrentText(str(value))
            choice.currentIndexChanged.connect(self.changed)
            self._readers[setting.name] = lambda: setting.choices[choice.currentIndex()]
            return choice
        if isinstance(setting.default, bool):
            switch = QCheckBox()
            switch.setChecked(value)
            switch.toggled.connect(self.changed)
            self._readers[setting.name] = switch.isChecked
            return switch
        if isinstance(setting.default, str):
            text = QLineEdit(str(value))
            text.editingFinished.connect(self.changed)
            self._readers[setting.name] = text.text
            return text
        number = _number_box(setting)
        number.setValue(value)
        shown = number.value()  # rounded; an untouched field keeps its exact value
        number.valueChanged.connect(self.changed)
        self._readers[setting.name] = lambda: (
            value if number.value() == shown else type(setting.default)(number.value())
        )
        return number


def _number_box(setting: Setting) -> QDoubleSpinBox:
    is_whole = isinstance(setting.default, int)
    leading_zeros = max(0, -math.floor(math.log10(abs(setting.default) or 1)) - 1)
    decimals = 1 if abs(setting.default) >= 10 else 3 + leading_zeros
    number = QDoubleSpinBox(decimals=0 if is_whole else decimals)
    number.setKeyboardTracking(False)
    number.setRange(
        -FARTHEST if setting.low is None else setting.low, FARTHEST if setting.high is None else setting.high
    )
    is_coarse = is_whole or (number.maximum() > 10 and abs(setting.default) >= 1)
    number.setSingleStep(1 if is_coarse else 0.05 / 10**leading_zeros)
    return number
