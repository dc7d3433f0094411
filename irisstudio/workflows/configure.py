"""Choosing methods, and giving them their settings and models. A user's own object passes through as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher
from irisstudio.core.methods import settings_of
from irisstudio.core.models import DEFAULT_MODELS, Model, Models
from irisstudio.core.segment import SEGMENTERS, Segmenter
from irisstudio.formats.inputs import read_model

Method = TypeVar("Method")
MatcherChoice = str | Matcher | None
SegmenterChoice = str | Segmenter | None
ModelChoices = Sequence[Model | str | Path]


def load_models(models: ModelChoices) -> list[Model]:
    return [model if isinstance(model, Model) else read_model(model) for model in models]


def make_segmenter(name: str | None = None, models: ModelChoices = (), **settings: object) -> Segmenter:
    """A segmenter by name, with its parameters; the default one if there is no name."""
    return SEGMENTERS.create(name or SEGMENTERS.default, settings, DEFAULT_MODELS.using(load_models(models)))


def make_matcher(name: str | None = None, models: ModelChoices = (), **settings: object) -> Matcher:
    """A matcher by name, with its parameters; the default one if there is no name."""
    return MATCHERS.create(name or MATCHERS.default, settings, DEFAULT_MODELS.using(load_models(models)))


def segmenter_of(choice: SegmenterChoice, models: Models) -> Segmenter:
    """The chosen segmenter, with `models` for every kind that it was not given itself."""
    segmenter = make_segmenter(choice) if choice is None or isinstance(choice, str) else choice
    return using(segmenter, models.using(models_of(segmenter)))


def matcher_of(choice: MatcherChoice, models: Models) -> Matcher:
    """The chosen matcher, with `models` for every kind that it was not given itself."""
    matcher = make_matcher(choice) if choice is None or isinstance(choice, str) else choice
    return using(matcher, models.using(models_of(matcher)))


def takes_models(method: object) -> bool:
    return isinstance(getattr(method, "models", None), Models)


def models_of(method: Any) -> tuple[Model, ...]:
    """Those that a method was given. The eyes that a matcher encodes need them too, for their quality maps."""
    return method.models.chosen if takes_models(method) else ()


def using(method: Method, models: Models) -> Method:
    """The method with these models and no others."""
    held: Any = method
    return replace(held, models=models) if takes_models(held) and held.models != models else method


def configured(methods: Sequence[Any], values: Mapping[str, object]) -> list[Any]:
    """Each method with the values that it has a setting for; `cremer.share` is for `cremer` alone."""
    unused, result = set(values), []
    for method in methods:
        changes = {}
        for each in settings_of(method):
            for key in (each.name, f"{method.name}.{each.name}"):
                if key in values:
                    changes[each.name] = each.parse(values[key])
                    unused.discard(key)
        result.append(replace(method, **changes) if changes else method)
    if unused:
        known = ", ".join(dict.fromkeys(each.name for method in methods for each in settings_of(method)))
        raise IrisError(f"There is no setting '{min(unused)}'; the chosen methods have {known or 'none'}.")
    return result
