# Each target installs what it needs into a folder of its own here. It takes Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PROJECT := -e '.[postgres,dask]'
PROTOS := $(wildcard proto/featsift_api/v1/*.proto)
unexport PYTHONDONTWRITEBYTECODE

# $(call environment,PIP ARGUMENTS) fills the folder of the target.
environment = $(PYTHON) -m venv $(@D) && $(@D)/bin/pip install -q 'pip>=25.1' && $(@D)/bin/pip install -q $(1) && touch $@

.PHONY: demo test test-slow test-oldest faults lint proto bench constraints

demo: $(VENV)/installed
	$(BIN)/featsift select examples/wine.csv --target class

test: $(VENV)/installed
	$(BIN)/pytest -q -n 2 --dist loadfile

# Other languages, the browser, Dask, packaging and the docs' examples.
test-slow: $(VENV)/installed
	$(BIN)/pytest -q -n 2 -m slow

test-oldest: .venv-oldest/installed
	.venv-oldest/bin/pytest -q -n 2 --dist loadfile

faults: $(VENV)/installed
	$(BIN)/python -m benchmarks.faults

lint: $(VENV)/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proto: .venv-proto/installed
	PATH="$(CURDIR)/.venv-proto/bin:$$PATH" python -m grpc_tools.protoc -I proto \
		--python_out=proto --grpc_python_out=proto --mypy_out=quiet:proto --mypy_grpc_out=quiet:proto $(PROTOS)
	$(PYTHON) proto/reference.py

# make bench [DATA=a/folder/of/tables] [SUITES="ga_speed memory_speed"]
bench: .venv-bench/installed .venv-r/bin/Rscript
	.venv-bench/bin/python -m benchmarks $(SUITES) $(if $(DATA),--data $(DATA))

# The newest versions that fit together, for each supported Python.
constraints: .venv-uv/installed
	.venv-uv/bin/uv pip compile -q pyproject.toml --all-extras --group test --group lint --upgrade \
		--universal --python-version 3.11 --no-header --no-annotate -o constraints.txt

$(VENV)/installed: pyproject.toml constraints.txt
	@echo "Installing into $(VENV); this takes a minute, once."
	@$(call environment,-c constraints.txt $(PROJECT) --group test --group lint)

# scikit-learn before 1.9 does not see the column names of a Polars 2 frame.
.venv-oldest/installed: pyproject.toml .venv-uv/installed
	.venv-uv/bin/uv venv -q --clear --python $(PYTHON) $(@D)
	.venv-uv/bin/uv pip compile -q --python $(@D) --resolution lowest-direct --all-extras pyproject.toml -o $(@D)/lowest.txt
	.venv-uv/bin/uv pip install -q --python $(@D) --compile-bytecode -c $(@D)/lowest.txt $(PROJECT) --group test 'polars<2'
	touch $@

.venv-uv/installed:
	$(call environment,uv)

# An old generator, because its code runs on every later protobuf and a new one's does not run on older ones.
.venv-proto/installed:
	$(call environment,grpcio-tools==1.71.0 mypy-protobuf==3.6.0)

.venv-bench/installed: pyproject.toml benchmarks/peers.txt
	$(call environment,$(PROJECT) -r benchmarks/peers.txt)

.venv-r/bin/Rscript:
	micromamba create -q -y -p "$(CURDIR)/.venv-r" -c conda-forge r-praznik
