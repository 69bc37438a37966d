# Entry points for people and CI. CMake does the building.
BUILD ?= build
JOBS ?= $(shell nproc)
TILEPOD := $(BUILD)/bin/tilepod
BUILD_TARGETS = cmake --build $(BUILD) --parallel $(JOBS) --target
CTEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

.PHONY: build examples demo test test-clang test-narrow-simd test-aarch64 lint bench clean

build:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING
	$(BUILD_TARGETS) product

examples: build
	$(BUILD_TARGETS) examples

demo: build
	$(BUILD_TARGETS) gemm_allreduce_program
	$(TILEPOD) run -n 8 $(BUILD)/examples/gemm_allreduce

test: build
	@scripts/install-packages test
	@cmake -B $(BUILD) -DTILEPOD_TESTS=ON -DTILEPOD_TEST_COMPILER= --log-level=WARNING
	$(BUILD_TARGETS) all
	$(CTEST)

# The tests' kernels, compiled by clang.
test-clang: build
	@scripts/install-packages test
	@cmake -B $(BUILD) -DTILEPOD_TESTS=ON -DTILEPOD_TEST_COMPILER=clang++ --log-level=WARNING
	$(BUILD_TARGETS) all
	TILEPOD_TEST_COMPILER=clang++ $(CTEST)

# The tests again, as on older CPUs.
test-narrow-simd: test
	TILEPOD_SIMD=avx2 $(CTEST)
	TILEPOD_SIMD=baseline $(CTEST)

test-aarch64:
	@scripts/install-packages build test aarch64
	cmake -S tests/simd/cross -B $(BUILD)/aarch64 -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux \
	  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
	  "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu"
	cmake --build $(BUILD)/aarch64 --parallel $(JOBS)
	ctest --test-dir $(BUILD)/aarch64 --parallel $(JOBS) --output-on-failure

lint:
	@scripts/install-packages build test bench lint
	@cmake -S . -B $(BUILD) -G Ninja -DTILEPOD_TESTS=ON -DTILEPOD_BENCHMARKS=ON --log-level=WARNING
	python3 scripts/lint.py $(BUILD)

bench: build
	@scripts/install-packages bench
	@cmake -B $(BUILD) -DTILEPOD_BENCHMARKS=ON --log-level=WARNING
	$(BUILD_TARGETS) benchmarks gemm_allreduce_program
	python3 -B bench/run.py $(BUILD) $(ONLY)

clean:
	rm -rf $(BUILD)
