from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.errors import IrisError
from irisstudio.formats.listings.listing import list_images
from irisstudio.formats.outputs import check_free, paths_under, replacing


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "C:", "a", "~", " "]), max_size=7).map("".join))
def test_no_name_lands_outside_its_folder(name):
    (path,) = paths_under(Path("/out"), [name + ".png"], ".txt").values()
    assert path.is_relative_to("/out")
    assert ".." not in path.parts


def test_outputs_keep_their_folders_and_a_collision_is_refused():
    assert len(set(paths_under(Path("out"), ["001/01.bmp", "002/01.bmp"], ".png").values())) == 2
    with pytest.raises(IrisError, match="would both be written"):
        paths_under(Path("out"), ["001/01.bmp", "001/01.JPG"], ".png")


def test_even_when_asked_an_input_is_never_overwritten(sample, project, tmp_path):
    listing = list_images(sample / "labels.csv")
    (tmp_path / "link").symlink_to(sample)
    for path in (sample / "labels.csv", tmp_path / "link" / listing.images[3].path, project.path):
        with pytest.raises(IrisError, match="never overwritten"):
            check_free([path], True, listing)
    check_free([sample / "circles.csv"], True, listing)
    with pytest.raises(IrisError, match="never overwritten"):
        check_free([sample / "circles.csv"], True, inputs=[sample / "circles.csv"])


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(IrisError, match="No space"), replacing(path) as partial:
        partial.write_text("half")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, monkeypatch):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(IrisError, match=r"notes\.txt is not a folder"):
        check_free([tmp_path / "notes.txt" / "new" / "report.html"], False)
    check_free([tmp_path / "new" / "report.html"], False)
    monkeypatch.setattr("os.access", lambda path, mode: False)
    with pytest.raises(IrisError, match="read-only"):
        check_free([tmp_path / "new" / "report.html"], False)
