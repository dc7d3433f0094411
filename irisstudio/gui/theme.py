"""Light and dark themes, overlay colours and icons."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QApplication, QWidget
from shiboken6 import isValid

from irisstudio.gui import steps

RESOURCES = Path(str(files("irisstudio.resources")))

# Okabe and Ito's set, which stays distinct under colour blindness.
ORANGE = "#E69F00"
SKY = "#56B4E9"
GREEN = "#009E73"
YELLOW = "#F0E442"
BLUE = "#0072B2"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#808a97"
ICON_SIDE = 36  # pixels; twice the largest size in use, so that it reduces well
GLYPH_SIZE = 32
SHAPE_COLOURS = {"pupil": ORANGE, "limbus": SKY, "upper": YELLOW, "lower": YELLOW}


@dataclass(frozen=True)
class Colours:
    window: str
    panel: str
    canvas: str
    button: str
    line: str
    text: str
    faint: str
    accent: str
    good: str
    bad: str


THEMES = {
    "dark": Colours(
        window="#22262c",
        panel="#1b1e23",
        canvas="#121417",
        button="#2f353d",
        line="#3a414b",
        text="#e3e6ea",
        faint="#98a1ad",
        accent="#2f81c7",
        good="#3fc69b",
        bad="#ff8a50",
    ),
    "light": Colours(
        window="#f2f3f5",
        panel="#ffffff",
        canvas="#e4e7eb",
        button="#ffffff",
        line="#c9ced6",
        text="#1d2126",
        faint="#5b6470",
        accent="#0b6fb8",
        good="#007a58",
        bad="#bd4a00",
    ),
}

_IN_PALETTE = {
    "window": "palette(window)",
    "panel": "palette(base)",
    "button": "palette(button)",
    "line": "palette(mid)",
    "text": "palette(text)",
    "faint": "palette(placeholder-text)",
    "accent": "palette(highlight)",
    "good": "palette(link-visited)",
    "bad": "palette(bright-text)",
}
"""Where the palette holds each colour. The last two roles are borrowed, since nothing here has another use for them."""
RESTYLED_A_STEP = 100  # hidden widgets

_STYLE = """
QToolBar {{ border: 0; padding: 3px 6px; spacing: 2px; }}
QToolButton {{ border: 0; border-radius: 4px; padding: 4px 6px; }}
QToolButton:hover {{ background: {line}; }}
QToolButton:checked {{ background: {line}; border-bottom: 2px solid {accent}; }}
QToolButton[role="heading"] {{ color: {faint}; font-weight: 600; background: none; border: 0; padding: 6px 0 2px 0; }}
QToolButton[role="heading"]:hover, QToolButton[role="heading"]:focus {{ color: {text}; }}
QHeaderView::section {{
    background: {window}; color: {faint}; border: 0; border-bottom: 1px solid {line}; padding: 4px 6px;
}}
QMenu {{ background: {panel}; border: 1px solid {line}; padding: 4px; }}
QMenu::item {{ padding: 4px 20px 4px 8px; }}
QMenu::item:selected {{ background: {accent}; color: white; }}
QMenu::item:disabled {{ color: {faint}; }}
QMenu::separator {{ height: 1px; background: {line}; margin: 4px 0; }}
QPushButton {{ background: {button}; border: 1px solid {line}; border-radius: 4px; padding: 5px 12px; }}
QPushButton:hover, QPushButton:focus, QPushButton:checked {{ border-color: {accent}; }}
QPushButton[role="primary"]:enabled {{ background: {accent}; border-color: {accent}; color: white; }}
QStatusBar QPushButton {{ padding: 1px 8px; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; }}
QWidget[role="header"] {{ border-bottom: 1px solid {line}; }}
QTabBar::tab {{ padding: 7px 16px; color: {faint}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-bottom-color: {accent}; }}
QComboBox {{ background: {button}; border: 1px solid {line}; border-radius: 4px; padding: 3px 6px; combobox-popup: 0; }}
QComboBox:hover, QComboBox:focus {{ border-color: {accent}; }}
QComboBox::drop-down {{ border: 0; width: 18px; }}
QComboBox::down-arrow {{ image: url("{resources}/chevron.svg"); width: 12px; height: 12px; }}
QComboBox QAbstractItemView {{ background: {panel}; border: 1px solid {line}; selection-background-color: {accent}; }}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {line}; border-radius: 3px; margin: 2px; min-height: 28px; min-width: 6px; }}
QScrollBar::handle:horizontal {{ min-height: 6px; min-width: 28px; }}
QScrollBar::handle:hover {{ background: {faint}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QCheckBox::indicator {{ width: 12px; height: 12px; background: {panel}; border: 1px solid {faint}; }}
QCheckBox::indicator:checked {{ background: {accent}; border-color: {accent}; image: url("{resources}/tick.svg"); }}
QCheckBox::indicator:disabled {{ background: {line}; border-color: {line}; }}
QDialog QLineEdit {{ background: {panel}; border: 1px solid {line}; border-radius: 4px; padding: 3px; }}
QDialog QLineEdit:focus {{ border-color: {accent}; }}
QDialog QComboBox QLineEdit, QDialog QAbstractSpinBox QLineEdit {{ background: none; border: 0; padding: 0; }}
TableView::item {{ padding: 0 4px; }}
QTableView {{ outline: 0; }}
QProgressBar {{ background: {line}; border: 0; border-radius: 2px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 2px; }}
QWidget[role="banner"] {{ background: {panel}; border-left: 4px solid {bad}; border-bottom: 1px solid {line}; }}
QWidget[role="notice"] {{ background: {panel}; border-left: 4px solid {accent}; border-bottom: 1px solid {line}; }}
QSplitter::handle {{ background: {line}; }}
QStatusBar {{ border-top: 1px solid {line}; }}
QStatusBar::item {{ border: 0; }}
QLabel[role="heading"] {{ color: {faint}; font-weight: 600; padding-top: 10px; qproperty-indent: 0; }}
QLabel[role="faint"] {{ color: {faint}; }}
QLabel[role="title"] {{ font-size: 20pt; font-weight: 600; }}
QLabel[role="good"] {{ color: {good}; font-weight: 600; }}
QLabel[role="bad"] {{ color: {bad}; font-weight: 600; }}
"""
STYLE_SHEET = _STYLE.format(**_IN_PALETTE, resources=RESOURCES.as_posix())
"""For a window, in either theme. On the whole application it is slow, for pyqtgraph's many hidden forms."""


class Theme(QObject):
    changed = Signal()
    name = ""

    @property
    def colours(self) -> Colours:
        return THEMES[self.name or "dark"]

    def apply(self, name: str) -> None:
        """Give the whole application the colours of the theme of this name."""
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        if name == self.name:
            return
        if not self.name:
            application.setStyle("Fusion")
        self.name = name
        colours = self.colours
        role = QPalette.ColorRole
        palette = QPalette(QColor(colours.button), QColor(colours.window))
        for colour, roles in (
            (colours.panel, (role.Base, role.ToolTipBase)),
            (colours.window, (role.AlternateBase,)),
            (colours.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText)),
            (colours.faint, (role.PlaceholderText,)),
            (colours.accent, (role.Highlight, role.Link, role.Accent)),
            (colours.line, (role.Mid,)),
            (colours.good, (role.LinkVisited,)),
            (colours.bad, (role.BrightText,)),
            ("white", (role.HighlightedText,)),
        ):
            for each in roles:
                palette.setColor(each, QColor(colour))
        for each in (role.Text, role.WindowText, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, tint(colours.faint, 150))
        application.setPalette(palette)
        self.changed.emit()


theme = Theme()


def restyle(window: QWidget) -> None:
    """Make a window's style sheet read the palette again: at once for what shows, and in steps for the rest.

    Setting the sheet anew would lay out every tab again, and stall the window.
    """
    widgets = [window, *window.findChildren(QWidget)]
    _polish(filter(QWidget.isVisible, widgets))
    hidden = [each for each in widgets if not each.isVisible()]
    for first in range(0, len(hidden), RESTYLED_A_STEP):
        steps.add(window, partial(_polish, hidden[first : first + RESTYLED_A_STEP]))


def _polish(widgets: Iterable[QWidget]) -> None:
    for widget in filter(isValid, widgets):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
        QWidget.update(widget)


@cache
def _icon_font() -> tuple[QFont, dict[str, str]]:
    """The font of icons that qtawesome ships, and each icon's code in it.

    Importing qtawesome itself would set up every class of Qt, which takes a fifth of the program's start.
    """
    package = find_spec("qtawesome")
    assert package and package.origin
    folder = Path(package.origin).with_name("fonts")
    file, codes = (next(folder.glob(f"materialdesignicons6-*.{kind}")) for kind in ("ttf", "json"))
    font = QFont(QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(file))))
    font.setPixelSize(GLYPH_SIZE)
    return font, json.loads(codes.read_bytes())


@cache
def icon(name: str, colour: str = GREY) -> QIcon:
    """A Material Design icon. The default grey reads on both themes."""
    font, codes = _icon_font()
    picture = QPixmap(ICON_SIDE, ICON_SIDE)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return QIcon(picture)


@cache
def icon_pixmap(name: str, colour: str, side: int) -> QPixmap:
    return icon(name, colour).pixmap(side, side)


def swatch(colour: str) -> QIcon:
    square = QPixmap(12, 12)
    square.fill(QColor(colour))
    return QIcon(square)


def tint(colour: str, alpha: int) -> QColor:
    tinted = QColor(colour)
    tinted.setAlpha(alpha)
    return tinted


def pen(colour: str | QColor, width: float = 1.5, dashed: bool = False) -> QPen:
    """A pen whose width is in screen pixels at any zoom."""
    scale = QApplication.primaryScreen().devicePixelRatio()  # Qt would count the device's pixels
    made = QPen(QColor(colour), width * scale, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    made.setCosmetic(True)
    return made
