"""Which values in lines of words are clocks, host names and the like, going by how good runs differ."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from gaugeblock import numerals
from gaugeblock.kinds import clocks
from gaugeblock.kinds.clocks import Sort, continues_a_duration, is_no_result, sort_of
from gaugeblock.kinds.table.excuses import Masking

NUMBER, HOST = "number", "host"
_STAMPS = {"dates": "a date", "times": "a clock", "paths": "a path", "versions": "a version", HOST: "a host or a user"}
_NAME = r"[A-Za-z][\w.@-]*"
_VALUE = re.compile(
    r"<(?P<stamp>dates|times|paths|versions)>"
    rf"|(?i:\b(?:host(?: ?name)?|machine|computer|node|user(?: ?name)?) *[:=] *|\bhost(?:name)? +"
    rf"|\b(?:run|running|ran|executed|started|launched) (?:on|by) +(?:host +|node +|machine +)?"
    rf"|\bon +(?:host +|node +|machine +|(?=[a-z][\w-]*(?:\d|[.-]\w))))(?P<host>{_NAME})"
    rf"|(?P<number>(?:(?<![\w.])|(?<=\d[hm]))[-+]?{numerals.DIGITS}(?:[eEdD][-+]?\d+)?)"
)
_DAY_OF_A_RUN = r"(?i)^\W*u?date\W*$|\b(?:run|job|executed|created|generated|written|started|finished)\b"
_FAR_APART = 0.05
_WORD = re.compile(r"[^\W\deEdD_]")


class Line(NamedTuple):
    """Values, and the text around them: there is one more gap than there are values."""

    gaps: list[str]
    values: list[str]
    sorts: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Line":
        masking = Masking()
        marked = masking.apply(text)
        stamps = {excuse.name.lower(): iter(texts) for excuse, texts in masking.masked.items()}
        gaps, values, sorts, end = [], [], [], 0
        for found in _VALUE.finditer(marked):
            group = str(found.lastgroup)
            gaps.append(marked[end : found.start() if found["stamp"] else found.start(group)])
            values.append(next(stamps[found["stamp"]], found[0]) if found["stamp"] else found[group])
            sorts.append(found["stamp"] or group)
            end = found.end()
        return cls([*gaps, marked[end:]], values, tuple(sorts))

    @property
    def text(self) -> str:
        return "".join(gap + value for gap, value in zip(self.gaps, [*self.values, ""], strict=True))

    @property
    def form(self) -> tuple[str, ...]:
        """The same for lines that differ only in their values and their padding."""
        return *("".join(gap.split()) for gap in self.gaps), *self.sorts


@dataclass
class Form:
    """The reference's lines of one form."""

    example: Line
    values: list[list[str]] = field(default_factory=list)  # of each line
    spreads: dict[int, float] = field(default_factory=dict)  # by place in the line, where the runs differ
    hidden: dict[int, str] = field(default_factory=dict)  # by place in the line, what a value is that is no result

    def compare(self, theirs: list[str], nth: int) -> None:
        for place, (ours, other) in enumerate(zip(self.values[nth], theirs, strict=True)):
            if ours != other:
                spread = _spread(ours, other) if self.example.sorts[place] == NUMBER else 1.0
                self.spreads[place] = max(spread, self.spreads.get(place, 0.0))

    def hide_all(self, sort: Sort) -> None:
        self.hidden = dict.fromkeys(range(len(self.example.values)), sort.value)


def forms_of(reference: Iterable[str], others: Iterable[Iterable[str]]) -> list[Form]:
    """Lines pair with those of the same form, in order. A row of bare numbers has no form, and is never hidden."""
    forms: dict[tuple[str, ...], Form] = {}
    order: list[Form | None] = []
    for line in _lines(reference):
        if line and line.form not in forms:
            forms[line.form] = Form(line)
        order.append(forms[line.form] if line else None)
        if line:
            forms[line.form].values.append(line.values)
    for other in others:
        seen = dict.fromkeys(forms, 0)
        for line in filter(None, _lines(other)):
            if (key := line.form) in forms and seen[key] < len(forms[key].values):
                forms[key].compare(line.values, seen[key])
                seen[key] += 1
    for form in forms.values():
        _hide_by_words(form)
    for above, below in pairwise([None, *order]):
        if below and below.spreads and clocks.is_about_shares(below.example.text, above.example.text if above else ""):
            below.hide_all(Sort.JOB)
    _hide_durations(list(forms.values()))
    _hide_all_memory(list(forms.values()))
    _hide_tables_of_timings(order)
    _hide_the_day_of_the_runs([form for form in order if form])
    return list(forms.values())


def _lines(texts: Iterable[str]) -> Iterator[Line | None]:
    """None for a blank line or a row. A ruler is passed over."""
    for text in texts:
        if _WORD.search(text) or re.search(r"\d:\d\d|\d[-/]\d\d?[-/]\d", text):
            yield Line.of(text)
        elif not text.strip() or re.search(r"\d", text):
            yield None


def _spread(ours: str, theirs: str) -> float:
    first, second = numerals.fortran_float(ours), numerals.fortran_float(theirs)
    return abs(first - second) / max(abs(first), abs(second)) if first != second else 0.0


