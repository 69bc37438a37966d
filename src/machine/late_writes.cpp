#include "machine/late_writes.hpp"

#include <cstring>

#include "machine/core.hpp"

namespace tilepod::machine {
namespace {

using events::Access;

/// Older writes count as landed.
constexpr std::size_t kMostLateWrites = 16;

bool share_bytes(const Access& one, const Access& other) {
  if (one.space != other.space) return false;
  const auto start = [](const Access& access, std::int64_t run) {
    return access.offset + (access.pitch < 0 ? access.runs - 1 - run : run) * access.pitch;
  };
  if (start(one, 0) >= start(other, other.runs - 1) + other.run_bytes) return false;
  if (start(other, 0) >= start(one, one.runs - 1) + one.run_bytes) return false;
  for (std::int64_t own = 0, facing = 0; own < one.runs && facing < other.runs;) {
    if (start(one, own) + one.run_bytes <= start(other, facing)) {
      ++own;
    } else if (start(other, facing) + other.run_bytes <= start(one, own)) {
      ++facing;
    } else {
      return true;
    }
  }
  return false;
}

/// The same bytes as one run, if its runs follow each other without a gap.
Access joined_runs(Access access) {
  if (access.pitch == access.run_bytes) access.run_bytes *= std::exchange(access.runs, 1);
  return access;
}

}  // namespace

LateWrites::Bytes LateWrites::saved(const Access& place) const {
  Bytes bytes{place, {}};
  bytes.values.reserve(place.runs * place.run_bytes);
  for (std::int64_t run = 0; run < place.runs; ++run) {
    const std::byte* first = core_.buffer_base(place.space) + place.offset + run * place.pitch;
    bytes.values.insert(bytes.values.end(), first, first + place.run_bytes);
  }
  return bytes;
}

void LateWrites::restore(const Bytes& bytes) const {
  const Access& place = bytes.place;
  for (std::int64_t run = 0; run < place.runs; ++run) {
    std::memcpy(core_.buffer_base(place.space) + place.offset + run * place.pitch,
                bytes.values.data() + run * place.run_bytes, place.run_bytes);
  }
}

void LateWrites::begin(Pipe pipe, std::uint64_t number, std::uint64_t instruction) {
  operation_ = {pipe, number, instruction};
}

void LateWrites::end() {
  if (!undone_.empty()) {
    std::vector<Bytes> results;
    for (const Access& place : own_writes_) results.push_back(saved(place));
    std::for_each(undone_.rbegin(), undone_.rend(), [this](const Bytes& one) { restore(one); });
    if (!is_overwritten_by_scalar_unit_) std::ranges::for_each(results, [this](const Bytes& one) { restore(one); });
    for (Write& write : writes_) write.is_undone = false;
  }
  undone_.clear();
  own_writes_.clear();
  is_overwritten_by_scalar_unit_ = false;
  operation_ = {};
}

bool LateWrites::overlaps_itself(Pipe pipe, const Access& access) const {
  if (pipe == Pipe::M) return access.runs * access.run_bytes < isa::kSelfOrderingAccumulatorBytes;
  return pipe == Pipe::V && !core_.chip().is_a5 && !core_.launch().kernel.synchronises_itself &&
         access.offset != isa::kStartOfReserve;
}

bool LateWrites::is_unseen(const Write& write, const Access& access) const {
  if (write.pipe == Pipe::S) return write.number < operation_.number;
  return write.pipe == operation_.pipe && write.instruction != operation_.instruction && access.use == Use::Read &&
         overlaps_itself(write.pipe, access);
}

void LateWrites::note_access(const Access& given) {
  if (operation_.pipe == Pipe::All) return;
  const Access access = joined_runs(given);
  for (std::size_t index = writes_.size(); index-- > 0;) {
    Write& write = writes_[index];
    if (write.is_undone || !is_unseen(write, access) || !share_bytes(write.before.place, access)) continue;
    undone_.push_back(saved(write.before.place));
    restore(write.before);
    write.is_undone = true;
    is_overwritten_by_scalar_unit_ |= access.use != Use::Read;
  }
  const auto is_same = [&access](const Access& other) {
    return other.offset == access.offset && other.run_bytes == access.run_bytes && other.runs == access.runs;
  };
  if (access.use == Use::Read || std::ranges::any_of(own_writes_, is_same)) return;
  own_writes_.push_back(access);
  if (overlaps_itself(operation_.pipe, access))
    keep({saved(access), operation_.pipe, operation_.number, operation_.instruction});
}

void LateWrites::note_scalar_store(std::int64_t offset, std::int64_t bytes) {
  if (!core_.queues || core_.launch().kernel.synchronises_itself) return;
  const Bytes before = saved({Use::Write, Space::Ub, 0, offset, bytes, 1, 0});
  if (!writes_.empty() && writes_.back().pipe == Pipe::S && writes_.back().number == core_.queues->issued()) {
    Bytes& earlier = writes_.back().before;
    if (earlier.place.offset + earlier.place.run_bytes == offset) {
      earlier.place.run_bytes += bytes;
      return void(earlier.values.insert(earlier.values.end(), before.values.begin(), before.values.end()));
    }
  }
  keep({before, Pipe::S, core_.queues->issued(), 0});
}

void LateWrites::keep(Write write) {
  if (writes_.size() == kMostLateWrites) writes_.pop_front();
  writes_.push_back(std::move(write));
}

void LateWrites::note_flag(const events::Flag& flag) {
  if (!flag.is_set) return note_wait(flag.destination);
  if (flag.source == Pipe::S) return land(Pipe::S);
  for (Write& write : writes_) write.is_flagged |= write.pipe == flag.source;
}

void LateWrites::note_wait(Pipe waiter) {
  std::erase_if(writes_, [waiter](const Write& write) {
    return write.is_flagged && (waiter == write.pipe || waiter == Pipe::S);
  });
}

void LateWrites::land(Pipe pipe) {
  std::erase_if(writes_, [pipe](const Write& write) { return pipe == Pipe::All || write.pipe == pipe; });
}

}  // namespace tilepod::machine
