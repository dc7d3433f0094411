"""What is evaluated: a matcher on a dataset's segmentations, or scores from a file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Matcher
from irisstudio.core.methods import settings_of
from irisstudio.core.models import Models
from irisstudio.formats.inputs import read_model
from irisstudio.formats.scores.reading import ScoreFile
from irisstudio.workflows.configure import configured, matcher_of, using
from irisstudio.workflows.dataset import Dataset, open_dataset, with_models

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
        """With another `matcher`, `segmenter`, `layer` or `model` (a file, or `shipped`), or another setting."""
        dataset, method = self.dataset, self.method
        if isinstance(method, ScoreFile):
            raise IrisError(f"The scores in {method.name} cannot be computed again with another {key}.")
        if key == "matcher":
            return System(dataset, matcher_of(value, dataset.models), value)
        if key in ("segmenter", "layer"):
            dataset = segmented_by(dataset, key, value)
        elif key == "model":
            models = Models() if value == SHIPPED else dataset.models.using([read_model(value)])
            dataset, method, value = with_models(dataset, models), using(method, models), Path(value).name
        else:
            segmenter, method = configured([dataset.segmenter, method], {key: value})
            dataset = dataset if segmenter is dataset.segmenter else replace(dataset, segmenter=segmenter)
        return System(dataset, method, f"{self.name}, {key} {value}")

    def describe(self) -> dict[str, str]:
        """All that its results depend on, for the record."""
        if isinstance(self.method, ScoreFile):
            return {"Scores": f"read from {self.method.name}"}
        dataset = self.dataset
        sources = [f"layer {layer}" for layer in dataset.layers]
        sources += [f"segmenter {_with_settings(dataset.segmenter)}"] if dataset.segmenter else []
        kinds = {each.name[:-4] for each in files("irisstudio.resources").iterdir() if each.name.endswith(".npz")}
        models = (dataset.models[kind] for kind in sorted(kinds | {model.kind for model in dataset.models.chosen}))
        return {
            "Matcher": _with_settings(self.method),
            "Segmentation": ", else ".join(sources),
            "Models": "; ".join(f"{model.kind}: {model.name} ({model.digest})" for model in models),
        }


def segmented_by(dataset: Dataset, kind: str, name: str) -> Dataset:
    """The dataset with its segmentations from one `segmenter` or one `layer` alone."""
    return open_dataset(dataset, segmenter=name) if kind == "segmenter" else open_dataset(dataset, layer=name)


def crossed(
    dataset: Dataset, matchers: Sequence[Matcher], kind: str, sources: Sequence[str], settings: Mapping[str, object]
) -> list[System]:
    """Every matcher on each of some segmenters or layers, or on the dataset as it is, with the settings applied."""
    datasets = [segmented_by(dataset, kind, name) for name in sources] or [dataset]
    methods = configured([*(each.segmenter for each in datasets), *matchers], settings)
    datasets = [replace(each, segmenter=segmenter) for each, segmenter in zip(datasets, methods, strict=False)]
    return [
        System(each, matcher, f"{matcher.name}, {kind} {sources[k]}" if len(sources) > 1 else "")
        for k, each in enumerate(datasets)
        for matcher in methods[len(datasets) :]
    ]


def _with_settings(method: Any) -> str:
    values = ", ".join(f"{each.name}={getattr(method, each.name)}" for each in settings_of(method))
    return f"{method.name} ({values})" if values else str(method.name)


def named_apart(systems: Sequence[System]) -> list[System]:
    """The systems, with a number after each name that has come before."""
    seen: Counter[str] = Counter()
    result = []
    for system in systems:
        seen[system.name] += 1
        result.append(
            system if seen[system.name] == 1 else replace(system, title=f"{system.name} ({seen[system.name]})")
        )
    return result
