"""What `pytest -p gaugeblock.pytest_plugin` loads, where plug-ins are not loaded by themselves."""

pytest_plugins = ["gaugeblock.pytest.plugin"]
