"""What a document needs."""

from gaugeblock.kinds.gaps import sketch_by_comparing
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source


def sketch(source: Source, wishes: Wishes) -> Sketch:
    return sketch_by_comparing("tree", source, wishes, wishes.ignore)
