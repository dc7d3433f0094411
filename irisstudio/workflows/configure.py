"""Choosing methods, and giving them their settings and models.

A choice may be a reference such as `mine.py:Mine`, whose code is then run. So pass only what the user gave, and never
a name that was read from a project: that goes to `MATCHERS.create` or `SEGMENTERS.create`, which load nothing.
"""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from irisstudio.core.errors import IrisError
from irisstudio.core.match import MATCHERS
from irisstudio.core.match.base import Matcher
from irisstudio.core.methods.base import Method
from irisstudio.core.models import Model, Models
from irisstudio.core.segment import SEGMENTERS, Segmenter
from irisstudio.formats.inputs import read_model

AnyMethod = TypeVar("AnyMethod", bound=Method)
MaybeMethod = TypeVar("MaybeMethod", bound=Method | None)
MatcherChoice = str | Matcher | None
SegmenterChoice = str | Segmenter | None
ModelChoices = Sequence[Model | str | Path]


def load_models(models: ModelChoices) -> list[Model]:
    """Models, from their files where need be. A single one may stand for a list."""
    if isinstance(models, Model | str | PathLike):
        models = [models]
    if not isinstance(models, Sequence) or not all(isinstance(each, Model | str | PathLike) for each in models):
        raise IrisError("models must be a list of model files, or of what train returned.")
    return [model if isinstance(model, Model) else read_model(model) for model in models]


def make_segmenter(name: SegmenterChoice = None, models: ModelChoices = (), **settings: object) -> Segmenter:
    """Choose a segmenter and set its parameters.

    Parameters
    ----------
    name
        A name such as `lefevre`; `module:Class`, `file.py:Class` or an ONNX network's `file.toml`, whose code is then
        run; or a class or object of your own. The default segmenter unless given.
    models
        Model files, or results of `train`, to use in place of the shipped ones.
    **settings
        Values for the segmenter's parameters.

    Returns
    -------
    Segmenter
        It can be passed wherever a segmenter is taken.

    Raises
    ------
    IrisError
        If there is no such segmenter or setting, or a value is out of range.

    Examples
    --------
    >>> irisstudio.make_segmenter("lefevre", circles=3).changed_settings
    {'circles': 3}
    """
    segmenter = SEGMENTERS.resolve(name).with_settings(**settings)
    return segmenter.with_models(segmenter.models.using(load_models(models)))


def make_matcher(name: MatcherChoice = None, models: ModelChoices = (), **settings: object) -> Matcher:
    """Choose a matcher and set its parameters.

    Parameters
    ----------
    name
        A name such as `daugman`; `module:Class`, `file.py:Class` or an ONNX network's `file.toml`, whose code is then
        run; or a class or object of your own. The default matcher unless given.
    models
        Model files, or results of `train`, to use in place of the shipped ones. They count for its images too.
    **settings
        Values for the matcher's parameters.

    Returns
    -------
    Matcher
        It can be passed wherever a matcher is taken.

    Raises
    ------
    IrisError
        If there is no such matcher or setting, or a value is out of range.

    Examples
    --------
    >>> irisstudio.make_matcher("daugman", rotation=10).changed_settings
    {'rotation': 10.0}
    """
    matcher = MATCHERS.resolve(name).with_settings(**settings)
    return matcher.with_models(matcher.models.using(load_models(models)))


def segmenter_of(choice: SegmenterChoice, models: Models) -> Segmenter:
    """The chosen segmenter, with `models` for every kind that it was not given itself."""
    segmenter = SEGMENTERS.resolve(choice)
    return segmenter.with_models(models.using(segmenter.models.chosen))


def matcher_of(choice: MatcherChoice, models: Models) -> Matcher:
    """The chosen matcher, with `models` for every kind that it was not given itself."""
    matcher = MATCHERS.resolve(choice)
    return matcher.with_models(models.using(matcher.models.chosen))


def models_of(choice: object) -> tuple[Model, ...]:
    """The models that a method was given. The eyes that a matcher encodes need them too, for their quality maps."""
    return choice.models.chosen if isinstance(choice, Method) else ()


def using(method: MaybeMethod, models: Models) -> MaybeMethod:
    """The method, if there is one, with these models and no others."""
    return method.with_models(models) if isinstance(method, Method) else method


def _keys_of(method: Method) -> dict[str, str]:
    """The setting that each key stands for. The keys with the method's name come last, so that they win."""
    return {name: name for name in method.settings} | {f"{method.name}.{name}": name for name in method.settings}


def with_own_values(method: AnyMethod, values: Mapping[str, object]) -> AnyMethod:
    """The method with the values that it has a setting for; `cremer.share` is for `cremer` alone."""
    return method.with_settings(**{name: values[key] for key, name in _keys_of(method).items() if key in values})


def configured(methods: Sequence[Method | None], values: Mapping[str, object]) -> list[Any]:
    """Each method `with_own_values`. Raises `IrisError` for a value that none of them takes."""
    result = [method and with_own_values(method, values) for method in methods]
    accepted = [_keys_of(method) for method in methods if method]
    unused = set(values).difference(*accepted)
    if unused:
        names = [name for method in filter(None, methods) for name in method.settings]
        known = ", ".join(dict.fromkeys(names))
        raise IrisError(f"There is no setting '{min(unused)}'; the chosen methods have {known or 'none'}.")
    return result
