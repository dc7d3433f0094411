"""The contact sheet: many proposals at once, to accept a page and open the odd one."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from irisstudio.formats.listing import ImageRef
from irisstudio.gui.commands import Command
from irisstudio.gui.model.project_model import TO_DO
from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import preferences
from irisstudio.gui.views.eye import EyeView
from irisstudio.gui.widgets.basic import choice, column, form, label, panel
from irisstudio.gui.workspaces.base import Workspace
from irisstudio.gui.workspaces.contact_sheet.tiles import DOUBTFUL, Tile, TileGrid, make_tile
from irisstudio.project.records import Edit, Entry, EntryChange

PAGE_SIZES = ("6", "12", "20", "30", "42")
ALL_DONE = "Every listed image is done.\nChange the list's filters to see others."


class ContactSheet(Workspace):
    """A page holds the images still to do, in the list's order, from the current one on."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid = TileGrid()
        self._next: list[str] = []
        self._wanted: set[str] = set()
        """The images of this page and the next, whose tiles are made or being made."""
        self._judged: set[str] = set()
        """Those that the user has held back or released, which doubt no longer decides."""
        toolbar = self.set_commands(
            [
                Command(
                    "Accept the page",
                    self.accept_page,
                    ("Space",),
                    "check-all",
                    tip="All that are not held back.",
                    repeats=False,
                ),
                Command("Hold back", lambda: self.toggle(session.current.name), ("H",), "pause-circle-outline"),
                Command(
                    "Open", lambda: self.open(session.current.name), ("Return",), "pencil-outline", tip="In Annotate."
                ),
                None,
                Command("Previous page", self.previous_page, ("P",), "chevron-left"),
                Command("Next page", self.next_page, ("N",), "chevron-right"),
            ]
        )
        self.setLayout(column(toolbar, self.grid, spacing=0))
        self.setFocusProxy(self.grid)
        self.page_size = choice(PAGE_SIZES)
        self.page_size.setCurrentText("20")
        self.page_size.setCurrentText(str(preferences().value("sheet_size")))
        self.summary, self._about = label(), label(role="faint")
        self._close_up = EyeView()
        self._close_up.setFixedHeight(250)
        doubt = f"The figure on a tile is the segmenter's confidence, 0 to 1. Under {DOUBTFUL}, it starts held back."
        self.inspector = panel(
            column(
                label("This page", "heading"),
                self.summary,
                form({"Images a page": self.page_size}),
                label(doubt, "faint"),
                label("This image", "heading"),
                self._close_up,
                self._about,
                None,
                margin=10,
            )
        )
        self.set_hint(
            "Space accepts the page  ·  Click holds one back  ·  Double-click opens it  ·  N, P turn the page"
        )
        self.grid.clicked.connect(self.toggle)
        self.grid.opened.connect(self.open)
        self.page_size.currentTextChanged.connect(self._resize_page)
        session.model.edited.connect(self._edited)
        session.model.items_changed.connect(self._forget_page)
        session.model.reloaded.connect(self._start_again)
        session.navigation.order_changed.connect(self._forget_page)

    def activated(self) -> None:
        if self.session.current.name not in self.grid.names:
            self._lay_out_page()
        self._load()
        self._close_up.bind(self.session.current)
        before, self.grid.current = self.grid.current, self.session.current.name
        self.grid.refresh(before)
        self.grid.refresh(self.grid.current)
        self._describe()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, columns, names = Qt.Key, self.grid.columns, self.grid.names
        steps: dict[int, int] = {key.Key_Left: -1, key.Key_Right: 1, key.Key_Up: -columns, key.Key_Down: columns}
        if event.key() not in steps or not names:
            super().keyPressEvent(event)
            return
        place = names.index(self.grid.current) + steps[event.key()] if self.grid.current in names else 0
        if 0 <= place < len(names):
            self.session.navigation.select(names[place])

    # Pages

    def _to_do_around(self, name: str) -> tuple[list[str], list[str]]:
        """The images still to do before this one, and from it on."""
        order, statuses = self.session.navigation.order, self.session.model.statuses
        place = order.index(name) if name in order else 0
        before, after = (
            [each for each in part if statuses.get(each) in TO_DO] for part in (order[:place], order[place:])
        )
        return before, after

    def _lay_out_page(self) -> None:
        size = self.grid.capacity = int(self.page_size.currentText())
        before, after = self._to_do_around(self.session.current.name)
        coming = after or before
        self.grid.names, self._next = coming[:size], coming[size : 2 * size]
        self.grid.message = "" if coming else ALL_DONE
        self.grid.update()

    def _forget_page(self) -> None:
        self.grid.names = []
        if self.isVisible():
            self.activated()

    def _resize_page(self, size: str) -> None:
        preferences().setValue("sheet_size", size)
        self._forget_page()

    def _start_again(self) -> None:
        self._drop(set(self._wanted))
        self._forget_page()

    def _turn_to(self, name: str) -> None:
        self.grid.names = []
        self.session.navigation.select(name)
        self.activated()

    def _after_page(self) -> str | None:
        names, order = set(self.grid.names), self.session.navigation.order
        last = next((name for name in reversed(order) if name in names), "")
        return next((name for name in self._to_do_around(last)[1] if name != last), None)

    def _first_to_do(self) -> str:
        return next(iter(self._to_do_around("")[1]), self.session.current.name)

    def next_page(self) -> None:
        """After the last comes the first, with what was held back."""
        self._turn_to(self._after_page() or self._first_to_do())

    def previous_page(self) -> None:
        if before := self._to_do_around(self.grid.names[0] if self.grid.names else "")[0]:
            self._turn_to(before[-self.grid.capacity :][0])

    # Tiles

    def _drop(self, names: set[str]) -> None:
        self._wanted -= names
        for name in names:
            self.session.workers.background.forget(("tile", name))
            self.grid.tiles.pop(name, None)

    def _load(self) -> None:
        session, wanted = self.session, [*self.grid.names, *self._next]
        self._drop(self._wanted - set(wanted))
        dataset = session.model.dataset()
        segmenter_only = replace(dataset, layers=())

        def make(image: ImageRef) -> Tile:
            return make_tile(segmenter_only, image, session.model.first_entry(image.name, dataset.layers))

        for name in wanted:
            if name not in self._wanted:
                self._wanted.add(name)
                task = partial(make, session.model.images[name])
                session.workers.background.run(task, partial(self._show_tile, name), key=("tile", name))

    def _show_tile(self, name: str, tile: Tile) -> None:
        self.grid.tiles[name] = tile
        if tile.is_doubtful and name not in self._judged:
            self.grid.held.add(name)
        self.grid.refresh(name)
        self._describe()

    def _edited(self, edit: Edit) -> None:
        self._drop({change.image for change in edit.changes if isinstance(change, EntryChange)})
        if self.isVisible():
            self._load()
            self._describe()
            self.grid.update()

    def _acceptable(self) -> dict[str, Entry]:
        tiles = {name: self.grid.tiles.get(name) for name in self.grid.names}
        left_out = self.grid.held | self.grid.done
        return {
            name: tile.entry
            for name, tile in tiles.items()
            if tile and tile.entry and not tile.problem and name not in left_out
        }

    def _describe(self) -> None:
        names, current = self.grid.names, self.session.current.name
        self.grid.done = {name for name in names if self.session.model.statuses.get(name) not in TO_DO}
        ready, waiting = (
            len(self._acceptable()),
            sum(name not in self.grid.tiles for name in set(names) - self.grid.done),
        )
        held = len(names) - len(self.grid.done) - ready - waiting
        counts = {"held back": held, "done": len(self.grid.done), "loading": waiting}
        self.summary.setText(", ".join([f"{ready} to accept", *(f"{n} {what}" for what, n in counts.items() if n)]))
        tile = self.grid.tiles.get(current)
        self._about.setText(f"{current}\n{tile.problem if tile else ''}")

    # Judging

    def toggle(self, name: str) -> None:
        self._judged.add(name)
        self.grid.held ^= {name}
        self.session.navigation.select(name)
        self.grid.refresh(name)
        self._describe()

    def open(self, name: str) -> None:
        """What is worth opening stays held back, until it is accepted there or released here."""
        self._judged.add(name)
        self.grid.held.add(name)
        self.session.navigation.select(name)
        self.session.requests.open_workspace("annotate")

    def accept_page(self) -> None:
        session = self.session
        if any(name not in self.grid.tiles for name in set(self.grid.names) - self.grid.done):
            session.said.emit("The page is still loading; nothing is accepted unseen.")
            return
        changes = tuple(
            EntryChange(
                name,
                session.model.layer,
                session.model.entry(name, session.model.layer),
                Entry(
                    "edited" if session.model.statuses.get(name) == "draft" else "accepted",
                    entry.segmentation,
                    entry.origin,
                    entry.assisted,
                ),
            )
            for name, entry in self._acceptable().items()
        )
        following = self._after_page()  # first, because a filter may take accepted images off the list
        session.model.commit(Edit(f"Accept {len(changes)} images", changes))
        self._turn_to(following or self._first_to_do())
        session.said.emit(f"Accepted {len(changes)} images. Ctrl+Z takes them back.")
