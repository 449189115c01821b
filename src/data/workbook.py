"""Excel files to and from JSON lines, a list of strings a row. The program holds this file.

    read BOOK FOLDER    writes FOLDER/0.jsonl, ... and their sheets' names as FOLDER/sheets.json
    write BOOK FOLDER   takes the rows from FOLDER/0.jsonl

Why it failed goes to FOLDER/error.
"""

import datetime
import io
import json
import re
import sys
import warnings
import zipfile
from pathlib import Path

MOST_ROWS = 1_048_576
MOST_CHARACTERS = 32_767
TEXT_FORMAT = "@"
FIXED_TIME = (1980, 1, 1, 0, 0, 0)


def as_text(value: object) -> str:
    from openpyxl.utils.escape import unescape

    if value is None:
        return ""
    if isinstance(value, float):
        return f"{value:.15g}"  # What Excel shows.
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return str(value.date())
    return re.sub("\r\n?", "\n", unescape(str(value)))


def read(book: Path, folder: Path) -> None:
    import openpyxl

    names: list[str] = []
    with book.open("rb") as file:
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # Some programs write wrong ones.
            has_cells = False
            with (folder / f"{len(names)}.jsonl").open("w") as lines:
                for row in sheet.iter_rows(values_only=True):
                    cells = [as_text(value) for value in row]
                    while cells and not cells[-1].strip():
                        cells.pop()
                    has_cells |= bool(cells)
                    print(json.dumps(cells), file=lines)
            names += [sheet.title] * has_cells
    (folder / "sheets.json").write_text(json.dumps(names))


def escaped(text: str) -> str:
    """XML cannot hold control characters, so Excel spells them as _x0001_."""
    special = "[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)"
    return re.sub(special, lambda found: f"_x{ord(found[0]):04X}_", text)


def write(book: Path, folder: Path) -> None:
    import openpyxl
    from openpyxl.writer.excel import ExcelWriter

    workbook = openpyxl.Workbook()
    sheet = workbook.active
    sheet.freeze_panes = "A2"
    with (folder / "0.jsonl").open(encoding="utf-8", newline="\n") as lines:
        for row, line in enumerate(lines, 1):
            if row > MOST_ROWS:
                raise ValueError(f"a sheet holds {MOST_ROWS:,} rows")
            for column, text in enumerate(map(escaped, json.loads(line)), 1):
                if len(text.encode("utf-16-le")) > 2 * MOST_CHARACTERS:
                    raise ValueError(f"row {row} has a cell of over {MOST_CHARACTERS:,} characters")
                cell = sheet.cell(row, column, text or None)
                cell.data_type = "s"
                cell.number_format = TEXT_FORMAT
                size = sheet.column_dimensions[cell.column_letter]
                size.width = max(size.width, min(len(text) + 2, 80))

    workbook.properties.created = workbook.properties.modified = datetime.datetime(*FIXED_TIME)
    dated = io.BytesIO()
    ExcelWriter(workbook, zipfile.ZipFile(dated, "w")).save()
    with zipfile.ZipFile(dated) as parts, zipfile.ZipFile(book, "w") as undated:
        for name in parts.namelist():
            undated.writestr(
                zipfile.ZipInfo(name, FIXED_TIME), parts.read(name), zipfile.ZIP_DEFLATED
            )


def main(action: str, book: str, folder: str) -> None:
    warnings.simplefilter("ignore")  # They are about styles.
    try:
        {"read": read, "write": write}[action](Path(book), Path(folder))
    except ImportError:
        reason = f"{sys.executable} lacks openpyxl; install it, or set DOMSWEEP_PYTHON"
    except Exception as error:
        advice = "; save it again as .xlsx with no password, or as CSV" * (action == "read")
        reason = f"{error}{advice}"
    else:
        return
    (Path(folder) / "error").write_text(reason, "utf-8", "replace")
    sys.exit(1)


main(*sys.argv[1:])
