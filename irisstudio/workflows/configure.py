"""Giving `KEY=VALUE` settings to the methods that they belong to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from irisstudio.core.errors import IrisError
from irisstudio.core.methods import settings_of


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
