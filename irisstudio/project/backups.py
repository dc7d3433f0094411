"""Copies of a project, kept in a folder beside it: one from before each upgrade, and a few recent ones."""

import time
from contextlib import closing, suppress
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import PROJECT_SUFFIX
from irisstudio.formats.outputs import replacing
from irisstudio.project.database import Database, backup_folder

KEPT_BACKUPS = 5
BACKUP_INTERVAL = 30 * 60  # seconds
_ROLLING = f"backup ????-??-?? ??????*{PROJECT_SUFFIX}"


def backups_of(project: Path, pattern: str = f"[!.]*{PROJECT_SUFFIX}") -> list[Path]:
    """Newest first."""
    try:
        return sorted(backup_folder(project).glob(pattern), key=lambda path: path.stat().st_mtime_ns, reverse=True)
    except OSError:
        return []


def take_backup(database: Database, label: str = "backup") -> Path:
    """A new backup, named by its label and the time. Only those labelled `backup` ever give way to newer ones."""
    path = unused_path(backup_folder(database.path), f"{label} {time.strftime('%Y-%m-%d %H%M%S')}")
    with replacing(path) as partial:
        database.back_up(partial)
        with closing(Database(partial, stands_for=database.path)) as copy:
            copy.verify()  # a copy of a damaged file must not push out a sound one
    for old in backups_of(database.path, _ROLLING)[KEPT_BACKUPS:]:
        with suppress(OSError):  # it is open elsewhere, and goes the next time
            old.unlink()
    return path


def is_backup_due(project: Path) -> bool:
    """Whether the project has changed since its newest backup, and that is no longer recent."""
    try:
        taken = max((path.stat().st_mtime for path in backups_of(project, _ROLLING)), default=0.0)
        return project.stat().st_mtime > taken and time.time() - taken > BACKUP_INTERVAL
    except OSError:
        return False


def newest_sound_backup(project: Path) -> Path | None:
    for path in backups_of(project):
        with suppress(IrisError), closing(Database(path)) as backup:
            backup.verify()
            return path
    return None


def restore_backup(project: Path, backup: Path) -> Path | None:
    """Put a backup in the project's place. The file that was there is kept beside it, and its new path returned."""
    if project.is_dir():
        raise IrisError(f"{project} is a folder, not a project.")
    aside = None
    with closing(Database(backup)) as source, replacing(project) as partial:
        source.verify()
        source.back_up(partial)
        if project.exists():
            aside = unused_path(project.parent, f"{project.name}.replaced", suffix="")
            project.rename(aside)
            with suppress(FileNotFoundError):  # SQLite would play the old file's journal into the backup
                Path(f"{project}-journal").rename(f"{aside}-journal")
    return aside


def unused_path(folder: Path, stem: str, suffix: str = PROJECT_SUFFIX) -> Path:
    """`stem`, or else `stem 2`, `stem 3` and so on."""
    path = folder / f"{stem}{suffix}"
    number = 1
    while path.exists():
        number += 1
        path = folder / f"{stem} {number}{suffix}"
    return path
