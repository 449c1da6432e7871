"""Sorting the lines above the first row into names, units and other lines. None is dropped but a blank one."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from gaugeblock.formats.batch import Aside
from gaugeblock.formats.text_table import head
from gaugeblock.formats.text_table.layout import Layout
from gaugeblock.formats.text_table.recognisers.paged import Pages
from gaugeblock.names import find_name


class Above:
    """`preamble` is what `compare_preamble` governs. `rows_unlike_the_rest` look like rows, so they always count."""

    def __init__(self, lines: Sequence[str], layout: Layout, line_of: Callable[[int], int], has_frames: bool) -> None:
        self._lines, self._layout = lines, layout
        header = layout.header
        self.first_row = header.rows_from
        while not has_frames and self.first_row < len(lines) and self._is_no_row(lines[self.first_row]):
            self.first_row += 1
        self.preamble: list[Aside] = []
        self.rows_unlike_the_rest: list[Aside] = []
        self.layout_lines = 0  # names, units, blank lines, and the further lines of a quoted cell
        own_names = set(header.name_lines) if self._has_other_names() else set()
        titles = []
        for index, line in enumerate(lines[: self.first_row]):
            self.layout_lines += line.count("\r")
            aside = Aside(0, line_of(index), line.strip().replace("\r", " "), is_banner=index in header.banner)
            if head.is_blank(line) or (index in header.lines and index not in own_names):
                self.layout_lines += 1
            elif index in own_names:
                self._add(aside, looks_like_a_row=self._has_labels(), is_title=not self._are_names_reordered())
            elif self._looks_like_a_row(index):
                self._add(aside, looks_like_a_row=True, is_title=False)
            else:
                self._add(aside, looks_like_a_row=False, is_title=not self._may_be_a_labelled_row(index))
                if not layout.is_comment(line) and not layout.fits(line) and not head.is_mostly_numbers(line):
                    titles.append(line)
        self.pages = Pages([lines[index] for index in header.lines], titles, header.records)

    def _add(self, aside: Aside, looks_like_a_row: bool, is_title: bool) -> None:
        if looks_like_a_row:
            self.rows_unlike_the_rest.append(aside)
        else:
            self.preamble.append(aside._replace(is_title=is_title))

    def _is_no_row(self, line: str) -> bool:
        return head.is_blank(line) or self._layout.is_comment(line)

    def _has_other_names(self) -> bool:
        """Whether `read.names` gives the columns other names than the file's own."""
        own = self._layout.header.names[: head.filled(self._layout.header.names)]
        pairs = zip_longest(self._layout.names, own, fillvalue="")
        return self._layout.are_names_given and not all(find_name(given, [theirs]) for given, theirs in pairs)

    def _are_names_reordered(self) -> bool:
        return sorted(self._layout.header.names) == sorted(self._layout.names)

    def _has_labels(self) -> bool:
        layout = self._layout
        return layout.body is not None and not all(layout.body.numeric[layout.indent : layout.width])

    def _touches_the_rows(self, index: int) -> bool:
        is_below_names = index > max(self._layout.header.lines, default=-1)
        return is_below_names and not any(map(head.is_blank, self._lines[index : self.first_row]))

    def _looks_like_a_row(self, index: int) -> bool:
        layout, line = self._layout, self._lines[index].strip()
        if not line.startswith(layout.marks):
            return self._touches_the_rows(index) and head.is_mostly_numbers(line)
        # A label may start with a comment's mark: `%err 1.5`, or `#1,1.5`.
        may_be_label = line[1:2].isalnum() or not (layout.splitter.is_blank_separated or layout.header.lines)
        return may_be_label and layout.fits(line) and head.holds_number(line)

    def _may_be_a_labelled_row(self, index: int) -> bool:
        line = self._lines[index]
        if self._layout.is_comment(line):
            return False
        return self._has_labels() and self._touches_the_rows(index) and head.holds_number(line)
