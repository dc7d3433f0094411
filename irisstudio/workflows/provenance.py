"""Where a result came from. JSON output, score files, figures and reports all carry this one record."""

from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any

from irisstudio import __version__
from irisstudio.core.methods.base import Method, settings_of
from irisstudio.core.models import DEFAULT_MODELS, Models, shipped_kinds
from irisstudio.workflows.configure import models_of
from irisstudio.workflows.privacy import without_folders
from irisstudio.workflows.runtime.cache import code_version

if TYPE_CHECKING:  # a command on two images has no use for a project's modules
    from irisstudio.workflows.datasets.dataset import Dataset


def provenance(*methods: Any, dataset: "Dataset | None" = None, models: Models | None = None) -> dict[str, Any]:
    """The version, the methods with their settings, and the models' hashes, as JSON values.

    A `dataset` adds its segmenter, its layers, its models and how its labels were read. Without one, pass the
    segmenter among the `methods`. The record holds no folder's path and no time, so equal runs give equal files.
    """
    if dataset:
        methods = (*methods, dataset.segmenter)
    present = [method for method in methods if method is not None]
    in_use = models or (dataset.models if dataset else DEFAULT_MODELS)
    in_use = in_use.using(model for method in present for model in models_of(method))
    record: dict[str, Any] = {
        "program": "Iris Studio",
        "version": __version__,
        "code": code_version(),
        "methods": [_described(method) for method in present],
        "models": {kind: {"name": in_use[kind].name, "hash": in_use[kind].digest} for kind in _kinds(in_use)},
    }
    if dataset:
        record["layers"] = list(dataset.layers)
        record["labels"] = without_folders(dataset.listing.labelling, (image.name for image in dataset.images))
    return record


def _described(method: Any) -> dict[str, Any]:
    """A method's name and settings. A user's own method also has a hash of its code."""
    settings = {each.name: _without_folder(getattr(method, each.name)) for each in settings_of(method)}
    code = {"code": method.digest} if isinstance(method, Method) and method.digest else {}
    return {"name": method.name, "settings": settings, **code}


def _without_folder(value: Any) -> Any:
    """A setting's value, less its folders if it is a full path, since those may name a person."""
    if not isinstance(value, str):
        return value
    path = PureWindowsPath(value)  # reads both kinds of slash
    return path.name if path.anchor or value.startswith("~") else value


def _kinds(models: Models) -> list[str]:
    return sorted({*shipped_kinds(), *(model.kind for model in models.chosen)})
