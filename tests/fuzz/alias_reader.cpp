// Any text is refused, or gives a configuration that can be edited.
#include "tune/catlass_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t bytes) {
  using namespace tilepod::tune;
  const tilepod::chip::Chip chip{};
  Problem problem;
  problem.chip = &chip;
  for (const char* kernel : {"", "MatmulKernel"}) {
    try {
      CatlassFile file("kernel.asc", {data, bytes}, kernel);
      file.choose_arm(problem);
      file.flaw(problem);
      GemmConfig config = file.config();
      config.l1 = {32, 64, 128};
      config.l0 = {32, 64, 32};
      config.swizzle = {5, 1};
      config.policy = file.pins().policy.value_or(GemmPolicy::Preload);
      file.edited(problem, config);
      file.type();
      file.layout(0);
      file.layout(1);
    } catch (const std::invalid_argument&) {
      continue;
    }
  }
  return 0;
}
