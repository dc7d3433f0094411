"""What every matcher and segmenter declares about itself: its settings, its models and its cache key."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeVar

from irisstudio.core.errors import IrisError
from irisstudio.core.models import DEFAULT_MODELS, Models

Value = TypeVar("Value", bool, int, float, str)


@dataclass(frozen=True)
class Setting:
    """One parameter of a method, as `--set` and the window's forms see it."""

    name: str
    default: Any
    help: str
    choices: tuple[Any, ...] = ()
    low: float | None = None
    high: float | None = None
    compare_only: bool = False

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
    default: Value,
    help: str = "",
    *,
    choices: tuple[Value, ...] = (),
    within: tuple[float, float] | None = None,
    compare_only: bool = False,
) -> Value:
    """Declare a field of a method's dataclass as a parameter, which `--set` and the window can then change.

    Parameters
    ----------
    default
        A bool, int, float or str. Every other value is converted to its type, so write 1.0 for a float.
    help
        What it means, for the window's tooltip.
    choices
        The only values that it may take.
    within
        Its lowest and highest values.
    compare_only
        Whether a matcher's `encode` ignores it. Cached templates then outlast a change to it.

    Returns
    -------
    Field
        A dataclass field. On an object, the attribute is the plain value.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> @dataclass
    ... class Blind:
    ...     radius: float = irisstudio.setting(100.0, "Of the limbus, in pixels", within=(50, 200))
    ...     def segment(self, image):
    ...         return irisstudio.Segmentation(*(irisstudio.Ellipse.circle(320, 240, r) for r in (30, self.radius)))
    >>> irisstudio.make_segmenter(Blind, radius="120")
    Blind(radius=120.0)
    """
    low, high = within or (None, None)
    declared = Setting("", default, help, tuple(choices), low, high, compare_only)
    return dataclasses.field(default=default, metadata={"setting": declared})


def settings_of(method: Any) -> list[Setting]:
    """The parameters of a method or of its class."""
    if isinstance(method, Method):
        return method.declared_settings()
    return _settings_among_fields(method)


def _settings_among_fields(holder: Any) -> list[Setting]:
    fields = dataclasses.fields(holder) if dataclasses.is_dataclass(holder) else ()
    declared = [field for field in fields if "setting" in field.metadata]
    return [dataclasses.replace(each.metadata["setting"], name=each.name) for each in declared]


class Method:
    """The base of matchers and segmenters. Ours are frozen dataclasses, whose `setting` fields are their parameters."""

    models: Models = DEFAULT_MODELS
    """A method that reads models makes this a field, which then receives the models in use."""

    digest: str = ""
    """Tells the versions of a user's code apart. Empty for ours, which change with the version of Iris Studio."""

    can_be_made_again = True
    """Whether a copy in another process would be the same method. A user's object may have state that we cannot see."""

    if TYPE_CHECKING:  # a subclass may give these as constants, fields or properties

        @property
        def name(self) -> str: ...

        @property
        def model_kinds(self) -> tuple[str, ...] | None: ...

    else:
        model_kinds = None
        """The kinds of model that its results depend on, through `models` or through an `Eye`. None stands for any."""

    @property
    def versioned_name(self) -> str:
        """What a stored calibration calls it, which must not outlast an edit to a user's code."""
        return self.name

    def declared_settings(self) -> list[Setting]:
        return _settings_among_fields(self)

    @property
    def settings(self) -> dict[str, Any]:
        """The value of each parameter."""
        return {each.name: getattr(self, each.name) for each in self.declared_settings()}

    @property
    def changed_settings(self) -> dict[str, Any]:
        """The parameters that differ from their defaults."""
        values = self.settings
        return {each.name: values[each.name] for each in self.declared_settings() if values[each.name] != each.default}

    def with_settings(self, **values: object) -> Self:
        """A copy with other parameters, which may be given as text."""
        known = {each.name: each for each in self.declared_settings()}
        if unknown := sorted(values.keys() - known.keys()):
            raise IrisError(f"{self.name} has no setting '{unknown[0]}'; it has {', '.join(known) or 'none'}.")
        parsed = {key: known[key].parse(value) for key, value in values.items()}
        return self._with_fields(parsed) if parsed else self

    def with_models(self, models: Models) -> Self:
        """A copy with these models and no others."""
        if models == self.models or not has_models_field(self):
            return self
        return self._with_fields({"models": models})

    def _with_fields(self, values: dict[str, Any]) -> Self:
        return dataclasses.replace(self, **values)  # type: ignore[type-var]

    def uses(self, kind: str) -> bool:
        """Whether a model of this kind can change anything that the method gives."""
        return self.model_kinds is None or kind in self.model_kinds

    def cache_key(self) -> str | None:
        """Text that changes whenever the results could, given this version of Iris Studio. None forbids caching."""
        return self._key(self.settings)

    def _key(self, settings: Iterable[str]) -> str | None:
        values = {name: self.settings[name] for name in settings}
        return repr((self.name, values, self.models.only(self.model_kinds)))


def has_models_field(holder: Any) -> bool:
    """Whether this is a dataclass that asks for the models in use."""
    fields = dataclasses.fields(holder) if dataclasses.is_dataclass(holder) else ()
    return any(field.name == "models" for field in fields)
