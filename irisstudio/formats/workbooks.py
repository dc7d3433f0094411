"""Excel workbooks, as the text that the table reader takes."""

import csv
import io
import warnings
import zipfile
from datetime import datetime, time
from pathlib import Path

from irisstudio.core.errors import IrisError
from irisstudio.formats.inputs import LARGEST_FILE, read_bytes

SUFFIXES = (".xlsx", ".xlsm")
UNREAD_SUFFIXES = (".xls", ".xlsb", ".ods", ".numbers")

warnings.filterwarnings("ignore", module="openpyxl")  # it warns of styles that it does not keep


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES + UNREAD_SUFFIXES


def sheets_as_text(path: Path) -> dict[str, str]:
    """Each visible sheet by its title, with a line for each row and tabs between the cells."""
    if path.suffix.lower() in UNREAD_SUFFIXES:
        raise IrisError(f"{path} is a kind of workbook that is not read; save it as .xlsx or as CSV.")
    from openpyxl import load_workbook

    file = io.BytesIO(read_bytes(path))
    sheets = {}
    try:
        members = zipfile.ZipFile(file).infolist()
        if sum(member.file_size for member in members) > LARGEST_FILE:
            raise IrisError(f"{path} unpacks to more than the limit of 256 MB.")
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs state a wrong size, which would cut the table short
                text = io.StringIO()
                csv.writer(text, delimiter="\t").writerows(map(_text, row) for row in sheet.values)
                sheets[sheet.title] = text.getvalue()
    except IrisError:
        raise
    except Exception as error:  # the reader raises many kinds on a damaged file
        raise IrisError(f"{path} is damaged or is not an Excel workbook.") from error
    return sheets


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
