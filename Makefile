# Every target sets up what it needs. Python 3.11 or later and make are enough; `bench` also needs h5diff, numdiff and GNU time.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint schemas wheel lowest windows bench bench-all mutants fuzz constraints

demo: .venv/core
	@$(BIN)/python manifests/demo.py

test: .venv/dev
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

schemas: .venv/core
	$(BIN)/python -m gaugeblock.schemas schemas

.venv/core: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/python $(INSTALL) -c constraints.txt -e .
	touch $@

.venv/dev: .venv/core
	$(BIN)/python $(INSTALL) -c constraints.txt -e '.[all,dev]'
	touch $@

# Installs a built wheel, with no extras, and runs the main job from outside the checkout.
wheel: .venv/core
	rm -rf build/wheel build/dist
	$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps -w build/dist .
	$(PYTHON) -m venv build/wheel
	build/wheel/bin/python $(INSTALL) -c constraints.txt build/dist/*.whl
	away=$$(mktemp -d) && cp -r manifests "$$away" && cd "$$away/manifests" && \
	"$(CURDIR)/build/wheel/bin/verify" --metadata references/cantilever --actual-root outputs/cantilever \
		--report-html report.html && rm -rf "$$away"

# The tests, on the lowest versions that pyproject.toml allows.
lowest: .venv/dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct '.[all]'
	$(BIN)/uv pip install --quiet --python build/lowest pip hypothesis meson ninja openpyxl pandas polars pre-commit pybind11 pytest pytest-xdist xarray
	build/lowest/bin/python -m pytest -q -n auto --maxprocesses 4 -k "not schemas_are_current"

# The tests, on a Windows Python under Wine. docs/windows.md says what that needs.
TESTS ?= tests
windows: .venv/dev
	tests/wine.sh -m pytest -q $(TESTS)

build/peers/ready: benchmarks/peers.txt
	$(PYTHON) -m venv build/peers
	build/peers/bin/python $(INSTALL) -r benchmarks/peers.txt
	touch $@

SUITES ?= against_peers checks growth cores
bench: wheel build/peers/ready
	build/wheel/bin/python $(INSTALL) -c constraints.txt h5py lxml netCDF4 openpyxl pandas pytest python-calamine vtk zarr
	build/wheel/bin/python benchmarks/run.py $(SUITES)

bench-all:
	$(MAKE) bench SUITES="against_peers checks growth cores other_tables other_shapes commands tenfold"

# All of them take hours. For one module: make mutants MUTANTS='gaugeblock.judge.peaks.*'
MUTANTS ?= *
mutants: .venv/dev
	$(BIN)/python $(INSTALL) 'mutmut>=3.10'
	rm -rf mutants
	$(BIN)/mutmut run '$(MUTANTS)'
	$(BIN)/mutmut results | grep -v ': not checked$$' || true

fuzz: .venv/dev
	FUZZ_EXAMPLES=15000 $(BIN)/python -m pytest -q -n auto tests/test_fuzz.py tests/formats/test_damage.py

constraints: .venv/dev
	$(BIN)/uv pip compile --quiet --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		pyproject.toml -o constraints.txt
