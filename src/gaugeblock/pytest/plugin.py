"""The pytest plug-in. Every test suite on the machine loads this module, so it imports nothing until it is asked to."""

import pytest

_ROOT = "gaugeblock_actual_root"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gaugeblock")
    about_root = "collect gaugeblock contracts as tests, against the outputs in this folder"
    group.addoption("--gaugeblock-actual-root", metavar="DIR", dest=_ROOT, help=about_root)
    group.addoption("--gaugeblock-run", action="store_true", help="let contracts execute their commands and calls")
    group.addoption("--gaugeblock-strict", action="store_true", help="fail what is not validated, and do not skip it")
    parser.addini(_ROOT, about_root)


def pytest_configure(config: pytest.Config) -> None:
    if given := config.getoption(_ROOT):
        root = config.invocation_params.dir / given
    elif given := config.getini(_ROOT):
        root = config.rootpath / given
    else:
        return
    from gaugeblock.pytest.items import Contracts

    config.pluginmanager.register(Contracts(root))
