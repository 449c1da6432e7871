"""What must be the same on every machine that runs a shard of one plan."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

from gaugeblock.contract.load import Bundle
from gaugeblock.errors import JobError
from gaugeblock.provenance.digests import Digest, References, digests
from gaugeblock.run.options import Options
from gaugeblock.run.plan import roots
from gaugeblock.storage.source import Root


def fingerprint(described: object) -> str:
    return hashlib.sha256(ascii(described).encode()).hexdigest()


def reference_digests(bundle: Bundle, options: Options, comparisons: Iterable[str]) -> list[tuple[str, str]]:
    """Of the files that these comparisons read, unless each shard holds them to the contract's digests anyway."""
    if bundle.provenance.artifacts is not None and options.validate_artifacts and options.reference_root is None:
        return []
    stored = References(bundle, Root(*roots(bundle, options)[0]))
    found: dict[str, Digest] = {}
    for spec in (bundle.comparisons[name] for name in comparisons):
        for path in spec.reference_names():
            with suppress(JobError, OSError):  # its own job fails
                found |= digests({name: stored.root / name for name in stored.named(spec, path) or ()})
    return sorted((name, digest.sha256) for name, digest in found.items())
