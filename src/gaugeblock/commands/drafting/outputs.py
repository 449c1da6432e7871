"""Which output a reference stands for, where it is named after it, as `beam.dat.ref` is after `beam.dat`."""

import re
from collections.abc import Collection, Sequence

from gaugeblock.storage.source import Root

_MARKS = "ref|reference|gold|golden|expected|baseline|blessed|approved"
_ENDING = r"(?:\.[^./]+)?(?:\.gz|\.bz2|\.zst)?"
_AS_A_SUFFIX = re.compile(rf"(?i)(?<=[^/])\.(?:{_MARKS})(?={_ENDING}$)")
# An output may itself be called `T_ref.csv`, or lie in a folder `gold`.
_DOUBTFUL = re.compile(
    rf"(?i)(?<=[^/])[_-](?:{_MARKS})(?={_ENDING}$)|(?<![^/])(?:{_MARKS})[_-](?=[^/]+$)|(?<![^/])(?:{_MARKS})/(?=[^/]+$)"
)


def outputs_of(names: Collection[str], runs: Sequence[Root]) -> dict[str, str]:
    """For each reference that is named after an output, that output. Another run's files settle a doubt."""
    outputs = {}
    for name in names:
        if (output := _AS_A_SUFFIX.sub("", name, count=1)) != name:
            is_itself_an_output = _all_have(runs, name) and not _all_have(runs, output)
            if not is_itself_an_output:
                outputs[name] = output
        elif (output := _DOUBTFUL.sub("", name, count=1)) != name:
            is_written = any((run / name).exists() for run in runs)
            if _all_have(runs, output) and not is_written:
                outputs[name] = output
    return outputs


def _all_have(runs: Sequence[Root], name: str) -> bool:
    return bool(runs) and all((run / name).exists() for run in runs)
