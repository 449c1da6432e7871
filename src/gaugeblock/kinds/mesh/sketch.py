"""What a mesh needs."""

from contextlib import ExitStack

import numpy as np

from gaugeblock.formats import Shape
from gaugeblock.formats.opening import open_as
from gaugeblock.judge.nonfinite import Side
from gaugeblock.kinds.gaps import Gaps
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.names import find_name, term_matches
from gaugeblock.storage.source import Source
from gaugeblock.vectors import Array


def sketch(source: Source, wishes: Wishes) -> Sketch:
    made, gaps, is_empty = Sketch({}), Gaps(), True
    with ExitStack() as stack:
        series = open_as(Shape.MESH, source, wishes.reading(), stack)[0].data
        for step in series.steps:
            values_of: dict[str, list[Array]] = {}
            for piece in series.read(step):
                is_empty = is_empty and not len(piece.points) and not piece.fields
                made.names.update(_matching(wishes, [*piece.labels, *piece.unread]))
                for each in piece.fields:
                    ignored = _matching(wishes, [each.name, each.within or each.name])
                    made.names.update(ignored)
                    if each.values.dtype.kind == "f" and each.values.size and not ignored:
                        values_of.setdefault(each.name, []).append(each.values)
            for name, parts in values_of.items():
                # Points may come in any order, so a step is summed up: has it any number, and has it only numbers?
                finite = [np.isfinite(each) for each in parts]
                summary = np.where(
                    [any(each.any() for each in finite), all(each.all() for each in finite)], 0.0, np.nan
                )
                gaps.note(name, Side.of(summary, None), np.arange(2), 2)
    if made.names:
        made.keys["ignore"] = [name for name in wishes.ignore if name in made.names]
    gaps.allow(made)
    if is_empty:
        made.allowances["allow_empty"] = True
    return made


def _matching(wishes: Wishes, names: list[str]) -> list[str]:
    return [wish for wish in wishes.ignore if find_name(wish, names) or any(term_matches(wish, name) for name in names)]
