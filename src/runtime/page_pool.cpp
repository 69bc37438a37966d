#include "runtime/page_pool.hpp"

#include <sys/mman.h>

#include <system_error>

namespace tilepod::runtime {

std::byte* PagePool::take() {
  const std::lock_guard guard(mutex_);
  if (!spare_.empty()) {
    std::byte* piece = spare_.back();
    spare_.pop_back();
    return piece;
  }
  const std::size_t reserved = bytes_ + 2 * kGuardBytes + alignment_ - 1;
  auto* const mapped =
      static_cast<std::byte*>(mmap(nullptr, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::byte* piece = mapped + kGuardBytes;
  piece += -reinterpret_cast<std::uintptr_t>(piece) % alignment_;
  if (mapped == MAP_FAILED || mprotect(piece, bytes_, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot map a core's memory");
  }
  std::byte* const end = piece + bytes_ + kGuardBytes;
  if (piece - kGuardBytes > mapped) munmap(mapped, piece - kGuardBytes - mapped);
  if (end < mapped + reserved) munmap(end, mapped + reserved - end);
  madvise(piece, bytes_, MADV_NOHUGEPAGE);  // most of a piece is never touched
  return piece;
}

void PagePool::give_back(std::byte* piece) {
  const std::lock_guard guard(mutex_);
  spare_.push_back(piece);
}

}  // namespace tilepod::runtime
