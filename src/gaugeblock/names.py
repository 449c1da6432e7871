"""Matching what users type: term names, path globs and near misses."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

CONTRACT_NAMES = ("metadata.json", "metadata.yaml", "metadata.yml")
UNIT_SYMBOL = (
    r"(?:[pnuµμmcdhkMGP]?(?:m|s|g|N|Pa|J|W|Hz|K|mol|V|A|eV|bar|rad|L|Wh|Nm|[Oo]hm|[STFHC])|fs|°?[CF]|deg[CF]?|°|sec|min|hr?"
    r"|rpm|psi|ksi|lbf?|ft|atm|ppm|dB|kcal|%|1(?=/))(?:\^?-?[0-9²³])?"
)
_PATH_WILDCARD = re.compile(r"(\*\*/|\*\*|\*|\?|\[!?[^\]/!]+\])")
_PATH_PATTERNS = {"**/": "(?:[^/]+/)*", "**": ".*", "*": "[^/]*", "?": "[^/]"}


@lru_cache(maxsize=4096)
def _term_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"(\\\*)+", ".*", re.escape(pattern)).replace(r"\?", "."), re.DOTALL)


def term_matches(pattern: str, name: str) -> bool:
    """`*` and `?` are wildcards. Brackets are literal, because solvers put units in them."""
    if "*" in pattern or "?" in pattern:
        return _term_pattern(pattern).fullmatch(name) is not None
    return pattern == name


def _are_other_units(first: str, second: str) -> bool:
    """Whether letter case alone tells two units apart, as in `stress_MPa` and `stress_mPa`."""
    words = list(zip(*(re.findall(r"[^\W\d_]+", name) for name in (first, second)), strict=False))
    differing = [pair for pair in words if pair[0] != pair[1]]
    units = [pair for pair in differing if all(re.fullmatch(UNIT_SYMBOL, word) for word in pair)]
    # A lone letter is more often a name, or a unit in a header that is all capitals.
    return any(len(unit) > 1 or len(words) > len(differing) == 1 for unit, _ in units)


def find_name(wanted: str, names: Collection[str]) -> str | None:
    """The name itself, or else the only one that differs from it in padding or letter case alone."""
    if wanted in names:
        return wanted
    wanted = wanted.strip()
    alike = [name for name in names if name.strip().casefold() == wanted.casefold()]
    return alike[0] if len(alike) == 1 and not _are_other_units(wanted, alike[0].strip()) else None


def nearest(name: str, known: Iterable[str], cutoff: float = 0.5) -> str | None:
    import difflib

    folded = {candidate.casefold(): candidate for candidate in known}
    close = difflib.get_close_matches(name.casefold(), folded, n=1, cutoff=cutoff)
    return folded[close[0]] if close else None


def suggestion(name: str, known: Iterable[str]) -> str:
    close = nearest(name, known)
    return f"; did you mean {close!r}?" if close else ""


def listing(names: Collection[str], most: int = 8) -> str:
    shown = ", ".join(name for name, _ in zip(names, range(most), strict=False))
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def unpaired(missing: int, extra: int, noun: str) -> str:
    told = []
    if missing:
        told.append(f"{counted(missing, noun)} of the reference missing from the actual")
    if extra:
        told.append(f"{counted(extra, noun)} in the actual alone")
    return "; ".join(told)


def is_glob(path: str) -> bool:
    return _PATH_WILDCARD.search(path) is not None


def wildcards(glob: str) -> int:
    return len(_PATH_WILDCARD.findall(glob))


@lru_cache(maxsize=4096)
def path_pattern(glob: str, any_case: bool = False) -> re.Pattern[str]:
    """A regex with one group for each wildcard. Only `**` crosses folders, and brackets also match themselves."""

    def group(wildcard: str) -> str:
        if wildcard in _PATH_PATTERNS:
            return f"({_PATH_PATTERNS[wildcard]})"
        members = wildcard[1:-1].removeprefix("!")
        spans = re.findall(r"(.)(?:-(.))?", members)
        ranges = "".join(f"{re.escape(min(low, high or low))}-{re.escape(max(low, high))}" for low, high in spans)
        return f"([{'^/' if wildcard[1] == '!' else ''}{ranges}]|{re.escape(wildcard)})"

    parts = _PATH_WILDCARD.split(glob)
    regex = "".join(group(part) if i % 2 else re.escape(part) for i, part in enumerate(parts))
    return re.compile(regex, re.DOTALL | re.IGNORECASE if any_case else re.DOTALL)


def fill(glob: str, captured: Sequence[str]) -> str:
    """The path that a glob names when its wildcards stand for these texts."""
    texts = iter(captured)
    return _PATH_WILDCARD.sub(lambda _: next(texts), glob)


def fixed_folder(glob: str) -> str:
    """The folder above a glob's first wildcard."""
    return _PATH_WILDCARD.split(glob)[0].rpartition("/")[0]


def path_matches(glob: str, path: str, any_case: bool = False) -> bool:
    """As in an ignore file: a glob covers what is below it, and one without a slash applies at any depth."""
    glob, path = glob.replace("\\", "/"), path.replace("\\", "/")  # a contract's paths take either separator
    is_anchored, glob = "/" in glob.rstrip("/"), glob.strip("/")
    pattern, parts = path_pattern(glob, any_case), path.split("/")
    candidates = ("/".join(parts[: n + 1]) for n in range(len(parts))) if is_anchored else parts
    return any(candidate == glob or pattern.fullmatch(candidate) for candidate in candidates)
