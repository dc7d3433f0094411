"""The modules that lie beside a user's method.

If their folder stayed on `sys.path`, two users' `utils.py` would be one module, and a later `module:Class` could run
the wrong file. So each folder becomes a package with a private name, and the user's code gets an `__import__` that
looks there first.
"""

import builtins
import importlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from types import ModuleType

from irisstudio.core.own.stamps import short_hash

PREFIX = "_beside_"
NEVER_HIDDEN = {*sys.stdlib_module_names, "irisstudio"}


def package_of(folder: Path) -> str:
    """The private name of the package that holds a folder's modules. The package is made on first use."""
    name = PREFIX + short_hash(str(folder))
    if name not in sys.modules:
        spec = ModuleSpec(name, None, is_package=True)
        spec.submodule_search_locations = [str(folder)]
        sys.modules[name] = module_from_spec(spec)
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    return name


def forget(package: str) -> None:
    """Make the next import of a package, or of any of its modules, read the files again."""
    for name in list(sys.modules):
        if name.partition(".")[0] == package:
            del sys.modules[name]
    importlib.invalidate_caches()


def run_in(module: ModuleType, path: Path, source: bytes) -> None:
    """Run a file's text as the module, whose `__package__` must be that of `package_of` or lie in it."""
    package = (module.__package__ or "").partition(".")[0]
    folder = Path(sys.modules[package].__path__[0])

    def import_sibling_first(
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        is_from_c = isinstance(fromlist, list)  # C code, such as pickle's, then looks in sys.modules for the plain name
        if is_from_c or level > 0 or not _is_sibling(name.partition(".")[0], folder):
            return builtins.__import__(name, globals, locals, fromlist, level)
        return builtins.__import__(name, {"__package__": package_of(folder)}, locals, fromlist, level=1)

    vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_sibling_first}
    exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))


def _is_sibling(name: str, folder: Path) -> bool:
    spec = None if name in NEVER_HIDDEN else PathFinder.find_spec(name, [str(folder)])
    if spec is None:
        return False
    if spec.has_location:
        return True
    # As in Python itself, a folder with no __init__.py gives way to a real module of its name.
    installed = find_spec(name)
    return installed is None or not installed.has_location


@contextmanager
def plain_names(folder: Path) -> Iterator[None]:
    """Within the block, libraries can import a folder's modules too, as `pickle.load` does for a file's classes."""
    if str(folder) in sys.path:
        yield
        return
    before = set(sys.modules)
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        for name in sys.modules.keys() - before:
            if "." not in name and _is_sibling(name, folder) and PathFinder.find_spec(name) is None:
                forget(name)


class _Finder:
    """Gives the modules of the private packages to `_Loader`."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith(PREFIX):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    """Always reads the text, since a compiled copy can miss an edit that keeps the file's length."""

    def exec_module(self, module: ModuleType) -> None:
        path = Path(self.path)
        run_in(module, path, path.read_bytes())
