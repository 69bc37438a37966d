# Entry points for people and CI. CMake does the building.
BUILD ?= build
JOBS ?= $(shell nproc)
FUZZ_SECONDS ?= 60
TORCH ?= 2.13.0
SIMD ?= $(if $(shell grep -lw avx2 /proc/cpuinfo),avx2,baseline)
TORCH_HOME := $(BUILD)/torch-$(TORCH)
TILEPOD := $(BUILD)/bin/tilepod
BUILD_TARGETS = cmake --build $(BUILD) --parallel $(JOBS) --target
CTEST = ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure

.PHONY: build examples demo deb wheel build-tests test test-torch test-clang test-simd test-aarch64 \
  test-sanitizers test-fetch soak fuzz lint bench bench-deletions clean

build:
	@scripts/install-packages build
	@cmake -S . -B $(BUILD) -G Ninja --log-level=WARNING
	$(BUILD_TARGETS) tilepod_product

examples: build
	@scripts/install-packages ascend-c
	$(BUILD_TARGETS) examples

demo: build
	@scripts/install-packages ascend-c
	$(BUILD_TARGETS) gemm_allreduce_program
	$(TILEPOD) run -n 8 $(BUILD)/examples/gemm_allreduce

deb: build
	@scripts/install-packages deb
	cd $(BUILD) && cpack

wheel:
	@scripts/install-packages wheel
	cmake -DBUILD=$(abspath $(BUILD)) -P cmake/Wheel.cmake

build-tests: build
	@scripts/install-packages ascend-c test deb
	@scripts/install-ml-dtypes $(BUILD)
	@scripts/install-sarif-schema $(BUILD)
	@cmake -B $(BUILD) -DTILEPOD_TESTS=ON -DTILEPOD_TEST_COMPILER=$(TILEPOD_TEST_COMPILER) --log-level=WARNING
	$(BUILD_TARGETS) all

test: build-tests
	$(CTEST)

test-torch: build wheel
	@scripts/install-packages ascend-c deb
	@scripts/install-torch $(TORCH_HOME) $(TORCH)
	eval "$$($(TILEPOD) env)" && PATH=$(abspath $(TORCH_HOME))/bin:$$PATH TILEPOD=$(TILEPOD) PYTHONDONTWRITEBYTECODE=1 \
	  XDG_CACHE_HOME=$(abspath $(BUILD))/cache pytest -q -p no:cacheprovider tests/torch

# The tests' kernels, compiled by clang.
test-clang:
	TILEPOD_TEST_COMPILER=clang++ $(MAKE) test

# The tests that compute, as on an older CPU. The others are about commands, reports and predicted times.
test-simd: build-tests
	TILEPOD_SIMD=$(SIMD) $(CTEST) --exclude-regex '^(hosts|model|programs|release|testkit|tune)\.|^check\.(fix|.*mutants)'

test-aarch64:
	@scripts/install-packages build test aarch64
	cmake -S tests/simd/cross -B $(BUILD)/aarch64 -G Ninja --log-level=WARNING -DCMAKE_SYSTEM_NAME=Linux \
	  -DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc -DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++ \
	  "-DCMAKE_CROSSCOMPILING_EMULATOR=qemu-aarch64;-L;/usr/aarch64-linux-gnu"
	cmake --build $(BUILD)/aarch64 --parallel $(JOBS)
	ctest --test-dir $(BUILD)/aarch64 --parallel $(JOBS) --output-on-failure

# The runtime's tests, with the runtime and the command under AddressSanitizer and UndefinedBehaviorSanitizer.
test-sanitizers:
	@scripts/install-packages build ascend-c test
	@scripts/install-ml-dtypes $(BUILD)/sanitized
	@scripts/install-sarif-schema $(BUILD)/sanitized
	@cmake -S . -B $(BUILD)/sanitized -G Ninja -DTILEPOD_TESTS=ON -DTILEPOD_SANITIZE=ON --log-level=WARNING
	cmake --build $(BUILD)/sanitized --parallel $(JOBS)
	ASAN_OPTIONS=detect_leaks=0:handle_segv=0:allocator_may_return_null=1 \
	  ctest --test-dir $(BUILD)/sanitized --parallel $(JOBS) --output-on-failure \
	  --exclude-regex '^(model|release|testkit|tune)\.|programs.(compiling|docs|strict)'

# A project that fetches tilepod, and builds all of it with itself.
test-fetch: build-tests
	FETCH_AND_BUILD=1 $(CTEST) --tests-regex release.cmake --timeout 7200

soak: build-tests
	RANDOM_RUNS=1000 $(CTEST) --tests-regex ops.random --timeout 7200

fuzz:
	@scripts/install-packages build ascend-c test fuzz
	@cmake -S tests/fuzz -B $(BUILD)/fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++ -DSECONDS=$(FUZZ_SECONDS) --log-level=WARNING
	cmake --build $(BUILD)/fuzz --parallel $(JOBS)
	ctest --test-dir $(BUILD)/fuzz --parallel $(JOBS) --output-on-failure

lint:
	@scripts/install-packages build test bench lint
	@scripts/install-torch $(TORCH_HOME) $(TORCH)
	@cmake -S . -B $(BUILD) -G Ninja -DTILEPOD_TESTS=ON -DTILEPOD_BENCHMARKS=ON --log-level=WARNING
	python3 -B scripts/lint.py $(BUILD) $(TORCH_HOME)

bench: build
	@scripts/install-packages ascend-c bench
	@scripts/install-torch $(TORCH_HOME) $(TORCH)
	@cmake -B $(BUILD) -DTILEPOD_BENCHMARKS=ON --log-level=WARNING
	$(BUILD_TARGETS) benchmarks gemm_allreduce_program
	python3 -B bench/run.py $(BUILD) $(TORCH_HOME) $(ONLY)

# What check --fix and run --reorder make of each deletion of a synchronising statement.
bench-deletions: build-tests
	python3 -B bench/deletions.py $(TILEPOD)

clean:
	rm -rf $(BUILD)
