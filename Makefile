BIN := .venv/bin
# Tests start the program many times, so its bytecode is kept even where an image turns that off.
PYTEST := PYTHONDONTWRITEBYTECODE= PATH="$(CURDIR)/.tools/bin:$$PATH" $(BIN)/pytest
# One more than there are cores, since many tests wait on a process or a deadline.
TEST_PROCESSES = $$(($$(getconf _NPROCESSORS_ONLN) + 1))

.PHONY: help setup test-setup demo test test-long test-live bench soak lint docs
.NOTPARALLEL:

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /make \1|/p' Makefile | awk -F'|' '{ printf "%-16s %s\n", $$1, $$2 }'

setup: .venv/installed ## Install Storehand as .venv/bin/storehand, and PostgreSQL if it is missing
	@scripts/system-packages.sh postgresql

demo: setup ## Run Storehand on an invented store
	@exec $(BIN)/storehand demo $(ARGS)

test: test-setup ## Run the tests; ARGS go to pytest
	$(PYTEST) -n $(TEST_PROCESSES) --maxprocesses 8 --dist worksteal -m "not long" $(ARGS)

test-long: test-setup ## Run the tests that are too slow for CI
	$(PYTEST) -m long $(ARGS)

test-live: test-setup ## Run the tests marked `live` on a real, disposable store
	$(PYTEST) --live $(ARGS)

bench: setup ## Measure speed and memory
	$(BIN)/python -m tests.bench $(ARGS)

soak: setup ## Run two daemons under load and faults, then the long fuzz; ARGS: --seconds, --seed
	@scripts/system-packages.sh nginx
	$(BIN)/python -m tests.soak $(ARGS)
	$(PYTEST) -m long tests/fuzz

lint: .venv/installed ## Check style, types and the direction of imports
	@scripts/system-packages.sh phpcs
	phpcs -q
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed ## Regenerate docs/settings.md and docs/tools.md
	$(BIN)/python -m scripts.generate_docs

test-setup: setup
	@scripts/system-packages.sh git nginx chromium npm
	@scripts/mcp-tools.sh

.venv/installed: requirements.lock pyproject.toml
	@scripts/venv.sh
	@touch $@
