PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint setup

run: .venv/run.done
	$(BIN)/seablocks run rov_survey

test: setup
	$(BIN)/python -m pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright

setup: .venv/setup.done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/run.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[scope]"
	touch $@

.venv/setup.done: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@ .venv/run.done
