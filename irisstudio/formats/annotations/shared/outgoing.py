"""What a format writes from."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from irisstudio.core.annotate.attributes import Attribute
from irisstudio.core.annotate.categories import Category
from irisstudio.core.arrays import Array, Shape
from irisstudio.core.errors import IrisError
from irisstudio.core.eye import Eye
from irisstudio.core.match.base import Matcher
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.segment.from_mask import NO_HOLE, outline_disc, with_boundaries
from irisstudio.core.segmentation import Failure, MaskKind, Segmentation
from irisstudio.core.support.lazy import lazy
from irisstudio.formats.annotations.shared.remarks import Remarks
from irisstudio.formats.images import image_shape, read_image
from irisstudio.formats.listings.listing import ImageRef, Listing
from irisstudio.formats.outputs import output_stems

File = tuple[str, bytes]
"""A path relative to the export's folder, and what to write there."""


@dataclass(eq=False)
class Writing:
    """One export: what all its items share."""

    listing: Listing
    """Every image of the project, whether it is exported or not."""
    images: Sequence[ImageRef]
    """Those that are."""
    folder: Path
    file_name: str = ""
    """The file that the user named, in a format that makes one."""
    subsets: Mapping[str, str] = field(default_factory=dict)
    """In a split export, `train`, `val` or `test` by image name."""
    sizes: Mapping[str, Shape] = field(default_factory=dict)
    """Of the images whose size the project knows, by name."""
    categories: Sequence[Category] = ()
    attributes: Sequence[Attribute] = ()
    mask_kind: MaskKind = "iris"
    matcher: Matcher | None = None
    models: Models = DEFAULT_MODELS
    notes: list[str] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)

    @lazy
    def stems(self) -> dict[str, str]:
        """Each image's path in the export, without an ending. Raises `IrisError` if two would be the same."""
        stems = output_stems(image.name for image in self.images)
        return {name: self.in_subset(name, stem) for name, stem in stems.items()}

    def in_subset(self, image: str, path: str) -> str:
        return f"{self.subsets[image]}/{path}" if self.subsets else path

    def remark_on_unfinished_pages(self) -> None:
        """Remark on each eye left out of an exported page, where it would pass for background."""
        exported = {image.name for image in self.images}
        pages = {(image.path, image.page) for image in self.images}
        for image in self.listing.images:
            if image.name not in exported and (image.path, image.page) in pages:
                self.remarks.add("An eye with no ground truth shares its image with one that was exported.", image.name)

    @property
    def region_classes(self) -> list[Category]:
        return [category for category in self.categories if category.kind == "region"]


@dataclass(eq=False, slots=True)
class Outgoing:
    """One eye's ground truth on its way out. The image's file is read only if a format asks for its pixels."""

    writing: Writing
    image: ImageRef
    segmentation: Segmentation
    status: str = "accepted"
    origin: str = ""
    assisted: bool = False

    @property
    def path(self) -> Path:
        return self.writing.listing.root / self.image.path

    @property
    def subset(self) -> str:
        """`train`, `val` or `test`; empty unless the export is split."""
        return self.writing.subsets.get(self.image.name, "")

    @property
    def shape(self) -> Shape:
        return self.writing.sizes.get(self.image.name) or image_shape(self.path, self.image.page)

    def remark(self, sentence: str) -> None:
        self.writing.remarks.add(sentence, self.image.name)

    def pixels(self) -> Array:
        return read_image(self.path, self.image.page)

    def mask(self) -> Array:
        return self.segmentation.mask(self.shape, self.writing.mask_kind)

    def outlined(self) -> Segmentation:
        """The segmentation with boundaries, fitted if it is only a mask. It may lack a pupil."""
        found = self.segmentation
        if found.base is not None:
            fitted = with_boundaries(found, self.shape)
            if isinstance(fitted, Failure):
                fitted = _as_disc(found, found.base.full(self.shape) > 0, fitted)
            if fitted is not found:
                self.remark("A mask with no boundaries was written with those that fit it best.")
            found = fitted
        if not found.lacks_pupil:
            found.boundaries()  # raises if they form no ring
        return found

    def ring(self) -> Segmentation:
        """The segmentation with both boundaries, for a format that cannot do without a pupil."""
        found = self.outlined()
        if found.lacks_pupil:
            raise IrisError("Its pupil cannot be seen, and this format needs one.")
        return found

    def eye(self) -> Eye:
        return Eye(self.pixels(), self.ring(), self.writing.models, self.image.flags)

    def record(self) -> dict[str, object]:
        """What is known about the annotation beside its geometry, as JSON values."""
        return {
            "item": self.image.name,
            "eye": self.image.eye,
            "status": self.status,
            "origin": self.origin,
            "assisted": self.assisted,
            "note": self.image.note,
            "attributes": self.image.attributes,
        }


def _as_disc(found: Segmentation, mask: Array, failure: Failure) -> Segmentation:
    """Give a mask with no hole a limbus alone, as an iris whose pupil cannot be seen. Any other failure raises."""
    if failure != NO_HOLE:
        raise IrisError(failure.reason)
    row, column = np.argwhere(mask).mean(0).tolist()
    return replace(found, limbus=outline_disc(mask, (column, row)).limbus)


def files_of_each(*endings: str) -> Callable[[Iterator[tuple[Outgoing, Sequence[bytes]]], Writing], Iterator[File]]:
    """A `Format.files` for an `encode` that gives an item's own files, in the order of `endings`."""

    def files(encoded: Iterator[tuple[Outgoing, Sequence[bytes]]], writing: Writing) -> Iterator[File]:
        stems = writing.stems
        for item, contents in encoded:
            for ending, data in zip(endings, contents, strict=True):
                yield stems[item.image.name] + ending, data

    return files
