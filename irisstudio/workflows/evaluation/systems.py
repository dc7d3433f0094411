"""What is evaluated: a matcher on a dataset's segmentations, or scores from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, zip_longest
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Matcher
from irisstudio.core.metrics.scale import DISTANCE, Scale
from irisstudio.core.models import Models
from irisstudio.core.support.words import counted
from irisstudio.formats.inputs import read_model
from irisstudio.formats.scores.reading import ScoreFile
from irisstudio.workflows.configure import configured, matcher_of, using
from irisstudio.workflows.datasets.dataset import Dataset, open_dataset, with_models
from irisstudio.workflows.datasets.trained_on import overlap_notes
from irisstudio.workflows.evaluation.plan import Trials
from irisstudio.workflows.privacy import without_folders
from irisstudio.workflows.provenance import provenance

SHIPPED = "shipped"


@dataclass(frozen=True, eq=False)
class System:
    dataset: Dataset
    method: Matcher | ScoreFile
    title: str = ""

    @property
    def name(self) -> str:
        return self.title or self.method.name

    def changed(self, key: str, value: str) -> "System":
        """A copy with another `matcher`, `segmenter`, `layer` or `model` (a file, or `shipped`), or another setting."""
        dataset = self.dataset
        method = self.method
        if isinstance(method, ScoreFile):
            raise IrisError(f"The scores in {method.name} cannot be computed again with another {key}.")
        if key == "matcher":
            return System(dataset, matcher_of(value, dataset.models))
        if key in ("segmenter", "layer"):
            dataset = segmented_by(dataset, key, value)
            value = _source_name(dataset)
        elif key == "model":
            models = Models() if value == SHIPPED else dataset.models.using([read_model(value)])
            dataset = with_models(dataset, models)
            method = using(method, models)
            value = Path(value).name
        else:
            segmenter, method = configured([dataset.segmenter, method], {key: value})
            dataset = dataset if segmenter is dataset.segmenter else replace(dataset, segmenter=segmenter)
        return System(dataset, method, f"{self.name}, {key} {without_folders(value)}")

    @property
    def scale(self) -> Scale:
        return self.method.scale if isinstance(self.method, ScoreFile) else DISTANCE

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader of the results must know, such as that a model was trained on these eyes."""
        if isinstance(self.method, ScoreFile):
            return *self.dataset.notes, *self.method.notes
        trained = [model for model in self.dataset.models.chosen if self.method.uses(model.kind)]
        about_threshold = [self.method.threshold_note] if self.method.threshold_note else []
        return *self.dataset.notes, *overlap_notes(self.dataset, trained), *about_threshold

    def provenance(self) -> dict[str, Any]:
        """Where the results come from. With scores from a file, the methods are those of the quality measures."""
        if isinstance(self.method, ScoreFile):
            return provenance(dataset=self.dataset) | {"scores": self.method.name}
        return provenance(self.method, dataset=self.dataset)


def why_no_rates(system: System, trials: Trials) -> str:
    """Why a system has no error rates, and how its labels were read, which is the usual cause."""
    return f"{trials.why_no_rates()} {system.dataset.listing.labelling}".strip()


def segmented_by(dataset: Dataset, kind: str, name: str) -> Dataset:
    """The dataset with its segmentations from one `segmenter` or one `layer` alone."""
    return open_dataset(dataset, segmenter=name) if kind == "segmenter" else open_dataset(dataset, layer=name)


def _source_name(dataset: Dataset) -> str:
    """The name of a dataset's segmenter or layer. A user's segmenter goes by its name, and not by its file."""
    return dataset.segmenter.name if dataset.segmenter else dataset.layers[0]


def crossed(
    dataset: Dataset, matchers: Sequence[Matcher], kind: str, sources: Sequence[str], settings: Mapping[str, object]
) -> list[System]:
    """Every matcher on each of some segmenters or layers, or on the dataset as it is, with the settings applied."""
    datasets = [segmented_by(dataset, kind, name) for name in sources] or [dataset]
    methods = configured([*(each.segmenter for each in datasets), *matchers], settings)
    segmenters, with_settings = methods[: len(datasets)], methods[len(datasets) :]
    systems = []
    for each, segmenter in zip(datasets, segmenters, strict=True):
        segmented = replace(each, segmenter=segmenter)
        for matcher in with_settings:
            title = f"{matcher.name}, {kind} {_source_name(segmented)}" if len(sources) > 1 else ""
            systems.append(System(segmented, matcher, title))
    return systems


def renamed(systems: Sequence[System], names: Sequence[str]) -> list[System]:
    """The systems under these names, in order. Those left over keep their own."""
    if len(names) > len(systems):
        raise IrisError(f"There are {len(names)} names for {counted(len(systems), 'system')}.")
    return [replace(system, title=name or system.title) for system, name in zip_longest(systems, names)]


def numbered_apart(names: Sequence[str]) -> list[str]:
    """The names, with a number after each that has come before."""
    result: list[str] = []
    for name in names:
        numbered = (f"{name} ({number})" for number in count(2))
        result.append(next(each for each in chain([name], numbered) if each not in result))
    return result


def named_apart(systems: Sequence[System]) -> list[System]:
    names = numbered_apart([system.name for system in systems])
    return [replace(system, title=name) for system, name in zip(systems, names, strict=True)]
