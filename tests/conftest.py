import os

import pytest
from hypothesis import HealthCheck, settings
from rig import Rig

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[*HealthCheck]
)
settings.load_profile("seeded")
os.environ["GAUGEBLOCK_TRACEBACK"] = "1"  # an unforeseen error must not hide behind `environment`


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Rig(tmp_path)
