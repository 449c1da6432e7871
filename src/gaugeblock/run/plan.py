"""From a bundle to jobs: globs, overrides, paths, placeholders and skips resolved."""

import os
import re
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gaugeblock.contract.comparison import Comparison
from gaugeblock.contract.load import Bundle
from gaugeblock.errors import GaugeblockError, JobError, describe
from gaugeblock.formats.members import covers, respellings
from gaugeblock.kinds import find_kind
from gaugeblock.names import is_glob
from gaugeblock.placeholders import path_spellings
from gaugeblock.result import Result
from gaugeblock.run.globs import Glob, LeftOut
from gaugeblock.run.job import Job
from gaugeblock.run.options import Options
from gaugeblock.storage.source import Root, Source

AnyJob = Job[Comparison]
_VARIABLE = re.compile(r"\$\{(\w+)\}")


def roots(bundle: Bundle, options: Options) -> tuple[Root, Root]:
    """The reference root and the actual root of one bundle."""
    given = options.reference_root
    reference_root = bundle.reference_root if given is None else Root.at(given).below(bundle.prefix)
    actual_root = Root.at(options.actual_root).below(bundle.prefix)
    return bundle.view(reference_root, bundle.variant), bundle.view(actual_root, None)


class Plan(NamedTuple):
    jobs: list[AnyJob]
    left_out: dict[str, LeftOut]  # by comparison


def plan(bundle: Bundle, options: Options, has_globs: bool = True) -> Plan:
    reference_root, actual_root = roots(bundle, options)
    jobs: list[AnyJob] = []
    left_out = {name: LeftOut() for name in bundle.comparisons}
    for name, spec in bundle.comparisons.items():
        whole = Job(bundle.prefix, name, name, spec, reference_root, actual_root, options)
        try:
            planned = _prepared(bundle, list(_expand(bundle, whole, has_globs, left_out[name])))
        except (GaugeblockError, OSError) as error:
            classification = error.finding.classification if isinstance(error, JobError) else "environment"
            planned = [replace(whole, settled=whole.failure(classification, describe(error)))]
            _apply_skip(planned[0])
        jobs += planned
    return Plan(jobs, left_out)


def _prepared(bundle: Bundle, jobs: list[AnyJob]) -> list[AnyJob]:
    if jobs[0].spec.overrides:
        _apply_overrides(bundle, jobs)
    replacements: dict[int, dict[str, str]] = {}
    planned: list[AnyJob] = []
    for job in jobs:
        _apply_skip(job)
        if job.settled is None and job.options.actual_root:
            if id(job.spec) not in replacements:
                replacements[id(job.spec)] = _replacements(job)
            job.replacements = replacements[id(job.spec)]
        kind = find_kind(job.spec.kind)
        planned += kind.function("split")(job, bundle) if kind.split and job.settled is None else [job]
    return planned


def _apply_skip(job: AnyJob) -> None:
    if job.spec.skip and job.spec.skip.applies(os.environ):
        job.settled = Result(job.quantity, job.spec.kind, "not-validated", message=job.spec.skip.reason)


def _expand(bundle: Bundle, whole: AnyJob, has_globs: bool, left_out: LeftOut) -> Iterator[AnyJob]:
    spec = whole.spec
    plain = replace(whole, reference_name=spec.reference, actual_names=tuple(spec.actual_names()))
    leading = plain.inputs[0] if plain.inputs else None
    if leading is None or not has_globs or not is_glob(leading.name) or leading.exists():
        yield plain
        return

    glob, own_file = Glob(spec, leading.name), bundle.document.path
    found = {each.name: each for each in glob.matches(leading.root) if not _is_file(leading.root / each.name, own_file)}
    unmatched = {}
    if spec.reference is not None and whole.options.actual_root:
        outputs = glob.outputs(whole.actual_root, but=own_file.name)
        unmatched = {each.name: each for each in outputs if each.name not in found}
        for name in list(respellings(leading.root, unmatched, found)):
            del unmatched[name]
    left_out.excluded = sorted(name for name, each in (found | unmatched).items() if each.is_excluded)
    if spec.unmatched_actuals == "ignore":
        left_out.unmatched = sorted(each.actuals[0] for each in unmatched.values() if not each.is_excluded)
    else:
        found |= unmatched  # each gets a job, which finds its reference missing
    if not (names := sorted(name for name, each in found.items() if not each.is_excluded)):
        if found:
            raise JobError("nothing-compared", f"'exclude' leaves out every file that {leading.name} matches")
        raise JobError(
            "missing-reference-artifact" if spec.reference in spec.reference_names() else "missing-generated-output",
            f"{leading.name} matches no file under {leading.root}; '*' stays within a folder, and '**/' goes below it",
        )
    for name in names:
        yield Job(
            whole.prefix,
            whole.comparison,
            f"{whole.comparison}:{name}",
            spec,
            whole.reference_root,
            whole.actual_root,
            whole.options,
            spec.reference and name,
            found[name].actuals,
            is_unmatched=name in unmatched,
        )


def _is_file(source: Source, path: Path) -> bool:
    return source.name.endswith(path.name) and path.exists() and path.samefile(source.path)


def _apply_overrides(bundle: Bundle, jobs: list[AnyJob]) -> None:
    overrides = jobs[0].spec.overrides
    specs: dict[tuple[str, ...], Comparison] = {}
    for job in jobs:
        file = job.inputs[0] if job.inputs else job.actual_root / ""
        if globs := tuple(glob for glob in overrides if covers(glob, file)):
            if globs not in specs:
                specs[globs] = bundle.overridden(job.comparison, globs)
            job.spec, job.overrides = specs[globs], globs
    for glob in overrides:
        if not any(glob in globs for globs in specs):
            raise JobError("upstream-contract", f"overrides: {glob!r} matches none of this comparison's files")


def _replacements(job: AnyJob) -> dict[str, str]:
    """Each real string and its placeholder. The actual root stands for both its given and its resolved path."""
    written: dict[str, str] = {**job.spec.replacements(), **job.options.replace}
    expanded = {}
    for real, placeholder in written.items():
        for actual_root in path_spellings(job.actual_root.path):
            known = ChainMap({"ACTUAL_ROOT": actual_root}, os.environ)  # on Windows, its names are in any case
            for variable in _VARIABLE.findall(real):
                if not known.get(variable):
                    raise JobError("upstream-contract", f"replace: the variable {variable} is unset or empty; set it")
            expanded[expand_variables(real, known)] = placeholder
    return expanded


def secrets_of(jobs: list[AnyJob]) -> dict[str, str]:
    """The real strings that the contract itself does not spell out. The actual root is in every message anyway."""
    secrets: dict[str, str] = {}
    for job in {id(job.replacements): job for job in jobs if job.replacements}.values():
        public = (*job.spec.replacements(), *path_spellings(job.actual_root.path))
        secrets |= {real: name for real, name in job.replacements.items() if real not in public}
    return secrets


def expand_variables(text: str, values: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda match: values.get(match[1], match[0]), text)
