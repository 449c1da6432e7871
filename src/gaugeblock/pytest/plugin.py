"""The pytest plug-in. Every test suite on the machine loads this module, so it imports nothing until it is asked to."""

from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from gaugeblock.pytest.journal import Journal

_ROOT = "gaugeblock_actual_root"
_JOURNAL = "gaugeblock-journal"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gaugeblock")
    about_root = "collect gaugeblock contracts as tests, against the outputs in this folder"
    group.addoption("--gaugeblock-actual-root", metavar="DIR", dest=_ROOT, help=about_root)
    group.addoption("--gaugeblock-run", action="store_true", help="let contracts execute their commands and calls")
    group.addoption("--gaugeblock-strict", action="store_true", help="fail what is not validated, and do not skip it")
    group.addoption("--gaugeblock-report-html", metavar="FILE", help="gather this run's checks on one page")
    parser.addini(_ROOT, about_root)


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("gaugeblock_report_html"):
        from gaugeblock.pytest.page import Page

        config.pluginmanager.register(Page(config, _journal(config)))
    if given := config.getoption(_ROOT):
        root = config.invocation_params.dir / given
    elif given := config.getini(_ROOT):
        root = config.rootpath / given
    else:
        return
    from gaugeblock.pytest.items import Contracts

    config.pluginmanager.register(Contracts(root, _journal(config)))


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