def _hide_by_words(form: Form) -> None:
    line = form.example
    sort: Sort | None = None
    for place, kind in enumerate(line.sorts):
        before, after = line.gaps[place : place + 2]
        is_continued = place > 0 and continues_a_duration(before)
        sort = sort if is_continued else sort_of(before, after)
        spread = form.spreads.get(place, 0.0)
        is_a_lone_time = len(form.values) == 1 and re.fullmatch(r"(?i)\W*time\W*", before)
        if is_a_lone_time and continues_a_duration(after) and spread > _FAR_APART:
            sort = Sort.TIMING  # a simulated time would come again and again, and agree better
        is_whole = all(values[place].isdigit() for values in form.values)
        if kind != NUMBER and place in form.spreads:
            form.hidden[place] = _STAMPS[kind]
        elif is_continued and place - 1 in form.hidden and not sort_of(before, after):
            form.hidden[place] = form.hidden[place - 1]
        elif sort and is_no_result(sort, spread, is_whole) and _may_be(sort, form, place):
            form.hidden[place] = sort.value
            earlier = place
            while earlier > 0 and continues_a_duration(line.gaps[earlier]):
                earlier -= 1
                form.hidden[earlier] = sort.value


def _may_be(sort: Sort, form: Form, place: int) -> bool:
    """No clock is negative, and none repeats itself to five digits."""
    values = [values[place] for values in form.values]
    if any(value.startswith("-") for value in values):
        return False
    digits = (re.sub(r"[eEdD].*|\D", "", value).strip("0") for value in values)
    return place in form.spreads or (sort is Sort.CLOCK and all(len(each) < 5 for each in digits))


def _hide_durations(forms: list[Form]) -> None:
    """If one such as `0 min, 0.046 sec (5.2%)` varies, all are clocks, though most took no time in any of the runs."""
    durations = [(form, places) for form in forms for places in _durations(form.example)]
    spreads = (form.spreads.get(place, 0.0) for form, places in durations for place in places)
    if is_no_result(Sort.TIMING, max(spreads, default=0.0)):
        for form, places in durations:
            if not re.search(r"(?i)simulat", form.example.text):
                form.hidden |= dict.fromkeys(places, Sort.TIMING.value)


def _durations(line: Line) -> Iterator[range]:
    """The places of each number of seconds that has larger units before it, or its percentage after it."""
    for place in range(len(line.values)):
        if clocks.ends_a_duration(after := line.gaps[place + 1]):
            first = place
            while first > 0 and line.gaps[first] != ":" and continues_a_duration(line.gaps[first]):
                first -= 1
            has_share = re.fullmatch(r"\s*\w+\s*\(\s*", after) and "".join(line.gaps[place + 2 :]).lstrip().startswith(
                "%"
            )
            if first < place or has_share:
                yield range(first, place + 1 + bool(has_share))


def _hide_all_memory(forms: list[Form]) -> None:
    """If one amount varies, the others will on another machine."""
    if any(Sort.MEMORY.value in form.hidden.values() for form in forms):
        for form in forms:
            for place, sides in enumerate(pairwise(form.example.gaps)):
                if sort_of(*sides) is Sort.MEMORY:
                    form.hidden.setdefault(place, Sort.MEMORY.value)


def _hide_tables_of_timings(order: Sequence[Form | None]) -> None:
    """Below a heading that says so, and as far as the next blank line. Their labels are still compared."""
    for _, paragraph in groupby(order, key=bool):
        is_headed = are_all_times = False
        for form in filter(None, paragraph):
            line = form.example
            if not line.values:
                is_headed = is_headed or clocks.heads_timings(line.text)
                are_all_times = is_headed and clocks.names_only_times(line.text)
            elif are_all_times and not _WORD.search("".join(line.gaps[1:])):
                form.hide_all(Sort.TIMING)
            elif is_headed:
                for place, spread in form.spreads.items():
                    is_one = clocks.is_a_time_or_a_share(*line.gaps[place : place + 2])
                    if is_one and is_no_result(Sort.TIMING, spread) and _may_be(Sort.TIMING, form, place):
                        form.hidden.setdefault(place, Sort.TIMING.value)


def _hide_the_day_of_the_runs(order: list[Form]) -> None:
    """Runs of one day have the same date, and two quick ones the same time of day. Tomorrow's will not."""
    has_varying_clock = any(_stamps(form, "times").keys() & form.spreads.keys() for form in order)
    for n, form in enumerate(order):
        if not (dates := _stamps(form, "dates")):
            continue
        beside = order[max(0, n - 1) : n + 2]
        is_beside_a_clock = any(_stamps(each, "times").keys() & each.spreads.keys() for each in beside)
        for place, text in dates.items():
            is_labelled = has_varying_clock and re.search(_DAY_OF_A_RUN, form.example.gaps[place])
            is_one_day = len({values[place] for values in form.values}) == 1  # a simulated date moves on
            if is_one_day and (is_beside_a_clock or is_labelled or _is_today(text)):
                form.hidden[place] = _STAMPS["dates"]
                for each in beside:
                    each.hidden |= dict.fromkeys(_stamps(each, "times"), _STAMPS["times"])


def _stamps(form: Form, sort: str) -> dict[int, str]:
    return {place: form.example.values[place] for place, each in enumerate(form.example.sorts) if each == sort}


def _is_today(text: str) -> bool:
    today, numbers = date.today(), set(map(int, re.findall(r"(?<![:\d])\d+(?![:\d])", text)))
    has_month = today.month in numbers or today.strftime("%b").lower() in text.lower()
    return has_month and {today.year, today.day} <= numbers
