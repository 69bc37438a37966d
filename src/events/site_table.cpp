#include "events/site_table.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <span>

namespace tilepod::events {
namespace {

constexpr int kAddressBits = 40;

struct NamedSegment {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  std::uintptr_t offset = 0;  // from an address to its site
};

}  // namespace

std::uint64_t SiteTable::site_of(std::uintptr_t address, fabric::Doorbell& observer) {
  if (address == 0) return 0;
  thread_local std::array<NamedSegment, 6> recent;
  auto segment = std::ranges::find_if(
      recent, [address](const NamedSegment& one) { return address - one.begin < one.end - one.begin; });
  if (segment == recent.end()) {
    const LoadedSegment found = segment_at(address);
    if (found.file.path.empty()) return 0;
    std::shift_right(recent.begin(), recent.end(), 1);
    *(segment = recent.begin()) = {found.begin, found.end, (enter(found.file, observer) << kAddressBits) - found.bias};
  }
  return address + segment->offset;
}

/// The name comes from the path, so that it does not depend on which rank was first.
std::uint64_t SiteTable::enter(const BinaryFile& file, fabric::Doorbell& observer) {
  struct stat facts {};
  if (file.held != kScript) stat(file.held.c_str(), &facts);
  std::unique_lock lock(lock_);
  const std::span known(binaries_.data(), count_);
  std::uint64_t name = std::hash<std::string>{}(file.path) >> kAddressBits;
  // One path may have led to several files in turn.
  for (auto other = known.begin(); (other = std::ranges::find(known, name, &Binary::name)) != known.end();) {
    if (other->inode == facts.st_ino) break;
    name = (name + 1) % (std::uint64_t{1} << (64 - kAddressBits));
  }
  if (count_ < kMaxBinaries && std::ranges::count(known, name, &Binary::name) == 0) {
    Binary& binary = binaries_[count_];
    binary.name = name;
    binary.inode = facts.st_ino;
    file.path.copy(binary.path.data(), binary.path.size() - 1);
    file.held.copy(binary.held.data(), binary.held.size() - 1);
    ++count_;
  }
  const std::size_t count = count_;
  lock.unlock();
  observer.ring();
  for (std::uint32_t rings = are_held_.rings(); held_count_ < count; rings = are_held_.rings())
    are_held_.sleep_briefly(rings);
  return name;
}

void SiteTable::hold_new_binaries() {
  for (; held_count_ < count_; ++held_count_, are_held_.ring()) {
    auto& held = binaries_[held_count_].held;
    if (held.data() != kScript) held[hold_open(held.data()).copy(held.data(), held.size() - 1)] = '\0';
  }
}

SiteTable::Place SiteTable::place_of(std::uint64_t site) const {
  const std::span known(binaries_.data(), count_);
  const auto binary = std::ranges::find(known, site >> kAddressBits, &Binary::name);
  return {binary != known.end() ? BinaryFile{binary->path.data(), binary->held.data()} : BinaryFile{},
          site & ((std::uint64_t{1} << kAddressBits) - 1)};
}

}  // namespace tilepod::events
