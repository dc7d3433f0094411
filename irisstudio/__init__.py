"""Iris annotation and analysis. The names are listed in `__init__.pyi` and load on first use; only `view` needs Qt."""

from types import FunctionType

import lazy_loader

__version__ = "0.2.0"

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    found = _load(name)
    if isinstance(found, FunctionType):
        from irisstudio.workflows.api.calls import for_users

        found = for_users(found)
    globals()[name] = found
    return found
