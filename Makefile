# Needs only Python 3.11 or later. With a C compiler, `make demo` runs on the compiled core.
PYTHON ?= python3
SOURCES := pyproject.toml setup.py $(shell find battlesim tools/viewer tools/client -type f \
	-not -path '*/__pycache__/*' -not -path '*/node_modules/*')

.PHONY: demo test lint goldens bench

demo: .venv-compiled/installed
	.venv-compiled/bin/battlesim demo

# The source as it stands, interpreted. PYTEST passes options, as in: make test PYTEST="-k poison"
test: .venv/installed
	.venv/bin/python -m pytest -n auto --maxprocesses 4 $(PYTEST)

lint: .venv/installed
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	.venv/bin/lint-imports

goldens: .venv/installed
	.venv/bin/python replays/regenerate.py

bench: .venv-compiled/installed
	.venv-compiled/bin/python -m pip install --quiet simpy
	.venv-compiled/bin/python tools/bench/fights.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable ".[dev]"
	touch $@

.venv-compiled/installed: $(SOURCES)
	$(PYTHON) -m venv .venv-compiled
	@echo "Compiling the core, which takes a minute or two..."
	rm -rf build
	.venv-compiled/bin/python -m pip install --quiet .
	touch $@
