"""Writing the `mask` patterns that blank a text's clocks and host names, and none of its other values."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby

from gaugeblock.kinds.sketch import Sketch
from gaugeblock.kinds.text.varying import HOST, NUMBER, Form, Line, forms_of

_NUMBER = r"\d[\d.eE+-]*"
_ANY_NUMBER = r"[-+.\d][\d.eEdD+-]*"
_LABEL = re.compile(r"(?<!\w)(?:[^\W\d]+\b\W*){1,4}$")  # the last few words, of those that have no digit
_LONGEST_LABEL = 80
_MOST_MASKS = 100
_QUOTED = 70


def add_masks(sketch: Sketch, reference: Iterable[str], others: Iterable[Iterable[str]]) -> None:
    forms = forms_of(reference, others)
    masks: dict[str, str] = {}
    refused: set[str] = set()
    for form in forms:
        for first, last in _stretches(form):
            for pattern in _patterns(form.example, first, last):
                if pattern in masks or len(masks) + len(refused) >= _MOST_MASKS:
                    break
                if pattern not in refused and _is_exact(pattern, form, first, forms):
                    masks[pattern] = f"{form.hidden[first]}, as in: {' '.join(form.example.text.split())[:_QUOTED]}"
                    break
                refused.add(pattern)
    if masks:
        sketch.keys["mask"] = list(masks)
        sketch.reasons |= masks


def literal(text: str) -> str:
    """A pattern for this text, however it is padded. It escapes no more than it must, since people will read it."""
    escaped = re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
    return re.sub(r"(?<=\w) (?=\w)|(\s+)", lambda found: r"\s*" if found[1] else " ", escaped)


def _stretches(form: Form) -> Iterator[tuple[int, int]]:
    """The first and last place of each run of hidden values."""
    for is_hidden, run in groupby(range(len(form.example.values)), key=form.hidden.__contains__):
        if is_hidden:
            places = list(run)
            yield places[0], places[-1]


def _patterns(line: Line, first: int, last: int) -> Iterator[str]:
    """From the plainest to the most particular. Each takes the padding too, which varies with the values' length."""
    before, after = line.gaps[first], line.gaps[last + 1]
    label = _LABEL.search(before[-_LONGEST_LABEL:])
    words = label[0] if label else before * (first == 0)
    touches_a_value = first > 0 and words == before  # as in `1UTIME`
    start = r"\b" if label and not touches_a_value else ""
    if first == 0 and not before.removesuffix(words).strip():
        start = r"^\s*" if before[:1].isspace() or not words else "^"
        words = words.lstrip()
    plain = start + literal(words.rstrip()) + r"\s*" * bool(words) + _values(line, first, last)
    is_last = last + 1 == len(line.values) and not after.strip()
    next_word = re.match(r"\W*[^\W\d]+", after.lstrip())
    if label or line.sorts[first] != NUMBER:
        yield plain + (r"\s*$" if is_last else r"\s*")
    elif next_word:
        yield rf"{plain}\s*(?={literal(next_word[0])})"
    rest = "".join(literal(line.gaps[n]) + _value(line, n, _ANY_NUMBER) for n in range(last + 1, len(line.values)))
    ahead = rf"(?={rest}{literal(line.gaps[-1].rstrip())}\s*$)"
    if label or re.search(r"[^\W\d]", "".join(line.gaps[last + 1 :])):
        yield plain + ahead
    so_far = "".join(line.gaps[n] + line.values[n] for n in range(first)) + before.removesuffix(words)
    if first:
        yield f"(?<=^{re.escape(so_far)}){plain}"


def _values(line: Line, first: int, last: int) -> str:
    between = "".join(line.gaps[first + 1 : last + 1])
    if last > first and set(line.sorts[first : last + 1]) == {NUMBER} and not re.search(r"\w", between):
        marks = re.escape("".join(sorted(set(between) - set(" \t.+-")))).replace(r"\|", "|")
        return rf"[\d.eE+\-\s{marks}]*\d"
    later = (literal(line.gaps[n].rstrip()) + r"\s*" + _value(line, n) for n in range(first + 1, last + 1))
    return _value(line, first) + "".join(later)


def _value(line: Line, place: int, number: str = _NUMBER) -> str:
    sort, text = line.sorts[place], line.values[place]
    if sort == NUMBER:
        return number if text[0].isdigit() else _ANY_NUMBER
    if sort == HOST:
        return r"[A-Za-z][\w.@-]*"
    if sort not in ("dates", "times"):
        return r"\S+"
    pieces = re.findall(r"(\d+)|([^\W\d]+)|(\s+)|(.)", text)
    return "".join(
        r"\d+" if digits else "[A-Za-z]+" if word else r"\s+" if blank else literal(mark)
        for digits, word, blank, mark in pieces
    )


def _is_exact(pattern: str, own: Form, place: int, forms: list[Form]) -> bool:
    """Whether it takes this value, and in every line of the reference nothing but hidden values and their words."""
    compiled = re.compile(pattern)
    if not any(place in places for places in _taken(compiled, own.example)):
        return False
    return all(places and places <= form.hidden.keys() for form in forms for places in _taken(compiled, form.example))


def _taken(pattern: re.Pattern[str], line: Line) -> Iterator[set[int]]:
    """For each match in the line, the places of the values that it touches."""
    for found in pattern.finditer(line.text):
        ends = accumulate(len(gap) + len(value) for gap, value in zip(line.gaps, line.values, strict=False))
        yield {n for n, end in enumerate(ends) if found.start() < end and end - len(line.values[n]) < found.end()}
