"""What a file of arrays needs."""

from gaugeblock.kinds.gaps import sketch_by_comparing
from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source

_EXODUS_RECORDS = ("info_records", "qa_records")  # the date, the host and the input deck


def sketch(source: Source, wishes: Wishes) -> Sketch:
    return sketch_by_comparing("array", source, wishes, [*wishes.ignore, *_EXODUS_RECORDS])
