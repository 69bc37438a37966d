#include "fabric/buffer.hpp"

#include <bit>
#include <cstring>
#include <mutex>

#include "simd/elementwise.hpp"

namespace tilepod::fabric {
namespace {

void raise_to(std::atomic<std::uint64_t>& value, std::uint64_t least) {
  std::uint64_t seen = value.load();
  while (seen < least && !value.compare_exchange_weak(seen, least)) {
  }
}

}  // namespace

void Buffer::watch(const void* address, std::size_t count, int slot) const {
  raise_to(control->watched_end, offset_of(address) + count);
  raise_to(control->watched_from_end, mapped_bytes - offset_of(address));
  std::atomic<std::uint64_t>& watchers = control->watchers[slot / 64];
  const std::uint64_t bit = std::uint64_t{1} << (slot % 64);
  if ((watchers & bit) == 0) watchers |= bit;
}

void Buffer::wake_watchers(const void* address, std::size_t count, const Job& job) const {
  std::atomic_thread_fence(std::memory_order_seq_cst);  // a waiter either sees the write or is seen here
  const auto begin = static_cast<std::uint64_t>(offset_of(address));
  if (begin >= control->watched_end || begin + count <= mapped_bytes - control->watched_from_end) return;
  for (std::size_t word = 0; word < control->watchers.size(); ++word) {
    for (std::uint64_t bits = control->watchers[word]; bits != 0; bits &= bits - 1) {
      const int slot = static_cast<int>(word * 64) + std::countr_zero(bits);
      if (job->members[slot].memory_waiters > 0) job.wake(slot);
    }
  }
}

void combine_atomically(const Buffer* buffer, isa::Combination how, ElementType type, void* dst, const void* src,
                        std::size_t count, void* old) {
  static constexpr std::array kOps = {simd::BinaryOp::Add, simd::BinaryOp::Max, simd::BinaryOp::Min};
  static BufferControl for_other_memory;
  constexpr std::size_t kSpan = BufferControl::kBytesPerLock;
  auto& locks = (buffer != nullptr ? *buffer->control : for_other_memory).add_locks;
  const std::size_t first = buffer != nullptr ? buffer->offset_of(dst) : reinterpret_cast<std::uintptr_t>(dst);
  const std::size_t size = size_of(type);
  for (std::size_t done = 0; done < count * size;) {
    const std::size_t offset = first + done;
    const std::size_t elements = std::min(count - done / size, (kSpan - offset % kSpan + size - 1) / size);
    std::byte* target = static_cast<std::byte*>(dst) + done;
    const std::lock_guard guard(locks[offset / kSpan % locks.size()]);
    if (old != nullptr) std::memcpy(static_cast<std::byte*>(old) + done, target, elements * size);
    simd::binary(kOps[static_cast<int>(how)], type, {1, elements}, {target, 0}, {target, 0},
                 {static_cast<const std::byte*>(src) + done, 0});
    done += elements * size;
  }
}

}  // namespace tilepod::fabric
