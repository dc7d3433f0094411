"""The contact sheet: many eyes at once, to accept a page of proposals or to review finished work."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent

from irisstudio.core.segmentation import DOUBTFUL
from irisstudio.core.support.words import counted
from irisstudio.gui.commands import Command
from irisstudio.gui.model.project_model import TO_DO
from irisstudio.gui.model.session import Session
from irisstudio.gui.preferences import preferences
from irisstudio.gui.widgets.basic import choice, column, form, label, panel
from irisstudio.gui.workspaces.base import Workspace
from irisstudio.gui.workspaces.contact_sheet.grid import CloseUp, Grid
from irisstudio.gui.workspaces.contact_sheet.pages import SheetPages, Which
from irisstudio.gui.workspaces.contact_sheet.thumbnails import Thumbnail, make_thumbnail
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.workflows.datasets.further_eyes import found_eyes

PAGE_SIZES = ("6", "12", "20", "30", "42")
USUAL_PAGE_SIZE = "20"
WHICH_NAMES: dict[Which, str] = {"to_do": "To do", "finished": "Finished", "all": "All"}
WHEN_EMPTY: dict[Which, str] = {
    "to_do": "No listed image is left to do.\nChoose Finished, on the right, to review your work.",
    "finished": "No listed image is finished yet.",
    "all": "No image is listed.",
}
OWN_ADVICE = (
    f"The number beside a name is the segmenter's confidence. Those under {DOUBTFUL} start held back, as do drafts. "
    "A finished image that you hold back becomes a draft, to do again."
)
OTHER_ADVICE = "Accepting copies this layer's outlines into yours, for the images that you have not begun."
HINT = "Space accepts the page  ·  Click holds one back  ·  Double-click opens it  ·  N, P turn the page"


class ContactSheet(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.grid = Grid(session.model)
        self._next_page: list[str] = []
        self._wanted: set[str] = set()
        """The images of this page and the next, whose thumbnails are made or being made."""
        self._judged: set[str] = set()
        """Those that the user has held back or released, which doubt no longer decides."""
        self._in_layer: frozenset[str] | None = None
        """The images that the chosen layer has, unless that is the person's own."""
        self.setLayout(column(self.set_commands(self._commands()), self.grid, spacing=0))
        self.setFocusProxy(self.grid)
        self._make_inspector()
        self.set_hint(HINT)
        self.grid.clicked.connect(self.toggle)
        self.grid.opened.connect(self.open)
        session.model.edited.connect(self._follow_edit)
        session.model.items_changed.connect(self._refill_page)
        session.model.reloaded.connect(self._start_again)
        session.model.layers_changed.connect(self._start_again)
        session.navigation.order_changed.connect(self._forget_page)

    def _commands(self) -> list[Command | None]:
        accept = "Make ground truth of all that are not held back, and turn the page."
        return [
            Command("Accept the page", self.accept_page, ("Space",), "check-all", tip=accept, repeats=False),
            Command("Hold back", lambda: self.toggle(self.session.current.name), ("H",), "pause-circle-outline"),
            Command("Open in Annotate", lambda: self.open(self.session.current.name), ("Return",), "pencil-outline"),
            None,
            Command("Previous page", self.previous_page, ("P",), "chevron-left"),
            Command("Next page", self.next_page, ("N",), "chevron-right"),
        ]

    def _make_inspector(self) -> None:
        self.which = choice()
        self.which.setToolTip("By how far each image is in your own layer")
        for which, name in WHICH_NAMES.items():
            self.which.addItem(name, which)
        self.layer = choice()
        self.layer.setToolTip("Whose outlines are shown")
        self.page_size = choice(PAGE_SIZES)
        self.page_size.setCurrentText(USUAL_PAGE_SIZE)
        self.page_size.setCurrentText(str(preferences().value("sheet_size")))
        for chooser in (self.which, self.layer, self.page_size):
            chooser.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.which.activated.connect(self._choose_which)
        self.layer.activated.connect(self._choose_layer)
        self.page_size.currentTextChanged.connect(self._resize_page)
        self._place = label(role="heading")
        self.summary = label()
        self._advice = label(role="faint")
        self._about = label(role="faint")
        self._close_up = CloseUp(self.session.model)
        choices = form({"Images": self.which, "Layer": self.layer, "On a page": self.page_size})
        heading = label("The selected image", "heading")
        self.inspector = panel(
            column(
                self._place, self.summary, choices, self._advice, heading, self._close_up, self._about, None, margin=10
            )
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._list_layers()

    def activated(self) -> None:
        current = self.session.current.name
        if current not in self.grid.names:
            self._lay_out_page(current)
        self._load()
        self.grid.refresh(self.grid.current)
        self.grid.current = current
        self.grid.refresh(current)
        self._describe()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        names = self.grid.names
        columns = self.grid.columns
        steps: dict[int, int] = {
            Qt.Key.Key_Left: -1,
            Qt.Key.Key_Right: 1,
            Qt.Key.Key_Up: -columns,
            Qt.Key.Key_Down: columns,
        }
        if event.key() not in steps or not names:
            super().keyPressEvent(event)
            return
        place = names.index(self.grid.current) + steps[event.key()] if self.grid.current in names else 0
        if 0 <= place < len(names):
            self.session.navigation.select(names[place])

    # What is reviewed

    @property
    def _other_layer(self) -> str | None:
        layer: str | None = self.layer.currentData()
        return layer

    def _list_layers(self) -> None:
        model = self.session.model
        chosen = self._other_layer
        self.layer.clear()
        self.layer.addItem("Yours, or else proposals", None)
        for layer in model.layers.kinds():
            if layer != model.layer:
                self.layer.addItem(layer, layer)
        self.layer.setCurrentIndex(max(self.layer.findData(chosen), 0))

    def _start_again(self) -> None:
        self._list_layers()
        layer = self._other_layer
        self._in_layer = None if layer is None else frozenset(self.session.model.layers.statuses(layer))
        self._drop(set(self._wanted))
        self.grid.held &= self._judged
        self._forget_page()

    def _choose_layer(self) -> None:
        self._judged.clear()
        self._start_again()

    def _choose_which(self) -> None:
        self._turn_to(self._pages.first())

    # Pages

    @property
    def _pages(self) -> SheetPages:
        return SheetPages(self.session, int(self.page_size.currentText()), self.which.currentData(), self._in_layer)

    def _lay_out_page(self, start: str) -> None:
        pages = self._pages
        self.grid.capacity = pages.size
        self.grid.names, self._next_page = pages.starting_at(start)
        self._place.setText(pages.place_of(self.grid.names))
        self.grid.message = "" if self.grid.names else WHEN_EMPTY[pages.which]
        self.grid.update()

    def _forget_page(self) -> None:
        self.grid.names = []
        if self.isVisible():
            self.activated()

    def _refill_page(self) -> None:
        """Lay the page out again from the same first image, after an eye was added or removed."""
        if not (self.isVisible() and self.grid.names):
            self._forget_page()
            return
        self._lay_out_page(self.grid.names[0])
        self._load()
        self._describe()

    def _resize_page(self, size: str) -> None:
        preferences().setValue("sheet_size", size)
        self._forget_page()

    def _turn_to(self, name: str | None) -> None:
        self.grid.names = []
        if name:
            self.session.navigation.select(name)
        self.activated()

    def next_page(self) -> None:
        """Turn the page. After the last comes the first, with what was held back."""
        self._turn_to(self._pages.start_after(self.grid.names) or self._pages.first())

    def previous_page(self) -> None:
        if start := self._pages.start_before(self.grid.names):
            self._turn_to(start)

    # Thumbnails

    def _drop(self, names: set[str]) -> None:
        self._wanted -= names
        for name in names:
            self.session.workers.background.forget((self, name))
            self.grid.thumbnails.pop(name, None)

    def _load(self) -> None:
        model = self.session.model
        wanted = [*self.grid.names, *self._next_page]
        self._drop(self._wanted - set(wanted))
        sources = model.sources()
        if layer := self._other_layer:
            sources = replace(sources, layers=(layer,), segmenter=None)
        for name in wanted:
            if name not in self._wanted:
                self._wanted.add(name)
                task = partial(make_thumbnail, model, sources, model.images[name])
                self.session.workers.background.run(task, partial(self._show_thumbnail, name), key=(self, name))

    def _show_thumbnail(self, name: str, thumbnail: Thumbnail) -> None:
        self.grid.thumbnails[name] = thumbnail
        is_to_do = self.session.model.statuses.get(name) in TO_DO
        if is_to_do and (thumbnail.is_doubtful or thumbnail.is_draft) and name not in self._judged:
            self.grid.held.add(name)
        self.grid.refresh(name)
        self._describe()
        model = self.session.model
        if name in model.images and (further := found_eyes(thumbnail.eyes, model.images)).changes:
            model.apply(further)

    def _follow_edit(self, edit: Edit) -> None:
        """Load and judge afresh the images that an edit changed."""
        changed = {change.image for change in edit.changes if isinstance(change, EntryChange)}
        self._drop(changed)
        self._judged -= changed
        self.grid.held -= changed
        if self.isVisible():
            self._load()
            self._describe()
            self.grid.update()

    def _loading(self) -> list[str]:
        return [name for name in self.grid.names if name not in self.grid.thumbnails]

    def _describe(self) -> None:
        grid = self.grid
        grid.done = {name for name in grid.names if self.session.model.statuses.get(name) not in TO_DO}
        ready = len(self._acceptable())
        done = grid.done - grid.held
        loading = len(set(self._loading()) - done)
        held = len(grid.names) - ready - len(done) - loading
        counts = {"to accept": ready, "held back": held, "done": len(done), "loading": loading}
        phrases = [f"{count} {what}" for what, count in counts.items() if count]
        self.summary.setText(", ".join(phrases) or "No images")
        self._advice.setText(OTHER_ADVICE if self._other_layer else OWN_ADVICE)
        thumbnail = grid.thumbnails.get(grid.current)
        self._close_up.show_thumbnail(thumbnail)
        self._about.setText(f"{grid.current}\n{thumbnail.problem}" if thumbnail else "")

    # Judging

    def toggle(self, name: str) -> None:
        self._judged.add(name)
        self.grid.held ^= {name}
        self.session.navigation.select(name)
        self.grid.refresh(name)
        self._describe()

    def open(self, name: str) -> None:
        """Open an image in Annotate. If unfinished, it stays held back until it is changed there or released here."""
        self._judged.add(name)
        if name in self.grid.done:
            self.grid.held.discard(name)
        else:
            self.grid.held.add(name)
        self.session.navigation.select(name)
        self.session.requests.open_workspace("annotate")

    def _acceptable(self) -> dict[str, Entry]:
        """The entries that accepting the page would store. Another layer's never replaces the person's own work."""
        left_out = self.grid.held | self.grid.done
        statuses = self.session.model.statuses
        layer = self._other_layer
        acceptable = {}
        for name in self.grid.names:
            thumbnail = self.grid.thumbnails.get(name)
            if thumbnail is None or thumbnail.entry is None or thumbnail.problem or name in left_out:
                continue
            if layer is None and name in statuses:
                acceptable[name] = thumbnail.entry.confirm()
            elif name not in statuses:
                entry = thumbnail.entry.taken_from(layer) if layer else thumbnail.entry
                acceptable[name] = Entry("accepted", entry.segmentation, entry.origin, entry.assisted)
        return acceptable

    def _to_do_again(self) -> dict[str, Entry]:
        """The person's finished images that they hold back. What was confirmed is still exported meanwhile."""
        if self._other_layer:
            return {}
        names = [name for name in self.grid.names if name in self.grid.done and name in self.grid.held]
        entries = {name: self.grid.thumbnails[name].entry for name in names}
        return {
            name: Entry("draft", each.segmentation, each.origin, each.assisted)
            for name, each in entries.items()
            if each
        }

    def accept_page(self) -> None:
        """Accept the page's images that are not held back, and reopen the finished ones that are."""
        model = self.session.model
        if set(self._loading()) - (self.grid.done - self.grid.held):
            self.session.said.emit("The page is still loading; nothing is accepted unseen.")
            return
        accepted = self._acceptable()
        again = self._to_do_again()
        changes = tuple(
            EntryChange(name, model.layer, model.layers.entry(name, model.layer), entry)
            for name, entry in (accepted | again).items()
        )
        following = self._pages.start_after(self.grid.names)  # first, since a filter may drop what is accepted
        model.commit(Edit(f"Accept a page of {counted(len(self.grid.names), 'image')}", changes))
        self._turn_to(following or self._pages.first())
        told = [f"Accepted {counted(len(accepted), 'image')}."] if accepted else []
        if again:
            told.append(f"{counted(len(again), 'finished image is', 'finished images are')} to do again.")
        if told:
            self.session.said.emit(" ".join(told))
