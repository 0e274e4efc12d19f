PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
SOURCES := pyproject.toml constraints.txt frontend/package-lock.json $(wildcard frontend/*.mjs) borrow_data.py \
	ensy_core/ui/palette.json $(shell find frontend/src -type f)

.PHONY: run quick test check bench chromium

run: .venv/app
	$(BIN)/ensy

# Tests that need no browser and no download. With the hub out of reach, one that did would fail.
QUICK := tests/files/test_archives.py tests/files/test_labels.py tests/files/test_roles.py tests/files/test_tables.py \
	tests/files/test_text.py tests/geometry/test_blocks.py tests/geometry/test_coranking.py \
	tests/generation/test_forecast.py tests/models/test_network.py tests/sidecar/test_jobs.py \
	tests/spaces/test_segmenter.py tests/training/test_trainer.py tests/test_holding.py tests/test_project.py \
	tests/test_shelf.py tests/test_views.py

quick: .venv/dev
	HF_HUB_OFFLINE=1 HF_HOME=.venv/no-models $(BIN)/pytest -q $(QUICK)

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
