#include "runtime/page_guards.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/supervision.hpp"

namespace tilepod::runtime {
namespace {

using events::Use;

/// Closing costs as much as there are pages, so a loop pays only for its first rounds.
constexpr int kClosingsAtASite = 4;

void protect(const fabric::Buffer& buffer, std::int64_t begin, std::int64_t end, int protection) {
  if (begin < end) mprotect(buffer.data + begin, end - begin, protection);
}

void protect(const fabric::Buffer& buffer, int protection) {
  protect(buffer, 0, static_cast<std::int64_t>(buffer.mapped_bytes), protection);
}

/// A system call fails on a closed page, so one that holds other bytes of a large buffer stays open.
void close_pages(const fabric::Buffer& buffer, std::span<std::byte> bytes, Use use) {
  const std::int64_t page = getpagesize();
  const std::int64_t first = buffer.offset_of(bytes.data());
  const std::int64_t end = first + std::ssize(bytes);
  const bool is_small = std::cmp_less_equal(buffer.bytes, page);
  protect(buffer, is_small ? 0 : isa::round_up(first, page),
          is_small || std::cmp_greater_equal(end, buffer.bytes) ? isa::round_up(end, page) : end / page * page,
          use == Use::Read ? PROT_READ : PROT_NONE);
}

}  // namespace

void PageGuards::enter_call() {
  const std::lock_guard guard(mutex_);
  is_in_call_ = true;
  ++calls_;
}

void PageGuards::leave_call(const void* site, bool closes_pages) {
  const std::lock_guard guard(mutex_);
  is_in_call_ = false;
  if (--calls_ > 0 || !closes_pages) return;
  const bool closes_device = tasks_ == 0 && !open_.empty() && closings_[site]++ < kClosingsAtASite;
  if (!closes_device && copies_.empty()) return;
  catch_crashes_on_this_thread();
  reclaim_crashes();
  for (const Use use : {Use::Read, Use::Write}) {
    for (auto& [ticket, copy] : copies_) {
      if (copy.use == use && !std::exchange(copy.is_closed, true)) close_pages(*copy.buffer, copy.bytes, use);
    }
  }
  if (!closes_device) return;
  for (const fabric::Buffer* buffer : open_) protect(*buffer, PROT_NONE);
  closed_.merge(open_);
}

void PageGuards::note_allocation(const fabric::Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  if (buffer.kind == fabric::BufferKind::Device) open_.insert(&buffer);
}

void PageGuards::open(const fabric::Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  bool is_closed = closed_.erase(&buffer) > 0;
  if (is_closed) open_.insert(&buffer);
  for (auto& [ticket, copy] : copies_) is_closed |= copy.buffer == &buffer && std::exchange(copy.is_closed, false);
  if (is_closed) protect(buffer, PROT_READ | PROT_WRITE);
}

void PageGuards::forget(const fabric::Buffer& buffer) {
  const std::lock_guard guard(mutex_);
  open(buffer);
  open_.erase(&buffer);
  std::erase_if(copies_, [&buffer](const auto& entry) { return entry.second.buffer == &buffer; });
}

void PageGuards::begin_task() {
  const std::lock_guard guard(mutex_);
  ++tasks_;
  for (const fabric::Buffer* buffer : closed_) protect(*buffer, PROT_READ | PROT_WRITE);
  open_.merge(closed_);
}

void PageGuards::end_task() {
  const std::lock_guard guard(mutex_);
  --tasks_;
}

std::uint64_t PageGuards::begin_copy(const fabric::Buffer& pinned, std::span<std::byte> bytes, Use use) {
  constexpr std::size_t kMostGuardedCopies = 64;
  const std::lock_guard guard(mutex_);
  if (copies_.size() < kMostGuardedCopies) copies_.emplace(tickets_ + 1, Copy{&pinned, bytes, use});
  return ++tickets_;
}

void PageGuards::end_copy(const fabric::Buffer& pinned, std::uint64_t ticket) {
  const std::lock_guard guard(mutex_);
  open(pinned);
  copies_.erase(ticket);
}

bool PageGuards::let_through(const fabric::Buffer& buffer, const void* address) {
  const std::lock_guard guard(mutex_);
  if (buffer.is_freed || static_cast<std::size_t>(buffer.offset_of(address)) >= buffer.mapped_bytes) return false;
  // Another thread may have opened it since the fault.
  open(buffer);
  return open_.contains(&buffer) || buffer.kind == fabric::BufferKind::PinnedHost;
}

}  // namespace tilepod::runtime
