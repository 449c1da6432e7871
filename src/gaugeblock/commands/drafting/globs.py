"""Gathering like files under globs."""

import json
import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from gaugeblock.commands.drafting.writing import CONTRACT
from gaugeblock.kinds.sketch import Sketch
from gaugeblock.names import is_glob, path_pattern

_Form = Callable[[str, str], str]  # from a file's name and one of its endings to a glob
_FORMS: tuple[_Form, ...] = (
    lambda name, ending: "*/" * name.count("/") + f"*{ending}",
    lambda name, ending: "*/" * name.count("/") + posixpath.basename(name),
    lambda name, ending: posixpath.join(posixpath.dirname(name), f"*{ending}"),
)
_ENDING = re.compile(r"\.[^./]+(?:\.gz|\.bz2|\.zst)?$")


class Group(NamedTuple):
    reference: str
    actual: str
    members: list[str]


def is_hidden(name: str) -> bool:
    return "/." in f"/{name}"


def groups(sketches: Mapping[str, Sketch], outputs: Mapping[str, str], others: Collection[str]) -> Iterator[Group]:
    """The widest globs whose files all get the same keys, and then the files that are left.

    `outputs` has the actual's name where it is another. No glob may match one of the `others`, which have no
    comparison of their own: the parts of a mesh, which another run may cut otherwise, and outputs beside references.
    """
    left = {name: outputs.get(name, name) for name in sketches}
    stored, written = [*sketches, *others], list(dict.fromkeys([*left.values(), *sketches, *others]))
    for form in _FORMS:
        references, actuals = _matches(form, stored), _matches(form, written)
        for (glob, actual), members in _candidates(form, left).items():
            is_whole = references.get(glob) == actuals.get(actual) == len(members) > 1
            if is_whole and _is_usable(glob) and len({_keys(sketches[name]) for name in members}) == 1:
                yield Group(glob, actual, members)
                for name in members:
                    del left[name]
    yield from (Group(name, actual, [name]) for name, actual in left.items())


def _candidates(form: _Form, left: Mapping[str, str]) -> dict[tuple[str, str], list[str]]:
    found: dict[tuple[str, str], list[str]] = {}
    for name, actual in left.items():
        if not is_hidden(name) and name.startswith(actual) and (ending := _ENDING.search(actual)):
            glob = form(actual, ending[0])
            found.setdefault((glob + name.removeprefix(actual), glob), []).append(name)
    return found


def _matches(form: _Form, names: Iterable[str]) -> dict[str, int]:
    """How many of these files each glob of this form matches. A glob skips dot files."""
    counts: dict[str, int] = {}
    for name in names:
        last = posixpath.basename(name)
        globs = {form(name, last[n:]) for n, letter in enumerate(last) if letter == "."}
        for glob in () if is_hidden(name) else globs:
            counts[glob] = counts.get(glob, 0) + 1
    return counts


def _is_usable(glob: str) -> bool:
    return not is_glob(glob.replace("*", "")) and not path_pattern(glob).fullmatch(CONTRACT)


def _keys(sketch: Sketch) -> str:
    return json.dumps([sketch.keys, *(each.keys for each in sketch.inner)])
