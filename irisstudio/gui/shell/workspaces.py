"""The table of workspaces. Each is imported when it is first needed."""

import pkgutil
from dataclasses import dataclass

from irisstudio.gui.workspaces.base import Workspace


@dataclass(frozen=True)
class Tab:
    title: str
    class_name: str
    """In the module `workspace` of the folder that has the tab's id for its name."""
    manual_page: str
    is_open_when_blind: bool = False


WORKSPACES = {
    "annotate": Tab("Annotate", "AnnotateWorkspace", "annotating.md", is_open_when_blind=True),
    "texture": Tab("Texture", "TextureWorkspace", "texture.md", is_open_when_blind=True),
    "match": Tab("Match", "MatchWorkspace", "matching.md"),
    "evaluate": Tab("Evaluate", "EvaluateWorkspace", "evaluating.md"),
    "contact_sheet": Tab("Contact sheet", "ContactSheet", "annotating.md#accept-a-page-at-a-time"),
    "compare": Tab("Compare", "CompareWorkspace", "campaigns.md"),
}


def load_workspace(workspace_id: str) -> type[Workspace]:
    module = f"irisstudio.gui.workspaces.{workspace_id}.workspace"
    found: type[Workspace] = pkgutil.resolve_name(f"{module}:{WORKSPACES[workspace_id].class_name}")
    return found
