import pickle
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from irisstudio.core.errors import IrisError
from irisstudio.core.geometry import Ellipse
from irisstudio.core.segmentation import Segmentation
from irisstudio.project import backups, schema
from irisstudio.project.database import uri_of
from irisstudio.project.records import Edit, Entry, EntryChange
from irisstudio.project.store import Project
from irisstudio.workflows.configure import make_segmenter
from irisstudio.workflows.projects.layers import segmenter_layer

FORMAT_1 = Path(__file__).parent / "stored" / "format-1.iris"


def draw_all(project, radius):
    found = Segmentation(limbus=Ellipse.circle(200, 180, radius))
    names = [image.name for image in project.images()]
    changes = (EntryChange(name, "manual", project.entry(name, "manual"), Entry("edited", found)) for name in names)
    project.apply(Edit("Draw", tuple(changes)))


def radii(path):
    with closing(Project(path)) as project:
        return {entry.segmentation.limbus.radius for _, entry in project.entries("manual")}


def dump(path):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone(), list(connection.iterdump())


def test_an_upgrade_keeps_a_backup_of_the_old_format(tmp_path):
    Project(path := Path(shutil.copy(FORMAT_1, tmp_path))).close()
    (backup,) = backups.backups_of(path)
    assert backup.name.startswith("format 1 ")
    assert dump(backup) == dump(FORMAT_1) != dump(path)


def test_an_upgrade_gives_the_person_their_layer_if_an_import_began_it(tmp_path):
    with closing(sqlite3.connect(path := shutil.copy(FORMAT_1, tmp_path))) as connection, connection:
        connection.execute("UPDATE layers SET kind = 'import'")
    with closing(Project(path)) as project:
        assert project.layers() == {"manual": "person", "imported": "import"}


def test_an_upgrade_that_fails_halfway_changes_nothing(tmp_path, monkeypatch):
    def fail(connection, changes):
        raise sqlite3.OperationalError("the power is cut")

    monkeypatch.setattr(schema, "write_settings", fail)
    with pytest.raises(IrisError):
        Project(path := shutil.copy(FORMAT_1, tmp_path))
    assert dump(path) == dump(FORMAT_1)


def test_an_old_project_that_is_only_read_stays_as_it_is(tmp_path):
    with closing(Project(path := Path(shutil.copy(FORMAT_1, tmp_path)), upgrade=False)) as project:
        assert project.images()[1].flags == {"blur"}
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], FORMAT_1.read_bytes())


def test_backups_taken_during_edits_are_whole_and_only_a_few_are_kept(project):
    draw_all(project, 50)
    writer = threading.Thread(target=lambda: [draw_all(project, 51 + step) for step in range(15)])
    writer.start()
    for _ in range(backups.KEPT_BACKUPS + 2):
        assert len(radii(project.back_up())) == 1
    writer.join()
    assert len(backups.backups_of(project.path)) == backups.KEPT_BACKUPS


def test_a_damaged_project_is_offered_its_newest_sound_backup(run, project):
    for radius in (50, 60, 70):
        draw_all(project, radius)
        assert run("backup", project.path)[0] == 0
    project.close()
    for path in (project.path, backups.backups_of(project.path)[0]):
        path.write_bytes(path.read_bytes()[:9000])
    assert "irisstudio restore" in run("segment", project.path)[2]
    assert "work.iris.replaced" in run("restore", project.path)[1]
    assert radii(project.path) == {60}
    assert Path(f"{project.path}.replaced").stat().st_size == 9000


def test_a_named_backup_finds_the_images_and_overwrites_nothing(run, project, tmp_path):
    copy = tmp_path / "far" / "away.iris"
    assert run("backup", project.path, copy)[0] == 0
    assert Project(copy).root == project.root
    assert "never overwritten" in run("backup", project.path, copy)[2]
    assert "no sound backup" in run("restore", copy)[2]


def test_a_commit_is_flushed_through_the_drives_own_cache(project):
    assert [project._database.query(f"PRAGMA {name}") for name in ("synchronous", "fullfsync")] == [[(3,)], [(1,)]]


def test_a_project_can_be_sent_to_another_process(project):
    assert pickle.loads(pickle.dumps(project)).images() == project.images()


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\server\share\a b.iris"), "file:////server/share/a%20b.iris"),
        (PureWindowsPath(r"C:\lab\50%?.iris"), "file:///C:/lab/50%25%3F.iris"),
        (PurePosixPath("/lab/#1.iris"), "file:///lab/%231.iris"),
    ],
)
def test_sqlite_gets_a_uri_without_a_host(path, uri):
    assert uri_of(path) == uri


def test_the_new_networks_proposals_never_join_the_old_ones(tmp_path):
    with closing(sqlite3.connect(path := shutil.copy(FORMAT_1, tmp_path))) as connection, connection:
        connection.execute("INSERT INTO layers VALUES ('network', 'segmenter')")
    assert segmenter_layer(Project(path), make_segmenter()) == "network 2"
