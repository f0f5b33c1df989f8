PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo install test lint config

demo: install
	@# With no terminal there is nobody to press Ctrl-C, so the demo does not go on to serve.
	@$(BIN)/monitor demo $$(test -t 0 || echo --no-serve) $(ARGS)

install: .venv/.installed

# Compiled first, since the tests start dozens of processes, and some machines keep no bytecode.
test: .venv/.installed-dev
	$(BIN)/python -m compileall -q monitor benchmarks
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadgroup $(ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

config: install
	$(BIN)/python -m monitor.config.reference > config/monitor.toml

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv, which takes a minute or two."
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv with the development tools, which takes a few minutes."
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.installed
