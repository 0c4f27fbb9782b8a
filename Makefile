PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: demo test lint benchmarks

demo: $(VENV)/has-gesteme
	$(BIN)/gesteme demo

test: $(VENV)/has-test
	$(BIN)/python -m pytest -q -n 2

lint: $(VENV)/has-test $(VENV)/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: $(VENV)/has-test $(VENV)/has-pose
	$(if $(DATA),,$(error give DATA=folder; docs/benchmarks.md says what it holds))
	$(BIN)/python benchmarks/all.py "$(DATA)" $(PAGES) $(if $(PEERS),--peers "$(PEERS)") $(if $(AEON),--minirocket "$(AEON)")

$(VENV)/has-gesteme: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/has-%: $(VENV)/has-gesteme
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
