"""The pytest plug-in. Every test suite on the machine loads this module, so it imports nothing until it is asked to."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gaugeblock.pytest.fixture import Gauge
    from gaugeblock.pytest.journal import Journal

_ROOT = "gaugeblock_actual_root"
_METADATA = "gaugeblock_metadata"
_JOURNAL = "gaugeblock-journal"


class _PlainImports:
    """pytest would rewrite the assertions of a plug-in's whole package, at a cost of most of a second."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path) if name.startswith("gaugeblock.") else None


sys.meta_path.insert(0, _PlainImports())


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gaugeblock")
    about_root = "collect gaugeblock contracts as tests, against the outputs in this folder"
    group.addoption("--gaugeblock-actual-root", metavar="DIR", dest=_ROOT, help=about_root)
    about_metadata = "the root of the contracts, whose subfolders are those of the actual root"
    group.addoption("--gaugeblock-metadata", metavar="DIR", dest=_METADATA, help=about_metadata)
    group.addoption("--gaugeblock-variant", metavar="NAME", help="use this variant (default: $GAUGEBLOCK_VARIANT)")
    group.addoption("--gaugeblock-run", action="store_true", help="let contracts execute their commands and calls")
    group.addoption("--gaugeblock-strict", action="store_true", help="fail what is not validated, and do not skip it")
    group.addoption("--gaugeblock-accept", action="store_true", help="write the references that are missing or fail")
    group.addoption("--gaugeblock-allow-loss", action="store_true", help="accept values that lack part of the old ones")
    group.addoption("--gaugeblock-report-html", metavar="FILE", help="gather this run's checks on one page")
    parser.addini(_ROOT, about_root)
    parser.addini(_METADATA, about_metadata)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("gaugeblock_accept"):
        from gaugeblock.pytest.accepting import Accepting

        config.pluginmanager.register(Accepting(_journal(config)))
    elif config.getoption("gaugeblock_allow_loss"):
        raise pytest.UsageError("--gaugeblock-allow-loss goes with --gaugeblock-accept")
    if config.getoption("gaugeblock_report_html"):
        from gaugeblock.pytest.page import Page

        config.pluginmanager.register(Page(config, _journal(config)))
    if actual_root := _folder(config, _ROOT):
        from gaugeblock.pytest.items import Contracts

        config.pluginmanager.register(Contracts(actual_root, _folder(config, _METADATA), _journal(config)))


def _folder(config: pytest.Config, name: str) -> Path | None:
    """An option's path starts where pytest was called, and a setting's at the project's root."""
    if given := config.getoption(name):
        return Path(config.invocation_params.dir, given)
    return config.rootpath / config.getini(name) if config.getini(name) else None


@pytest.fixture
def gauge(request: pytest.FixtureRequest) -> "Gauge":
    """`gauge.check(value)` holds a value to its reference, which `pytest --gaugeblock-accept` writes."""
    from gaugeblock.pytest.fixture import Gauge

    return Gauge(request.node, _journal(request.config))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    """An xdist worker has ended."""
    if sent := getattr(node, "workeroutput", {}).get("gaugeblock"):
        _journal(node.config).receive(sent)


def _journal(config: pytest.Config) -> "Journal":
    if not config.pluginmanager.has_plugin(_JOURNAL):
        from gaugeblock.pytest.journal import Journal

        config.pluginmanager.register(Journal(config), _JOURNAL)
    journal: Any = config.pluginmanager.get_plugin(_JOURNAL)
    return journal  # type: ignore[no-any-return]
