PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: quick test lint nightly audit install install-dev

quick: install
	$(BIN)/hfsweep run quick

test: install-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

nightly: install
	PATH="$(CURDIR)/$(BIN):$$PATH" cluster/nightly.sh

audit: install
	$(BIN)/hfsweep run papers
	rm -rf reports/papers
	mkdir -p reports/papers
	cd runs/papers && cp -r report.html report.md figures claims.parquet summary.parquet manifest.json ../../reports/papers

install: .venv/installed
install-dev: .venv/installed-dev

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	touch $@ .venv/installed
