PYTHON ?= python3
# uv gets an environment of its own, so that nothing but Python and make is needed beforehand.
UV := .uv/bin/uv
BIN := .venv/bin

.PHONY: serve run test lint benchmark reference

serve: .venv/.runtime
	@$(BIN)/manyarms serve

run: .venv/.runtime
	@$(BIN)/manyarms run measure-use

test: .venv/.development
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: .venv/.development node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/eslint --max-warnings 0 service/web

benchmark: .venv/.development
	@$(BIN)/python -m benchmarks $(ONLY)

reference: .venv/.runtime
	$(BIN)/python docs/reference.py > docs/reference.md

$(UV): .python-version
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("manyarms needs Python 3.15, and this is %d.%d. Install it, and name it as in: make PYTHON=python3.15" % sys.version_info[:2])'
	$(PYTHON) -m venv --clear .uv
	.uv/bin/pip install --quiet uv

.venv/.runtime: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --no-dev --python .uv/bin/python
	@touch $@

.venv/.development: pyproject.toml uv.lock | $(UV)
	$(UV) sync --quiet --frozen --inexact --python .uv/bin/python
	@touch $@ .venv/.runtime

# Only the linter needs Node.js.
node_modules/.package-lock.json: package.json package-lock.json
	npm ci --engine-strict --ignore-scripts --no-audit --no-fund --loglevel error
