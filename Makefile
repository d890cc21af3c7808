# Each target sets up what it needs, starting from a bare Debian system.

VENV := .venv
BIN := $(VENV)/bin
UV := scripts/uv
LOCK := requirements.lock
CORE := cortex-m4
LEAN_PREFIX := $(abspath $(VENV))/lean
C_SOURCES := $(shell find src -name '*.[ch]')
LIBRARY_SOURCES := $(shell find crypto bindings tests/crypto tests/bindings bench examples \
	-name target -prune -o -name '*.[ch]' -print)
# Scripts import their neighbours by bare names, which recur, so each folder is type-checked alone.
SCRIPT_FOLDERS := $(sort $(dir $(shell find bench crypto examples -name '*.py')))

LIBRARY_PACKAGES := cmake gcc libc6-dev gcc-aarch64-linux-gnu libc6-dev-arm64-cross \
	gcc-arm-linux-gnueabihf libc6-dev-armhf-cross gcc-riscv64-linux-gnu libc6-dev-riscv64-cross
FIRMWARE_PACKAGES := gcc-arm-none-eabi libnewlib-arm-none-eabi qemu-system-arm
FRAMA_C_PACKAGES := frama-c-base ocaml why3 z3 cvc4
CRATES := bindings/rust tests/bindings/rust bench/bindings/callers
RUST_PACKAGES := gcc libc6-dev $(if $(shell command -v cargo),,cargo-web rust-web-clippy rustfmt-web)
BINDING_PACKAGES := git libssl-dev python3-dev $(if $(shell command -v javac),,default-jdk-headless) \
	$(if $(shell command -v mvn),,maven)
TEST_PACKAGES := $(LIBRARY_PACKAGES) $(FIRMWARE_PACKAGES) $(BINDING_PACKAGES) $(FRAMA_C_PACKAGES) \
	clang lld llvm-22 qemu-user libclang-rt-dev openssl pkg-config valgrind
BENCH_PACKAGES := $(LIBRARY_PACKAGES) libssl-dev $(if $(shell command -v cargo),,cargo-web)

# The tests of published vectors are skipped without this.
export WYCHEPROOF_DIR ?= $(abspath $(wildcard ../shared/vectors/wycheproof))

.PHONY: test lint prove prove-c prove-timing prove-lean prove-all levels demo rsa95 bench bench-bindings bench-embedded bench-timing bench-slothy lock setup
.NOTPARALLEL:

test: lint
	scripts/install-packages $(TEST_PACKAGES)
	scripts/install-openssl $(abspath $(VENV))/openssl
	$(BIN)/pytest -n 2

lint: setup $(VENV)/dev.group
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	for folder in $(SCRIPT_FOLDERS); do $(BIN)/mypy $$folder*.py || exit; done
	$(BIN)/mypy bindings/python/src bindings/python/setup.py
	$(BIN)/lint-imports
	scripts/install-packages $(RUST_PACKAGES)
	for crate in $(CRATES); do cargo fmt --check --manifest-path $$crate/Cargo.toml || exit; done
	cargo clippy --locked --manifest-path bindings/rust/Cargo.toml --target-dir build/cargo -- -D warnings
	@echo clang-format
	@$(BIN)/clang-format --dry-run -Werror $(C_SOURCES) $(LIBRARY_SOURCES)

prove: prove-c
	scripts/install-packages $(LIBRARY_PACKAGES) gcc-arm-none-eabi libnewlib-arm-none-eabi
	$(BIN)/python crypto/tools/prove.py

prove-c: setup
	scripts/install-packages $(LIBRARY_PACKAGES) $(FRAMA_C_PACKAGES)
	$(BIN)/python crypto/tools/prove_c.py $(PROVE_C_OPTIONS)

prove-all: PROVE_C_OPTIONS := --all
prove-all: prove prove-timing prove-lean

prove-timing: setup
	scripts/install-packages cmake gcc libc6-dev clang
	$(BIN)/python crypto/tools/prove_timing.py

prove-lean: setup $(VENV)/dev.group
	scripts/install-lean $(LEAN_PREFIX)
	BURNISH_LEAN=$(LEAN_PREFIX)/bin/lean $(BIN)/pytest -n 2 -v tests/lean

levels: setup
	scripts/install-packages $(BENCH_PACKAGES) $(FIRMWARE_PACKAGES) $(FRAMA_C_PACKAGES)
	$(BIN)/python crypto/tools/prove_c.py --write
	$(BIN)/python crypto/tools/prove.py --sample

demo: setup
	mkdir -p build
	$(BIN)/burnish optimize examples/mlkem_ntt.S --cpu cortex-a55 -o build/mlkem_ntt.S
	$(BIN)/burnish equiv examples/mlkem_ntt.S build/mlkem_ntt.S

rsa95: setup
	scripts/install-packages gcc-arm-linux-gnueabihf libc6-dev-armhf-cross qemu-user
	$(BIN)/python examples/rsa95/walk.py

bench: | $(BIN)/python
	scripts/install-packages $(BENCH_PACKAGES)
	$(BIN)/python bench/crypto/run.py $(BENCH_OPTIONS)

bench-bindings: setup
	scripts/install-packages $(BENCH_PACKAGES) $(BINDING_PACKAGES)
	scripts/install-openssl $(abspath $(VENV))/openssl
	for script in bench/bindings/*.py; do $(BIN)/python $$script || exit; done

bench-timing:
	scripts/install-packages cmake gcc libc6-dev
	cmake -S bench/timing -B build/timing -DCMAKE_BUILD_TYPE=RelWithDebInfo
	cmake --build build/timing -- --no-print-directory
	build/timing/timing

bench-embedded:
	scripts/install-packages cmake openssl $(FIRMWARE_PACKAGES)
	cmake -S bench/embedded -B build/embedded/$(CORE) -DBURNISH_CORE=$(CORE) -DCMAKE_BUILD_TYPE=MinSizeRel \
		--toolchain $(CURDIR)/crypto/cmake/arm-none-eabi.cmake
	cmake --build build/embedded/$(CORE) --target footprint -- --no-print-directory

bench-slothy: setup $(VENV)/bench.group
	scripts/install-packages $(TEST_PACKAGES)
	$(BIN)/python bench/against_slothy.py

# Versions that are already locked are kept. To move them: make lock LOCK_OPTIONS=--upgrade
lock:
	$(UV) pip compile pyproject.toml --group dev --group bench --universal --python-version 3.11 \
		--generate-hashes --custom-compile-command 'make lock' --quiet --output-file $(LOCK) $(LOCK_OPTIONS)

# Bytecode is compiled ahead, as that halves the time of a short run where Python may not cache it.
INSTALL = $(UV) pip install --python $(BIN)/python --compile-bytecode
INSTALL_LOCKED = $(INSTALL) --require-hashes --constraints $(LOCK)

setup: $(VENV)/project.stamp
	$(BIN)/python -m compileall -q src

$(BIN)/python:
	$(UV) venv --python '>=3.11' --allow-existing $(VENV)

$(VENV)/packages.stamp: $(LOCK) pyproject.toml | $(BIN)/python
	$(INSTALL_LOCKED) --requirements pyproject.toml
	touch $@

$(VENV)/%.group: $(VENV)/packages.stamp
	$(INSTALL_LOCKED) --group $*
	touch $@

$(VENV)/project.stamp: $(VENV)/packages.stamp hatch_build.py $(C_SOURCES)
	$(INSTALL) --no-deps --reinstall-package burnish --editable .
	touch $@
