#include "device/dma_queue.hpp"

#include <algorithm>

#include "device/checking.hpp"
#include "device/global_memory.hpp"

namespace tilepod::device {
namespace {

/// The chip blocks a post while the one this many before it is unfinished.
constexpr std::size_t kMaxPending = 64;

}  // namespace

void DmaQueue::post(const Copy& copy) {
  if (pending_.size() == kMaxPending) finish(pending_.front().queue, pending_.front().handle);
  core_.emit(events::Dma{events::DmaPhase::Posted, reinterpret_cast<std::uintptr_t>(copy.queue), copy.handle});
  if (core_.is_timed()) {
    report_access(core_, Use::Read, copy.src);
    report_access(core_, Use::Write, copy.dst);
  }
  core_.note_scalar_work();
  pending_.push_back(copy);
}

std::vector<DmaQueue::Copy>::iterator DmaQueue::find(const void* queue, std::uint64_t handle) {
  return std::ranges::find_if(pending_, [&](const Copy& copy) { return copy.queue == queue && copy.handle == handle; });
}

void DmaQueue::finish(const void* queue, std::uint64_t handle) {
  const auto last = find(queue, handle);
  if (last == pending_.end()) return;
  const auto is_in_queue = [queue](const Copy& copy) { return copy.queue == queue; };
  for (const Copy& copy : std::span(pending_.begin(), last + 1)) {
    if (!is_in_queue(copy)) continue;
    core_.emit(events::Dma{events::DmaPhase::Moved, reinterpret_cast<std::uintptr_t>(queue), copy.handle});
    report_access(core_, Use::Read, copy.src);
    report_access(core_, Use::Write, copy.dst, digest_of(core_, copy.src));
    copy_region(copy.dst, copy.src);
    announce_write(core_, copy.dst);
  }
  pending_.erase(std::remove_if(pending_.begin(), last + 1, is_in_queue), last + 1);
}

bool DmaQueue::test(const void* queue, std::uint64_t handle) {
  const auto copy = find(queue, handle);
  if (copy != pending_.end() && !std::exchange(copy->was_tested, true)) return false;
  finish(queue, handle);
  return true;
}

}  // namespace tilepod::device
