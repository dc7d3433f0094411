"""The wrapper that makes a user's plain object a `Method`, and is the one place that asks what that object has."""

import copy
import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar, Self

from irisstudio.core.errors import IrisError
from irisstudio.core.match.base import Matcher
from irisstudio.core.methods.base import Method, Setting, has_models_field, settings_of
from irisstudio.core.models import DEFAULT_MODELS, Models
from irisstudio.core.own.faults import guarded
from irisstudio.core.own.origin import Origin, origin_of
from irisstudio.core.own.stamps import file_stamp
from irisstudio.core.segment import Segmenter

OWN_VERSION = "your own version"


class OwnMethod(Method):
    """A user's object, `own`. Its other attributes show through."""

    kind: ClassVar[str]
    """`matcher` or `segmenter`."""
    required: ClassVar[tuple[str, ...]]
    """The functions that the object must have."""

    def __init__(self, own: Any, origin: Origin | None = None, digest: str = "") -> None:
        """`digest` identifies the code that was loaded from `origin`."""
        self.own = own
        self.origin = origin
        self.digest = digest
        self._loaded_code = origin.loaded_code() if origin and origin.class_name else ""
        self.can_be_made_again = origin is not None
        self._name = str(getattr(own, "name", None) or self.class_name.lower())
        self.models = own.models if self._own_takes_models else DEFAULT_MODELS
        self._check()

    @classmethod
    def around(cls, given: Any) -> Self:
        """Wrap an object, or a new object of a class."""
        if isinstance(given, cls):
            return given
        if missing := cls._missing_from(given):
            title = given.__name__ if isinstance(given, type) else type(given).__name__
            raise IrisError(
                f"A {cls.kind} is a name, or an object with {' and '.join(cls.required)}; {title} has no {missing[0]}."
            )
        return cls(_new_object(given) if isinstance(given, type) else given)

    @classmethod
    def load(cls, reference: str) -> list[Self]:
        """The method that a reference names, or all of this kind that a file defines."""
        if reference.endswith((".toml", ".onnx")):
            from irisstudio.core.own.onnx import described_method

            network = described_method(Path(reference), cls.kind)
            description = Path(reference).resolve().with_suffix(".toml")
            return [cls(network, Origin(str(description)), network.digest)]
        origin = origin_of(reference)
        module = origin.module(afresh=True)
        names = [origin.class_name] if origin.class_name else cls._classes_in(module)
        if not names:
            raise IrisError(f"{origin.title} has no class with {' and '.join(cls.required)}, as a {cls.kind} needs.")
        if names[0] not in vars(module):
            known = ", ".join(cls._classes_in(module)) or "none"
            raise IrisError(f"{origin.title} has no class named {names[0]}; its {cls.kind}s are: {known}.")
        methods = []
        for name in names:
            own = cls.around(vars(module)[name]).own
            own_origin = origin.of_class(name)
            methods.append(cls(own, own_origin, own_origin.digest()))
        return methods

    @classmethod
    def _classes_in(cls, module: Any) -> list[str]:
        classes = {name: each for name, each in vars(module).items() if isinstance(each, type)}
        defined = {name: each for name, each in classes.items() if each.__module__ == module.__name__}
        return [name for name, each in defined.items() if not name.startswith("_") and not cls._missing_from(each)]

    @classmethod
    def _missing_from(cls, given: Any) -> list[str]:
        return [name for name in cls.required if not defines(given, name)]

    def _check(self) -> None:
        if any(isinstance(value, dataclasses.Field) for value in vars(type(self.own)).values()):
            raise IrisError(f"{self.class_name} has settings, so it needs @dataclass above its class line.")

    @property
    def class_name(self) -> str:
        return type(self.own).__name__

    @property
    def identity(self) -> str:
        """What stays the same when the method is edited and loaded again."""
        return self.origin.reference if self.origin else f"{type(self.own).__qualname__} {self.name}"

    @property
    def name(self) -> str:
        return self._name

    @property
    def versioned_name(self) -> str:
        return f"{self.name}, {OWN_VERSION} {self.digest}".strip()

    def named(self, name: str) -> Self:
        changed = self._copy()
        changed._name = name
        return changed

    @property
    def model_kinds(self) -> tuple[str, ...] | None:
        return getattr(self.own, "model_kinds", None)

    def uses(self, kind: str) -> bool:
        return self.own.uses(kind) if isinstance(self.own, Method) else super().uses(kind)

    def declared_settings(self) -> list[Setting]:
        return settings_of(self.own)

    @property
    def settings(self) -> dict[str, Any]:
        return {each.name: getattr(self.own, each.name) for each in self.declared_settings()}

    @property
    def _own_takes_models(self) -> bool:
        return has_models_field(self.own) and isinstance(self.own.models, Models)

    def with_models(self, models: Models) -> Self:
        """A copy with these models. The wrapper holds them even if the object does not, since its eyes need them."""
        if models == self.models:
            return self
        changed = self._with_fields({"models": models}) if self._own_takes_models else self._copy()
        changed.models = models
        return changed

    def _with_fields(self, values: dict[str, Any]) -> Self:
        changed = self._copy()
        with guarded(f"Creating {self.class_name}"):
            changed.own = dataclasses.replace(self.own, **values)
        return changed

    def _copy(self) -> Self:
        changed = object.__new__(type(self))
        vars(changed).update(vars(self))
        return changed

    def _key(self, settings: Iterable[str]) -> str | None:
        """An object that we did not load may change unseen, so it is cached only if it has a `cache_key` of its own."""
        declared = None
        if defines(self.own, "cache_key"):
            with guarded(f"{self.name}.cache_key"):
                declared = self.own.cache_key()
            if declared is None:
                return None
        elif not self.digest:
            return None
        files = [file_stamp(Path(value)) for value in self.settings.values() if _is_file(value)]
        return repr((super()._key(settings), self.digest, declared, files))

    def __getattr__(self, name: str) -> Any:
        if name == "own" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.own, name)

    def __getstate__(self) -> dict[str, Any]:
        """What goes to another process. A class from a file cannot be pickled, so the object is made again there."""
        if self.origin is None or not self.origin.class_name:
            return vars(self)
        return vars(self) | {"own": self.settings}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self.origin is None or not self.origin.class_name:
            return
        if self.origin.loaded_code() != self._loaded_code:
            raise IrisError(f"A worker has another version of {self.origin.title} than this process.")
        self.own = _new_object(vars(self.origin.module())[self.origin.class_name])
        values = dict(state["own"])
        if self._own_takes_models:
            values["models"] = self.models
        if values:
            self.own = dataclasses.replace(self.own, **values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnMethod) and self._compared == other._compared

    def __hash__(self) -> int:
        return hash(self._compared)

    @property
    def _compared(self) -> tuple[object, ...]:
        return self.name, self.digest or id(self.own), tuple(self.settings.items()), self.models

    def __repr__(self) -> str:
        arguments = ", ".join(f"{key}={value!r}" for key, value in self.settings.items())
        call = f"{self.class_name}({arguments})"
        return f"<{call} from {self.origin.title}, version {self.digest[:6]}>" if self.origin else call


def _new_object(found: Any) -> Any:
    """An object of the class, with its defaults. A reference may also name an object."""
    if not isinstance(found, type):
        return copy.copy(found)
    with guarded(f"Creating {found.__name__}"):
        return found()


def defines(given: Any, function: str) -> bool:
    """Whether an object or a class has the function, other than as the placeholder or default of our base classes."""
    found = getattr(given, function, None)
    inherited = [getattr(base, function, None) for base in (Matcher, Segmenter)]
    return callable(found) and getattr(found, "__func__", found) not in inherited


def _is_file(value: object) -> bool:
    try:
        return isinstance(value, str) and Path(value).is_file()
    except OSError:  # too long to be a file's name
        return False
