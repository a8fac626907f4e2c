PYTHON ?= python3
# The official FOCUS validator needs Python 3.12 exactly.
PYTHON312 ?= python3.12
BIN := .venv/bin

# `make UV=uv` installs in seconds what takes pip minutes.
ifdef UV
environment = $(UV) venv --quiet --clear --python $(PYTHON) $(@D)
install = $(UV) pip install --quiet --python $(@D)/bin/python
else
environment = $(PYTHON) -m venv $(@D)
install = $(@D)/bin/pip install --quiet
endif

.PHONY: demo install bench test lint lint-python lint-sql docs tools lock

demo: .venv/demo-installed
	$(BIN)/finops demo

install: .venv/installed

test: .venv/installed
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder

# AGAINST names the Python of an environment with another release, which is then timed in turn with this one.
bench: .venv/installed
	$(BIN)/python -m benchmarks.large_night
	$(BIN)/python -m benchmarks.real_rows
	$(BIN)/python -m benchmarks.many_jobs
	$(BIN)/python -m benchmarks.prometheus_night
	$(BIN)/python -m benchmarks.slurm_day
	$(BIN)/python -m benchmarks.states
	$(BIN)/python -m benchmarks.engines
	$(BIN)/python -m benchmarks.output_weight
	$(BIN)/python -m benchmarks.dimensions
	$(BIN)/python -m benchmarks.statements
	$(BIN)/python -m benchmarks.outlook
	$(BIN)/python -m benchmarks.bills
	$(BIN)/python -m benchmarks.portal
	$(BIN)/python -m benchmarks.what_if
ifdef AGAINST
	$(BIN)/python -m benchmarks.against $(AGAINST)
endif

lint: lint-python lint-sql

lint-python: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-sql: .venv/installed
	$(BIN)/sqlfluff lint --processes 0 sql

docs: .venv/installed
	$(BIN)/python -m finops.reference docs

# Programs that some tests drive, each in an environment of its own. Without them those tests skip.
tools: .tools/focus-validator/installed .tools/litellm/installed .tools/web/installed

# Needs uv and npm.
lock:
	uv pip compile --quiet --no-header --universal --python-version 3.11 --all-extras pyproject.toml -o requirements.lock
	uv pip compile --quiet --no-header --python-version 3.12 tests/tools/focus-validator.in -o tests/tools/focus-validator.lock
	uv pip compile --quiet --no-header --universal --python-version 3.11 tests/tools/litellm.in -o tests/tools/litellm.lock
	npm install --prefix tests/tools/web --package-lock-only --omit-lockfile-registry-resolved --no-audit --silent

# The demo needs the package's dependencies except Dagster. Hatchling and editables install the package itself.
.venv/demo-installed: requirements.lock pyproject.toml
	$(environment)
	$(PYTHON) -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
		< pyproject.toml > $(@D)/dependencies.txt
	grep -v ^dagster $(@D)/dependencies.txt > $(@D)/demo.txt
	$(install) -c requirements.lock -r $(@D)/demo.txt hatchling editables
	$(install) --no-deps --no-build-isolation -e .
	touch $@

# Every other target adds Dagster and the development tools to the same environment.
.venv/installed: .venv/demo-installed
	$(install) -r requirements.lock
	touch $@

.tools/web/installed: tests/tools/web/package-lock.json
	mkdir -p $(@D) && cp $(<D)/package*.json $(@D)
	PATH="$(CURDIR)/.tools/sign-in/bin:$$PATH" npm ci --prefix $(@D) --ignore-scripts --no-audit --no-fund --silent
	touch $@

.tools/focus-validator/installed: override PYTHON = $(PYTHON312)
.tools/%/installed: tests/tools/%.lock
	$(environment)
	$(install) --no-deps --no-compile -r $<
	touch $@
