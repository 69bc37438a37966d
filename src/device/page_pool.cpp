#include "device/page_pool.hpp"

#include <sys/mman.h>

#include <system_error>

namespace tilepod::device {

std::byte* PagePool::take() {
  const std::lock_guard guard(mutex_);
  if (!spare_.empty()) {
    std::byte* piece = spare_.back();
    spare_.pop_back();
    return piece;
  }
  void* mapped = mmap(nullptr, bytes_ + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  std::byte* piece = static_cast<std::byte*>(mapped) + kGuardBytes;
  if (mapped == MAP_FAILED || mprotect(piece, bytes_, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot map a core's memory");
  }
  madvise(piece, bytes_, MADV_NOHUGEPAGE);  // most of a piece is never touched
  return piece;
}

void PagePool::give_back(std::byte* piece) {
  const std::lock_guard guard(mutex_);
  spare_.push_back(piece);
}

}  // namespace tilepod::device
