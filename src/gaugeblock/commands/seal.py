"""`seal`: adding the references' digests to each contract."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gaugeblock.contract.discover import discover
from gaugeblock.contract.load import load
from gaugeblock.errors import GaugeblockError
from gaugeblock.names import counted
from gaugeblock.provenance.digests import beside, digest
from gaugeblock.provenance.seal import sealed_block, stage_contract
from gaugeblock.provenance.update import updating


def seal(metadata: Path, reason: str | None, sources: Sequence[str], made_here: bool) -> Iterator[str]:
    """Seal each contract in turn, saying what was done."""
    for path, _ in discover(metadata):
        with updating(path.parent) as update:
            yield from update.notes
            bundle = load(path)
            if why_not := bundle.dialect.cannot_be_sealed:
                if not metadata.is_dir():
                    raise GaugeblockError(f"{path}: {why_not}")
                yield f"{path}: left alone; {why_not}"
                continue
            block, added, changed, notes = sealed_block(bundle, reason, sources, made_here)
            has_news = stage_contract(update, bundle, block, bool(changed))
            update.commit()
        news = f"{counted(len(added), 'digest')} added, {len(changed)} changed or dropped"
        yield f"{path}: {news if has_news else 'already sealed'}"
        yield from (f"{path}: {note}" for note in notes)
        for name, recorded in block.get("sources", {}).items():
            if beside(bundle, name).exists() and digest(beside(bundle, name)).sha256 != recorded:
                yield f"{path}: {name} has changed since it made the references; 'accept' or --reason renews its digest"
