# On Windows, run make from Git Bash.
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := .venv/Scripts
else
PYTHON ?= python3
BIN := .venv/bin
endif
READY := .venv/.installed

.PHONY: book serve test quick lint bench requirements

book: $(READY)
	$(BIN)/chalkbook build . --to all $(OPTIONS)

serve: $(READY)
	$(BIN)/chalkbook serve . $(OPTIONS)

test: lint
	$(BIN)/python tests/support/get_browser.py
	$(BIN)/pytest -n auto --dist loadfile --no-loadscope-reorder

quick: lint
	$(BIN)/pytest -q -m "not slow"

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	npx --no-install eslint .

bench: $(READY)
	cd tests && ../$(BIN)/python -m benchmarks $(OPTIONS)

# Pins the newest versions that pyproject.toml allows, for every platform and Python from 3.11.
requirements: $(READY)
	printf '# Written by `make requirements`, from the ranges in pyproject.toml.\n-e .\n' > pins.tmp
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11 \
		--no-header --no-annotate --quiet >> pins.tmp
	mv pins.tmp requirements.txt

$(READY): requirements.txt pyproject.toml package-lock.json hatch_build.py
	@command -v npm > /dev/null || { echo "This needs npm: install Node.js and retry."; exit 1; }
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt
	touch $@
