"""An actual text as `accept` stores it: with placeholders in place of the real strings."""

import codecs
import io
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count

from gaugeblock.errors import JobError
from gaugeblock.formats import format_of
from gaugeblock.kinds.text.results import SparingResults
from gaugeblock.kinds.text.spec import Rewriting
from gaugeblock.placeholders import Placeholders
from gaugeblock.run.job import Job
from gaugeblock.storage.source import Root, Source

_FIRST_TRACER = 730_100_000_000_000
_TRACER = re.compile("7301[0-9]{11}")


def rewrite(job: Job[Rewriting]) -> Iterator[bytes] | None:
    return _encoded(job, map(SparingResults(job).apply, _lines(job))) if placeholders_for(job) else None


def placeholders_for(job: Job[Rewriting]) -> Placeholders | None:
    form = format_of(job.actual, job.spec.read)
    if form is not None and not form.is_text:
        return None
    return Placeholders(job.replacements, job.spec.replace_patterns) or None


def sparing_numbers(
    job: Job[Rewriting], placeholders: Placeholders, numbers_in: Callable[[Source], Iterable[str]]
) -> Iterator[bytes]:
    """For a format in which `1234` is a job's name in one place and a result in another.

    To tell which is which, each one gives way to a number of its own, and `numbers_in` reads the file for its numbers.
    """

    def traced() -> Iterator[str]:
        tracers = count(_FIRST_TRACER)
        for line in _lines(job):
            done = 0
            for start, end in placeholders.whole_numbers(line):
                yield f"{line[done:start]}{next(tracers)}"
                done = end
            yield line[done:]

    spared: set[int] = set()
    if any(map(placeholders.whole_numbers, _lines(job))):
        with as_file(job, _encoded(job, traced())) as probe, suppress(JobError):
            spared = {int(tracer) for text in numbers_in(probe) for tracer in _TRACER.findall(text)}

    def lines() -> Iterator[str]:
        tracers = count(_FIRST_TRACER)
        for line in _lines(job):
            kept = [span for span in placeholders.whole_numbers(line) if next(tracers) in spared]
            yield placeholders.apply(line, kept)

    return _encoded(job, lines())


@contextmanager
def as_file(job: Job[Rewriting], content: Iterable[bytes]) -> Iterator[Source]:
    """A temporary file in the actual's format."""
    with tempfile.TemporaryDirectory(prefix="gaugeblock-") as folder:
        file = Root(folder) / f"content{job.actual.suffix}"
        with open(file.path, "wb") as stream:
            stream.writelines(content)
        yield file


def _lines(job: Job[Rewriting]) -> Iterator[str]:
    with io.TextIOWrapper(job.actual.open(), job.spec.read.encoding, "surrogateescape", newline="") as lines:
        yield from lines


def _encoded(job: Job[Rewriting], lines: Iterable[str]) -> Iterator[bytes]:
    return codecs.iterencode(lines, job.spec.read.encoding, "surrogateescape")
