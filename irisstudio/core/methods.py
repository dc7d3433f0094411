"""Tables of named methods, and their parameters.

A method is a frozen dataclass. Fields made with `setting` are its parameters, which `--set` and the window's
forms read from here. A field named `models` receives the models in use.
"""

import dataclasses
import pkgutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from irisstudio.core.errors import IrisError
from irisstudio.core.models import DEFAULT_MODELS, Models

Method = TypeVar("Method")
Value = TypeVar("Value", bool, int, float, str)


@dataclass(frozen=True)
class Setting:
    name: str
    default: Any
    help: str
    choices: tuple[Any, ...] = ()
    low: float | None = None
    high: float | None = None

    def parse(self, value: object) -> Any:
        """The value, typed or as text, checked and converted to this setting's type."""
        kind = type(self.default)
        try:
            parsed = {"true": True, "false": False}[str(value).lower()] if kind is bool else kind(str(value))
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number"}.get(kind, "a number")
            raise IrisError(f"The setting {self.name} must be {wanted}, not '{value}'.") from None
        if self.choices and parsed not in self.choices:
            raise IrisError(
                f"The setting {self.name} must be one of {', '.join(map(str, self.choices))}, not '{value}'."
            )
        if self.low is not None and self.high is not None and not self.low <= parsed <= self.high:
            raise IrisError(f"The setting {self.name} must be from {self.low:g} to {self.high:g}, not {value}.")
        return parsed


def setting(
    default: Value, help: str, *, choices: tuple[Value, ...] = (), within: tuple[float, float] | None = None
) -> Value:
    """Declare a parameter of a method."""
    return dataclasses.field(default=default, metadata={"setting": (help, choices, *(within or ()))})


def settings_of(method: Any) -> list[Setting]:
    """The parameters of a method or its class; none for a user's own plain object."""
    fields = dataclasses.fields(method) if dataclasses.is_dataclass(method) else ()
    return [Setting(f.name, f.default, *f.metadata["setting"]) for f in fields if "setting" in f.metadata]


class Registry(Generic[Method]):
    """Names to classes. A class is imported on first use, which keeps its compiled kernels out of start-up."""

    def __init__(self, kind: str, package: str, classes: Mapping[str, str]) -> None:
        self.kind, self._package, self._classes = kind, package, classes

    def __iter__(self) -> Iterator[str]:
        return iter(self._classes)

    @property
    def default(self) -> str:
        return next(iter(self))

    def __getitem__(self, name: str) -> type[Method]:
        if name not in self._classes:
            raise IrisError(f"There is no {self.kind} named '{name}'; choose from {', '.join(self)}.")
        found: type[Method] = pkgutil.resolve_name(f"{self._package}.{self._classes[name]}")
        return found

    def create(self, name: str, values: Mapping[str, object] | None = None, models: Models = DEFAULT_MODELS) -> Method:
        method: Any = self[name]
        known = {each.name: each for each in settings_of(method)}
        if unknown := sorted((values or {}).keys() - known.keys()):
            raise IrisError(
                f"The {self.kind} {name} has no setting '{unknown[0]}'; it has {', '.join(known) or 'none'}."
            )
        arguments = {key: known[key].parse(value) for key, value in (values or {}).items()}
        if any(field.name == "models" for field in dataclasses.fields(method)):
            arguments["models"] = models
        created: Method = method(**arguments)
        return created
