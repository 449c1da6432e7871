"""An actual text as `accept` stores it: with placeholders in place of the real strings."""

import codecs
import io
from collections.abc import Iterator

from gaugeblock.formats import format_of
from gaugeblock.kinds.text.spec import Rewriting
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job


def rewrite(job: Job[Rewriting]) -> Iterator[bytes] | None:
    placeholders = Placeholders(job.replacements, job.spec.replace_patterns)
    form = format_of(job.actual, job.spec.read)
    if not placeholders or (form is not None and not form.is_text):
        return None
    return _rewritten(job, placeholders)


def _rewritten(job: Job[Rewriting], placeholders: Placeholders) -> Iterator[bytes]:
    encoding = job.spec.read.encoding
    with io.TextIOWrapper(job.actual.open(), encoding, newline="") as lines:
        yield from codecs.iterencode(map(placeholders.apply, lines), encoding)
