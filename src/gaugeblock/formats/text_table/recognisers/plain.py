"""Names on a line of their own above the rows."""

from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.header import Header
from gaugeblock.formats.text_table.recognisers.search import Search, are_units_of


def expected(search: Search) -> Header | None:
    line = search.known_line
    if line is None:
        return None
    return search.with_units(line, search.names_at(line) or search.splitter.split(search.lines[line]))


def between_delimiters(search: Search) -> Header | None:
    """There, a plain line outranks a comment. Between blanks, any title of as many words would."""
    return None if search.splitter.is_blank_separated else find(search)


def find(search: Search) -> Header | None:
    """The names are in the unbroken run of lines above the body that are as wide as it is."""
    run, first_row = _lines_as_wide(search)
    if not run and first_row == search.body.start:
        return None
    if not run:
        # A frame of labels has numbers in its index alone, and that has no name.
        cells = search.names_at(first_row) or []
        is_indexed = len(cells) > 1 and not cells[0] and all(cells[1:])
        return search.with_units(first_row, cells) if is_indexed else Header.none(first_row)
    while len(run) > 1 and head.filled(run[0][1]) == 1 < search.width and head.unit_share(run[0][1]) == 0:
        del run[0]  # a title, padded with delimiters
    if all(search.body.numeric[: search.width]):
        # No row of such a table is all text, so the last line that is not units holds the names.
        has_units_below = len(run) > 1 and are_units_of(run[-2][1], run[-1][1])
        return search.with_units(*run[-2 if has_units_below else -1])
    has_units_above = len(run) > 1 and head.unit_share(run[0][1]) > max(0.5, head.unit_share(run[1][1]))
    return search.with_units(*run[1 if has_units_above else 0])


def _lines_as_wide(search: Search) -> tuple[list[tuple[int, list[str]]], int]:
    """Those lines with their cells, and where the rows start if none of them holds names."""
    run: list[tuple[int, list[str]]] = []
    body, first_row = search.body, search.body.start
    for index in reversed(search.content):
        cells = search.names_at(index)
        if cells is None:
            break
        if not run and not body.has_text_for_numbers(cells):
            first_row = index  # a row with no number in it
            continue
        is_parted = bool(run) and any(map(head.is_blank, search.lines[index + 1 : run[0][0]]))
        if is_parted and body.has_text_for_numbers(run[0][1]) and head.unit_share(run[0][1]) < 1:
            break
        run.insert(0, (index, cells))
    return run, first_row


def of_another_width(search: Search) -> Header | None:
    """Names that the rows do not fit are still names: the rows are then reported as short or long."""
    if search.splitter.is_blank_separated:
        return None
    found = None
    for index in reversed(search.content):
        if found and search.names_at(found[0]):
            break
        cells = search.splitter.split(search.lines[index])
        is_just_above = not found and index == search.body.start - 1 and sum(map(bool, cells)) > 1
        if is_just_above or search.names_at(index):
            found = index, cells
        if head.is_blank(search.lines[index - 1]):
            break
    return Header(found[1], (found[0],), found[0] + 1) if found else None


def among_numbers(search: Search) -> Header | None:
    """Names such as `time,100,200`, where only the first shows that this is no row."""
    body = search.body
    first, *rest = body.types[0]
    if rest and all(each in head.NUMBERS for each in rest) and (first == head.TEXT or not body.rows[0][0]):
        return Header(body.rows[0], (body.start,), body.start + 1)
    return None
