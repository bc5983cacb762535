PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
OLDEST_RAY := $(shell sed -n 's/.*"ray>=\([0-9.]*\),.*/\1/p' pyproject.toml)

.PHONY: quick test test-oldest-ray lint nightly audit install install-dev install-oldest-ray

quick: install
	$(BIN)/hfsweep run quick

test: install-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# The tests that depend on what Ray does.
test-oldest-ray: install-dev install-oldest-ray
	PYTHONPATH="$(CURDIR)/.venv/ray-$(OLDEST_RAY)" $(BIN)/pytest --numprocesses 2 --dist loadfile \
		tests/faults tests/cluster/test_cluster.py -k 'not (random_moments or full_disk or two_runs or end_of_ray)'

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

nightly: install
	PATH="$(CURDIR)/$(BIN):$$PATH" cluster/nightly.sh

audit: install
	$(BIN)/hfsweep run papers
	rm -rf reports/papers
	mkdir -p reports/papers
	cd runs/papers && cp -r report.html report.md figures claims.parquet explanations.parquet summary.parquet manifest.json ../../reports/papers

install: .venv/installed
install-dev: .venv/installed-dev
install-oldest-ray: .venv/ray-$(OLDEST_RAY)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/ray-%: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target $@ ray==$*

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ .venv/installed
