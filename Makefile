# Entry points for people and CI. CMake does the building.
BUILD ?= build
JOBS ?= $(shell nproc)
TILEPOD := $(BUILD)/bin/tilepod
BUILD_TARGETS = cmake --build $(BUILD) --parallel $(JOBS) --target

.PHONY: build demo test lint bench clean

build:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING
	$(BUILD_TARGETS) tilepod_cli

demo: build
	$(BUILD_TARGETS) examples
	$(TILEPOD) run -n 8 $(BUILD)/examples/gemm_allreduce

test: build
	@scripts/install-packages test
	@cmake -B $(BUILD) -DTILEPOD_TESTS=ON --log-level=WARNING
	$(BUILD_TARGETS) all
	ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

lint:
	@scripts/install-packages build test bench lint
	@cmake -S . -B $(BUILD) -G Ninja -DTILEPOD_TESTS=ON -DTILEPOD_BENCHMARKS=ON --log-level=WARNING
	python3 scripts/lint.py $(BUILD)

bench: build
	@scripts/install-packages bench
	@cmake -B $(BUILD) -DTILEPOD_BENCHMARKS=ON --log-level=WARNING
	$(BUILD_TARGETS) benchmarks examples
	python3 -B bench/run.py $(BUILD) $(ONLY)

clean:
	rm -rf $(BUILD)
