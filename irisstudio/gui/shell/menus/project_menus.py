"""What the Edit, View and Layers menus hold for an open project."""

from functools import partial

from irisstudio.gui.commands import Command
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.shell.menus import layers
from irisstudio.gui.shell.project_view import ProjectView
from irisstudio.gui.shell.workspaces import WORKSPACES


def edit_menu(view: ProjectView) -> list[Command | None]:
    history = view.session.history
    return [
        Command("Undo", history.undo, ("Ctrl+Z",), id="undo"),
        Command("Redo", history.redo, ("Ctrl+Shift+Z", "Ctrl+Y"), id="redo"),
        None,
        Command("Find an image", view.find_image, ("Ctrl+F",)),
        Command("Set the eye label…", view.images.relabel, ("F2",), tip="For all the images selected in the list."),
        None,
    ]


def view_menu(view: ProjectView) -> list[Command | None]:
    navigation = view.session.navigation
    tabs = [
        Command(tab.title, partial(view.open_workspace, workspace_id), (f"Ctrl+{number}",))
        for number, (workspace_id, tab) in enumerate(WORKSPACES.items(), 1)
    ]
    return [
        *tabs,
        None,
        Command("Next image", partial(navigation.step, 1), ("PgDown", "D")),
        Command("Previous image", partial(navigation.step, -1), ("PgUp", "A")),
        Command("Next image to do", view.images.next_to_do, ("Shift+D",)),
        Command("Fold or unfold all eyes", view.images.fold_all),
        None,
        Command("Show or hide the list", lambda: view.images.setVisible(view.images.isHidden()), ("F9",)),
        Command("Show or hide the inspector", lambda: view.inspectors.setVisible(view.inspectors.isHidden()), ("F10",)),
        Command("Reset the panels", view.reset_panels),
        None,
    ]


def layers_menu(view: ProjectView) -> list[Command | None]:
    session = view.session
    return [
        Command(
            "Choose your layer and its start…",
            lambda: layers.LayersDialog(view, session).open(),
            ("Ctrl+L",),
            tip=GLOSSARY["layer"],
            id="choose_layers",
        ),
        Command(
            "Blind mode",
            session.model.set_blind,
            ("Ctrl+B",),
            checked=session.model.blind,
            tip=GLOSSARY["blind"],
            id="blind",
        ),
        None,
        Command(
            "Run the segmenter on all images",
            partial(layers.run_segmenter, session),
            ("Ctrl+R",),
            tip="Its proposals go to a layer of their own.",
            id="run_segmenter",
        ),
        Command("Merge a project as layers…", partial(layers.choose_project_to_merge, view, session)),
        None,
        Command("Rename a layer…", partial(layers.ask_to_rename, view, session)),
        Command("Delete a layer…", partial(layers.ask_to_delete, view, session)),
    ]
