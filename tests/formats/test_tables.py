import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import LARGEST_FILE
from irisstudio.formats.tables import format_table, iter_table

CLEAN = "image,pupil_x,pupil_y\nZoë/a b.png,155.25,-7.5\nb.png,1200,3\n"
GERMAN = CLEAN.replace(",", ";").replace("155.25", "155,25").replace("7.5", "7,5")


def values(path):
    return [(row["image"], row.number("pupil_x"), row.number("pupil_y")) for row in iter_table(path, ["image"])]


@pytest.mark.parametrize(
    "data",
    [
        GERMAN.encode("cp1252"),
        ("sep=;\n" + GERMAN).encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        ("Circles, session 2; draft\n\n" + CLEAN.replace("\n", "\n,,\n\n")).encode(),
        CLEAN.replace("image,pupil_x", " Image , PUPIL X").replace(",", ", ").encode(),
        CLEAN.replace("155.25", '"155,25"').replace("-7.5", '"−7,5"').encode(),
        CLEAN.replace("\nb.png", "\nimage,pupil_x,pupil_y\nb.png").encode(),
        f"```csv\n{CLEAN}```".encode(),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, data):
    (path := tmp_path / "table.csv").write_bytes(data)
    assert values(path) == [("Zoë/a b.png", 155.25, -7.5), ("b.png", 1200, 3)]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (CLEAN.replace("1200", "12 px"), "line 3: pupil_x is '12 px', which is not a number"),
        (CLEAN.replace("1200", "inf"), "line 3: pupil_x is 'inf'"),
        (CLEAN.replace("1200", '"1,200"'), "line 3: pupil_x is '1,200', which may be thousands or decimals"),
        (GERMAN.replace("1200;3", "1.200;3,5"), "line 3: pupil_x is '1.200', which may be thousands"),
        (CLEAN.replace("155.25", "155,25"), "line 2: there are more cells"),
        (CLEAN.replace("pupil_y", "Pupil X"), "two columns named pupil_x"),
        ("", "needs a header row with the column image"),
    ],
)
def test_what_is_unclear_gets_its_row_and_cause(tmp_path, text, problem):
    (path := tmp_path / "table.csv").write_text(text, "utf-8")
    with pytest.raises(IrisError, match=problem):
        values(path)


@pytest.mark.parametrize("text", ["a,b\nc,d", "a;b\r\n\r\nc;d", "a\tb\nc\td\n", "a  b\nc d ", "Two,One\nb,a\nd,c"])
def test_a_header_may_be_optional(tmp_path, text):
    (path := tmp_path / "pairs.txt").write_text(text)
    rows = iter_table(path, ["one", "two"], header_optional=True)
    assert [row["one"] + row["two"] for row in rows] == ["ab", "cd"]


def test_a_file_past_the_limit_is_not_read(tmp_path):
    with (path := tmp_path / "large.csv").open("wb") as file:
        file.truncate(LARGEST_FILE + 1)
    with pytest.raises(IrisError, match="256 MB"):
        values(path)


@given(st.text("=+-@'\",;\n\ta1é", max_size=8).map(str.strip))
def test_text_stays_text_in_a_spreadsheet_and_comes_back(tmp_path_factory, note):
    text = format_table(["image", "note"], [{"image": "a.png", "note": note}])
    assert text.partition("a.png,")[2].removeprefix('"')[0] not in "=+-@"
    (path := tmp_path_factory.getbasetemp() / "notes.csv").write_bytes(text.encode())
    assert next(iter_table(path, ["image"]))["note"] == note


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["глаз.png", "€.png", "½/°1.png", "眼睛.png", "coding=cp1252/é.png"])
def test_unicode_is_never_taken_for_windows_1252(tmp_path, name, encoding):
    (path := tmp_path / "list.csv").write_bytes(f"image,eye\n{name},1\n".encode(encoding))
    assert [row["image"] for row in iter_table(path, ["image"])] == [name]


def test_a_missing_number_of_any_precision_is_written_as_an_empty_cell():
    assert format_table(["a", "b"], [{"a": np.float32("nan"), "b": np.float32(0.25)}]) == "a,b\n,0.25\n"
