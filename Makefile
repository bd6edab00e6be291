PYTHON ?= python3
BIN := .venv/bin
# More workers than two cores, because many tests only wait for a server or a browser.
PYTEST := $(BIN)/pytest -n 3 --dist worksteal

.PHONY: demo install test test-postgres test-firefox fuzz lint

demo: install
	@exec $(BIN)/samr demo $(if $(PORT),--port $(PORT))

install: .venv/.installed

test: .venv/.installed-test
	$(PYTEST)

test-postgres: .venv/.installed-test
	TEST_POSTGRES=1 $(PYTEST)

test-firefox: .venv/.installed-test
	$(BIN)/pytest tests/processes/firefox.py

fuzz: .venv/.installed-test
	$(BIN)/pytest tests/processes/fuzzing.py

# mypy loads Django's settings, which would otherwise create a workspace in the user's data folder.
lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	SAMR_HOME=.venv/lint-workspace $(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	@touch $@

.venv/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e '.[$*]'
	@touch $@ .venv/.installed
