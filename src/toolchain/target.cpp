#include "toolchain/target.hpp"

#include <fmt/core.h>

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

Arguments Target::macro_flags(entry::CoreKind kind) const {
  const int core = architecture == Architecture::A5 ? 310 : 220;
  const int npu = architecture == Architecture::A5 ? 3510 : 2201;
  const char* unit = kind == entry::CoreKind::Cube ? "CUBE" : "VEC";
  return {fmt::format("-D__CCE_AICORE__={}", core), fmt::format("-D__NPU_ARCH__={}", npu),
          fmt::format("-D__DAV_{}__", unit), fmt::format("-D__DAV_C{}_{}__", core, unit)};
}

}  // namespace tilepod::toolchain
