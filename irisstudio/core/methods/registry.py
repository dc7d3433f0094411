"""The matchers or segmenters that can be chosen by name: ours, installed plug-ins, and what the user has added."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from irisstudio.core.errors import IrisError
from irisstudio.core.methods.base import Method
from irisstudio.core.models import DEFAULT_MODELS, Models

if TYPE_CHECKING:
    from irisstudio.core.own.method import OwnMethod

AnyMethod = TypeVar("AnyMethod", bound=Method)


def is_reference(text: str) -> bool:
    """Whether the text says where a method is defined, and is not just its name."""
    return ":" in text or text.endswith((".py", ".toml", ".onnx"))


class Registry(Generic[AnyMethod]):
    """Each name stands for a `module:Class`, which is imported on first use: that keeps its kernels out of start-up.

    Only `resolve` and `add` load code that their argument names. The rest is safe with a name read from a project.
    """

    def __init__(self, kind: str, adapter: str, built_in: Mapping[str, str]) -> None:
        """`adapter` names the class that wraps a user's method of this kind."""
        self.kind = kind
        self.built_in = built_in
        self._adapter_name = adapter
        self._added: dict[str, OwnMethod] = {}
        self._plugins: dict[str, OwnMethod] = {}

    @cached_property
    def installed(self) -> dict[str, str]:
        """What other packages offer in the entry point group `irisstudio.matchers` or `irisstudio.segmenters`."""
        from importlib.metadata import entry_points

        offered = entry_points(group=f"irisstudio.{self.kind}s")
        return {each.name: f"{each.module}:{each.attr}" for each in offered if each.name not in self.built_in}

    @property
    def added(self) -> dict[str, str]:
        """The reference of each method that `add` has loaded."""
        return {name: method.origin.reference for name, method in self._added.items() if method.origin}

    @property
    def default(self) -> str:
        return next(iter(self.built_in))

    def __iter__(self) -> Iterator[str]:
        return iter([*self.built_in, *(self.installed | self._added)])

    def __contains__(self, name: object) -> bool:
        return name in self.built_in or name in self._added or name in self.installed

    def __getitem__(self, name: str) -> AnyMethod:
        """The method with its default settings and the shipped models."""
        if name in self.built_in:
            return cast(AnyMethod, pkgutil.resolve_name(self.built_in[name])())
        if name in self._added:
            return cast(AnyMethod, self._added[name])
        if name in self.installed:
            if name not in self._plugins:
                self._plugins[name] = self._load_one(self.installed[name]).named(name)
            return cast(AnyMethod, self._plugins[name])
        raise IrisError(f"There is no {self.kind} named '{name}'; choose from {', '.join(self)}.")

    def create(
        self, name: str, values: Mapping[str, object] | None = None, models: Models = DEFAULT_MODELS
    ) -> AnyMethod:
        return self[name].with_settings(**values or {}).with_models(models)

    def resolve(self, choice: Any) -> AnyMethod:
        """The method that a user chose: by nothing (the default), a name, a reference, a class or an object."""
        if choice is None:
            return self[self.default]
        if isinstance(choice, str | PathLike):
            text = fspath(choice)
            return cast(AnyMethod, self._load_one(text)) if is_reference(text) and text not in self else self[text]
        if f"{type(choice).__module__}:{type(choice).__qualname__}" in self.built_in.values():
            return cast(AnyMethod, choice)
        return cast(AnyMethod, self._adapter.around(choice))

    def add(self, reference: str) -> list[str]:
        """Load a reference afresh and offer it by name. A file with no `:Class` adds each of its methods."""
        return [self._offer(method) for method in self._adapter.load(reference)]

    def add_object(self, method: object) -> str:
        """Offer an object or a class that exists only in this process, such as one written in a notebook."""
        return self._offer(self._adapter.around(method))

    def reload(self) -> None:
        """Read the files of the added methods again. One that no longer loads raises, and keeps its last version."""
        self._plugins = {}
        problems = []
        for reference in self.added.values():
            try:
                self.add(reference)
            except IrisError as error:
                problems.append(error)
        if problems:
            raise problems[0]

    def remove(self, name: str) -> None:
        self._added.pop(name, None)

    @property
    def _adapter(self) -> "type[OwnMethod]":
        return cast("type[OwnMethod]", pkgutil.resolve_name(self._adapter_name))

    def _load_one(self, reference: str) -> "OwnMethod":
        first, *others = self._adapter.load(reference)
        if others:
            raise IrisError(f"{reference} has several {self.kind}s, so name one: {reference}:{first.class_name}.")
        return first

    def _offer(self, method: "OwnMethod") -> str:
        """List a method under a free name, which it returns. It replaces its own earlier version, and no other."""
        others = {name: each for name, each in self._added.items() if each.identity != method.identity}
        name = method.name
        number = 1
        while name in self.built_in or name in others:
            number += 1
            name = f"{method.name} {number}"
        self._added = others | {name: method.named(name)}  # a new table, since other threads may be reading the old
        return name
