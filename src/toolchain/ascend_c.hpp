// Tells a file in Ascend C from a PTO file that borrows a few of its calls.
#pragma once

#include <string>
#include <string_view>

namespace tilepod::toolchain {

/// Makes kernel_operator.h declare the whole language.
inline constexpr const char* kWholeAscendC = "-D__TILEPOD_ASCEND_C__";

/// For text that was preprocessed with or without that flag.
bool is_ascend_c(std::string_view preprocessed, const std::string& own_headers);

/// A guess from a source's own text. If it is right, the file need not be preprocessed by g++ first.
bool looks_like_ascend_c(std::string_view source);

}  // namespace tilepod::toolchain
