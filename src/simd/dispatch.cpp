#include "simd/dispatch.hpp"

#include <hwy/detect_targets.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "simd/per_target.hpp"

namespace tilepod::simd {
namespace {

const char* name_of(Target target) {
  constexpr const char* kNames[] = {"avx512", "avx2", "sse4", "neon", "baseline"};
  return kNames[static_cast<int>(target)];
}

std::vector<Target> runnable_targets() {
  std::vector<Target> targets;
#if HWY_ARCH_X86_64
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("sse4.2");
  // Clang 14 cannot ask for F16C, which every CPU with these has.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (avx2 && avx512) targets.push_back(Target::Avx512);
  if (avx2) targets.push_back(Target::Avx2);
  if (sse4) targets.push_back(Target::Sse4);
#elif HWY_ARCH_ARM_A64
  targets.push_back(Target::Neon);
#endif
  targets.push_back(Target::Baseline);
  return targets;
}

void select_named(std::string_view name, const char* origin) {
  std::string choices;
  for (const Target target : runnable_targets()) {
    if (name == name_of(target)) {
      selected_target() = target;
      return;
    }
    choices.append(choices.empty() ? "" : ", ").append(name_of(target));
  }
  throw std::invalid_argument(origin + ("'" + std::string(name)) +
                              "' is not a SIMD target of this CPU; choose one of " + choices);
}

}  // namespace

std::atomic<Target>& selected_target() {
  static std::atomic<Target> selected = runnable_targets().front();
  return selected;
}

std::vector<const char*> supported_targets() {
  std::vector<const char*> names;
  for (const Target target : runnable_targets()) names.push_back(name_of(target));
  return names;
}

void select_target(std::string_view name) { select_named(name, ""); }

void select_target_from_environment() {
  const char* name = std::getenv("TILEPOD_SIMD");
  select_named(name != nullptr && *name != '\0' ? name : supported_targets().front(), "TILEPOD_SIMD: ");
}

const char* target_name() { return name_of(selected_target()); }

}  // namespace tilepod::simd
