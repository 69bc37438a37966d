#pragma once

#include <string>
#include <string_view>

namespace tilepod::report {

/// For the text or an attribute of HTML or XML. What neither may hold, such as broken UTF-8, is replaced.
std::string escaped(std::string_view text);

}  // namespace tilepod::report
