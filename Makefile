PYTHON ?= python3
BIN := .venv/bin
SOURCES := core ontology plugins

.PHONY: demo test lint format benchmarks

demo: .venv/installed
	$(BIN)/mgsm demo

test: lint
	$(BIN)/pytest --numprocesses 2

lint: .venv/installed-test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-test
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# The peers are installed with their bytecode, so ours is compiled too.
benchmarks: .venv/installed-benchmark
	$(BIN)/python -m compileall -q $(SOURCES)
	for name in step_accuracy step_speed step_memory first_answer reasoning agreement; do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	$(BIN)/python -m compileall -q $(SOURCES)
	touch $@
