PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint notebooks

demo: $(READY)
	$(BIN)/augment demo

# The tests' networks are tiny, and on a busy machine torch's threads would mostly wait for each other.
test: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal

notebooks: $(READY)
	OMP_NUM_THREADS=1 PATH="$(CURDIR)/$(BIN):$$PATH" jupyter execute notebooks/*.ipynb

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.16.0 --editable ".[dev]"
	touch $@
