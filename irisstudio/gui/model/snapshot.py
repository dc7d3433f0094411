"""What the window holds of a project in memory, so that showing it never waits for the file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from irisstudio.core.texture.patches import Patch
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.records import (
    Change,
    Details,
    DetailsChange,
    EntryChange,
    ImageChange,
    ItemChange,
    PatchChange,
    SettingChange,
    Status,
)
from irisstudio.project.settings import ProjectSettings
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import Dataset, project_dataset


@dataclass
class Snapshot:
    settings: ProjectSettings
    layer: str
    """The layer that `statuses` and the images' notes are of."""
    images: dict[str, ImageRef]
    statuses: dict[str, Status]
    patches: dict[str, list[Patch]]
    _dataset: Dataset
    _images_changed: bool = False

    @classmethod
    def read(cls, project: Project, unwritten: Sequence[Change] = ()) -> "Snapshot":
        """Read the project as it will be once the `unwritten` settings are in it. Other changes go to `note`."""
        chosen = {change.setting: change.after for change in unwritten if isinstance(change, SettingChange)}
        settings = replace(project.settings, **chosen)
        dataset = project_dataset(project, settings).sparing()
        images = {image.name: image for image in dataset.images}
        return cls(settings, settings.layer, images, project.statuses(settings.layer), project.patches(), dataset)

    def dataset(self, *, with_images: bool = True) -> Dataset:
        """Listing the images anew takes time in a large project, which a caller that needs none can save."""
        if with_images and self._images_changed:
            listing = replace(
                self._dataset.listing, images=list(self.images.values()), labelling=self.settings.labelling
            )
            self._dataset = replace(self._dataset, listing=listing)
            self._images_changed = False
        return self._dataset

    def note(self, changes: Sequence[Change]) -> None:
        """Take in changes, written or not. Taking one in twice does no harm."""
        for change in changes:
            self._note(change)
        if any(isinstance(change, ItemChange) and change.after for change in changes):
            self._group_by_file()

    def _note(self, change: Change) -> None:
        """Make one change to this copy of the project."""
        image = self.images.get(change.image)
        match change:
            case EntryChange(name, layer, _, entry) if layer == self.layer:
                self.statuses.pop(name, None)
                if entry:
                    self.statuses[name] = entry.status
            case PatchChange(name, old, new):
                others = [patch for patch in self.patches.get(name, []) if patch not in (old, new)]
                self.patches[name] = [*others, new] if new else others
            case DetailsChange(_, layer, _, details) if image and layer == self.layer:
                self._put(details.on(image))
            case ImageChange(_, _, relabelled) if image:
                self._put(replace(image, eye=relabelled.eye))
            case ItemChange(name, _, None):
                self.images.pop(name, None)
                self._images_changed = True
            case ItemChange(_, _, ImageRef() as item):
                self._put(Details.of(image).on(replace(item, eye=image.eye)) if image else item)
            case SettingChange(setting, _, value):
                self.settings = replace(self.settings, **{setting: value})

    def _put(self, image: ImageRef) -> None:
        self.images[image.name] = image
        self._images_changed = True

    def _group_by_file(self) -> None:
        """Order the items as the project does, with a file's further items after its first."""
        by_file: dict[str, list[ImageRef]] = {}
        for image in self.images.values():
            by_file.setdefault(image.path, []).append(image)
        self.images = {image.name: image for items in by_file.values() for image in items}
