PYTHON ?= python3
BIN := .venv/bin
SOURCES := core ontology plugins
BENCHMARKS := step_accuracy step_speed step_memory step_renumbering first_answer reasoning agreement \
	mining_step mining_dqn mining_links mining_paper \
	delay_logs delay_rollout delay_paper delay_scale stock_plans stock_optima \
	packing_counts packing_paper serving workbench scale faults limits features

.PHONY: demo test lint format benchmarks assets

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
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done
	for target in step swrl xes sparql mapping; do $(BIN)/python -m benchmarks.fuzzing $$target || exit; done
	$(BIN)/python -m benchmarks.stock_paper --results "$$(mktemp -d)"

# The workbench's one third-party file: what viewer.js takes of three.js, as one module.
VENDOR := $(CURDIR)/core/mgsm/web/workbench/static/vendor
assets:
	folder=$$(mktemp -d) && cd "$$folder" && \
	npm install --silent --no-package-lock --prefix . three@0.188.0 esbuild@0.28.2 && \
	npx esbuild --bundle --minify --format=esm --outfile="$(VENDOR)/three.js" \
		< "$(VENDOR)/three.exports.js" && \
	cp node_modules/three/LICENSE "$(VENDOR)/three.LICENSE" && rm -r "$$folder"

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
