"""The tables of a project, and the steps that bring an older format up to date.

A new project is made as format 1 and taken through every step, so a new file and an upgraded one never differ.
To change the format, add a step to `MIGRATIONS` and a stored project to `tests/project/stored/`.
"""

import json
from collections.abc import Callable
from sqlite3 import Connection

from irisstudio.core.annotate.attributes import DEFAULT_ATTRIBUTES, TICKED, Attribute
from irisstudio.project.settings import read_settings, write_settings

APPLICATION_ID = int.from_bytes(b"IRIS")

FORMAT_1 = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = 1;
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE images (
    name TEXT PRIMARY KEY, path TEXT NOT NULL, eye TEXT NOT NULL, columns TEXT NOT NULL,
    note TEXT NOT NULL, flags TEXT NOT NULL, hash TEXT
);
CREATE TABLE layers (name TEXT PRIMARY KEY, kind TEXT NOT NULL);
CREATE TABLE versions (
    revision TEXT PRIMARY KEY, image TEXT NOT NULL REFERENCES images, layer TEXT NOT NULL REFERENCES layers,
    status TEXT NOT NULL, origin TEXT NOT NULL, assisted INTEGER NOT NULL, time REAL NOT NULL, confidence REAL,
    geometry TEXT NOT NULL, occlusion BLOB, base BLOB
);
CREATE INDEX versions_of_image ON versions (image, layer);
CREATE TABLE entries (
    layer TEXT NOT NULL REFERENCES layers, image TEXT NOT NULL REFERENCES images,
    revision TEXT NOT NULL REFERENCES versions, PRIMARY KEY (layer, image)
);
CREATE TABLE patches (
    key TEXT PRIMARY KEY, image TEXT NOT NULL REFERENCES images, x REAL NOT NULL, y REAL NOT NULL, label TEXT NOT NULL
);
CREATE TABLE models (kind TEXT NOT NULL, name TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (kind, name));
CREATE TABLE imports (
    revision TEXT PRIMARY KEY REFERENCES versions, replaced TEXT REFERENCES versions, number INTEGER NOT NULL
);
"""

_FORMAT_2 = """
ALTER TABLE images ADD COLUMN page INTEGER NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN x REAL;
ALTER TABLE images ADD COLUMN y REAL;
ALTER TABLE images ADD COLUMN removed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE images ADD COLUMN height INTEGER;
ALTER TABLE images ADD COLUMN width INTEGER;
CREATE INDEX images_of_file ON images (path);
ALTER TABLE versions ADD COLUMN confirmed TEXT REFERENCES versions;
ALTER TABLE imports ADD COLUMN details TEXT;
CREATE TABLE details (
    layer TEXT NOT NULL REFERENCES layers, image TEXT NOT NULL REFERENCES images,
    note TEXT NOT NULL, attributes TEXT NOT NULL, PRIMARY KEY (layer, image)
)
"""

TABLES_OF_EVERY_FORMAT = frozenset(
    {"settings", "images", "layers", "versions", "entries", "patches", "models", "imports"}
)
TABLES = TABLES_OF_EVERY_FORMAT | {"details"}


def _to_format_2(connection: Connection) -> None:
    """Add items, drafts and image sizes, and give the images' notes and flags to the project's own layer."""
    for statement in _FORMAT_2.split(";"):  # `executescript` would commit the transaction
        connection.execute(statement)
    layer = read_settings(connection).layer
    # In format 1, an import into the own layer made it an import's, which a person cannot choose.
    connection.execute("UPDATE layers SET kind = 'person' WHERE name = ? AND kind = 'import'", (layer,))
    attributes = dict.fromkeys(DEFAULT_ATTRIBUTES)
    noted = connection.execute("SELECT name, note, flags FROM images WHERE note != '' OR flags != ''").fetchall()
    if noted:
        connection.execute("INSERT OR IGNORE INTO layers (name, kind) VALUES (?, 'person')", (layer,))
    for image, note, flags in noted:
        ticks = dict.fromkeys(map(str, json.loads(flags or "[]")), TICKED)
        attributes |= dict.fromkeys(Attribute(name) for name in ticks)
        connection.execute("INSERT INTO details VALUES (?, ?, ?, ?)", (layer, image, note, json.dumps(ticks)))
    proposed = connection.execute("SELECT name FROM layers WHERE kind = 'segmenter' AND name LIKE 'network%'")
    retired = tuple(str(name) for (name,) in proposed.fetchall())
    write_settings(connection, {"attributes": tuple(attributes), "retired_layers": retired})
    connection.execute("ALTER TABLE images DROP COLUMN note")
    connection.execute("ALTER TABLE images DROP COLUMN flags")


MIGRATIONS: dict[int, Callable[[Connection], None]] = {2: _to_format_2}
"""The step that leads to each format from the one before."""
FORMAT_VERSION = max(MIGRATIONS)


def migrate(connection: Connection) -> None:
    """Bring the file to the newest format. Call it inside a transaction, so that it happens whole or not at all."""
    (stored,) = connection.execute("PRAGMA user_version").fetchone()
    for version in range(stored + 1, FORMAT_VERSION + 1):
        MIGRATIONS[version](connection)
        connection.execute(f"PRAGMA user_version = {version}")
