PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := demo-output

.PHONY: demo test lint

demo: $(VENV)/installed
	$(BIN)/spanlore train examples/workshop/train.jsonl -o $(DEMO)/model --overwrite --encoder distilbert-base-cased
	$(BIN)/spanlore evaluate $(DEMO)/model examples/workshop/test.jsonl
	$(BIN)/spanlore kb add $(DEMO)/notes.kb examples/workshop/notes
	$(BIN)/spanlore extract $(DEMO)/model --text "The gasket came from Varden."
	$(BIN)/spanlore extract $(DEMO)/model --text "The gasket came from Varden." --kb $(DEMO)/notes.kb
	$(BIN)/spanlore extract $(DEMO)/model examples/workshop/report.txt --kb $(DEMO)/notes.kb -o $(DEMO)/report.html --overwrite
	@echo "Open $(DEMO)/report.html in a browser."

test: $(VENV)/installed
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "spanlore needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt -e ".[all,dev]"
	touch $@
