"""What the program is, its log, and its place in the desktop's menu."""

import os
import re
import sys
from pathlib import Path

from platformdirs import user_data_path
from PySide6.QtWidgets import QWidget

from irisstudio import __version__
from irisstudio.formats.names import printable
from irisstudio.formats.outputs import write_bytes
from irisstudio.gui.dialogs.text import show_text
from irisstudio.gui.theme import RESOURCES
from irisstudio.gui.widgets.basic import Dialog, label
from irisstudio.workflows.runtime.log import log_file, read_log


def show_about(parent: QWidget) -> None:
    from importlib.metadata import metadata

    about = metadata("irisstudio")
    lines = label("Iris Studio", "title"), label(f"Version {__version__}", "faint"), label(f"{about['Summary']}.")
    Dialog(parent, "About Iris Studio", *lines).open()


def show_log(parent: QWidget) -> None:
    about = f"Problems that Iris Studio met or worked around, newest last. The file is {printable(str(log_file()))}."
    show_text(parent, "Log", about, read_log() or "Nothing has been logged.")


def install_desktop_entry() -> Path:
    """Put this installation in the user's applications menu, on Linux. Returns the entry's file."""
    # The format escapes a quoted argument once, then every backslash again, and doubles each %.
    argument = re.sub(r'["`$\\]', r"\\\g<0>", sys.executable)
    quoted = argument.replace("\\", "\\\\").replace("%", "%%")
    template = (RESOURCES / "irisstudio.desktop").read_text()
    entry = template.replace("Exec=irisstudio", f'Exec="{quoted}" -m irisstudio')
    icon = user_data_path() / "icons/hicolor/scalable/apps/irisstudio.svg"
    write_bytes(icon, (RESOURCES / "irisstudio.svg").read_bytes())
    path = user_data_path() / "applications" / "irisstudio.desktop"
    write_bytes(path, os.fsencode(entry))
    return path
