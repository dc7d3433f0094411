"""Bringing a project file of an older format up to date, in place or in a copy."""

import os
import shutil
import tempfile
import weakref
from contextlib import closing
from pathlib import Path

from irisstudio.project.backups import take_backup
from irisstudio.project.database import Database
from irisstudio.project.schema import FORMAT_VERSION


def up_to_date(database: Database, *, in_place: bool) -> Database:
    """The database in the newest format.

    An older file is backed up and then upgraded. One that must not or cannot be written is read through a copy.
    """
    if database.version == FORMAT_VERSION:
        return database
    if in_place and os.access(database.path, os.W_OK) and os.access(database.path.parent, os.W_OK):
        take_backup(database, f"format {database.version}")
        database.migrate()
        return database
    with closing(database):
        return _upgraded_copy(database)


def _upgraded_copy(database: Database) -> Database:
    folder = tempfile.mkdtemp(prefix="irisstudio-")
    path = Path(folder, database.path.name)
    try:
        database.back_up(path)
        with closing(Database(path)) as copy:
            copy.migrate()
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    reader = Database(path, stands_for=database.path)
    weakref.finalize(reader, shutil.rmtree, folder, ignore_errors=True)
    return reader
