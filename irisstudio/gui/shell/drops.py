"""What the window does with files that are dropped on it."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QWidget

from irisstudio.core.errors import IrisError
from irisstudio.core.support.words import counted
from irisstudio.formats.images import SUFFIXES
from irisstudio.gui.shell.menus.files import ProjectFiles
from irisstudio.gui.shell.opening import Opener
from irisstudio.gui.widgets.basic import Dialog, label


def dropped_paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def open_dropped(window: QWidget, paths: list[Path], opener: Opener, project: ProjectFiles | None) -> None:
    """One path opens, two images open as a pair, and more images are offered to the open `project`."""
    if len(paths) == 1:
        opener.open(paths[0])
    elif not all(path.suffix.lower() in SUFFIXES for path in paths):
        raise IrisError("Drop one folder, list or project at a time, or else only images.")
    elif len(paths) > 2 and project:
        question = label(f"Add {counted(len(paths), 'image')} to this project? They stay where they are.")
        dialog = Dialog(window, "Dropped images", question, action="Add", run=partial(project.add_images, paths))
        dialog.add_alternative("Open them with no project", partial(opener.open_images, paths))
        dialog.open()
    elif paths:
        opener.open_images(paths)
