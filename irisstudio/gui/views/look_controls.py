"""The controls of the window's `Look`, which holds in every view of an eye or a strip."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QSlider, QToolButton, QWidget, QWidgetAction

from irisstudio.gui.model.look import Channel, Look
from irisstudio.gui.model.project_model import ProjectModel
from irisstudio.gui.theme import icon
from irisstudio.gui.widgets.basic import button, column, form, row

STEPS = 20  # of a slider, from 0 to 1
FAINTEST_OVERLAY = 0.1  # never quite invisible, or an edit could go unseen
CHANNEL_NAMES: dict[Channel, str] = {
    "all": "Full colour",
    "red": "Red channel",
    "green": "Green channel",
    "blue": "Blue channel",
    "grey": "Grey",
}
SLIDERS = {"brightness": "Brightness", "contrast": "Contrast", "gamma": "Gamma", "opacity": "Overlays"}
"""Their titles, by field of `Look`."""
AUTO_CONTRAST_TIP = "Spread the iris's own levels over most of the range, so that a dark iris shows its edges."
RED_CHANNEL_TIP = "The red channel shows the pupil of a brown iris best."
MASK_ONLY_TIP = "Show the pixels that count as usable iris, without the curves and the paint that they come from."


def step_tone(model: ProjectModel, field: str, steps: int) -> None:
    """Change brightness, contrast or gamma as its slider would."""
    position = round(getattr(model.look, field) * STEPS) + steps
    model.set_look(**{field: min(max(position, -STEPS), STEPS) / STEPS})


def reset_look(model: ProjectModel) -> None:
    model.set_look(**Look().as_setting())


class LookPanel(QWidget):
    def __init__(self, model: ProjectModel) -> None:
        super().__init__()
        self._model = model
        self.auto_contrast = QCheckBox("Automatic contrast")
        self.auto_contrast.setToolTip(AUTO_CONTRAST_TIP)
        self.auto_contrast.clicked.connect(lambda checked: model.set_look(auto_contrast=checked))
        self.mask_only = QCheckBox("Final mask alone")
        self.mask_only.setToolTip(MASK_ONLY_TIP)
        self.mask_only.clicked.connect(lambda checked: model.set_look(mask_only=checked))
        self.channel = QComboBox()
        self.channel.setToolTip(RED_CHANNEL_TIP)
        for channel, name in CHANNEL_NAMES.items():
            self.channel.addItem(name, channel)
        self.channel.activated.connect(lambda: model.set_look(channel=self.channel.currentData()))
        self.sliders = {field: QSlider(Qt.Orientation.Horizontal) for field in SLIDERS}
        for slider in self.sliders.values():
            slider.setRange(-STEPS, STEPS)
        self.sliders["opacity"].setMinimum(round(FAINTEST_OVERLAY * STEPS))
        self.sliders["opacity"].setToolTip("How strongly curves, masks and marks are drawn")
        self._show()
        for field, slider in self.sliders.items():
            slider.setMinimumWidth(150)
            slider.valueChanged.connect(partial(self._slide, field))
        fields = form({"Colour": self.channel, **{SLIDERS[field]: each for field, each in self.sliders.items()}})
        reset = button("Reset", partial(reset_look, model))
        self.setLayout(column(self.auto_contrast, fields, row(self.mask_only, None, reset), margin=8))
        model.look_changed.connect(self._show)

    def _slide(self, field: str, position: int) -> None:
        self._model.set_look(**{field: position / STEPS})

    def _show(self) -> None:
        look = self._model.look
        self.auto_contrast.setChecked(look.auto_contrast)
        self.mask_only.setChecked(look.mask_only)
        self.channel.setCurrentIndex(self.channel.findData(look.channel))
        for field, slider in self.sliders.items():
            slider.setValue(round(getattr(look, field) * STEPS))


def look_button(model: ProjectModel) -> QToolButton:
    """A button that drops the panel down."""
    made = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setText("Display")
    made.setIcon(icon("contrast-circle"))
    made.setToolTip("Contrast, colour channel and overlays, in every tab. Nothing that is measured or stored changes.")
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    menu = QMenu(made)
    holder = QWidgetAction(menu)
    holder.setDefaultWidget(LookPanel(model))
    menu.addAction(holder)
    made.clicked.connect(lambda: menu.popup(made.mapToGlobal(made.rect().bottomLeft())))
    return made
