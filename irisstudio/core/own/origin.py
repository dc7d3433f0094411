"""Where a user's method is defined, and running that code."""

import hashlib
import importlib
import linecache
import sys
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from threading import RLock
from types import CodeType, FunctionType, ModuleType
from typing import Self

from irisstudio.core.errors import IrisError
from irisstudio.core.own.faults import guarded

DATA_ENDINGS = (".npy", ".npz", ".onnx", ".pt", ".pth", ".pkl", ".joblib", ".h5", ".mat", ".json", ".toml", ".yaml")
"""Files that a method may load by itself, such as its weights."""

_running = RLock()
_helpers: dict[Path, set[str]] = {}
"""By a method's file, the names of the modules beside it that it imported."""
_imported: dict[str, list[object]] = {}
"""By package, the stamps of its files when a method was last loaded from it."""


@dataclass(frozen=True)
class Origin:
    """It is sent to other processes in place of the class. A file's text goes with it, so they run the same code."""

    where: str
    """A module's name, or a file's full path."""
    class_name: str = ""
    source: bytes | None = None
    """The file's text; None for a module."""

    @classmethod
    def of(cls, reference: str) -> Self:
        """From `module:Class`, `file.py:Class` or `file.py`."""
        where, _, class_name = (reference, "", "") if reference.endswith(".py") else reference.rpartition(":")
        if not where.endswith(".py"):
            if not all(part.isidentifier() for part in (*where.split("."), class_name)):
                raise IrisError(f"'{reference}' is neither module:Class nor file.py:Class.")
            if not _is_beside_the_user(where):
                return cls(where, class_name)
            where += ".py"
        path = Path(where).expanduser().resolve()
        try:
            return cls(str(path), class_name, path.read_bytes())
        except OSError as error:
            raise IrisError(f"{where} could not be read: {error.strerror}.") from error

    @property
    def reference(self) -> str:
        return f"{self.where}:{self.class_name}" if self.class_name else self.where

    @property
    def title(self) -> str:
        return self.where if self.source is None else Path(self.where).name

    def of_class(self, class_name: str) -> Self:
        return replace(self, class_name=class_name)

    def module(self, *, afresh: bool = False) -> ModuleType:
        """Run the code, unless this process has already. With `afresh`, a file or an edited module is run again."""
        with _running, guarded(f"Loading {self.title}"):
            if self.source is None:
                return _import(self.where, afresh)
            return _run(Path(self.where), self.source, afresh)

    def digest(self) -> str:
        """Changes with the method's code, and with the data files that it is likely to read."""
        if self.source is None:
            stamps = _stamps_of_package(self.where)
        else:
            stamps = [file_stamp(file) for file in sorted(_named_beside(Path(self.where), self.source))]
        return _hash(self.class_name, self.source, self.loaded_code(), stamps)

    def loaded_code(self) -> str:
        """A hash of a module's functions as this process has them, which may not be as they now are on disk."""
        if self.source is not None:
            return ""
        module = self.module()
        classes = [each for each in vars(module).values() if isinstance(each, type)]
        members = [each for holder in (module, *classes) for each in vars(holder).values()]
        functions = [each for each in members if isinstance(each, FunctionType) and each.__module__ == module.__name__]
        return _hash([_instructions(each.__code__) for each in functions])


def _hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


def _instructions(value: object) -> object:
    """Compiled code, or one of its constants, in a form whose repr is the same in every process."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_instructions(each) for each in value.co_consts]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def file_stamp(path: Path) -> object:
    """Code counts by its text, and other files, which may be large, by their size and time."""
    try:
        if path.suffix == ".py":
            return _hash(path.read_bytes())
        return path.name, path.stat().st_size, path.stat().st_mtime_ns
    except OSError:
        return None


def _is_beside_the_user(module: str) -> bool:
    """Whether the name is that of a file in the current folder, which a command does not otherwise import from."""
    return "." not in module and Path(f"{module}.py").is_file() and module not in sys.modules and not find_spec(module)


def _import(name: str, afresh: bool) -> ModuleType:
    package = name.partition(".")[0]
    if package not in sys.modules and not find_spec(package):
        if not Path(package).is_dir():
            raise IrisError(f"There is no module named {package}; install it, or give its file as file.py:Class.")
        sys.path.append(str(Path.cwd()))
    if afresh and package in sys.modules and package in _imported and _imported[package] != _stamps_of_package(name):
        for each in [each for each in sys.modules if each.partition(".")[0] == package]:
            del sys.modules[each]
    module = importlib.import_module(name)
    if afresh and package != "irisstudio":
        _imported[package] = _stamps_of_package(name)
    return module


def _stamps_of_package(module: str) -> list[object]:
    return [file_stamp(file) for file in sorted(_files_of(sys.modules[module.partition(".")[0]]))]


def _run(path: Path, source: bytes, afresh: bool) -> ModuleType:
    """Each text gets a module of its own, so work that is under way keeps the code that it began with."""
    name = f"{path.stem}_{_hash(path, source)}".replace(".", "_")
    if name in sys.modules and not afresh:
        return sys.modules[name]
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # last, so that a file beside it cannot hide a library
    for helper in _helpers.pop(path, ()):
        sys.modules.pop(helper, None)
    importlib.invalidate_caches()
    linecache.checkcache()
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    before = set(sys.modules)
    try:
        exec(compile(source, str(path), "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        _helpers[path] = {each for each in sys.modules.keys() - before if _lies_in(path.parent, each)}
    return module


def _lies_in(folder: Path, module: str) -> bool:
    top = folder / module.partition(".")[0]
    return top.with_suffix(".py").is_file() or (top / "__init__.py").is_file()


def _files_of(top: ModuleType) -> set[Path]:
    """A package's code and data, or a single module with what it names."""
    if folders := vars(top).get("__path__"):
        endings = (".py", *DATA_ENDINGS)
        return {file for folder in folders for file in Path(folder).rglob("*") if file.suffix in endings}
    file = Path(top.__file__ or "")
    return {file, *_named_beside(file, file.read_bytes())} if file.is_file() else set()


def _named_beside(path: Path, source: bytes) -> set[Path]:
    """The modules, packages and data files in a file's folder whose names appear in its text, or in theirs."""
    beside = set(path.parent.glob("*")) - {path}
    found: set[Path] = set()
    texts = [source]
    while texts:
        text = texts.pop().decode(errors="replace")
        for each in [each for each in beside if each.stem in text]:
            if each.suffix == ".py" and each.is_file():
                texts.append(each.read_bytes())
            elif (each / "__init__.py").is_file():
                found.update(each.rglob("*.py"))
            elif each.suffix not in DATA_ENDINGS or each.name not in text:
                continue
            beside.remove(each)
            found.update([each] if each.is_file() else [])
    return found
