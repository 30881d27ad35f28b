# Needs only Python 3.14 or later. Everything is installed into .venv.
# The tests need the version in .python-version, because minionpy has no build for a later one.
PYTHON ?= $(shell command -v python$$(cat .python-version) || echo python3)
BIN := .venv/bin

.PHONY: lab test lint benchmarks stills

lab: .venv/has-core
	$(BIN)/sjade lab $(OPTIONS)

# Compiling once beforehand spares each test process from doing it.
test: .venv/has-test
	$(BIN)/python -c "import sjade.cli.lab; sjade.cli.lab.compile_everything()"
	$(BIN)/pytest -n auto --maxprocesses 4 --maxschedchunk 1 -rs $(OPTIONS)

lint: .venv/has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmarks: .venv/has-benchmarks
	$(BIN)/python benchmarks/run_all.py

stills: .venv/has-test
	$(BIN)/python tools/refresh_notebooks.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 14) or sys.exit("sjade needs Python 3.14 or later: name it, as in make PYTHON=/path/to/python")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --editable ".$(if $(filter core,$*),,[$*])"
	touch $@
