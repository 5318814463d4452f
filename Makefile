PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint setup

# The scope exits with status 2 where it cannot open a window.
run: .venv/run.done
	@$(BIN)/seablocks scope rov_survey; status=$$?; [ $$status -eq 2 ] || exit $$status; \
	echo "Running rov_survey without the scope." && mkdir -p build && \
	$(BIN)/seablocks run rov_survey --plot build/rov_survey.png && echo "The figure is in build/rov_survey.png."

test: setup
	$(BIN)/python -m pytest -n auto --maxprocesses 8 --dist worksteal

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
