"""Telling a timing or a fact about the machine from a result, by the words beside it."""

import re
from enum import Enum
from functools import lru_cache

_SECONDS = r"(?:[mnuµ]?s|secs?|seconds?|mins?|minutes?|h|hrs?|hours?)"
_STAGE = (
    r"(?:total|run|running|solve|solver|set ?up|assembly|compute|computation|computing|calculation|user|system|real"
    r"|init|initiali[sz]ation|factori[sz]ation|processing|analysis|io|elapsed)"
)
_CLOCK = r"(?:cpu ?(?:time|left)|wall ?(?:clock(?: time)?|time)|(?:clock|execution|loop) ?time)"
_DONE = r"(?:solved|done|finished|completed|converged|ran|read|written|loaded|assembled|computed|built)"
_FILLER = rf"(?: (?:of|used|spent|total|is|was|in|{_SECONDS}))*"
_WORK = r"(?:(?:time)?steps?|iterations?|iters?|[kmgt]?flops?)"
_RATE = rf"(?:{_WORK} per {_SECONDS}|(?:[npf]s|tau|steps) per day|hours per ns|{_SECONDS} per {_WORK})"
_WORKERS = r"(?:n?procs|processors?|processes|mpi|openmp|n?threads?|n?cores|ranks|gpus)"
_BYTES = r"(?:[kmg]i?b|[kmg]?bytes)"


class Sort(Enum):
    """What the words make of a number. The value is how a contract's comment calls it."""

    CLOCK = "a clock"  # whether or not it varied, since a coarse one often does not
    TIMING = "a timing"
    MEMORY = "the memory used"
    JOB = "a fact about the machine or the job"


# Each is searched in "WORDS BEFORE # WORDS AFTER", where # is the number. A word that a result could have as well,
# such as core, wall, real, eta or mb, never counts alone.
_PATTERNS = {
    Sort.CLOCK: (
        rf"\b{_CLOCK}{_FILLER} #|^(?:[st] per )?cpu #$",
        rf"\b(?:cpu|wall) (?:{_SECONDS} #|# {_SECONDS}$)|# (?:percent|{_SECONDS}) (?:cpu|wall)\b",
    ),
    Sort.TIMING: (
        rf"\b(?:elapsed|runtime|{_STAGE} time|time (?:taken|spent|used|elapsed|remaining)){_FILLER} #",
        rf"\b(?:{_CLOCK}|elapsed time|time (?:taken|spent|used))\b.*# {_SECONDS}\b|# {_SECONDS} elapsed\b",
        rf"(?:\btook|\b{_DONE} in|^(?:real|user|sys)) # (?:m|{_SECONDS})\b",
        rf"\b(?:timings?|timers?)(?: \w+){{0,2}} #$|# {_RATE}\b|^{_RATE} #|\bratio c per w #",
    ),
    Sort.MEMORY: (rf"\b(?:memory|mem|rss|heap)\b.*(?:# {_BYTES}\b|\b{_BYTES} #)|# {_BYTES} (?:of )?memory\b",),
    Sort.JOB: (rf"\b(?:{_WORKERS}|pid|process id|job ?id|seed) #|# {_WORKERS}\b",),
}
_NAMES_A_STAMP = r"\b(?:host(?: ?name)?|user ?name|time ?stamp|uuid|(?:run|job) ?id|cwd|work(?:ing)? ?dir(?:ectory)?)$"
# The lines in which LAMMPS tells how the atoms were shared out among its processes.
_ABOUT_SHARES = (
    r"^\d+ by \d+ by \d+ MPI processor grid$|^Per MPI rank memory allocation \(min/avg/max\) = [\d.e+| ]+ Mbytes$"
    r"|^(?:Nlocal|Nghost|Neighs|FullNghs): +\S+ ave +\S+ max +\S+ min$"
)
_SHARES_HISTOGRAM = r"Histogram:(?: \d+){10}"
_TIMINGS_HEADING = r"\b(?:timings?|timers?|(?:cpu|wall|wall ?clock) times?)\b"
_OF_TIME_ALONE = rf"(?:min|max|avg|mean|total|time|wall|cpu|percent|varavg|{_SECONDS})"
_MORE_THAN_ROUND_OFF = 1e-3


@lru_cache(maxsize=4096)
def sort_of(before: str, after: str = "") -> Sort | None:
    """For a number between these texts, or one that has this name."""
    if re.match(r"\s*[kKMG]i?B\b(?!/)", after):  # in capitals, it is no millibar
        return Sort.MEMORY
    words = f"{_words(before)} # {_words(after)}".strip()
    return next((sort for sort, each in _PATTERNS.items() if re.search("|".join(each), words)), None)


def is_no_result(sort: Sort | None, spread: float, is_whole: bool = False) -> bool:
    """`spread` is the largest relative difference between good runs. What differs by round-off was computed."""
    if sort is Sort.JOB:
        return is_whole and spread > 0
    if sort is Sort.CLOCK and not spread:
        return True
    return sort is not None and spread > (_MORE_THAN_ROUND_OFF if sort is Sort.TIMING else _MORE_THAN_ROUND_OFF**2)


def names_a_stamp(name: str) -> bool:
    """Of a column or a key that holds text."""
    return re.search(_NAMES_A_STAMP, _words(name)) is not None


def is_about_shares(line: str, line_above: str) -> bool:
    if re.fullmatch(_SHARES_HISTOGRAM, line.strip()):
        line = line_above
    return re.search(_ABOUT_SHARES, line.strip()) is not None


def heads_timings(line: str) -> bool:
    """And nothing else, as "timings and residuals" would."""
    return re.search(_TIMINGS_HEADING, _words(line)) is not None and not re.search(r"(?i)\band\b|[,&]", line)


def names_only_times(line: str) -> bool:
    """Whether each column but the first, which has the labels, is a time or a share of one."""
    return re.fullmatch(rf"\w+(?: {_OF_TIME_ALONE}){{2,}}", _words(line)) is not None and "time" in _words(line)


def is_a_time_or_a_share(before: str, after: str) -> bool:
    return re.search(rf"\btime #|# (?:percent|{_SECONDS})\b", f"{_words(before)} # {_words(after)}") is not None


def continues_a_duration(between: str) -> bool:
    """As between the numbers of `1:05` or `2 h 10 min`."""
    return re.fullmatch(rf"[:m]|\s*(?:{_SECONDS}|d|days?),?\s*", between) is not None


def ends_a_duration(after: str) -> bool:
    return re.match(r"\s*(?:s|secs?|seconds?)\b(?!/)", after) is not None


def _words(text: str) -> str:
    """`ExecutionTime`, `execution_time` and `Execution time =` are the same words."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", text).replace("/", " per ").replace("%", " percent ")
    return " ".join(re.findall(r"[^\W\d_]+", spaced.lower()))
