// Reads the declaration around a `__global__`.
#pragma once

#include <optional>
#include <string>

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

/// Cores per block, as constant expressions.
struct CoreCounts {
  std::string cube;
  std::string vector;
};

struct KernelDeclaration {
  std::string_view name;
  std::optional<CoreCounts> cores;
  TokenRange parameters;
  std::optional<std::size_t> body;  // its `{`
  bool is_plain_name;               // of no template, and in no namespace
};

/// `marker` is the `__global__`. Erases the attributes that name a kind of core, which no CPU compiler knows.
KernelDeclaration take_kernel_declaration(SourceEditor& source, std::size_t marker);

}  // namespace tilepod::toolchain
