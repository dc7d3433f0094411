"""The screen shown before anything is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from irisstudio.formats.names import printable
from irisstudio.gui.shell.menus.files import short_path
from irisstudio.gui.shell.opening import Opener
from irisstudio.gui.theme import SKY, icon, icon_pixmap
from irisstudio.gui.widgets.basic import button, column, label, panel, plain_tip, row
from irisstudio.workflows.projects.finding import recent_projects

WIDTH = 520
RECENT_SHOWN = 5


class StartScreen(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        mark = QLabel()
        mark.setPixmap(icon_pixmap("eye-outline", SKY, 56))
        self.demo = button("Try the demo, with synthetic eyes", opener.open_demo)
        self.recent = [self._recent_button(opener, path) for path in recent_projects()[:RECENT_SHOWN]]
        choices = column(
            row(mark, label("Iris Studio", "title", wrap=False), None, spacing=12),
            label("Make segmentation ground truth, label good texture, and see why a match failed.", "faint"),
            button("Open a folder of eye images…", opener.choose_folder, primary=True),
            button("Open a project or a list…", opener.choose_file),
            button("Match two images…", opener.choose_pair),
            self.demo,
            label("Your images are never changed. Every edit is saved as you make it.", "faint"),
            spacing=12,
        )
        if self.recent:
            choices.addLayout(column(label("Recent projects", "heading"), *self.recent, spacing=4))
        box = panel(choices)
        box.setFixedWidth(WIDTH)
        self.setLayout(column(None, row(None, box, None), None))

    def _recent_button(self, opener: Opener, path: Path) -> QPushButton:
        text = f"{printable(path.stem)}    in {short_path(path.parent)}"
        text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, WIDTH - 60)
        made = button(" " + text.replace("&", "&&"), partial(opener.open, path))
        made.setIcon(icon("history"))
        made.setToolTip(plain_tip(printable(str(path))))
        made.setStyleSheet("text-align: left")
        return made
