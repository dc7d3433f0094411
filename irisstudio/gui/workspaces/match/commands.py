"""The Match workspace's menu, toolbar and keys."""

from collections.abc import Callable
from functools import partial

from irisstudio.gui.commands import Command
from irisstudio.gui.glossary import GLOSSARY
from irisstudio.gui.views.tools.brush import Brush
from irisstudio.gui.workspaces.match.pair_view import PairView
from irisstudio.gui.workspaces.match.searching import Searching

BUTTON_TEXTS = {
    "masks": "Masks",
    "map": "Map",
    "plots": "Plots",
    "figure": "Figure",
}
"""By id: shorter texts, so that the toolbar fits a small screen."""


def choosing_commands(searching: Searching) -> list[Command | None]:
    mates = searching.step_mates
    impostors = searching.step_impostors
    candidates = searching.step_candidates
    return [
        Command("Next mate", partial(mates, 1), ("M",), "chevron-right", tip=GLOSSARY["mate"], id="next_mate"),
        Command("Previous mate", partial(mates, -1), ("Shift+M",)),
        Command(
            "Next candidate", partial(candidates, 1), ("N",), tip="Of the images most like A.", id="next_candidate"
        ),
        Command("Previous candidate", partial(candidates, -1), ("Shift+N",)),
        Command("Next impostor", partial(impostors, 1), ("I",), tip="Of the other eyes, the most like A first."),
        Command("Previous impostor", partial(impostors, -1), ("Shift+I",)),
    ]


def searching_commands(searching: Searching) -> list[Command | None]:
    return [
        Command("Search the whole project for A", searching.search_project, ("Shift+F",), id="search_project"),
        Command("Search a folder for A…", searching.search_folder, id="search_folder"),
        Command("Search another project or a list for A…", searching.search_file),
        Command(
            "Search for an image file…", searching.choose_probe, tip="It becomes A, and is not added to the project."
        ),
    ]


def viewing_commands(view: PairView) -> list[Command | None]:
    return [
        Command("Show the masks and outlines", view.show_masks, ("K",), "circle-double", checked=True, id="masks"),
        Command("Show the map", view.show_map, ("L",), "blur-radial", checked=True, id="map"),
    ]


def detail_commands(view: PairView) -> list[Command | None]:
    return [
        Command("Next map", view.next_map, ("H",)),
        Command("Map and points on the eyes too", view.cover_eyes, ("E",), checked=False),
        Command("Points and arrows", view.show_marks, ("O",), checked=False),
        Command("Turn B's eye even if the pair fails", view.always_turn, ("U",), checked=False),
        Command("Fit the irises", view.fit, ("F",)),
    ]


def brush_commands(brush: Brush, use_brush: Callable[[bool], object]) -> list[Command | None]:
    return [
        Command("Brush", use_brush, ("B",), "brush", checked=False, tip="Paint either image's mask."),
        Command("Smaller brush", partial(brush.grow, 0.8), ("[",)),
        Command("Larger brush", partial(brush.grow, 1.25), ("]",)),
    ]
