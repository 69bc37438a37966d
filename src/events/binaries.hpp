// Keeps the files of loaded code readable, since test runners delete a library as soon as they have loaded it.
#pragma once

#include <cstdint>
#include <string>

namespace tilepod::events {

struct BinaryFile {
  std::string path;  // by which it was loaded; empty for no file
  std::string held;  // under /proc, good for as long as the holder lives; empty if the file was gone
};

/// In place of `BinaryFile::held`: the file is a Python script, and its addresses are its lines.
inline constexpr std::string_view kScript = "script";
/// A line of a script stands wherever a return address does. Its site is the script's plus the line's number.
const std::byte* site_of_script(const std::string& path);

/// One segment of a binary that this process has loaded.
struct LoadedSegment {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t bias = 0;
  BinaryFile file{};
};

/// Returns a path as `BinaryFile::held`, and the same for the same file.
std::string hold_open(const std::string& path);

/// Call it while the binary is being loaded.
void hold_binary_at(const void* address);
LoadedSegment segment_at(std::uintptr_t address);

}  // namespace tilepod::events
