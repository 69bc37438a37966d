#include "host/shmem/heap.hpp"

#include <cstring>

#include "host/acl/allocations.hpp"
#include "report/source_lines.hpp"
#include "runtime/addresses.hpp"
#include "shmem/types.hpp"

namespace tilepod::host {
namespace {

constexpr std::uint64_t kGap = fabric::WindowLayout::kGapBytes;
/// The gaps between allocations take none of the bytes that the program has asked for.
constexpr std::uint64_t kRoomForGaps = std::uint64_t{256} << 20;
constexpr const char* kCureForUnevenHeap =
    "allocate the same sizes in the same order on every rank: take the largest that any rank needs";

/// Indices into Offer::terms.
enum Term : std::uint8_t { kCollective, kOffset, kBytes, kBytesInUse };

/// The first rank that differs from rank 0, or 0.
std::size_t first_to_differ(const std::vector<Offer>& offers, Term term) {
  const auto differs = [&](const Offer& offer) { return offer.terms[term] != offers[0].terms[term]; };
  return (std::ranges::find_if(offers, differs) - offers.begin()) % offers.size();
}

[[noreturn]] void refuse(const Call& call, const events::Violation& violation) {
  call.report_fault(violation);
  throw CallError(ACLSHMEM_INVALID_PARAM, "{}", violation.cause);
}

}  // namespace

std::vector<Offer> meet_in(const Call& call, Group& group, Collective collective, std::array<std::uint64_t, 3> terms) {
  static constexpr std::array kDoings = {"allocates", "allocates on the host", "frees", "finalises"};
  std::vector<Offer> offers =
      group.exchange(call, {.terms = {static_cast<std::uint64_t>(collective), terms[0], terms[1], terms[2]}});
  if (const std::size_t rank = first_to_differ(offers, kCollective); rank != 0) {
    refuse(call, {events::Fault::Misuse,
                  fmt::format("rank 0 {} while rank {} {}", kDoings.at(offers[0].terms[kCollective]), rank,
                              kDoings.at(offers[rank].terms[kCollective])),
                  "every rank must call aclshmem_malloc, aclshmem_free and aclshmem_finalize, in the same order"});
  }
  return offers;
}

SymmetricHeap::SymmetricHeap(const Call& call, Group& group, std::uint64_t capacity, bool is_on_host)
    : group_(group), capacity_(capacity), is_on_host_(is_on_host) {
  fabric::Buffer& window =
      host::allocate(call, group.device(), capacity + kRoomForGaps, fabric::BufferKind::Window, true);
  for (const SharedPlace& place : group.share(call, window.data)) windows_.push_back(place.buffer);
}

std::uint64_t SymmetricHeap::first_fit(std::uint64_t bytes, std::uint64_t alignment) const {
  if (bytes > capacity_ - bytes_in_use_) return kNoRoom;
  std::uint64_t offset = isa::round_up(kGap, alignment);
  for (const auto& [start, taken] : allocations_) {
    if (offset + isa::round_up(bytes, kGap) + kGap <= start) break;
    offset = isa::round_up(start + isa::round_up(taken, kGap) + kGap, alignment);
  }
  return offset + bytes <= own().bytes ? offset : kNoRoom;
}

/// The chip compares nothing. Sizes that differ do harm only through the allocations that follow.
void SymmetricHeap::compare_requests(const Call& call, const std::vector<Offer>& offers) {
  const std::size_t shifted = std::max(first_to_differ(offers, kOffset), first_to_differ(offers, kBytesInUse));
  if (shifted != 0) {
    refuse(call, {events::Fault::Misuse,
                  fmt::format(
                      "the allocation would lie at different offsets on ranks 0 and {}, since their calls at {} differ",
                      shifted, report::line_of_call(uneven_site_ != nullptr ? uneven_site_ : call.site())),
                  kCureForUnevenHeap});
  }
  if (const std::size_t rank = first_to_differ(offers, kBytes); rank != 0) {
    uneven_site_ = call.site();
    call.complain({events::Fault::Misuse,
                   fmt::format("rank 0 allocates {} bytes, but rank {} allocates {}, so the heap is not symmetric",
                               offers[0].terms[kBytes], rank, offers[rank].terms[kBytes]),
                   kCureForUnevenHeap});
  }
}

void SymmetricHeap::prepare(const Call& call, std::uint64_t offset, std::uint64_t bytes, bool clears) const {
  call.host().emit(
      events::WindowPart{own().control->id, static_cast<std::int64_t>(offset), static_cast<std::int64_t>(bytes)});
  if (clears) {
    clear_by_dropping_pages(own(), own().data + offset, bytes);
  } else if (call.pod().settings().poisons) {
    std::memset(own().data + offset, runtime::kPoison, bytes);
  }
  // A host writes its own side where the checker cannot see.
  if (clears || is_on_host_) note_written(call, own(), offset, bytes, !is_on_host_);
}

void SymmetricHeap::note_parts(const Call& call, const std::vector<Offer>& offers, bool are_freed) const {
  group_.device().connections().change([&](runtime::Connections& connections) {
    for (std::size_t rank = 0; rank < offers.size(); ++rank) {
      const std::byte* data = windows_[rank]->data + offers[rank].terms[kOffset];
      const fabric::WindowPart* old = connections.windows.find(data);
      connections.windows.add({reinterpret_cast<std::uintptr_t>(data), offers[rank].terms[kBytes],
                               are_freed && old != nullptr ? old->site : call.site(), are_freed});
    }
  });
}

void* SymmetricHeap::allocate(const Call& call, std::uint64_t bytes, std::uint64_t alignment, bool clears) {
  const std::uint64_t offset = first_fit(bytes, std::max(alignment, kGap));
  if (offset != kNoRoom) prepare(call, offset, bytes, clears);
  const std::vector<Offer> offers = meet_in(
      call, group_, is_on_host_ ? Collective::AllocateOnHost : Collective::Allocate, {offset, bytes, bytes_in_use_});
  compare_requests(call, offers);
  if (offset == kNoRoom) {
    throw CallError(ACLSHMEM_MALLOC_FAILED,
                    "{} bytes do not fit the heap: {} of its {} are in use; raise local_mem_size", bytes, bytes_in_use_,
                    capacity_);
  }
  allocations_[offset] = bytes;
  bytes_in_use_ += bytes;
  note_parts(call, offers, false);
  return own().data + offset;
}

void SymmetricHeap::free(const Call& call, void* allocation) {
  const auto freed = allocations_.extract(own().offset_of(allocation));
  if (freed.empty()) {
    refuse(call, {events::Fault::Misuse,
                  fmt::format("it is given {}, which is the start of no live allocation in the heap",
                              runtime::describe_address(call.pod().memory(), allocation)),
                  "free each pointer from aclshmem_malloc once"});
  }
  bytes_in_use_ -= freed.mapped();
  const std::vector<Offer> offers = meet_in(call, group_, Collective::Free, {freed.key(), freed.mapped()});
  if (const std::size_t rank = first_to_differ(offers, kOffset); rank != 0) {
    uneven_site_ = call.site();
    call.complain({events::Fault::Misuse,
                   fmt::format("ranks 0 and {} free different allocations, so the heap is not symmetric", rank),
                   "free in the same order on every rank"});
  }
  call.host().emit(events::WindowPart{own().control->id, static_cast<std::int64_t>(freed.key()),
                                      static_cast<std::int64_t>(freed.mapped()), true});
  note_parts(call, offers, true);
}

}  // namespace tilepod::host
