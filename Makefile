PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SOURCES := pyproject.toml constraints.txt frontend/package-lock.json $(wildcard frontend/*.mjs) borrow_data.py \
	ensy_core/ui/palette.json $(shell find frontend/src -type f)

.PHONY: run test check bench chromium

run: .venv/app
	$(BIN)/ensy

test: .venv/dev chromium
	$(BIN)/pytest

check: .venv/dev
	$(BIN)/ruff format --check .
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd frontend && npm ci --ignore-scripts --no-audit --no-fund && npm run check

bench: .venv/dev chromium
	$(INSTALL) --editable '.[bench]'
	$(BIN)/python -m benchmarks $(AREAS)

# Debian's package where it can be installed without asking; Playwright's own build elsewhere.
chromium: .venv/dev
	@command -v chromium || command -v chromium-browser \
		|| { [ -w /var/lib/dpkg ] && grep -qx ID=debian /etc/os-release && apt-get update -qq && apt-get install -y -qq chromium; } \
		|| $(BIN)/playwright install --with-deps chromium

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("ENSy needs Python 3.14 or later: make PYTHON=python3.14")'
	$(PYTHON) -m venv .venv

# Installing also builds the script bundle.
.venv/app: $(SOURCES) | $(BIN)/python
	@echo "Installing ENSy. The first time takes a few minutes."
	$(INSTALL) --editable .
	@touch $@

.venv/dev: $(SOURCES) | $(BIN)/python
	$(INSTALL) --editable '.[cluster,dev,figures,mesh]'
	@# gensim has no build for this Python. Its parts that are plain Python still serve as a reference.
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --only-binary=:all: --python-version=3.13 \
		--platform=manylinux_2_28_x86_64 --target=.venv/gensim gensim==4.4.0
	@touch $@ .venv/app
