PYTHON ?= python3
# The official FOCUS validator needs Python 3.12 exactly.
PYTHON312 ?= python3.12
BIN := .venv/bin

.PHONY: demo bench test lint docs tools lock

demo: .venv/installed
	$(BIN)/finops demo

test: .venv/installed
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder

bench: .venv/installed
	$(BIN)/python -m benchmarks.large_night
	$(BIN)/python -m benchmarks.prometheus_night
	$(BIN)/python -m benchmarks.dimensions
	$(BIN)/python -m benchmarks.statements
	$(BIN)/python -m benchmarks.outlook

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes 0 sql
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -m finops.publish.reference docs

# Programs that some tests drive, each in an environment of its own. Without them those tests skip.
tools: .tools/focus-validator/installed .tools/litellm/installed

# Needs uv.
lock:
	uv pip compile --quiet --no-header --universal --python-version 3.11 --all-extras pyproject.toml -o requirements.lock
	uv pip compile --quiet --no-header --python-version 3.12 tests/tools/focus-validator.in -o tests/tools/focus-validator.lock
	uv pip compile --quiet --no-header --universal --python-version 3.11 tests/tools/litellm.in -o tests/tools/litellm.lock

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation -e .
	touch $@

.tools/focus-validator/installed: PYTHON = $(PYTHON312)
.tools/%/installed: tests/tools/%.lock
	$(PYTHON) -m venv .tools/$*
	.tools/$*/bin/pip install --quiet --no-deps --no-compile -r $<
	touch $@
