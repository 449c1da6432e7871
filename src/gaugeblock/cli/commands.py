"""One function for each command: from parsed arguments to an exit code."""

from __future__ import annotations

import os
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gaugeblock.cli.console import announce, complain, confirm, progress, say, wants_colour, write
from gaugeblock.errors import GaugeblockError
from gaugeblock.run.options import Options, chosen_variant

if TYPE_CHECKING:
    from gaugeblock.run.session import Session


def _options(arguments: Namespace) -> Options:
    given: dict[str, Any] = {name: value for name, value in vars(arguments).items() if value is not None}
    given["replace"], given["quantities"] = dict(given.get("replace", ())), given.get("quantity", ())
    given["validate_artifacts"] = not given.get("no_validate_artifacts")
    given["variant"] = chosen_variant(given.get("variant")) if "variant" in arguments else None
    given["illustrate"] = "report_html" in given or "report_json" in given
    return Options(**{name: given[name] for name in Options._fields if name in given})


def _verify(session: Session, arguments: Namespace) -> int:
    from gaugeblock.cli.reports import clear_the_way, deliver

    paths = clear_the_way(arguments, session.reads)
    for part in session.parts if session.options.run else ():
        for name, run, _ in part.runs(part.selected):
            announce(f"{part.named(name)}: executing {run.command[0]}")
    with progress() as advance:
        report = session.verify(advance)
    if session.options.run:
        clear_the_way(arguments, session.reads)  # the commands have made inputs that were not there before
    if arguments.command == "diff" and (arguments.relative, arguments.absolute) == (None, None) and not report:
        from gaugeblock.run.advice import may_be_round_off

        if any(map(may_be_round_off, report.quantities)):
            report.remedies.append("with no tolerance, numbers must be equal; --relative R allows round-off")
    return deliver(report, paths, arguments.quiet)


def verify(arguments: Namespace) -> int:
    from gaugeblock.run.session import Session

    return _verify(Session(arguments.metadata, _options(arguments)), arguments)


def validate(arguments: Namespace) -> int:
    from gaugeblock.commands.validate import validate

    notes, problems = validate([Path(path) for path in arguments.paths], chosen_variant(arguments.variant))
    say(notes)
    for problem in problems:
        complain(problem)
    return 2 if problems else 0


def plan(arguments: Namespace) -> int:
    from gaugeblock.commands.plan import describe_plan
    from gaugeblock.run.session import Session

    lines, problems = describe_plan(Session(arguments.metadata, _options(arguments)))
    say(lines)
    for problem in problems:
        complain(problem)
    return 2 if problems else 0


def diff(arguments: Namespace) -> int:
    from gaugeblock.commands.diff import diff_session
    from gaugeblock.kinds.sketch import Wishes

    tolerance = arguments.relative, arguments.absolute
    wishes = Wishes(*tolerance, arguments.encoding, arguments.key, arguments.ignore, arguments.ignore_lines)
    options = _options(arguments)._replace(relative=None, absolute=None)  # these are in the drafted contract
    session = diff_session(Path(arguments.reference), Path(arguments.actual), wishes, options)
    if arguments.variant and not session.options.variant:
        raise GaugeblockError(f"--variant: {arguments.reference} is no folder with a contract that could declare one")
    return _verify(session, arguments)


def init(arguments: Namespace) -> int:
    from gaugeblock.commands.init import init
    from gaugeblock.kinds.sketch import Wishes

    wishes = Wishes(arguments.relative, arguments.absolute, arguments.encoding)
    lines, code = init(Path(arguments.folder), wishes, list(map(Path, arguments.other_run)), arguments.margin)
    say(lines)
    return code


def seal(arguments: Namespace) -> int:
    from gaugeblock.commands.seal import seal

    variant = chosen_variant(arguments.variant)
    say(seal(Path(arguments.metadata), arguments.reason, arguments.source, arguments.made_here, variant))
    return 0


def stamp(arguments: Namespace) -> int:
    from gaugeblock.provenance.toolchain import stamp

    path, versions = stamp(Path(arguments.actual_root), arguments.tool)
    say([*(f"{key}: {version or 'none'}" for key, version in versions.items()), f"wrote {path}"])
    return 0


def accept(arguments: Namespace) -> int:
    from gaugeblock.commands.accept import accept
    from gaugeblock.render.text import render_text
    from gaugeblock.result import Report

    def show(drift: Report) -> None:
        write(render_text(drift, wants_colour()))

    def agree(summary: str) -> bool:
        say(summary.split("\n"))
        return bool(arguments.yes or confirm("Make these the references?"))

    say(accept(arguments.metadata, _options(arguments), arguments.reason, arguments.allow_loss, show, agree))
    return 0


def record(arguments: Namespace) -> int:
    from gaugeblock.commands.record import record

    if variant := chosen_variant(arguments.variant):
        problem = f"a golden file has no variants, so the answers of {variant!r} would become those of every platform"
        raise GaugeblockError(f"{problem}; if that is intended, add --variant ''")
    say(record(Path(arguments.metadata), _options(arguments), arguments.module, arguments.reason, arguments.source))
    return 0


def audit(arguments: Namespace) -> int:
    from gaugeblock.commands.audit import audit
    from gaugeblock.run.session import Session

    lines, code = audit(Session(arguments.metadata, _options(arguments)))
    say(lines)
    return code


def calibrate(arguments: Namespace) -> int:
    from gaugeblock.commands.calibrate import calibrate

    lines, code = calibrate(arguments.metadata, _options(arguments), arguments.runs, arguments.margin)
    say(lines)
    return code


def report(arguments: Namespace) -> int:
    from gaugeblock.cli.reports import clear_the_way, deliver
    from gaugeblock.commands.report import merge

    inputs = {os.path.realpath(path) for path in arguments.reports}
    paths = clear_the_way(arguments, lambda path: os.path.realpath(path) in inputs)
    merged = merge([Path(path) for path in arguments.reports])
    merged.strict |= arguments.strict
    return deliver(merged, paths, arguments.quiet)
