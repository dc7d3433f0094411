"""Telling the versions of a user's code apart, so that the cache never gives one version's results for another."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

DATA_ENDINGS = (".npy", ".npz", ".onnx", ".pt", ".pth", ".pkl", ".joblib", ".h5", ".mat", ".json", ".toml", ".yaml")
"""Files that a method may load by itself, such as its weights."""


def short_hash(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:12]


def file_stamp(path: Path) -> object:
    """Code counts by its text, and other files, which may be large, by their size and time."""
    try:
        if path.suffix == ".py":
            return short_hash(path.read_bytes())
        return path.name, path.stat().st_size, path.stat().st_mtime_ns
    except OSError:
        return None


def stamp_of_files(files: Iterable[Path]) -> str:
    return short_hash([file_stamp(file) for file in sorted(files)])


def stamp_of_functions(module: ModuleType) -> str:
    """A hash of a module's functions as this process has them, which may not be as they now are on disk."""
    members = list(vars(module).values())
    for member in vars(module).values():
        if isinstance(member, type):
            members += vars(member).values()
    functions = [each for each in members if isinstance(each, FunctionType) and each.__module__ == module.__name__]
    return short_hash([_instructions(each.__code__) for each in functions])


def _instructions(value: object) -> object:
    """Compiled code, or one of its constants, in a form whose repr is the same in every process."""
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, [_instructions(each) for each in value.co_consts]
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def files_of(top: ModuleType) -> set[Path]:
    """A package's code and data, or a single module with the files that it names."""
    if folders := vars(top).get("__path__"):
        endings = (".py", *DATA_ENDINGS)
        return {file for folder in folders for file in Path(folder).rglob("*") if file.suffix in endings}
    file = Path(top.__file__ or "")
    return {file, *files_named_in(file, file.read_bytes())} if file.is_file() else set()


def files_named_in(path: Path, source: bytes) -> set[Path]:
    """The modules, packages and data files in a file's folder whose names appear in its text, or in theirs."""
    unnamed = set(path.parent.glob("*")) - {path}
    found: set[Path] = set()
    texts = [source]
    while texts:
        text = texts.pop().decode(errors="replace")
        for entry in [each for each in unnamed if each.stem in text]:
            if entry.suffix in DATA_ENDINGS and entry.name in text:
                found.add(entry)
                unnamed.remove(entry)
            elif modules := _modules_at(entry, text):
                found.update(modules)
                texts += [module.read_bytes() for module in modules]
                unnamed.remove(entry)
    return found


def _modules_at(entry: Path, text: str) -> list[Path]:
    """The Python files that the text may import from this entry of its folder."""
    if entry.is_file():
        return [entry] if entry.suffix == ".py" else []
    is_imported = f"from {entry.name}" in text or f"import {entry.name}" in text
    if is_imported or (entry / "__init__.py").is_file():
        return [file for file in entry.rglob("*.py") if file.is_file()]
    return []
