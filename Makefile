# Needs only make and Python 3.11 or newer. Each target sets up .venv for itself. `lint` also needs npm.

# The first of these that is new enough; `make PYTHON=...` chooses another.
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
ESLINT := eslint@9.39.5 @eslint/js@9.39.5 globals@17.15.1
MINUTES ?= 3

.PHONY: soak test lint install clean

soak: install
	$(BIN)/personas soak --minutes $(MINUTES) $(ARGS)

test: .venv/dev-installed
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/dev-installed .venv/eslint/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	NODE_PATH=.venv/eslint/node_modules .venv/eslint/node_modules/.bin/eslint --max-warnings 0 console/web/static

install: .venv/installed

# Leaves archives alone.
clean:
	rm -rf .venv build dist *.egg-info

.venv/created:
	@test -n "$(PYTHON)" || { echo "Personas needs Python 3.11 or newer: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv .venv
	@touch $@

.venv/eslint/installed: .venv/created Makefile
	npm install --prefix .venv/eslint --no-save --ignore-scripts --no-audit --no-fund --loglevel error $(ESLINT)
	@touch $@

.venv/installed: .venv/created pyproject.toml constraints.txt
	@echo "Installing Personas into .venv; the first time takes about a minute."
	$(INSTALL) --editable .
	@touch $@

.venv/dev-installed: .venv/created pyproject.toml constraints.txt
	@echo "Installing Personas and its test tools into .venv; the first time takes about a minute."
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/installed
