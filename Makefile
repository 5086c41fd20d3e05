# Each target installs what it needs into a folder of its own here. It takes Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
PROTOS := $(wildcard proto/featsift_api/v1/*.proto)
unexport PYTHONDONTWRITEBYTECODE

# $(call environment,FOLDER,PIP ARGUMENTS)
environment = $(PYTHON) -m venv $(1) && $(1)/bin/pip install -q 'pip>=25.1' && $(1)/bin/pip install -q $(2) && touch $@

.PHONY: demo test test-slow test-oldest faults lint proto bench constraints

demo: .venv/installed
	$(BIN)/featsift select examples/wine.csv --target class

test: .venv/installed
	$(BIN)/pytest -q -n 2

# Other languages, the browser, packaging and the docs' examples.
test-slow: .venv/installed
	$(BIN)/pytest -q -n 2 -m slow

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

proto: .venv-proto/installed
	PATH="$(CURDIR)/.venv-proto/bin:$$PATH" python -m grpc_tools.protoc -I proto \
		--python_out=proto --grpc_python_out=proto --mypy_out=quiet:proto --mypy_grpc_out=quiet:proto $(PROTOS)

# make bench [DATA=a/folder/of/tables] [SUITES="ga_speed memory"]
bench: .venv-bench/installed .venv-r/bin/Rscript
	.venv-bench/bin/python -m benchmarks $(SUITES) $(if $(DATA),--data $(DATA))

.venv/installed: pyproject.toml constraints.txt
	$(call environment,.venv,-c constraints.txt -e '.[postgres,dask]' --group test --group lint)

# An old generator, because its code runs on every later protobuf and a new one's does not run on older ones.
.venv-proto/installed:
	$(call environment,.venv-proto,grpcio-tools==1.71.0 mypy-protobuf==3.6.0)

.venv-bench/installed: pyproject.toml benchmarks/peers.txt
	$(call environment,.venv-bench,-e '.[postgres,dask]' -r benchmarks/peers.txt)

.venv-r/bin/Rscript:
	micromamba create -q -y -p "$(CURDIR)/.venv-r" -c conda-forge r-praznik
