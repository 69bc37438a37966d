// Names the parts of the device's languages that tilepod lacks, in place of the compiler's many errors.
#pragma once

#include <string>
#include <string_view>

namespace tilepod::toolchain {

/// One line, if the compiler's `errors` are about a line that uses a part which tilepod refuses. Else empty.
std::string refusal_behind(std::string_view errors, std::string_view preprocessed);

}  // namespace tilepod::toolchain
