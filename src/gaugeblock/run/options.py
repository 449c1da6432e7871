"""The settings of one run, shared by the command line, the Python API and the pytest plug-in."""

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

    def as_arguments(self, metadata: str, for_verify: bool = True) -> list[str]:
        """The command-line options that decide a verdict. The real side of `--replace` is never repeated."""
        words = ["--metadata", metadata, "--actual-root", self.actual_root]
        valued = {"--relative": self.relative, "--absolute": self.absolute}
        named = {"--reference-root": self.reference_root, "--producer": self.producer} if for_verify else {}
        words += [word for name, value in (valued | named).items() if value is not None for word in (name, str(value))]
        words += [word for placeholder in self.replace.values() for word in ("--replace", f"REAL={placeholder}")]
        flags = {
            "--run": self.run,
            "--installed": self.installed,
            "--no-validate-artifacts": not self.validate_artifacts,
        }
        return words + [flag for flag, is_set in flags.items() if is_set and for_verify]
