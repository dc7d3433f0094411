"""Where a user's method is defined, and running that code."""

import importlib
import linecache
import sys
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Self

from irisstudio.core.errors import IrisError
from irisstudio.core.own import siblings
from irisstudio.core.own.faults import guarded
from irisstudio.core.own.stamps import files_named_in, files_of, short_hash, stamp_of_files, stamp_of_functions

_running = RLock()
_imported: dict[str, str] = {}
"""By package, the stamp of its files when a method was last loaded from it."""


@dataclass(frozen=True)
class Origin:
    """This is sent to other processes in place of a user's class. `InFile` and `InModule` can run its code again.

    An ONNX network has a plain `Origin`, since it travels whole.
    """

    where: str
    """A module's name, or a file's full path."""
    class_name: str = ""

    @property
    def reference(self) -> str:
        return f"{self.where}:{self.class_name}" if self.class_name else self.where

    @property
    def title(self) -> str:
        return self.where

    def of_class(self, class_name: str) -> Self:
        return replace(self, class_name=class_name)

    def module(self, *, afresh: bool = False) -> ModuleType:
        """Run the code, unless this process has already. With `afresh`, a file or an edited module is run again."""
        with _running, guarded(f"Loading {self.title}"):
            return self._run(afresh)

    def _run(self, afresh: bool) -> ModuleType:
        raise NotImplementedError

    def digest(self) -> str:
        """Changes with the method's code, and with the data files that it is likely to read."""
        raise NotImplementedError

    def loaded_code(self) -> str:
        """What another process must find the same, once it has run the code."""
        return ""


def origin_of(reference: str) -> Origin:
    """Where a reference points. It is `module:Class`, `file.py:Class` or `file.py`."""
    if reference.endswith(".py"):
        return InFile.read(reference, "")
    where, _, class_name = reference.rpartition(":")
    if where.endswith(".py"):
        return InFile.read(where, class_name)
    if not all(part.isidentifier() for part in (*where.split("."), class_name)):
        raise IrisError(f"'{reference}' is neither module:Class nor file.py:Class.")
    package = where.partition(".")[0]
    if package in sys.modules or find_spec(package):
        return InModule(where, class_name)
    if Path(f"{where}.py").is_file():
        return InFile.read(f"{where}.py", class_name)
    if Path(package).is_dir():
        return InModule(where, class_name, Path.cwd())
    raise IrisError(f"There is no module named {package}; install it, or give its file as file.py:Class.")


@dataclass(frozen=True)
class InFile(Origin):
    """The file's text goes with it, so that other processes run the same code."""

    source: bytes = b""
    siblings_stamp: str = ""
    """Of the modules and data beside the file, when it was read."""

    @classmethod
    def read(cls, file: str, class_name: str) -> Self:
        path = Path(file).expanduser().resolve()
        try:
            source = path.read_bytes()
            return cls(str(path), class_name, source, stamp_of_files(files_named_in(path, source)))
        except OSError as error:
            raise IrisError(f"{file} could not be read: {error.strerror}.") from error

    @property
    def title(self) -> str:
        return Path(self.where).name

    def digest(self) -> str:
        return short_hash(self.class_name, self.source, self.siblings_stamp)

    def _run(self, afresh: bool) -> ModuleType:
        """Run the file's text.

        Each version gets a module of its own, so work that is under way keeps the code that it began with.
        """
        path = Path(self.where)
        name = f"{path.stem}_{short_hash(self.where, self.source, self.siblings_stamp)}".replace(".", "_")
        if name in sys.modules and not afresh:
            return sys.modules[name]
        siblings.forget(siblings.package_of(path.parent))
        linecache.checkcache()  # or a traceback would show the lines from before an edit
        module = sys.modules[name] = ModuleType(name)
        module.__file__ = self.where
        module.__package__ = siblings.package_of(path.parent)
        try:
            with siblings.plain_names(path.parent):
                siblings.run_in(module, path, self.source)
        except BaseException:
            del sys.modules[name]
            raise
        return module


@dataclass(frozen=True)
class InModule(Origin):
    """A class in a module that is imported by its name."""

    folder: Path | None = None
    """Where its package lies, if Python would not find it."""

    def digest(self) -> str:
        return short_hash(self.class_name, self.loaded_code(), self._stamp())

    def loaded_code(self) -> str:
        return stamp_of_functions(self.module())

    def _run(self, afresh: bool) -> ModuleType:
        package = self._package
        if afresh and package in sys.modules and package in _imported and _imported[package] != self._stamp():
            siblings.forget(package.partition(".")[0])
        module = importlib.import_module(self._full_name(self.where))
        if afresh and package != "irisstudio":
            _imported[package] = self._stamp()
        return module

    @property
    def _package(self) -> str:
        return self._full_name(self.where.partition(".")[0])

    def _full_name(self, name: str) -> str:
        return f"{siblings.package_of(self.folder)}.{name}" if self.folder else name

    def _stamp(self) -> str:
        return stamp_of_files(files_of(sys.modules[self._package]))
