// Times each instruction, and a plain loop over as many bytes. This file is built with -O3 -march=native.
#include "elementwise.hpp"

#include <cmath>
#include <string>

#include "tilepod/ops/device.hpp"
#include "timing.hpp"

namespace {

template <typename To, typename From, typename Element>
void compare(const std::string& name, Operation operation, Element element) {
  alignas(64) static To dst[kTileElements];
  alignas(64) static From a[kTileElements];
  alignas(64) static From b[kTileElements];
  std::fill_n(a, kTileElements, 2);
  std::fill_n(b, kTileElements, 3);
  const auto loop = [&] {
    for (int round = 0; round < kRepeats; ++round) {
      for (int index = 0; index < kTileElements; ++index) dst[index] = element(a[index], b[index]);
      asm volatile("" : : "r"(dst), "r"(a), "r"(b) : "memory");  // or one round would do
    }
  };
  const auto instruction = [operation] {
    launch_repeat(operation);
    tilepod::ops::check(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
  };
  print_seconds(name.c_str(), best_seconds(3, instruction) / kRepeats);
  print_seconds((name + "-loop").c_str(), best_seconds(3, loop) / kRepeats);
}

}  // namespace

int main() try {
  tilepod::ops::check(aclrtSetDevice(0), "aclrtSetDevice");
  compare<float, float>("TADD", Operation::Add, [](float a, float b) { return a + b; });
  compare<float, float>("TMULS", Operation::Scale, [](float a, float) { return a * 1.5F; });
  compare<float, float>("TSQRT", Operation::Root, [](float a, float) { return std::sqrt(a); });
  compare<int32_t, int32_t>("TMAX", Operation::Max, [](int32_t a, int32_t b) { return std::max(a, b); });
  compare<float, int32_t>("TCVT", Operation::Convert, [](int32_t a, int32_t) { return static_cast<float>(a); });
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
