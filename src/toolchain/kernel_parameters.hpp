#pragma once

#include <string_view>
#include <vector>

#include "toolchain/source_editor.hpp"

namespace tilepod::toolchain {

struct KernelParameter {
  std::string_view name;
  bool is_pack = false;
};

/// The named ones among the parameter declarations in `list`. The grammar alone decides: the first name that is not
/// part of the type is the parameter's.
std::vector<KernelParameter> named_parameters(const SourceEditor& source, TokenRange list);

/// Whether `word` is followed by an operand in parentheses that is no parameter list, as in `decltype(...)`.
bool takes_operand(std::string_view word);

}  // namespace tilepod::toolchain
