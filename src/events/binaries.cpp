#include "events/binaries.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <span>
#include <vector>

namespace tilepod::events {
namespace {

/// No address of a process has this bit.
constexpr std::uintptr_t kFirstScript = std::uintptr_t{1} << 62;
constexpr std::uintptr_t kLinesPerScript = std::uintptr_t{1} << 32;

struct HeldFiles {
  std::mutex mutex;
  std::vector<std::string> scripts;
  std::map<std::pair<dev_t, ino_t>, int> descriptors;
  std::map<std::pair<std::uintptr_t, std::string>, std::pair<std::string, int>> loaded;  // by bias and loader's name

  /// -1 if it cannot be opened.
  int hold(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    struct stat facts {};
    if (descriptor < 0 || fstat(descriptor, &facts) != 0) return -1;
    const auto [entry, is_new] = descriptors.try_emplace({facts.st_dev, facts.st_ino}, descriptor);
    if (!is_new) close(descriptor);
    return entry->second;
  }
};

HeldFiles& held_files() {
  static HeldFiles& instance = *new HeldFiles;  // never destroyed: other threads report while the process exits
  return instance;
}

std::string path_of_descriptor(int descriptor) {
  return descriptor < 0 ? "" : fmt::format("/proc/{}/fd/{}", getpid(), descriptor);
}

/// The result's path is the name that the dynamic loader has for the binary.
LoadedSegment ask_loader(std::uintptr_t address) {
  const auto look_in = [](dl_phdr_info* binary, std::size_t, void* data) {
    LoadedSegment& wanted = *static_cast<LoadedSegment*>(data);
    for (const auto& header : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
      const std::uintptr_t begin = binary->dlpi_addr + header.p_vaddr;
      if (header.p_type != PT_LOAD || wanted.begin - begin >= header.p_memsz) continue;
      const char* name = *binary->dlpi_name != '\0' ? binary->dlpi_name : "/proc/self/exe";
      wanted = {begin, begin + header.p_memsz, binary->dlpi_addr, {name, ""}};
      return 1;
    }
    return 0;
  };
  LoadedSegment segment{address, address};
  dl_iterate_phdr(look_in, &segment);
  return segment;
}

LoadedSegment held_segment(std::uintptr_t address, bool is_being_loaded) {
  LoadedSegment segment = ask_loader(address);
  const std::string name = segment.file.path;
  if (name.empty()) return segment;
  const std::lock_guard guard(held_files().mutex);
  const auto [entry, is_new] = held_files().loaded.try_emplace({segment.bias, name});
  if (is_new || is_being_loaded) {
    const int descriptor = held_files().hold(name);
    std::error_code is_gone;
    const std::string path = std::filesystem::read_symlink(path_of_descriptor(descriptor), is_gone);
    entry->second = {is_gone ? name : path, descriptor};
  }
  segment.file = {entry->second.first, path_of_descriptor(entry->second.second)};
  return segment;
}

}  // namespace

std::string hold_open(const std::string& path) {
  const std::lock_guard guard(held_files().mutex);
  return path_of_descriptor(held_files().hold(path));
}

void hold_binary_at(const void* address) { held_segment(reinterpret_cast<std::uintptr_t>(address), true); }

const std::byte* site_of_script(const std::string& path) {
  const std::lock_guard guard(held_files().mutex);
  std::vector<std::string>& scripts = held_files().scripts;
  const std::size_t number = std::ranges::find(scripts, path) - scripts.begin();
  if (number == scripts.size()) scripts.push_back(path);
  return reinterpret_cast<const std::byte*>(kFirstScript + number * kLinesPerScript + 1);
}

LoadedSegment segment_at(std::uintptr_t address) {
  if (address / kFirstScript != 1) return held_segment(address, false);
  const std::lock_guard guard(held_files().mutex);
  const std::uintptr_t begin = address / kLinesPerScript * kLinesPerScript;
  const std::string& path = held_files().scripts.at((begin - kFirstScript) / kLinesPerScript);
  return {begin, begin + kLinesPerScript, begin, {path, std::string(kScript)}};
}

}  // namespace tilepod::events
