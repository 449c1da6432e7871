"""The settings of one run, shared by the command line, the Python API and the pytest plug-in."""

import os
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Options(NamedTuple):
    actual_root: str = ""
    quantities: Sequence[str] = ()
    reference_root: str | None = None
    replace: Mapping[str, str] = {}
    validate_artifacts: bool = True
    strict: bool = False
    run: bool = False
    installed: bool = False
    jobs: int = 1  # 0: as many as the work and the cores warrant
    shard: tuple[int, int] | None = None
    scheduler: str | None = None
    relative: float | None = None
    absolute: float | None = None
    producer: str | None = None
    report_differences: str | None = None
    illustrate: bool = True  # make the plots and excerpts that only the HTML and JSON reports hold
    variant: str | None = None  # empty for none, in spite of the environment

    def as_arguments(self, metadata: str, for_verify: bool = True) -> list[str]:
        """The command-line options that decide a verdict. The real side of `--replace` is never repeated."""
        valued: list[tuple[str, object]] = [("--metadata", metadata), ("--actual-root", self.actual_root)]
        valued += [("--variant", self.variant), ("--relative", self.relative), ("--absolute", self.absolute)]
        if for_verify:
            valued += [("--reference-root", self.reference_root), ("--producer", self.producer)]
        valued += [("--replace", f"REAL={placeholder}") for placeholder in self.replace.values()]
        words = [word for name, value in valued if value is not None for word in as_words(name, value)]
        flags = {
            "--run": self.run,
            "--installed": self.installed,
            "--no-validate-artifacts": not self.validate_artifacts,
        }
        return words + [flag for flag, is_set in flags.items() if is_set and for_verify]


def chosen_variant(given: str | None) -> str | None:
    return given if given is not None else os.environ.get("GAUGEBLOCK_VARIANT") or None


def as_words(option: str, value: object) -> list[str]:
    """A value that starts with a dash would be taken for another option, were it a word of its own."""
    return [f"{option}={value}"] if str(value).startswith("-") else [option, str(value)]
