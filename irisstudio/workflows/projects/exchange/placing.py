"""Which item each imported eye belongs to. On a page with several eyes, its place in the frame decides."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from irisstudio.formats.annotations.shared.incoming import Incoming, Reading
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.records import Change, ItemChange
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.items import disc_of, further_item, placed, same_eye, whereabouts


def place_eyes(project: Project, eyes: Sequence[Incoming], reading: Reading) -> tuple[list[Incoming], list[Change]]:
    """The eyes, each with an item of its own, and the changes that add or place those items."""
    by_page: defaultdict[tuple[str, int], list[Incoming]] = defaultdict(list)
    for eye in eyes:
        by_page[eye.image.path, eye.image.page].append(eye)

    settled: list[Incoming] = []
    changes: list[Change] = []
    for (path, page), on_page in by_page.items():
        items = [item for item in reading.items_by_file[path] if item.page == page]
        if [eye.image for eye in on_page] == items and len(items) == 1 and items[0].place is None:
            settled += on_page
            continue
        for eye, item in _items_for(project, on_page, items, reading):
            before = next((each for each in items if each.name == item.name), None)
            if item != before:
                changes.append(ItemChange(item.name, before, item))
            settled.append(replace(eye, image=item))
    return settled, changes


def _items_for(
    project: Project, eyes: Sequence[Incoming], items: Sequence[ImageRef], reading: Reading
) -> list[tuple[Incoming, ImageRef]]:
    """Pair each imported eye with an item of its page.

    An eye goes to the item that is known to lie there; else to its namesake, if that has no place; else is new.
    """
    known = [whereabouts(item, project) for item in items]
    unplaced = {item.name: item for item, disc in zip(items, known, strict=True) if disc is None}
    of_file = reading.items_by_file[items[0].path]
    taken = {item.number for item in (*of_file, *project.items_of(items[0].path, removed=True))}
    pages = reading.page_count(items[0].path)

    chosen: dict[str, tuple[Incoming, ImageRef]] = {}
    for eye in eyes:
        disc = disc_of(eye.segmentation)
        position = same_eye(disc, known) if disc else None
        if position is not None:
            item = items[position]
        elif eye.image.name in unplaced:
            item = unplaced.pop(eye.image.name)
        elif eye.image.number not in taken:
            item = eye.image
        else:
            item = further_item(items[0], items[0].page, pages, taken)
        taken.add(item.number)
        if item.name in chosen:
            reading.refused[eye.image.name] = f"It is a second annotation of the eye of {item.name}."
        else:
            chosen[item.name] = eye, placed(item, disc)
    return list(chosen.values())
