PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready
STUBS := .venv/stubs
FLOORS := build/floors
DATA ?= ../shared/data

.PHONY: demo test test-long test-chip lint bench kernels soak flash micropython clean

demo: $(READY)
	$(BIN)/memlnaut demo --sound demo.wav --force

test: lint micropython
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m "not long"

test-long: micropython
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m long

test-chip: $(READY)
	$(if $(MEMLNAUT_UF2),,$(error Set MEMLNAUT_UF2 to a Pico's MicroPython image, 1.28 or later, \
		from https://micropython.org/download/RPI_PICO/))
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -rP host_tests/chip host_tests/tools/bench/test_prices.py

lint: $(READY) $(STUBS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --config-file typings/mypy.ini

bench: $(READY)
	$(BIN)/memlnaut bench
	$(if $(wildcard $(DATA)/wand),$(BIN)/memlnaut bench --data $(DATA),@echo "No $(DATA), so no models in time.")

kernels: $(READY)
	$(BIN)/python -m memlnaut_tools.kernels

soak: $(READY) micropython
	SOAK_MINUTES=60 $(BIN)/pytest -s host_tests/firmware/test_soak.py

flash: $(READY)
	$(if $(BOARD),,$(error Name the board: make flash BOARD=memlnaut, pico or pico2))
	$(BIN)/memlnaut flash --board $(BOARD)

micropython: $(READY)
	$(BIN)/python host_tests/support/unix_port.py

# The tests again, with the lowest version that pyproject.toml allows of each dependency.
.PHONY: test-floors
test-floors: micropython
	rm -rf $(FLOORS)
	$(PYTHON) -m venv $(FLOORS)
	$(FLOORS)/bin/pip install --quiet --disable-pip-version-check uv
	$(FLOORS)/bin/uv pip install --python $(FLOORS) --resolution lowest-direct \
		--requirements pyproject.toml --all-extras --editable .
	$(FLOORS)/bin/pytest -n auto --maxprocesses 4 --dist worksteal $(TESTS)

clean:
	rm -rf .venv .micropython build

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[bench,card,dev]"
	touch $@

# These replace the standard library's types, so they stay out of the environment itself.
$(STUBS): | $(READY)
	$(BIN)/pip install --quiet --disable-pip-version-check --target $@ "micropython-rp2-stubs==1.29.*"
