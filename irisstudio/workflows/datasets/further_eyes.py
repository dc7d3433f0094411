"""Pages that show more than one eye: which eye is which item, and the edits that add and remove one."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from irisstudio.core.arrays import Array
from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse, Point
from irisstudio.core.segment import Segmenter
from irisstudio.core.segment.proposals import NO_FURTHER_EYE, find_eyes, propose_near
from irisstudio.core.segmentation import Failure, Segmentation
from irisstudio.formats.images import pages_in
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.records import Edit, ItemChange
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.items import (
    disc_of,
    further_item,
    is_plain,
    items_of_page,
    placed,
    same_eye,
    whereabouts,
)


def segment_page(
    segmenter: Segmenter, pixels: Array, wanted: Sequence[ImageRef], file: Path, project: Project | None = None
) -> list[tuple[ImageRef, Segmentation | Failure]]:
    """The eye of each `wanted` item of one page, and then a new item for each eye that is no item's.

    If the page shows more than one eye, the items come back with their places.
    """
    first = wanted[0]
    found = find_eyes(segmenter, pixels)
    eyes = [] if isinstance(found, Failure) else found
    if len(wanted) == 1 and is_plain(first) and len(eyes) <= 1:
        return [(first, found if isinstance(found, Failure) else eyes[0])]
    pages = pages_in(file)
    stored = items_of_page(project, first) if project else []
    items = {item.name: item for item in [*stored, *wanted]}
    discs = {name: whereabouts(item, project) for name, item in items.items()}
    owned, spare = _share_out(eyes, items, discs, pages)
    results: list[tuple[ImageRef, Segmentation | Failure]] = []
    for item in wanted:
        if eye := owned.get(item.name):
            results.append((placed(item, disc_of(eye)), eye))
        elif disc := discs[item.name]:
            results.append((placed(item, disc), propose_near(segmenter, pixels, (disc.x, disc.y))))
        else:
            results.append((item, found if isinstance(found, Failure) else NO_FURTHER_EYE))
    taken = {item.number for item in items.values()}
    if first.page + 1 not in taken:  # a list that names only a further eye wants no others
        return results
    for eye in spare:
        item = placed(further_item(first, first.page, pages, taken), disc_of(eye))
        taken.add(item.number)
        results.append((item, eye))
    return results


def _share_out(
    eyes: Sequence[Segmentation], items: Mapping[str, ImageRef], discs: Mapping[str, Ellipse | None], pages: int
) -> tuple[dict[str, Segmentation], list[Segmentation]]:
    """Each item's eye, by its name, and the eyes that are left. An item's place decides, and else its number."""
    free = dict(enumerate(eyes))
    owned = {}
    for name, disc in discs.items():
        position = same_eye(disc, map(disc_of, free.values())) if disc else None
        if position is not None:
            owned[name] = free.pop(list(free)[position])
    for name, item in items.items():
        rank = (item.number - 1) // pages  # which eye of its page it is, from 0
        later = [position for position in free if position >= rank]
        if discs[name] is None and later:
            owned[name] = free.pop(later[0])
    return owned, list(free.values())


def found_eyes(items: Iterable[ImageRef], known: Mapping[str, ImageRef]) -> Edit:
    """The edit that gives a project, whose items are `known`, those of these that are new or newly placed."""
    changes = []
    for item in items:
        before = known.get(item.name)
        if item.place and not (before and before.place):
            changes.append(ItemChange(item.name, before, item))
    return Edit("Add the eyes found", tuple(changes))


def adding_eye(
    project: Project, image: ImageRef, shown: Segmentation | None, point: Point, known: Mapping[str, ImageRef]
) -> Edit:
    """The edit that makes the eye at a point an item; its last change holds that item. A removed eye comes back.

    `shown` is `image`'s own eye, and `known` holds the project's items by name.
    """
    present = [item for item in known.values() if (item.path, item.page) == (image.path, image.page)]
    removed = [item for item in items_of_page(project, image) if item.name not in known]
    own_disc = disc_of(shown) if shown else None
    candidates = [*present, *removed]
    discs = [own_disc if own_disc and item.name == image.name else whereabouts(item, project) for item in candidates]
    position = same_eye(Ellipse.circle(*point, 0), discs)
    if position is not None and position < len(present):
        raise IrisError(f"That eye is {present[position].name} already.")
    if position is None:
        taken = {item.number for item in candidates}
        added = further_item(image, image.page, pages_in(project.root / image.path), taken)
    else:
        added = candidates[position]
    items = placed(image, own_disc), placed(added, Ellipse.circle(*point, 0))
    return Edit("Add an eye", found_eyes(items, known).changes)


def removing_eye(image: ImageRef, known: Mapping[str, ImageRef]) -> Edit:
    """The edit that takes an item out of the project. Its history is kept, and the segmenter does not add it again."""
    if not any(item.path == image.path and item.name != image.name for item in known.values()):
        raise IrisError("This is the file's only eye; mark it unusable instead.")
    return Edit("Remove an eye", (ItemChange(image.name, image, None),))
