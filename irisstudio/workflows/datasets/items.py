"""Items: each eye on each page of a file.

Of a file with n pages, the first eyes of the pages are the items 1 to n, their second eyes n + 1 to 2n, and so on.
So an item's number tells its page, and two projects that find the same eye give it the same name.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation
from irisstudio.formats.images import PAGED_ENDINGS, pages_in
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.formats.names import item_name, split_item
from irisstudio.formats.outputs import check_free, paths_under
from irisstudio.project.store import Project

SMALLEST_REACH = 10.0  # pixels: two places this near are one eye, whatever its size


def with_pages(listing: Listing) -> Listing:
    """The listing with an item for every page.

    A list that names some of a file's further items gets just those. A folder's own list labels items, and hides none.
    """
    further: defaultdict[str, dict[int, ImageRef]] = defaultdict(dict)
    for image in listing.images:
        if image.number > 1:
            further[image.path][image.number] = image
    images = []
    for image in listing.images:
        pages = pages_in(listing.root / image.path) if image.path.lower().endswith(PAGED_ENDINGS) else 1
        if pages == 1:
            images.append(image)
        elif listing.is_list and image.path in further:
            images.append(_on_its_page(image, pages))
        elif image.number == 1:
            later_pages = {page + 1: _item(image, page + 1, page) for page in range(1, pages)}
            items = later_pages | further.get(image.path, {})
            images += [image, *(_on_its_page(items[number], pages) for number in sorted(items))]
    return replace(listing, images=images)


def _on_its_page(image: ImageRef, pages: int) -> ImageRef:
    return replace(image, page=(image.number - 1) % pages)


def is_plain(image: ImageRef) -> bool:
    """Whether an item is simply its page's first eye, with no other eye known beside it."""
    return image.place is None and image.number == image.page + 1


def further_item(sibling: ImageRef, page: int, pages: int, taken: Collection[int]) -> ImageRef:
    """A new item on a page of `sibling`'s file, under the first of that page's numbers that is not `taken`."""
    number = next(number for number in count(page + 1, pages) if number not in taken)
    return _item(sibling, number, page)


def _item(sibling: ImageRef, number: int, page: int) -> ImageRef:
    """A new item of `sibling`'s file. It gets the file's columns, but not the label, which names one eye."""
    file = sibling.name if sibling.number == 1 else split_item(sibling.name)[0]
    return ImageRef(item_name(file, number), sibling.path, columns=sibling.columns, page=page)


class ItemFiles:
    """An output file for each item under a folder, also for the eyes that are found only during the work."""

    def __init__(self, folder: Path, suffix: str, listing: Listing, overwrite: bool) -> None:
        """It refuses at once if a listed item's file is taken."""
        self._folder = folder
        self._suffix = suffix
        self._overwrite = overwrite
        self._paths = paths_under(folder, (image.name for image in listing.images), suffix)
        check_free(self._paths.values(), overwrite, listing)
        self._earlier = {name: path.stat() for name, path in self._paths.items() if overwrite and path.exists()}
        # Only a file that is named like a further item can clash with one.
        self._lookalikes = replace(listing, images=[image for image in listing.images if "#" in image.path])

    def path_of(self, image: ImageRef) -> Path:
        if image.name in self._paths:
            return self._paths[image.name]
        rivals = [each.name for each in self._lookalikes.images]
        path = paths_under(self._folder, [*rivals, image.name], self._suffix)[image.name]
        check_free([path], self._overwrite, self._lookalikes)
        return path

    def withdraw(self, image: ImageRef) -> None:
        """Remove the file that was to be overwritten for an item that failed, lest it pass for this run's."""
        earlier = self._earlier.get(image.name)
        with suppress(OSError):
            if earlier and self._paths[image.name].stat().st_mtime_ns == earlier.st_mtime_ns:
                self._paths[image.name].unlink()


# Where an eye is


def disc_of(found: Segmentation) -> Ellipse | None:
    """A circle that stands for an iris: its limbus, or else what its mask or its pupil spans."""
    if found.limbus:
        return Ellipse.circle(found.limbus.x, found.limbus.y, found.limbus.radius)
    if found.base and found.base.values.size:
        height, width = found.base.values.shape
        return Ellipse.circle(found.base.left + width / 2, found.base.top + height / 2, max(width, height) / 2)
    return Ellipse.circle(found.pupil.x, found.pupil.y, found.pupil.radius) if found.pupil else None


def whereabouts(image: ImageRef, project: Project | None = None) -> Ellipse | None:
    """Where an item's eye is: where a person or an import marked it, or else at the place that the item keeps."""
    if project:
        marked = [layer for layer, kind in project.layers().items() if kind in ("person", "import")]
        for layer in sorted(marked, key=lambda layer: layer != project.own_layer):
            if (entry := project.entry(image.name, layer)) and (disc := disc_of(entry.segmentation)):
                return disc
    return Ellipse.circle(*image.place, 0) if image.place else None


def same_eye(disc: Ellipse, candidates: Iterable[Ellipse | None]) -> int | None:
    """The position of the nearest candidate, if its centre lies within the disc or the disc's within it."""
    gaps = []
    for position, candidate in enumerate(candidates):
        if candidate is None:
            continue
        gap = math.hypot(candidate.x - disc.x, candidate.y - disc.y)
        if gap < max(candidate.a, disc.a, SMALLEST_REACH):
            gaps.append((gap, position))
    return min(gaps)[1] if gaps else None


def placed(image: ImageRef, disc: Ellipse | None) -> ImageRef:
    """The item with a place, which it keeps if it has one."""
    return replace(image, place=(disc.x, disc.y)) if disc and not image.place else image


def items_of_page(project: Project, image: ImageRef) -> Sequence[ImageRef]:
    """Every item that the project has ever had on the image's page, the removed ones last."""
    items = [*project.items_of(image.path), *project.items_of(image.path, removed=True)]
    return [item for item in items if item.page == image.page]
