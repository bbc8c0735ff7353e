# Each target sets up what it needs, in .venv and .tools. It takes Python 3.11 or later and, to lint, Node.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: run test soak lint format hooks

# Serves, opens a sample table and prints its links: make run ARGS="--port 9000"
run: .venv/installed
	$(BIN)/affray serve --sample $(ARGS)

# All the tests, or some: make test ARGS=tests/server/store
# Three workers keep two cores busy, since many tests wait for other processes.
test: .venv/installed-dev
	sh infra/test-tools.sh
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

# Simulated fights on all cores, and then the long tests: make soak FIGHTS=500 SEED=20000
FIGHTS ?= 10000
SEED ?= 0
soak: .venv/installed-dev
	sh infra/test-tools.sh
	$(BIN)/python -m tests.simulation --fights $(FIGHTS) --seed $(SEED)
	$(BIN)/pytest -n auto -m soak

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web_client && npm ci && npm run check
	cd infra/bench && ../../web_client/node_modules/.bin/biome ci .

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	cd web_client && npm run format

hooks: .venv/installed-dev
	$(INSTALL) pre-commit
	$(BIN)/pre-commit install

$(BIN)/pip:
	@sh infra/venv.sh "$(PYTHON)"

# Installing builds the web client, so it is done again when that changes.
BUILT_FROM := pyproject.toml constraints.txt web_client/package-lock.json web_client/build.mjs \
	$(shell find web_client/src -type f)

.venv/installed: $(BUILT_FROM) | $(BIN)/pip
	@echo "Installing Affray into .venv. The first time takes a minute or two."
	@$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: $(BUILT_FROM) | $(BIN)/pip
	@echo "Installing Affray and its tests' tools into .venv. The first time takes a minute or two."
	@$(INSTALL) --editable ".[dev]"
	@touch $@ .venv/installed
