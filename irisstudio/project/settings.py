"""A project's settings. Each field is one row of the `settings` table, as JSON."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from sqlite3 import Connection
from typing import Any, get_type_hints

import msgspec

from irisstudio.core.annotate.attributes import DEFAULT_ATTRIBUTES, Attribute
from irisstudio.core.annotate.categories import Category

DEFAULT_LAYER = "manual"
LAYER_SETTINGS = ("layer", "start_from", "consensus")
"""The settings that name a layer."""
SettingValue = bool | int | float | str

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ProjectSettings:
    """To add a setting, add a field with a default. Its type may nest dataclasses, tuples and mappings."""

    root: tuple[str, ...] = ()
    """Where the images' folder may be: its absolute path, and its path from the project's folder."""
    source: str = ""
    """The list or single image that the project was made from; empty for a folder."""
    has_pages: bool = False
    """Whether every page of its files has been made an item."""
    labelling: str = ""
    """How the eye labels were read, as a sentence."""
    pattern: str = ""
    """How the eye labels of new images are to be read from their paths."""
    layer: str = DEFAULT_LAYER
    """The layer of the person who works in this project."""
    start_from: str | None = None
    """The layer that is shown for an image that the person has not done."""
    consensus: str = "consensus"
    """The layer that two annotators' versions are settled into."""
    retired_layers: tuple[str, ...] = ()
    """Layers of proposals by a network that is no longer shipped. Its successor fills others, so the two never mix."""
    blind: bool = False
    segmenter: str | None = None
    """None is the default segmenter."""
    segmenter_settings: Mapping[str, SettingValue] = field(default_factory=dict)
    models: Mapping[str, str] = field(default_factory=dict)
    """The name of the model in use, by kind. A kind that is left out uses the shipped model."""
    categories: tuple[Category, ...] = ()
    attributes: tuple[Attribute, ...] = DEFAULT_ATTRIBUTES
    look: Mapping[str, SettingValue] = field(default_factory=dict)
    """How the window draws images."""
    systems: tuple[Mapping[str, Any], ...] = ()
    """The systems that the Evaluate workspace compares, as it describes them."""


@cache
def _types() -> dict[str, Any]:
    return get_type_hints(ProjectSettings)


def read_settings(connection: Connection) -> ProjectSettings:
    """A setting that is unknown or unreadable takes its default, so that it never locks anyone out of their work."""
    values = {}
    for name, text in connection.execute("SELECT key, value FROM settings").fetchall():
        try:
            values[name] = msgspec.convert(json.loads(text), _types()[name])
        except (KeyError, ValueError, TypeError, RecursionError, msgspec.ValidationError):
            log.info("The project's setting %r is unknown or unreadable, and is ignored.", name)
    return ProjectSettings(**values)


def write_settings(connection: Connection, changes: Mapping[str, object]) -> None:
    """Store settings by name. A wrong name or type raises here, and not at the next read."""
    for name, value in changes.items():
        text = json.dumps(value, default=msgspec.to_builtins)
        msgspec.convert(json.loads(text), _types()[name])
        connection.execute("INSERT OR REPLACE INTO settings (key, value) VALUES (?, ?)", (name, text))
