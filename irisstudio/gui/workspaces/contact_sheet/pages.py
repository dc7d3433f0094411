"""Which images the contact sheet goes through, and how they fall into pages."""

from dataclasses import dataclass
from typing import Literal

from irisstudio.gui.model.project_model import TO_DO
from irisstudio.gui.model.session import Session

Which = Literal["to_do", "finished", "all"]


@dataclass(frozen=True)
class SheetPages:
    """The listed images that pass the sheet's choices, in the list's order. A page may start at any of them."""

    session: Session
    size: int
    which: Which = "to_do"
    """By the status in the person's own layer."""
    among: frozenset[str] | None = None
    """The images that the layer under review has; None for the person's own."""

    def _passes(self, name: str) -> bool:
        if self.among is not None and name not in self.among:
            return False
        is_to_do = self.session.model.statuses.get(name) in TO_DO
        return self.which == "all" or is_to_do == (self.which == "to_do")

    def _split_at(self, name: str) -> tuple[list[str], list[str]]:
        """The images before this one, and those from it on."""
        order = self.session.navigation.order
        place = order.index(name) if name in order else 0
        return list(filter(self._passes, order[:place])), list(filter(self._passes, order[place:]))

    def starting_at(self, name: str) -> tuple[list[str], list[str]]:
        """A page and the one after it. Past the end, they start again from the top."""
        before, after = self._split_at(name)
        coming = after or before
        return coming[: self.size], coming[self.size : 2 * self.size]

    def start_after(self, page: list[str]) -> str | None:
        """Where the next page starts, if there is one."""
        shown = set(page)
        last = next((name for name in reversed(self.session.navigation.order) if name in shown), "")
        return next((name for name in self._split_at(last)[1] if name != last), None)

    def start_before(self, page: list[str]) -> str | None:
        before, _ = self._split_at(page[0] if page else "")
        return before[-self.size :][0] if before else None

    def place_of(self, page: list[str]) -> str:
        if not page:
            return ""
        before, after = self._split_at(page[0])
        return f"Images {len(before) + 1:,} to {len(before) + len(page):,} of {len(before) + len(after):,}"

    def first(self) -> str | None:
        return next(filter(self._passes, self.session.navigation.order), None)
