"""`irisstudio backup` and `irisstudio restore`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from irisstudio.cli.app import PROJECTS, ProjectFile, app
from irisstudio.core.errors import IrisError


@app.command(group=PROJECTS)
def backup(
    project: ProjectFile,
    destination: Annotated[
        Path | None, Parameter(name="DEST", help="A new file; by default one among the backups beside the project.")
    ] = None,
    /,
) -> None:
    """Make a sound copy of a project, even while it is in use."""
    from irisstudio.formats.names import printable
    from irisstudio.project.store import Project

    if destination and destination.is_dir():
        destination /= project.name
    print(printable(f"Backed up {project} to {Project(project).back_up(destination)}."))


@app.command(group=PROJECTS)
def restore(
    project: ProjectFile,
    backup: Annotated[Path | None, Parameter(help="The backup to take; by default the newest sound one.")] = None,
    /,
) -> None:
    """Put a backup in a project's place. The file that was there is kept beside it."""
    from irisstudio.formats.names import printable
    from irisstudio.project.backups import newest_sound_backup, restore_backup
    from irisstudio.project.database import backup_folder

    project = project.resolve()
    if not (backup := backup or newest_sound_backup(project)):
        raise IrisError(f"{backup_folder(project)} holds no sound backup.")
    aside = restore_backup(project, backup)
    kept = f" The file that was there is now {aside.name}." if aside else ""
    print(printable(f"Restored {project.name} from {backup.name}.{kept}"))
