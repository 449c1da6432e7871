"""Telling a timing or a fact about the machine from a result, by the words beside it."""

import re
from enum import Enum
from functools import lru_cache

_SECONDS = r"(?:[mnuµ]?s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?)"
_STAGE = (
    r"(?:total|run|running|solve|solver|solution|set ?up|assembly|compute|computation|computing|calculation|user"
    r"|system|sys|real|init|initiali[sz]ation|factori[sz]ation|processing|io|read|write)"
)
_WORK = r"(?:(?:time)?steps?|iterations?|iters?|it|ops|[kmgt]?flops?|[kmg]i?b|cells|samples)"
_WORKERS = r"(?:n?procs?|processors?|processes|mpi|openmp|n?threads?|cores?|ranks|gpus?)"
_BYTES = r"(?:[kmg]i?b|[kmg]?bytes)"


class Sort(Enum):
    """What a varying value is. The value is how a contract's comment calls it."""

    CLOCK = "a clock"  # whether or not it varied, since a coarse one often does not
    TIMING = "a timing"  # if it varies by more than round-off, as a simulated time would not
    MACHINE = "a fact about the machine or the job"  # if it varies at all


# Each is searched in "WORDS BEFORE # WORDS AFTER", where # is the value.
_PATTERNS = {
    Sort.CLOCK: (
        r"\b(?:cpu ?(?:time|left)|wall ?(?:clock|time)|(?:clock|execution|loop) ?time)\b(?!.*limit)(?: \w+){0,3} #",
        rf"\b(?:cpu|wall) (?:{_SECONDS} #|# {_SECONDS}\b)|# (?:percent|{_SECONDS}) (?:cpu|wall)\b",
        r"^(?:[st] per )?cpu #$",
    ),
    Sort.TIMING: (
        r"\b(?:elapsed|timings?|timers?|runtime|performance|throughput|eta)\b.*#|\b(?:cpu|wall) #|# (?:\w+ )?elapsed",
        rf"\b{_STAGE} time\b.*#|\btime (?:taken|spent|used|per|remaining)\b.*#|^(?:real|user|sys|seconds|secs) #",
        rf"\b(?:took|in|duration) # {_SECONDS}\b|\bduration (?:{_SECONDS} )?#$",
        rf"\b(?:{_WORK} per {_SECONDS}|(?:[npf]s|tau|steps) per day|hours per ns|{_SECONDS} per {_WORK})\b",
    ),
    Sort.MACHINE: (
        rf"\b(?:{_WORKERS}|pid|process id|job(?: ?id)?|seed|{_BYTES}) #|# (?:{_WORKERS}|{_BYTES})\b",
        r"\b(?:host(?: ?name)?|user ?name|time ?stamp|uuid|run id|cwd|work(?:ing)? ?dir(?:ectory)?) #",
    ),
}
# Lines that are wholly about how the work was shared out. The last two are as LAMMPS prints them.
_ABOUT_SHARES = (
    rf"(?i:processor grid|memory.*\b{_BYTES}\b)|^(?:Nlocal|Nghost|Neighs|FullNghs): |^Histogram:(?: \d+){{10}}$"
)
_TIMINGS_HEADING = r"(?i)\b(?:timings?|timers?|(?:cpu|wall|wall[ -]?clock) times?)\b"
_MORE_THAN_ROUND_OFF = 1e-3


@lru_cache(maxsize=4096)
def sort_of(before: str, after: str = "") -> Sort | None:
    """For a value between these texts, or one that has this name."""
    words = f"{_words(before)} # {_words(after)}".strip()
    return next((sort for sort, each in _PATTERNS.items() if re.search("|".join(each), words)), None)


def is_no_result(sort: Sort | None, spread: float) -> bool:
    """`spread` is the largest relative difference between good runs."""
    if sort is Sort.TIMING:
        return spread > _MORE_THAN_ROUND_OFF
    return sort is Sort.CLOCK or (sort is Sort.MACHINE and spread > 0)


def is_about_shares(line: str) -> bool:
    return re.search(_ABOUT_SHARES, line.strip()) is not None


def heads_timings(line: str) -> bool:
    return re.search(_TIMINGS_HEADING, line) is not None


def continues_a_duration(between: str) -> bool:
    """As between the numbers of `1:05` or `2 h 10 min`."""
    return re.fullmatch(rf"[:m]|\s*{_SECONDS},?\s*", between) is not None


def _words(text: str) -> str:
    """`ExecutionTime`, `execution_time` and `Execution time =` are the same words."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).replace("/", " per ").replace("%", " percent ")
    return " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))
