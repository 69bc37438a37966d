// Reads the two kinds of file that list words: response files and make rules.
#pragma once

#include <string_view>

#include "toolchain/arguments.hpp"

namespace tilepod::toolchain {

/// At spaces, with quotes and backslashes as in a response file.
Arguments split_quoted(std::string_view text);

/// Replaces each `@file` by the words in the file, which may be quoted as for g++.
Arguments expand_response_files(const Arguments& arguments);

/// The files on the right of the rules that a compiler's -MD wrote.
Arguments prerequisites_of(std::string_view rules);

}  // namespace tilepod::toolchain
