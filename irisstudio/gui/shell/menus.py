"""What the Edit, View, Layers and Help menus hold."""

import sys
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt

from irisstudio.gui.commands import Command
from irisstudio.gui.shell import help, layers
from irisstudio.gui.shell.project_view import ProjectView
from irisstudio.gui.shell.workspaces import WORKSPACES
from irisstudio.gui.theme import theme

if TYPE_CHECKING:
    from irisstudio.gui.shell.window import Window

Menus = dict[str, list[Command | None]]
UNDO, REDO, BLIND = "Undo", "Redo", "Blind mode"
CHOOSE_LAYERS, RUN_SEGMENTER = "Choose your layer and its start…", "Run the segmenter on all images"


def window_menus(window: "Window") -> Menus:
    """The commands that need no project."""

    def add_to_desktop() -> None:
        window.statusBar().showMessage(f"Wrote {help.install_desktop_entry()}.", 8000)

    def switch_full_screen() -> None:
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    return {
        "View": [
            Command("Dark theme", window.set_dark, ("Ctrl+T",), checked=theme.name == "dark"),
            Command("Full screen", switch_full_screen, ("F11",)),
        ],
        "Help": [
            Command("Keyboard shortcuts", window.show_shortcuts, ("F1",)),
            *([Command("Add to the applications menu", add_to_desktop)] if sys.platform == "linux" else []),
            Command("About Iris Studio", partial(help.show_about, window)),
        ],
    }


def project_menus(view: ProjectView) -> Menus:
    session = view.session

    def find_image() -> None:
        view.images.show()
        view.images.find_image()

    return {
        "Edit": [
            Command(UNDO, session.history.undo, ("Ctrl+Z",)),
            Command(REDO, session.history.redo, ("Ctrl+Shift+Z", "Ctrl+Y")),
            None,
            Command("Find an image", find_image, ("Ctrl+F",)),
            Command("Set the eye label…", view.images.relabel, ("F2",), tip="For all the images selected in the list."),
        ],
        "View": [
            *(
                Command(tab.title, partial(view.open_workspace, workspace_id), (f"Ctrl+{number}",))
                for number, (workspace_id, tab) in enumerate(WORKSPACES.items(), 1)
            ),
            None,
            Command("Next image", partial(session.navigation.step, 1), ("PgDown", "D")),
            Command("Previous image", partial(session.navigation.step, -1), ("PgUp", "A")),
            Command("Next image to do", view.images.next_to_do, ("Shift+D",)),
            Command("Fold or unfold all eyes", view.images.fold_all),
            None,
            Command("Show or hide the list", lambda: view.images.setVisible(view.images.isHidden()), ("F9",)),
            Command(
                "Show or hide the inspector", lambda: view.inspectors.setVisible(view.inspectors.isHidden()), ("F10",)
            ),
            Command("Reset the panels", view.reset_panels),
            None,
        ],
        "Layers": [
            Command(CHOOSE_LAYERS, lambda: layers.LayersDialog(view, session).open(), ("Ctrl+L",)),
            Command(
                BLIND,
                session.model.set_blind,
                ("Ctrl+B",),
                checked=session.model.blind,
                tip="Hide proposals, distances and other layers.",
            ),
            None,
            Command(RUN_SEGMENTER, partial(layers.run_segmenter, session), ("Ctrl+R",), tip="Into a layer of its own."),
            Command("Merge a project as layers…", partial(layers.choose_project_to_merge, view, session)),
            None,
            Command("Rename a layer…", partial(layers.ask_to_rename, view, session)),
            Command("Delete a layer…", partial(layers.ask_to_delete, view, session)),
        ],
    }
