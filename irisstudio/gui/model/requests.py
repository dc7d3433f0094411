"""How one workspace sends the user to another, without knowing it."""

from dataclasses import dataclass
from typing import Literal

from PySide6.QtCore import QObject, Signal

from irisstudio.gui.model.systems import EvaluatedSystem, SystemChoice

WorkspaceId = Literal["annotate", "texture", "match", "evaluate", "contact_sheet", "compare"]


@dataclass(frozen=True)
class PairRequest:
    a: str
    b: str
    choice: SystemChoice | None = None
    """The matcher and the settings to show the pair with; None leaves those as they are."""
    system: EvaluatedSystem | None = None
    """The rest of what gave the score that the user clicked on, so that Match shows the same one."""


class Requests(QObject):
    workspace_requested = Signal(str)
    pair_requested = Signal(object)

    def open_workspace(self, workspace: WorkspaceId) -> None:
        self.workspace_requested.emit(workspace)

    def open_pair(
        self, a: str, b: str, choice: SystemChoice | None = None, system: EvaluatedSystem | None = None
    ) -> None:
        """Show two images in the Match workspace."""
        self.pair_requested.emit(PairRequest(a, b, choice, system))
