#include "toolchain/files.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <sstream>

#include "toolchain/usage_error.hpp"

namespace tilepod::toolchain {

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw UsageError(fmt::format("cannot read '{}': {}", path.string(), std::strerror(errno)));
  std::ostringstream content;
  content << file.rdbuf();
  return std::move(content).str();
}

void check_size(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  if (is_regular_file(path) && file_size(path) > most_bytes) {
    throw UsageError(
        fmt::format("'{}' has {} bytes, but the limit is {} MiB", path.string(), file_size(path), most_bytes >> 20));
  }
}

void write_file(const std::filesystem::path& path, std::string_view content) {
  std::ofstream file(path, std::ios::binary);
  file << content << std::flush;
  if (!file) throw UsageError(fmt::format("cannot write '{}': {}", path.string(), std::strerror(errno)));
}

std::string digest(std::string_view content) { return fmt::format("{:016x}", std::hash<std::string_view>{}(content)); }

}  // namespace tilepod::toolchain
