PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --python $(BIN)/python --constraint constraints.txt --editable

# Every worker process would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmark constraints

demo: .venv/installed
	@$(BIN)/sia demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed

constraints: $(BIN)/uv
	$(BIN)/uv pip compile pyproject.toml --extra dev --group readers --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file constraints.txt

$(BIN)/uv:
	@echo "Making a virtual environment in .venv"
	@$(PYTHON) -m venv .venv
	@$(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing SIA"
	@$(INSTALL) . --quiet
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/uv
	@echo "Installing SIA and the tools that check it"
	@$(INSTALL) '.[dev]' --group readers --quiet --compile-bytecode
	@touch $@ .venv/installed
