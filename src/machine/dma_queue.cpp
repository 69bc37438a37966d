#include "machine/dma_queue.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace tilepod::machine {

void DmaQueue::post(const void* queue, std::uint64_t handle, std::function<void()> copy) {
  pending_.push_back({queue, handle, std::move(copy)});
}

void DmaQueue::make_room() {
  constexpr std::size_t kMaxPending = 64;
  if (pending_.size() == kMaxPending) finish(pending_.front().queue, pending_.front().handle);
}

std::vector<DmaQueue::Pending>::iterator DmaQueue::find(const void* queue, std::uint64_t handle) {
  return std::ranges::find_if(pending_,
                              [&](const Pending& post) { return post.queue == queue && post.handle == handle; });
}

void DmaQueue::finish(const void* queue, std::uint64_t handle) {
  const auto last = find(queue, handle);
  if (last == pending_.end()) return;
  const auto is_in_queue = [queue](const Pending& post) { return post.queue == queue; };
  for (const Pending& post : std::span(pending_.begin(), last + 1)) {
    if (is_in_queue(post)) post.copy();
  }
  pending_.erase(std::remove_if(pending_.begin(), last + 1, is_in_queue), last + 1);
}

bool DmaQueue::test(const void* queue, std::uint64_t handle) {
  const auto post = find(queue, handle);
  if (post != pending_.end() && !std::exchange(post->was_tested, true)) return false;
  finish(queue, handle);
  return true;
}

}  // namespace tilepod::machine
