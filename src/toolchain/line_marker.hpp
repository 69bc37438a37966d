// The lines with which a preprocessor says where its text comes from.
#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace tilepod::toolchain {

/// `# 12 "file" 1 3`: the next line is line 12 of the file.
struct LineMarker {
  std::size_t line = 0;
  std::string_view quoted_file;
  std::string_view flags;

  bool enters() const { return flags.starts_with(" 1"); }
  bool returns() const { return flags.starts_with(" 2"); }
  /// This also marks what a system header's macro expands to in the user's file.
  bool is_system_header() const { return flags.find('3') != std::string_view::npos; }
  bool is_below(std::string_view folder) const { return quoted_file.substr(1).starts_with(folder); }
};

inline std::optional<LineMarker> as_line_marker(std::string_view line) {
  const std::size_t open = line.starts_with("# ") ? line.find('"') : std::string_view::npos;
  LineMarker marker;
  if (open == std::string_view::npos || std::from_chars(&line[2], &line[open], marker.line).ec != std::errc{})
    return std::nullopt;
  const std::size_t end = line.rfind('"') + 1;
  marker.quoted_file = line.substr(open, end - open);
  marker.flags = line.substr(end);
  return marker;
}

}  // namespace tilepod::toolchain
