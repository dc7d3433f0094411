"""The screen shown before anything is open."""

from PySide6.QtWidgets import QLabel, QWidget

from irisstudio.gui.files import Files
from irisstudio.gui.theme import SKY, icon
from irisstudio.gui.widgets import button, column, label, row


class StartScreen(QWidget):
    def __init__(self, files: Files) -> None:
        super().__init__()
        mark = QLabel()
        mark.setPixmap(icon("eye-outline", SKY).pixmap(56, 56))
        self.demo = button("Try the demo, with synthetic eyes", files.open_demo)
        choices = column(
            row(mark, label("Iris Studio", "title", wrap=False), None, spacing=12),
            label("Make segmentation ground truth, label good texture, and see why a match failed.", "faint"),
            button("Open a folder of eye images…", files.choose_folder, primary=True),
            button("Open a project or a list…", files.choose_file),
            self.demo,
            label("Your images are never changed. Every edit is saved as you make it.", "faint"),
            spacing=12,
        )
        self.setLayout(column(None, row(None, choices, None), None))
