"""Checking an API call's arguments against their annotations, so that a wrong one gets a sentence."""

import inspect
import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from itertools import islice
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal

import numpy as np

from irisstudio.core.errors import IrisError
from irisstudio.core.methods.base import Method

_STAND_INS: dict[object, tuple[type, ...]] = {
    bool: (Integral, np.bool_),
    int: (Integral,),
    float: (Real,),
    Path: (PathLike,),
}
"""What is accepted for a type."""
ITEMS_CHECKED = 100  # of a list, which may be very long
_WORDS: dict[object, str] = {
    str: "text",
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    Path: "a path",
    PathLike: "a path",
    np.ndarray: "an array",
    Mapping: "a dict",
    Callable: "a function",
    NoneType: "None",
}


class WrongArgument(IrisError, TypeError):
    """An argument is missing, unknown, or of the wrong kind."""


def bound(
    function: str, signature: inspect.Signature, positional: tuple[Any, ...], named: dict[str, Any]
) -> inspect.BoundArguments:
    try:
        return signature.bind(*positional, **named)
    except TypeError as error:
        likely = [
            match
            for name in named.keys() - signature.parameters
            for match in get_close_matches(name, signature.parameters, 1)
        ]
        hint = f"did you mean {likely[0]}?" if likely else f"it takes {', '.join(signature.parameters)}."
        raise WrongArgument(f"{function}: {error}; {hint}") from None


def checked_argument(function: str, parameter: inspect.Parameter, value: Any) -> Any:
    """The value, if it fits. A generator becomes a list, and so does a single item where a list is wanted."""
    if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD) or value is parameter.default:
        return value
    if isinstance(value, Iterator):
        value = list(value)
    for candidate in (value, [value]):
        if _fits(candidate, parameter.annotation):
            return candidate
    given = _WORDS.get(type(value), _with_article(type(value).__name__))
    takes_words = any(_class_of(each) is Literal for each in _choices(parameter.annotation))
    if isinstance(value, str) and takes_words:
        given = f"'{value}'"
    elif type(value) in (list, tuple) and value:
        kinds = sorted({type(each).__name__ for each in value})
        given += f" of {' and '.join(kinds)}"
    raise WrongArgument(f"{function}: {parameter.name} must be {_described(parameter.annotation)}, not {given}.")


def _choices(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _fits(value: Any, annotation: Any) -> bool:
    return any(_fits_one(value, each) for each in _choices(annotation))


def _fits_one(value: Any, annotation: Any) -> bool:
    """Whether a value suits a type annotation that is not a union."""
    kind = _class_of(annotation)
    arguments = typing.get_args(annotation)
    if kind is Literal:
        return isinstance(value, str) and value in arguments
    if not isinstance(kind, type) or kind in (Any, object, inspect.Parameter.empty):
        return True
    if issubclass(kind, Method):  # any object may be one; its registry says what it lacks
        return not isinstance(value, list | tuple | dict | Real)
    if not _is_list_like(kind, arguments):
        return isinstance(value, _STAND_INS.get(kind, kind))
    if isinstance(value, str | bytes) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return False
    if kind is tuple and ... not in arguments:
        items = list(value)
        return len(items) == len(arguments) and all(map(_fits, items, arguments))
    return all(_fits(each, arguments[0]) for each in islice(value, ITEMS_CHECKED))


def _class_of(annotation: Any) -> Any:
    """`list` for `list[int]`, and `ndarray` for NumPy's alias of that."""
    kind = typing.get_origin(annotation) or annotation
    return _class_of(kind.__value__) if hasattr(kind, "__value__") else kind


def _is_list_like(kind: type, arguments: tuple[Any, ...]) -> bool:
    return bool(arguments) and issubclass(kind, Iterable) and not issubclass(kind, Mapping | np.ndarray)


def _described(annotation: Any) -> str:
    choices = [each for each in _choices(annotation) if each is not NoneType]
    takes_method = any(isinstance(each, type) and issubclass(each, Method) for each in choices)
    if Path in choices and str in choices and not takes_method:  # for a method, text may be its name
        choices.remove(str)
    *others, last = dict.fromkeys(map(_described_one, choices))
    return f"{', '.join(others)} or {last}" if others else last


def _described_one(annotation: Any) -> str:
    kind = _class_of(annotation)
    arguments = typing.get_args(annotation)
    if kind is Literal:
        return " or ".join(map(repr, arguments))
    if kind is tuple and ... not in arguments:
        return f"{len(arguments)} values, each {_described(arguments[0])}"
    if _is_list_like(kind, arguments):
        return f"a list (each {_described(arguments[0])})"
    return _WORDS.get(kind) or _with_article(kind.__name__.replace("ScoredSystem", "Evaluation"))


def _with_article(name: str) -> str:
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"
