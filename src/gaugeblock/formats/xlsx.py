"""Spreadsheets."""

import io
import zipfile

from gaugeblock import limits
from gaugeblock.errors import JobError, describe, import_extra, unreadable
from gaugeblock.formats.batch import Table
from gaugeblock.formats.inventory import Excuse
from gaugeblock.formats.lines import Text
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.formats.text_table.table import TextTable
from gaugeblock.formats.xlsx_cells import Worksheet
from gaugeblock.formats.xlsx_text import as_csv
from gaugeblock.names import listing
from gaugeblock.storage.source import Source


def open_table(request: Request) -> Opened[Table]:
    """A worksheet is read as the CSV file that it would be saved as, so that the same rules find its table."""
    saved, other_sheets, comments = _saved_as_csv(request.source, request.read.sheet)
    read = request.read.model_copy(update={"delimiter": ",", "encoding": "utf-8"})
    text = Text(request.source, read, lambda: io.BytesIO(saved))
    if other_sheets:
        text.inventory.leaves_out(f"sheets {listing(other_sheets)}", "read.sheet")
    if comments:
        text.inventory.excuses(Excuse.COMMENTS, "", comments)
    return TextTable(text, request.expected).opened()


def _saved_as_csv(source: Source, sheet: str | int | None) -> tuple[bytes, list[str], list[str]]:
    """The sheet, the names of the others that hold anything, and the comments on its cells."""
    calamine = import_extra("python_calamine", "excel")
    content = io.BytesIO(source.read_bytes())
    try:
        package = zipfile.ZipFile(content)
        if sum(entry.file_size for entry in package.infolist()) > limits.expansion_limit(source.size()):
            raise unreadable(source, "expands past the limit for archives; save the table as CSV or Parquet")
        workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content.getvalue()))
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names}
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise unreadable(source, f"is not a whole workbook ({describe(error)})") from error
    used = [name for name, each in sheets.items() if each.height] or list(sheets)
    if sheet is None and len(used) > 1:
        raise unreadable(source, f"has several sheets ({listing(used)}); name one with 'read.sheet'")
    name = used[0] if sheet is None else str(sheet)
    if name not in sheets and isinstance(sheet, int) and 1 <= sheet <= len(sheets):
        name = list(sheets)[sheet - 1]
    if name not in sheets:
        raise JobError("schema-mismatch", f"{source} has no sheet {name!r} (it has: {listing(sheets)})")
    worksheet = Worksheet(source, package, name)
    worksheet.refuse_broken_cells()
    saved = as_csv(sheets[name].to_python(skip_empty_area=False))
    others = [other for other, each in sheets.items() if each.height and other != name]
    return saved, others, worksheet.comments()
