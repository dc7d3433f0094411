"""Which eyes of a dataset a model was trained on. Error rates on those flatter the model."""

from collections.abc import Iterable
from dataclasses import replace

from irisstudio.core.models import Model
from irisstudio.core.support.words import counted
from irisstudio.formats.listings.listing import ImageRef
from irisstudio.project.images import hash_of
from irisstudio.workflows.datasets.dataset import Dataset, eye_key

FILES = "training_files"  # in a model's info: the start of each file's content hash, which no renaming changes
HASH_LENGTH = 12


def _fingerprint(dataset: Dataset, image: ImageRef) -> str:
    known = dataset.project.known_hash(image.name) if dataset.project else None
    return (known or hash_of(dataset.path(image)) or "")[:HASH_LENGTH]


def with_training_images(model: Model, dataset: Dataset, images: Iterable[ImageRef]) -> Model:
    """The model, with a record of the images that it was trained on."""
    files = {image.path: image for image in images}
    fingerprints = {_fingerprint(dataset, image) for image in files.values()} - {""}
    return replace(model, info={**model.info, FILES: sorted(fingerprints)})


def places_trained_on(model: Model) -> list[tuple[float, ...]]:
    """The image coordinates of the model's training patches, which are as good as names for them."""
    if "trained_at" not in model.arrays:
        return []
    return [tuple(place) for place in model.checked(trained_at=("n", 2))[0].tolist()]


def training_eyes(dataset: Dataset, model: Model) -> set[str]:
    """The `eye_key` of each eye of which the model was trained on any image."""
    if isinstance(recorded := model.info.get(FILES), list):
        files = set(map(str, recorded))
        return {eye_key(image) for image in dataset.images if _fingerprint(dataset, image) in files}
    # An older quality model has no such record, but it knows where its patches lie.
    places = set(places_trained_on(model))
    patches = dataset.project.patches() if dataset.project and places else {}
    eyes = set()
    for image in dataset.images:
        if any((patch.x, patch.y) in places for patch in patches.get(image.name, ())):
            eyes.add(eye_key(image))
    return eyes


def overlap_notes(dataset: Dataset, models: Iterable[Model]) -> list[str]:
    """A sentence for each of these models that was trained on some of the dataset's eyes."""
    notes = []
    for model in models:
        if seen := len(training_eyes(dataset, model)):
            eyes = counted(len({eye_key(image) for image in dataset.images}), "eye")
            advice = ' "Did it help?" tests it on eyes that it has not seen.' if model.kind == "quality" else ""
            notes.append(
                f"The {model.kind} model '{model.name}' was trained on {seen:,} of these {eyes}, "
                f"so the rates may flatter it.{advice}"
            )
    return notes
