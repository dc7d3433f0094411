"""Annotations into a project from other tools' files."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats import circles_csv, masks
from irisstudio.formats.annotations import Annotations
from irisstudio.formats.listing import Listing
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project

READERS: dict[str, Callable[[Path, Listing], Annotations]] = {"csv": circles_csv.read, "masks": masks.read}


@dataclass(frozen=True)
class Import:
    edit: Edit
    unpaired: list[str]


def import_annotations(
    project: Project, source: str | Path, format: str, layer: str, *, overwrite: bool = False
) -> Import:
    """Read all of `source` into a layer, or none of it."""
    if format not in READERS:
        raise IrisError(f"There is no format named '{format}'; choose from {', '.join(READERS)}.")
    annotations = READERS[format](Path(source), project.listing())
    if not annotations.found:
        raise IrisError(f"Nothing in {source} names an image of this project.")
    changes = []
    for name, found in annotations.found.items():
        before = project.entry(name, layer)
        if before and not overwrite:
            raise IrisError(f"The layer {layer} already has {name}; choose another layer or pass --overwrite.")
        entry = Entry("proposed" if name in annotations.proposed else "accepted", found, Path(source).name)
        changes.append(EntryChange(name, layer, before, entry, "import"))
    edit = Edit(f"Import {Path(source).name}", tuple(changes))
    project.apply(edit)
    return Import(edit, annotations.unpaired)
