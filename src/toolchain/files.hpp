#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace tilepod::toolchain {

/// These throw UsageError with the path and the system's reason.
std::string read_file(const std::filesystem::path& path);
void check_size(const std::filesystem::path& path, std::uintmax_t most_bytes);
void write_file(const std::filesystem::path& path, std::string_view content);

/// Sixteen hexadecimal digits that stand for `content`.
std::string digest(std::string_view content);

}  // namespace tilepod::toolchain
