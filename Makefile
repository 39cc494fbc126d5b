PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: demo install test lint format docs

demo: install
	$(BIN)/voxtraits run config.yaml --cores $(CORES)

install: .venv/installed

.venv/installed: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint envs/requirements.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q workflow_scripts
	touch $@

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/snakemake --lint

format: install
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(BIN)/snakefmt Snakefile rules

docs: install
	$(BIN)/python -m voxtraits.config.reference > docs/configuration.md
