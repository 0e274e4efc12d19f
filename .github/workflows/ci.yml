name: CI

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ hashFiles('ensy_core/models/menu.py') }}
      - name: Each week, take the newest releases that pyproject.toml allows
        if: github.event_name == 'schedule'
        run: echo > constraints.txt
      - run: python -m venv .venv && .venv/bin/pip install -r requirements.txt # for the CPU build of PyTorch
      - run: .ci/run
