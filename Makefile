PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := demo-output

.PHONY: demo test lint

demo: $(VENV)/installed
	$(BIN)/spanlore kb add $(DEMO)/notes.kb examples/workshop/notes
	$(BIN)/spanlore kb add $(DEMO)/notes.kb examples/workshop/parts.csv --terms --label part
	$(BIN)/spanlore train examples/workshop/train.jsonl -o $(DEMO)/model --overwrite --encoder distilbert-base-cased --kb $(DEMO)/notes.kb --epochs 18
	$(BIN)/spanlore evaluate $(DEMO)/model examples/workshop/test.jsonl
	$(BIN)/spanlore extract $(DEMO)/model examples/workshop/report.txt --no-kb
	$(BIN)/spanlore extract $(DEMO)/model examples/workshop/report.txt
	$(BIN)/spanlore extract $(DEMO)/model examples/workshop/report.txt -o $(DEMO)/report.html --overwrite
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
