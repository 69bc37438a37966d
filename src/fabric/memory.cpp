#include "fabric/memory.hpp"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <system_error>
#include <vector>

namespace tilepod::fabric {
namespace {

constexpr std::size_t kAddressBytes = std::size_t{1} << 38;  // fits the smallest address space of AArch64 Linux

std::size_t round_up(std::size_t value, std::size_t unit) { return (value + unit - 1) / unit * unit; }

std::byte* map_private(void* address, std::size_t bytes, int protection) {
  void* mapped = mmap(address, bytes, protection,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (address != nullptr ? MAP_FIXED : 0), -1, 0);
  if (mapped == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(),
                            fmt::format("cannot map {} bytes (see `ulimit -v` and vm.max_map_count)", bytes));
  }
  return static_cast<std::byte*>(mapped);
}

std::shared_ptr<BufferControl> map_control(const SharedFile& file) {
  return {static_cast<BufferControl*>(file.map(0, kControlBytes)),
          [](void* control) { unmap(control, kControlBytes); }};
}

}  // namespace

Memory::Memory() {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  bytes_ = round_up(std::min<std::size_t>(kAddressBytes, limit.rlim_cur / 2), kGranule);
  std::byte* reserved = map_private(nullptr, bytes_ + kGranule, PROT_NONE);
  base_ = reinterpret_cast<std::byte*>(round_up(reinterpret_cast<std::uintptr_t>(reserved), kGranule));
  by_granule_ = reinterpret_cast<std::atomic<Buffer*>*>(
      map_private(nullptr, bytes_ / kGranule * sizeof(*by_granule_), PROT_READ | PROT_WRITE));
}

std::size_t Memory::find_gap(std::size_t granules) {
  for (std::size_t start : {next_granule_, std::size_t{0}}) {
    for (auto next = placements_.lower_bound(start); next != placements_.end() && next->first < start + granules;
         ++next) {
      if (!next->second.buffer.is_freed) start = next->first + next->second.granules;
    }
    if (start + granules <= bytes_ / kGranule) return start;
  }
  throw std::system_error(ENOMEM, std::generic_category(),
                          fmt::format("a process can map {} GiB of global memory in all", bytes_ >> 30));
}

Buffer& Memory::place(const Request& request) {
  const std::lock_guard guard(mutex_);
  const std::size_t granules = round_up(request.bytes, kGranule) / kGranule + 2;  // with a gap on each side
  const std::size_t first = find_gap(granules);
  for (auto old = placements_.lower_bound(first); old != placements_.end() && old->first < first + granules;) {
    std::fill_n(by_granule_ + old->first, old->second.granules, nullptr);
    old = placements_.erase(old);
  }
  next_granule_ = first + granules;

  placements_[first].granules = granules;
  Buffer& buffer = placements_[first].buffer;
  buffer.data = base_ + (first + 1) * kGranule;
  buffer.bytes = request.bytes;
  // The device rounds sizes up and adds 32 bytes, and scalar code gets away with using them.
  const std::size_t behind = request.bytes > kLargestSmallBuffer ? kBytesBehindLargeBuffers : 32;
  buffer.mapped_bytes = round_up(round_up(request.bytes, 32) + behind, getpagesize());
  buffer.kind = request.kind;
  buffer.rank = request.rank;
  buffer.site = request.site;
  std::fill_n(by_granule_ + first, granules, &buffer);
  return buffer;
}

Buffer& Memory::allocate(const Request& request, int slot) {
  Buffer& buffer = place(request);
  map_private(buffer.data, buffer.mapped_bytes, PROT_READ | PROT_WRITE);
  if (buffer.bytes >= kGranule) madvise(buffer.data, buffer.mapped_bytes, MADV_HUGEPAGE);
  buffer.control = std::make_shared<BufferControl>();
  buffer.control->id = ++allocations_ * kMaxMembers + slot;
  return buffer;
}

SharedName Memory::share(Buffer& buffer) {
  if (buffer.file) return buffer.file->name();
  auto file = std::make_unique<SharedFile>("tilepod-window", kControlBytes + buffer.mapped_bytes);
  if (buffer.kind != BufferKind::Window) {  // a window is shared before anyone can write to it
    auto* copy = static_cast<std::byte*>(file->map(kControlBytes, buffer.mapped_bytes));
    const std::vector<std::byte> zeros(getpagesize());
    for (std::size_t offset = 0; offset < buffer.mapped_bytes; offset += zeros.size()) {
      if (std::memcmp(buffer.data + offset, zeros.data(), zeros.size()) == 0) continue;
      std::memcpy(copy + offset, buffer.data + offset, zeros.size());
    }
    unmap(copy, buffer.mapped_bytes);
  }
  file->map(kControlBytes, buffer.mapped_bytes, buffer.data);
  const std::uint32_t id = buffer.control->id;
  buffer.control = map_control(*file);
  buffer.control->id = id;
  buffer.file = std::move(file);
  return buffer.file->name();
}

Buffer& Memory::map_peer(const Request& request, const SharedName& name) {
  const SharedFile file(name);
  Buffer& buffer = place(request);
  file.map(kControlBytes, buffer.mapped_bytes, buffer.data);
  buffer.control = map_control(file);
  return buffer;
}

Buffer& Memory::reserve_remote(const Request& request, std::shared_ptr<const RemoteOwner> owner) {
  Buffer& buffer = place(request);
  buffer.control = std::make_shared<BufferControl>();
  buffer.remote = std::move(owner);
  return buffer;
}

void Memory::release(Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  if (--buffer.holders > 0) return;
  buffer.is_freed = true;
  map_private(buffer.data, buffer.mapped_bytes, PROT_NONE);
  buffer.file.reset();
  buffer.remote.reset();
  buffer.control.reset();
}

}  // namespace tilepod::fabric
