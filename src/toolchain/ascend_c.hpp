// Tells a file in Ascend C from a PTO file that borrows a few of its calls, and names the parts that tilepod lacks.
#pragma once

#include <string>
#include <string_view>

namespace tilepod::toolchain {

/// Makes kernel_operator.h declare the whole language.
inline constexpr const char* kWholeAscendC = "-D__TILEPOD_ASCEND_C__";

/// For text that was preprocessed without that flag.
bool is_ascend_c(std::string_view preprocessed, const std::string& own_headers);

/// One line, if the compiler's `errors` are about a line that uses a part which tilepod refuses. Else empty.
std::string refusal_behind(std::string_view errors, std::string_view preprocessed);

}  // namespace tilepod::toolchain
