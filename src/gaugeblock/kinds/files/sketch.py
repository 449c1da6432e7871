"""What a file that is compared as bytes needs."""

from gaugeblock.kinds.sketch import Sketch, Wishes
from gaugeblock.storage.source import Source


def sketch(source: Source, wishes: Wishes) -> Sketch:
    return Sketch({}, {} if source.size() else {"allow_empty": True})
