"""`seal`: adding the references' digests to each contract."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gaugeblock.contract.suite import Suite, undeclared
from gaugeblock.errors import GaugeblockError
from gaugeblock.names import counted, listing
from gaugeblock.provenance.digests import beside, digest
from gaugeblock.provenance.seal import sealed_block, stage_contract
from gaugeblock.provenance.update import updating
from gaugeblock.run.options import Options


def seal(
    metadata: Path, reason: str | None, sources: Sequence[str], made_here: bool, variant: str | None = None
) -> Iterator[str]:
    """Seal each contract in turn, saying what was done. The variant is whose making the other arguments tell."""
    suite = Suite(metadata)
    if missing := [source for source in sources if not Path(source).exists()]:
        raise GaugeblockError(f"--source {listing(missing)}: no such file; its path starts at the working folder")
    if variant and (problem := undeclared(variant, suite.variants(until=variant))):
        raise GaugeblockError(problem)
    for path, _ in suite.contracts:
        with updating(path.parent) as update:
            yield from update.notes
            if (bundle := suite.load(path, Options(variant=variant))) is None:
                continue
            if why_not := bundle.dialect.cannot_be_sealed:
                if not metadata.is_dir():
                    raise GaugeblockError(f"{path}: {why_not}")
                yield f"{path}: left alone; {why_not}"
                continue
            has_own_references = bool(bundle.variant) or not variant
            made = sealed_block(bundle, reason, sources, made_here and has_own_references)
            has_news = stage_contract(update, bundle, made.block, bool(made.changed))
            update.commit()
        news = f"{counted(len(made.added), 'digest')} added, {len(made.changed)} changed or dropped"
        yield f"{path}: {news if has_news else 'already sealed'}"
        yield from (f"{path}: {note}" for note in made.notes)
        if made_here and not has_own_references:
            yield f"{path}: no toolchain is recorded, since it does not declare the variant {variant!r}"
        for name, recorded in made.records[bundle.variant]["sources"].items():
            if beside(bundle, name).exists() and digest(beside(bundle, name)).sha256 != recorded:
                yield f"{path}: {name} has changed since it made the references; 'accept' or --reason renews its digest"
