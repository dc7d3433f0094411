"""What a format is. `incoming.py` has what it reads into, and `outgoing.py` what it writes from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from irisstudio.formats.annotations.shared.incoming import Reading
from irisstudio.formats.annotations.shared.outgoing import File, Outgoing, Writing

Option = Literal["iris_value", "classes", "mask_kind", "matcher"]


@dataclass(frozen=True)
class Format:
    """The command line, the API and the window know a format only through these fields."""

    about: str
    endings: tuple[str, ...]
    """How the names of its files end, in lower case."""
    read: Callable[[Path, Reading], None] | None = None
    """Adds what a file or a folder holds to the reading."""
    recognises: Callable[[Path, Reading], bool] | None = None
    """Whether a file beside the images seems to be in this format, and about them. It must be quick."""
    encode: Callable[[Outgoing], Any] | None = None
    """Prepares one item, on any thread. An `IrisError` leaves that item out."""
    files: Callable[[Iterator[tuple[Outgoing, Any]], Writing], Iterator[File]] | None = None
    """Makes the files from what `encode` gave for each item. By then the items hold no curves or masks."""
    stored_in: Literal["folder", "file", "either"] = "folder"
    """With `either`, a destination that has one of the `endings` is a file."""
    options: tuple[Option, ...] = ()
    holds_regions: bool = False
    holds_points: bool = False
    """These two say which kinds of a project's own classes it can hold."""
    holds_areas: bool = True
    """False if it has only curves, and so no paint and no imported mask."""
    reads_pixels: bool = False

    def prepare(self, item: Outgoing) -> Any:
        """`encode`, with a remark on what it has to leave out."""
        assert self.encode
        encoded = self.encode(item)
        rasters = item.segmentation.base, item.segmentation.occlusion
        if any(each and each.values.size for each in rasters) and not self.holds_areas:
            item.remark("This format holds only curves, and no painted or imported pixels; coco and labelme hold both.")
        if item.segmentation.regions and not self.holds_regions:
            item.remark("This format cannot hold the regions of the project's own classes; classes, coco and yolo can.")
        if item.segmentation.landmarks and not self.holds_points:
            item.remark("This format cannot hold the points of the project's own classes; coco and labelme can.")
        return encoded
