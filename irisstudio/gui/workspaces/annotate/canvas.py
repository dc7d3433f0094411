"""The eye above its strip, and the commands that change how they are shown."""

from functools import partial

import numpy as np
from PySide6.QtWidgets import QLabel, QWidget

from irisstudio.core.annotate.strokes import Ink
from irisstudio.gui.commands import Command
from irisstudio.gui.preferences import preferences
from irisstudio.gui.theme import swatch
from irisstudio.gui.views import look_controls
from irisstudio.gui.views.colour_bar import ColourBar
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.views.strip import StripView
from irisstudio.gui.views.tools.brush import ink_colour, ink_name
from irisstudio.gui.views.tools.held import HeldKey
from irisstudio.gui.views.zooming import ZOOM_PER_NOTCH
from irisstudio.gui.widgets.basic import column, label, panel, row
from irisstudio.gui.workspaces.base import Workspace, stacked

HEATMAP_OPACITY = 0.4
KEY_SQUARE = 9  # pixels


class AnnotateViews:
    """Call `connect_switches` once the workspace has made actions of `commands`."""

    def __init__(self, workspace: Workspace) -> None:
        self._session = workspace.session
        self._action = workspace.action
        self.eye_view = EyeView()
        self.strip_view = StripView()
        self.strip_view.heatmap.opacity = HEATMAP_OPACITY
        self.views = self.eye_view, self.strip_view
        self._peek = HeldKey(workspace, partial(self._hide_overlays, False))
        self._readout = label(role="faint", wrap=False)
        self._readout.setMinimumWidth(1)
        self._colour_bar = ColourBar("local quality")
        self._colour_bar.setFixedWidth(220)
        self._key = _key_to_tints()
        footer = row(self._readout, self._key, self._colour_bar)
        footer.setContentsMargins(10, 2, 20, 2)
        footer.setStretch(0, 1)
        strip = panel(column(self.strip_view, footer, spacing=0))
        self.widget = stacked((self.eye_view, 20), (strip, 6))
        self.eye_view.hovered.connect(self._show_position)
        self.eye_view.left.connect(self._readout.clear)

    def commands(self) -> list[Command | None]:
        model = self._session.model
        step = partial(look_controls.step_tone, model)
        return [
            Command("Fit", self._fit, ("F",), "fit-to-screen-outline", tip="Show the whole image.", id="fit"),
            _remembered("follow", "Follow iris", "Z", "image-filter-center-focus", "Zoom to each image's iris.", True),
            _remembered("heatmap", "Quality", "Q", "gradient-horizontal", "Show local quality on the strip.", False),
            None,
            Command("Hide overlays while held", self._start_peek, ("H",)),
            Command(
                "Final mask alone",
                lambda on: model.set_look(mask_only=on),
                ("O",),
                checked=model.look.mask_only,
                tip=look_controls.MASK_ONLY_TIP,
                id="mask_only",
            ),
            Command(
                "Red channel",
                self._show_red,
                ("Y",),
                checked=model.look.channel == "red",
                tip=look_controls.RED_CHANNEL_TIP,
                id="red_channel",
            ),
            None,
            Command("Zoom in", partial(self.eye_view.zoom, ZOOM_PER_NOTCH), ("+", "=")),
            Command("Zoom out", partial(self.eye_view.zoom, 1 / ZOOM_PER_NOTCH), ("-",)),
            None,
            Command("More contrast", partial(step, "contrast", 2), ("K",)),
            Command("Less contrast", partial(step, "contrast", -2), ("Shift+K",)),
            Command("Lighter shadows", partial(step, "gamma", 2), ("G",)),
            Command("Darker shadows", partial(step, "gamma", -2), ("Shift+G",)),
            Command("Reset the display", partial(look_controls.reset_look, model), ("0",)),
        ]

    def connect_switches(self) -> None:
        self._action("follow").toggled.connect(lambda on: self.eye_view.fit_iris() if on else self._fit())
        self._action("heatmap").toggled.connect(self.show_heatmap)
        self._session.model.look_changed.connect(self._show_look)

    def follow_iris(self) -> None:
        if self._action("follow").isChecked():
            self.eye_view.fit_iris()

    def _show_red(self, is_red: bool) -> None:
        model = self._session.model
        if is_red != (model.look.channel == "red"):
            model.set_look(channel="red" if is_red else "all")

    def _show_look(self) -> None:
        look = self._session.model.look
        self._action("mask_only").setChecked(look.mask_only)
        self._action("red_channel").setChecked(look.channel == "red")

    def show_heatmap(self) -> None:
        eye = self._session.current.eye
        is_on = self._action("heatmap").isChecked()
        self._session.current.needs_quality = is_on
        self.strip_view.show_heatmap(np.where(eye.strip.iris, eye.quality.values, np.nan) if eye and is_on else None)
        self._colour_bar.setVisible(is_on)
        self._key.setVisible(not is_on)

    def _show_position(self, x: float, y: float) -> None:
        pixels = self._session.current.pixels
        if pixels is not None and 0 <= round(x) < pixels.shape[1] and 0 <= round(y) < pixels.shape[0]:
            level = " ".join(map(str, pixels[round(y), round(x)].ravel()))
            zoom = 100 / self.eye_view.pixel_size
            self._readout.setText(f"x {x:.1f}   y {y:.1f}   level {level}   zoom {zoom:.0f}%")
        else:
            self._readout.clear()

    def _fit(self) -> None:
        for view in self.views:
            view.fit()

    def _start_peek(self) -> None:
        self._hide_overlays(True)
        self._peek.hold()

    def _hide_overlays(self, hidden: bool) -> None:
        for view in self.views:
            view.overlays_hidden = hidden
            view.heatmap.is_visible = not hidden
            view.redraw()


def _key_to_tints() -> QWidget:
    entries = row(spacing=4)
    for ink in (Ink.NOT_IRIS, Ink.LASH, Ink.GLINT):
        square = QLabel()
        square.setPixmap(swatch(ink_colour(ink)).pixmap(KEY_SQUARE))
        entries.addSpacing(KEY_SQUARE)
        entries.addWidget(square)
        entries.addWidget(label(ink_name(ink), "faint", wrap=False))
    return panel(entries)


def _remembered(command_id: str, text: str, key: str, icon: str, tip: str, at_first: bool) -> Command:
    """A switch that is remembered from one run to the next."""
    name = f"annotate/{command_id}"
    is_on = bool(preferences().value(name, at_first, bool))
    return Command(text, partial(preferences().setValue, name), (key,), icon, is_on, tip, command_id)
