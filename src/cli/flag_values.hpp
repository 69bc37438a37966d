// The values of flags that several commands share. These throw UsageError with the flag and what it takes.
#pragma once

#include <string>
#include <vector>

#include "tilepod/ops/gemm/config.hpp"

namespace tilepod::cli {

using Names = std::vector<std::string>;

std::string listed(const Names& names);

/// Ignores case, hyphens and underscores.
int index_of_choice(const std::string& what, const std::string& given, const Names& names);

template <typename Value = int>
Value choice_of(const std::string& what, const std::string& given, const Names& names) {
  return static_cast<Value>(index_of_choice(what, given, names));
}

// These give zeros for an empty text.
std::vector<int> numbers_of(const char* flag, const std::string& given, const std::string& form);
ops::TileShape tile_of(const char* flag, const std::string& given);
ops::Swizzle swizzle_of(const std::string& given);

}  // namespace tilepod::cli
