#include "events/site_table.hpp"

#include <link.h>

#include <algorithm>
#include <filesystem>
#include <mutex>
#include <span>
#include <vector>

namespace tilepod::events {
namespace {

constexpr int kAddressBits = 40;

struct Segment {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t bias = 0;
  const char* path = nullptr;
  std::uint64_t name = 0;
};

Segment segment_of(std::uintptr_t address) {
  const auto look_in = [](dl_phdr_info* binary, std::size_t, void* data) {
    Segment& wanted = *static_cast<Segment*>(data);
    for (const auto& header : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
      const std::uintptr_t begin = binary->dlpi_addr + header.p_vaddr;
      if (header.p_type != PT_LOAD || wanted.begin - begin >= header.p_memsz) continue;
      wanted = {begin, begin + header.p_memsz, binary->dlpi_addr, binary->dlpi_name};
      return 1;
    }
    return 0;
  };
  Segment segment{address};
  dl_iterate_phdr(look_in, &segment);
  return segment;
}

}  // namespace

std::uint64_t SiteTable::site_of(std::uintptr_t address) {
  if (address == 0) return 0;
  thread_local std::array<Segment, 16> recent;
  auto segment =
      std::ranges::find_if(recent, [address](const Segment& one) { return address - one.begin < one.end - one.begin; });
  if (segment == recent.end()) {
    Segment found = segment_of(address);
    if (found.path == nullptr) return 0;
    std::error_code ignored;
    found.name = enter(std::filesystem::canonical(*found.path != '\0' ? found.path : "/proc/self/exe", ignored));
    std::shift_right(recent.begin(), recent.end(), 1);
    *(segment = recent.begin()) = found;
  }
  return segment->name << kAddressBits | (address - segment->bias);
}

/// The name comes from the path, so that it does not depend on which rank was first.
std::uint64_t SiteTable::enter(const std::string& path) {
  const std::uint64_t name = std::hash<std::string>{}(path) >> kAddressBits;
  const std::lock_guard guard(lock_);
  const std::span known(binaries_.data(), count_);
  if (count_ < kMaxBinaries && std::ranges::find(known, name, &Binary::name) == known.end()) {
    binaries_[count_].name = name;
    path.copy(binaries_[count_].path.data(), PATH_MAX - 1);
    ++count_;
  }
  return name;
}

SiteTable::Place SiteTable::place_of(std::uint64_t site) const {
  const std::span known(binaries_.data(), count_);
  const auto binary = std::ranges::find(known, site >> kAddressBits, &Binary::name);
  return {binary != known.end() ? binary->path.data() : "", site & ((std::uint64_t{1} << kAddressBits) - 1)};
}

}  // namespace tilepod::events
