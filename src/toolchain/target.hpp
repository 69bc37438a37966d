// What the arch flags mean.
#pragma once

#include <cstdint>
#include <string_view>

#include "tilepod/entry/launch.hpp"
#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

/// The cores of a kernel that does not name its own.
enum class DefaultCores : std::uint8_t { Vector, Cube, Mixed, Unstated };

struct Target {
  entry::Architecture architecture = entry::Architecture::A2A3;
  DefaultCores cores = DefaultCores::Unstated;

  /// These throw UsageError for a value that tilepod does not model.
  static Target from_aicore_arch(std::string_view value);
  static Target from_npu_arch(std::string_view value);
  /// An empty value leaves that part of `target` as it is.
  static Target from_soc(std::string_view version, std::string_view core_type, Target target);

  /// Whether the file is preprocessed once for each kind of core.
  bool has_both_kinds() const { return cores == DefaultCores::Mixed || cores == DefaultCores::Unstated; }
  /// The kind whose macros the host's code sees.
  entry::CoreKind first_kind() const {
    return cores == DefaultCores::Cube ? entry::CoreKind::Cube : entry::CoreKind::Vector;
  }
  Arguments macro_flags(entry::CoreKind kind) const;
};

}  // namespace tilepod::toolchain
