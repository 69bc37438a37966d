// What differs when standard error is a terminal: progress and colour.
#pragma once

#include <string_view>

namespace tilepod::jobs {

/// One line that says how long work is getting on. An empty text clears it.
void show_progress(std::string_view text);
/// The same as a line that stays, for work that prints lines of its own.
void announce(std::string_view text);
/// With its key words in colour, unless NO_COLOR is set.
void print_report(std::string_view text);

}  // namespace tilepod::jobs
