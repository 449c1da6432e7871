"""Whether a bundle is complete and as it was sealed."""

from collections.abc import Iterator
from typing import Any

from gaugeblock.contract.load import Bundle
from gaugeblock.errors import JobError, describe
from gaugeblock.provenance.digests import References, beside, differs_in_line_ends, digest, digests, set_figures
from gaugeblock.result import Finding, Result
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Source, join

_RESEAL = "restore it or, if the edit is intended, run 'gaugeblock seal --reason TEXT'"
_MOST_LISTED = 100


def check_bundle(bundle: Bundle, options: Options) -> Result | None:
    """The result named `provenance`, if there is anything to fail."""
    if not (findings := bundle_findings(bundle, References(bundle), with_digests=options.reference_root is None)):
        return None
    result = Result.failure(join(bundle.prefix, "provenance"), "provenance", *findings)
    result.failed_values, result.findings = len(findings), result.findings[:_MOST_LISTED]
    return result


def bundle_findings(
    bundle: Bundle, stored: References, with_digests: bool = True, with_references: bool = False
) -> list[Finding]:
    findings: list[Finding] = []
    try:
        findings += _incomplete(bundle)
        is_sealed = with_digests and bundle.provenance.artifacts is not None
        references, absent = stored.compared() if is_sealed or with_references else ([], [])
        if with_references:
            findings += (_absent(stored.root / path) for path in (*absent, *stored.lacking))
            findings += (
                each.finding for each in stored.unopened.values() if not isinstance(each.__cause__, ImportError)
            )
        if with_digests:
            findings += digest_findings(bundle, stored)
        for name in stored.uncovered(references) if is_sealed else ():
            findings.append(Finding("digest-mismatch", f"{name} has no digest; run 'gaugeblock seal' to add it", name))
    except JobError as error:
        findings.append(error.finding)
    except OSError as error:
        findings.append(Finding("environment", describe(error)))
    return list({finding.message: finding for finding in findings}.values())


def left_unchecked(bundle: Bundle, options: Options) -> list[str]:
    requires = bundle.contract.requires
    notes = list(requires.unchecked) if requires else []
    if not options.validate_artifacts:
        what = "the references' digests" + (" and the bundle's completeness" if requires else "")
        notes.append(f"{what}: --no-validate-artifacts")
    elif options.reference_root is not None:
        notes.append("the references' digests: --reference-root")
    return [f"{bundle.prefix}: {note}" if bundle.prefix else note for note in notes]


def _absent(source: Source) -> Finding:
    return Finding("missing-reference-artifact", f"{source} does not exist; restore it", source.name)


def _stated(about: Any, dotted: str) -> bool:
    for key in dotted.split("."):
        about = about.get(key) if isinstance(about, dict) else None
    return about not in (None, {}, []) and bool(str(about).strip())


def _incomplete(bundle: Bundle) -> Iterator[Finding]:
    if (requires := bundle.contract.requires) is None:
        return
    for key in requires.about:
        if not _stated(bundle.contract.about, key):
            yield Finding("missing-reference-artifact", f"{bundle.document.path} must state {key}", key)
    for path in dict.fromkeys([*requires.files, *requires.sources]):
        source = beside(bundle, path)
        if not source.exists() or source.is_folder():
            yield _absent(source)
        elif path in requires.sources and digest(source).sha256 != requires.sources[path]:
            problem = _changed(source, requires.sources[path], "restore it, or make the references again")
            yield Finding("source-hash-mismatch", problem, path)


def _changed(source: Source, expected: str, remedy: str) -> str:
    if differs_in_line_ends(source, expected):
        remedy = "git's autocrlf does this, so mark the file '-text' in .gitattributes and check it out again"
        return f"{source} differs from its digest in its line ends alone; {remedy}"
    return f"{source} was edited after its digest was taken; {remedy}"


def digest_findings(bundle: Bundle, stored: References) -> Iterator[Finding]:
    """Each finding's place is the file's name, or the set's."""
    provenance, root = bundle.provenance, stored.root
    sealed = provenance.artifacts or {}
    members = {name: stored.members(each) for name, each in provenance.artifact_sets.items()}
    names = [*(name for name in sealed if (root / name).exists()), *(n for each in members.values() for n in each)]
    found = digests({name: root / name for name in names})
    for name, expected in sealed.items():
        if name not in found:
            yield _absent(root / name)
        elif found[name].sha256 != expected:
            yield Finding("digest-mismatch", _changed(root / name, expected, _RESEAL), name)
    for name, each in provenance.artifact_sets.items():
        yield from (_absent(root / path) for path in each.paths if not (root / path).exists())
        figures = set_figures(members[name], found)
        if each.tree_sha256 is None:
            yield Finding("digest-mismatch", f"the artifact set {name!r} has no digest; run 'gaugeblock seal'", name)
        elif any(getattr(each, key) not in (None, value) for key, value in figures.items()):
            was = f"{each.file_count} files, {each.byte_count} bytes"
            now = "{file_count} files, {byte_count} bytes".format(**figures)
            problem = f"the artifact set {name!r} changed after it was sealed; {_RESEAL}"
            yield Finding("digest-mismatch", problem, name, None, was, now)
