// From code addresses of this process to the user's source lines.
#pragma once

#include <span>
#include <string>

#include "events/binaries.hpp"
#include "report/finding.hpp"

namespace tilepod::report {

/// "file:line" of the call that returns to `return_address`, looking through inlined code of tilepod's headers and the
/// system's. Without line tables, the file name of the binary and an offset.
std::string line_of_call(const void* return_address);

/// The same, whose callers go on with the calls `further_out`. For a line in tilepod's operators it is the user's call.
SourceLine line_with_callers(const void* return_address, std::span<const void* const> further_out);

/// The line for a return address in a binary that need not be loaded.
SourceLine line_of_call_in(const events::BinaryFile& binary, std::uint64_t return_address);

/// All the user's lines whose inlined calls lead there, the innermost first.
std::vector<SourceLine> users_lines_in(const events::BinaryFile& binary, std::uint64_t return_address);
/// Whether the call is made by one of tilepod's operators, which the user's code may have inlined.
bool is_by_operator(const events::BinaryFile& binary, std::uint64_t return_address);

/// Whether the code at `address` has a line outside those headers and is no part of the runtime.
bool is_user_code(const void* address);

}  // namespace tilepod::report
