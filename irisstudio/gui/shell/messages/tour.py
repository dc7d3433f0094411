"""The demo's note in each workspace, on what to try there."""

from dataclasses import dataclass
from functools import partial

from irisstudio.gui.commands import in_native_keys
from irisstudio.gui.model.session import Session
from irisstudio.gui.shell.messages.banners import Banner
from irisstudio.workflows import demo


@dataclass(frozen=True)
class Suggestion:
    text: str
    button: str = ""
    images: tuple[str, ...] = ()
    """What the button shows: one image, or a pair in Match."""


NOTES = {
    "annotate": Suggestion(
        "Space accepts a good outline. The next two are wrong on purpose: click where the edge should be.",
        "Show one",
        (demo.NEEDS_A_CLICK,),
    ),
    "texture": Suggestion(
        "Some eyes wear a lens with printed dots. Press 5 and drag over the dots, then 1 and drag over clear iris, on "
        "three of them. Y then tests whether that helped matching.",
        "Show one",
        demo.WEARING_A_LENS[:1],
    ),
    "match": Suggestion(
        "Five images of 002-L fail to match its first, each for its own reason. M shows the next; T tries a remedy.",
        "Show the first",
        demo.FAILING_PAIR,
    ),
    "evaluate": Suggestion("F5 gives the error rates, and a click on a worst pair opens it. F6 finds the wrong label."),
    "contact_sheet": Suggestion(
        "Click the images that look wrong to hold them back, and press Space to accept the rest."
    ),
    "compare": Suggestion(
        "Compare the layer truth with the simulated annotator's, worst image first. 1, 2 or 3 settles an image."
    ),
}


class TourNote(Banner):
    """It stays away from a workspace once it is dismissed there."""

    def __init__(self, session: Session) -> None:
        super().__init__(is_problem=False)
        self._session = session
        self._notes = dict(NOTES)
        self._workspace_id = ""
        self.dismissed.connect(lambda: self._notes.pop(self._workspace_id, None))

    def follow(self, workspace_id: str) -> None:
        """Show the note for the workspace that has come to the front, if it still has one."""
        self._workspace_id = workspace_id
        if note := self._notes.get(workspace_id):
            self.offer(in_native_keys(note.text), note.button, partial(self._show, note.images))
        else:
            self.hide()

    def _show(self, images: tuple[str, ...]) -> None:
        if len(images) == 2:
            self._session.requests.open_pair(images[0], images[1])
        else:
            self._session.navigation.select(images[0])
