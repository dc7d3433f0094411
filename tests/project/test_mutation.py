"""Whatever has happened to a project file, a command either works or ends with a sentence about the file."""

import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from irisstudio.core.errors import IrisError
from irisstudio.project.store import Project
from irisstudio.workflows.datasets.dataset import project_dataset
from irisstudio.workflows.projects.compare.adjudicate import adjudicate
from irisstudio.workflows.projects.compare.run import compare_layers
from irisstudio.workflows.projects.exchange import export_annotations
from irisstudio.workflows.projects.merge import merge_project

STORED = sorted((Path(__file__).parent / "stored").iterdir())
ODD_VALUES = [None, "", "x", "[]", "{}", "null", '{"a": 1}', '[""]', '"\\u0000"', -1, 2**62, 1e300, b"\xff\0", "1e999"]


def flip_bytes(path, chance):
    data = bytearray(path.read_bytes())
    used = [place for place, byte in enumerate(data) if byte]
    for place in chance.sample(used, chance.choice([1, 1, 3, 10])):
        data[place] = chance.choice([chance.randrange(256), *b'09-e."'])
    path.write_bytes(data)


def change_a_cell(path, chance):
    with closing(sqlite3.connect(path)) as connection, connection:
        (table,) = chance.choice(connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall())
        column = chance.choice(connection.execute(f"PRAGMA table_info({table})").fetchall())[1]
        sql = f"UPDATE OR IGNORE {table} SET {column} = ? WHERE rowid % 2 = ?"
        connection.execute(sql, (chance.choice(ODD_VALUES), chance.randrange(2)))


def uses_of(project, folder):
    yield lambda: project_dataset(project)
    yield project.patches
    yield project.last_import
    yield lambda: [project.model("points", name) for name in project.model_names("points")]
    yield lambda: project.history("a.png", "manual")
    yield lambda: project.set_sizes({"a.png": (120, 160), "b.png": (120, 160)})
    yield lambda: merge_project(project, STORED[-1])
    yield lambda: compare_layers(project, "manual", "imported").summary()
    yield lambda: adjudicate(project, "manual", "imported", images=["a.png", "b.png"], take="second")
    yield lambda: export_annotations(project, folder / "out.csv", "csv", "imported", overwrite=True)


@pytest.mark.parametrize("harm", [flip_bytes, change_a_cell])
def test_a_mutated_project_gives_only_plain_sentences(tmp_path, harm, seeds=range(40)):
    opened = 0
    for seed in seeds:
        path = Path(shutil.copy(STORED[seed % len(STORED)], tmp_path / f"{seed}.iris"))
        harm(path, random.Random(seed))
        try:
            project = Project(path)
        except IrisError:
            continue
        opened += 1
        project._database.query("PRAGMA synchronous = OFF")
        for use in uses_of(project, tmp_path):
            try:
                use()
            except IrisError:
                continue
        project.close()
    assert opened > len(seeds) / 10
