import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from rig import Rig

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")
# What a shell or a CI service sets changes what gaugeblock and pytest print, and no test may depend on it.
_SET_FROM_OUTSIDE = (
    "CI",
    "BUILD_NUMBER",
    "COLUMNS",
    "FORCE_COLOR",
    "NO_COLOR",
    "PY_COLORS",
    "PYTEST_ADDOPTS",
    "OPENBLAS_NUM_THREADS",
)
for name in list(os.environ):
    if name in _SET_FROM_OUTSIDE or name.startswith("GAUGEBLOCK_"):
        del os.environ[name]
os.environ["GAUGEBLOCK_TRACEBACK"] = "1"  # an unforeseen error must not hide behind `environment`
if os.name == "nt" and "WINEPREFIX" in os.environ:
    import asyncio
    import selectors

    class _Polling(selectors.SelectSelector):
        """Wine's sockets now and then miss a wake-up, and zarr would wait on its loop for ever."""

        def select(self, timeout=None):
            return super().select(0.02 if timeout is None else min(timeout, 0.02))

    class _PollingLoops(asyncio.DefaultEventLoopPolicy):
        def new_event_loop(self):
            return asyncio.SelectorEventLoop(_Polling())

    asyncio.set_event_loop_policy(_PollingLoops())


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Rig(tmp_path)


@pytest.fixture(autouse=True)
def skip_without_symbolic_links(monkeypatch):
    """Windows lets only some users make one, and Wine only pretends to."""
    real = Path.symlink_to

    def symlink_to(path, *words, **options):
        with suppress(OSError):
            real(path, *words, **options)
        is_pytests_own = path.name.endswith("current")  # to its latest temporary folder
        if not path.is_symlink() and not is_pytests_own:
            pytest.skip("needs symbolic links")

    if os.name == "nt":
        monkeypatch.setattr(Path, "symlink_to", symlink_to)
