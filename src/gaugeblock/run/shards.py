"""Dealing a plan to shards, and telling that two shards are of one plan."""

from collections.abc import Sequence

from gaugeblock.run.options import Options
from gaugeblock.run.part import Check, Entry, Part


def positions_in_shard(entries: Sequence[Entry], shard: tuple[int, int] | None) -> list[int]:
    """Jobs are dealt to the shards in turn."""
    index, count = shard or (1, 1)
    turns = iter(range(len(entries)))
    return [n for n, (_, entry) in enumerate(entries) if isinstance(entry, Check) or next(turns) % count == index - 1]


def plan_fingerprint(parts: Sequence[Part], entries: Sequence[Entry], options: Options) -> str:
    """Equal for shards of one plan, wherever each machine keeps the files. The references' comes second."""
    from gaugeblock.provenance.fingerprint import fingerprint, reference_digests

    settings = (options.relative, options.absolute, options.strict, options.validate_artifacts, options.run)
    contracts = [document.data for part in parts for document in part.bundle.documents]
    described = (contracts, [entry.quantity for _, entry in entries], settings, options.reference_root is None)
    references = [reference_digests(part.bundle, options, {job.comparison for job in part.selected}) for part in parts]
    return f"{fingerprint(described)}-{fingerprint(references)}"
