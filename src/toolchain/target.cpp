#include "toolchain/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <span>

#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {
namespace {

using entry::Architecture;

struct NamedTarget {
  std::string_view name;
  Target target;
};

constexpr std::array<NamedTarget, 6> kAicoreArchs{{
    {"dav-c220-vec", {Architecture::A2A3, DefaultCores::Vector}},
    {"dav-c220-cube", {Architecture::A2A3, DefaultCores::Cube}},
    {"dav-c220", {Architecture::A2A3, DefaultCores::Mixed}},
    {"dav-c310-vec", {Architecture::A5, DefaultCores::Vector}},
    {"dav-c310-cube", {Architecture::A5, DefaultCores::Cube}},
    {"dav-c310", {Architecture::A5, DefaultCores::Mixed}},
}};

constexpr std::array<NamedTarget, 3> kNpuArchs{{
    {"dav-2201", {Architecture::A2A3, DefaultCores::Unstated}},
    {"dav-3510", {Architecture::A5, DefaultCores::Unstated}},
    {"dav-3101", {Architecture::A5, DefaultCores::Unstated}},
}};

constexpr std::array<NamedTarget, 3> kCoreTypes{{
    {"VecCore", {.cores = DefaultCores::Vector}},
    {"CubeCore", {.cores = DefaultCores::Cube}},
    {"AICore", {.cores = DefaultCores::Unstated}},
}};

Target look_up(std::string_view flag, std::string_view value, std::span<const NamedTarget> table) {
  std::string names;
  for (const NamedTarget& row : table) {
    if (row.name == value) return row.target;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", row.name);
  }
  throw UsageError(fmt::format("unknown architecture '{}' in {}; tilepod models {}", value, flag, names));
}

}  // namespace

Target Target::from_aicore_arch(std::string_view value) { return look_up("--cce-aicore-arch", value, kAicoreArchs); }

Target Target::from_npu_arch(std::string_view value) { return look_up("--npu-arch", value, kNpuArchs); }

Target Target::from_soc(std::string_view version, std::string_view core_type, Target target) {
  std::string name(version);
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  if (starts_with_one_of(name, {"ascend950", "ascend910_95"})) {
    target.architecture = Architecture::A5;
  } else if (starts_with_one_of(name, {"ascend910b", "ascend910c", "ascend910_93"})) {
    target.architecture = Architecture::A2A3;
  } else if (!name.empty()) {
    throw UsageError(fmt::format(
        "unknown chip '{}' in --cce-soc-version; tilepod models Ascend910B*, Ascend910_93* and Ascend950*", version));
  }
  if (!core_type.empty()) target.cores = look_up("--cce-soc-core-type", core_type, kCoreTypes).cores;
  return target;
}

Arguments Target::macro_flags(entry::CoreKind kind) const {
  const int core = architecture == Architecture::A5 ? 310 : 220;
  const int npu = architecture == Architecture::A5 ? 3510 : 2201;
  const char* unit = kind == entry::CoreKind::Cube ? "CUBE" : "VEC";
  return {fmt::format("-D__CCE_AICORE__={}", core), fmt::format("-D__NPU_ARCH__={}", npu),
          fmt::format("-D__DAV_{}__", unit), fmt::format("-D__DAV_C{}_{}__", core, unit)};
}

}  // namespace tilepod::toolchain
