#include "simd/dispatch.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "simd/per_target.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#elif defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace tilepod::simd {
namespace {

/// Best first.
std::vector<Target> runnable_targets() {
  std::vector<Target> targets;
  const auto add_if = [&](bool runs, const Target& target) {
    if (runs) targets.push_back(target);
  };
#if defined(__x86_64__)
  __builtin_cpu_init();
  // Clang 14 cannot ask for F16C, which every CPU with these has, nor for AVX-VNNI.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  const bool avx512_vnni = avx512 && __builtin_cpu_supports("avx512vnni");
  unsigned features = 0, unused = 0;
  __get_cpuid_count(7, 1, &features, &unused, &unused, &unused);
  add_if(avx512_vnni && __builtin_cpu_supports("avx512bf16"),
         {"avx512-bf16", Vectors::Avx512, DotProducts::Int8AndBfloat});
  add_if(avx512_vnni, {"avx512-vnni", Vectors::Avx512, DotProducts::Int8});
  add_if(avx512, {"avx512", Vectors::Avx512});
  add_if(avx2 && (features & bit_AVXVNNI) != 0, {"avx2-vnni", Vectors::Avx2, DotProducts::Int8});
  add_if(avx2, {"avx2", Vectors::Avx2});
  add_if(__builtin_cpu_supports("sse4.2"), {"sse4", Vectors::Sse4});
#elif defined(__aarch64__)
  const bool dot = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
  add_if(dot && (getauxval(AT_HWCAP2) & HWCAP2_BF16) != 0, {"neon-bf16", Vectors::Neon, DotProducts::Int8AndBfloat});
  add_if(dot, {"neon-dot", Vectors::Neon, DotProducts::Int8});
  add_if(true, {"neon", Vectors::Neon});
#endif
  add_if(true, {"baseline", Vectors::Baseline});
  return targets;
}

Target& selection() {
  static Target selected = runnable_targets().front();
  return selected;
}

void select_named(std::string_view name, const char* origin) {
  std::string choices;
  for (const Target& target : runnable_targets()) {
    if (name == target.name) {
      selection() = target;
      return;
    }
    choices.append(choices.empty() ? "" : ", ").append(target.name);
  }
  throw std::invalid_argument(origin + ("'" + std::string(name)) +
                              "' is not a SIMD target of this CPU; choose one of " + choices);
}

}  // namespace

const Target& selected_target() { return selection(); }

std::vector<const char*> supported_targets() {
  std::vector<const char*> names;
  for (const Target& target : runnable_targets()) names.push_back(target.name);
  return names;
}

void select_target(std::string_view name) { select_named(name, ""); }

void select_target_from_environment() {
  const char* name = std::getenv("TILEPOD_SIMD");
  if (name == nullptr || *name == '\0') {
    selection() = runnable_targets().front();
  } else {
    select_named(name, "TILEPOD_SIMD: ");
  }
}

const char* target_name() { return selection().name; }

}  // namespace tilepod::simd
