#include "check/garbage.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace tilepod::check {
namespace {

/// Turns a range that is counted along the runs into addresses.
template <typename Visit>
void for_each_piece(const Extent& extent, Range counted, Visit visit) {
  const std::int64_t run_bytes = extent.run(0).size();
  for (std::int64_t at = counted.begin; at < counted.end;) {
    const std::int64_t count = std::min(counted.end - at, run_bytes - at % run_bytes);
    const std::int64_t begin = extent.run(at / run_bytes).begin + at % run_bytes;
    visit(Range{begin, begin + count});
    at += count;
  }
}

Range first_piece(const Extent& extent, Range counted) {
  std::optional<Range> first;
  for_each_piece(extent, counted, [&first](Range piece) { first = first.value_or(piece); });
  return *first;
}

}  // namespace

std::optional<GarbageTracker::Source> GarbageTracker::garbage_in(Space space, const Allocation* allocation,
                                                                 const Touch& touch) const {
  if (space == Space::Global && (allocation == nullptr || allocation->has_unseen_writes())) return std::nullopt;
  const Buffer* buffer = allocation != nullptr ? nullptr : &buffers_[static_cast<int>(space)];
  std::vector<Range> garbage = (buffer != nullptr ? buffer->defined : allocation->written).missing_from(touch.extent);
  if (garbage.empty()) return std::nullopt;
  const Range first = first_piece(touch.extent, garbage.front());
  if (buffer != nullptr) {
    const auto after = buffer->origins.upper_bound(first.begin);
    if (after != buffer->origins.begin() && std::prev(after)->second.first > first.begin) {
      return Source{std::move(garbage), touch.extent.bytes(), std::prev(after)->second.second};
    }
  }
  const std::string place = fmt::format("{} of {}", Extent(first).text(),
                                        buffer != nullptr ? name_of(space) : allocation->text(findings_, first.begin));
  return Source{std::move(garbage), touch.extent.bytes(),
                std::make_shared<Origin>(Origin{touch.action, place, buffer != nullptr})};
}

std::vector<Range> GarbageTracker::carried_into(const Source& source, const Touch& write) const {
  const std::int64_t bytes = write.extent.bytes();
  const auto is_all_garbage = [](const Source& one) { return one.garbage.front().size() == one.bytes; };
  if (flow_ == events::Flow::Rearranging) {
    const bool has_only_garbage = std::ranges::count_if(sources_, is_all_garbage) == reads_;
    return has_only_garbage ? std::vector<Range>{{0, bytes}} : std::vector<Range>{};
  }
  if (is_all_garbage(source)) return {{0, bytes}};
  const bool has_same_shape = bytes % source.bytes == 0 || source.bytes % bytes == 0;
  if (!keeps_positions_ || flow_ != events::Flow::Elementwise || !has_same_shape) return {};
  std::vector<Range> carried;
  for (const Range range : source.garbage) {
    const Range scaled{(range.begin * bytes + source.bytes - 1) / source.bytes, range.end * bytes / source.bytes};
    if (scaled.size() > 0) carried.push_back(scaled);
  }
  return carried;
}

void GarbageTracker::access(Space space, Allocation* allocation, const Touch& touch) {
  if (touch.use == Use::Read && has_written_) begin_step(flow_);
  if (touch.use == Use::Read && sources_.empty()) keeps_positions_ = true;
  // The other buffers hold fractals.
  if (space != Space::Ub && space != Space::Global) keeps_positions_ = false;
  if (touch.use != Use::Read) return write(space, allocation, touch);
  ++reads_;
  if (std::optional<Source> source = garbage_in(space, allocation, touch)) sources_.push_back(std::move(*source));
}

void GarbageTracker::write(Space space, Allocation* allocation, const Touch& touch) {
  has_written_ = true;
  if (space == Space::Global) {
    if (touch.use == Use::AtomicAdd) return scalar_access(space, allocation, touch);
    if (allocation != nullptr) allocation->written.add(touch.extent);
    for (const Source& source : sources_) {
      if (carried_into(source, touch).empty()) continue;
      report(touch, *source.origin,
             fmt::format("{} stores data that comes from {}, which nothing has written", op_of(*touch.action),
                         source.origin->place));
    }
    return;
  }
  Buffer& buffer = buffers_[static_cast<int>(space)];
  buffer.defined.add(touch.extent);
  for (const Source& source : sources_) {
    const std::vector<Range> carried = carried_into(source, touch);
    for (const Range range : carried)
      for_each_piece(touch.extent, range, [&](Range piece) { buffer.defined.remove(piece); });
    if (!carried.empty()) buffer.origins[touch.extent.span().begin] = {touch.extent.span().end, source.origin};
  }
}

void GarbageTracker::scalar_access(Space space, Allocation* allocation, const Touch& touch) {
  if (const auto source = touch.use != Use::Write ? garbage_in(space, allocation, touch) : std::nullopt) {
    const bool is_direct = source->origin->action == touch.action;
    report(touch, *source->origin,
           fmt::format("{} {} {}{}, which nothing has written", op_of(*touch.action), verb_of(touch.use),
                       is_direct ? "" : "data that comes from ", source->origin->place));
  }
  if (touch.use == Use::Read) return;
  if (space != Space::Global) buffers_[static_cast<int>(space)].defined.add(touch.extent);
  if (allocation != nullptr) allocation->written.add(touch.extent);
}

void GarbageTracker::report(const Touch& use, const Origin& origin, const std::string& message) {
  findings_.add({Fault::Uninitialized}, *use.action, origin.action.get(), [&] {
    Wording wording{
        message,
        origin.is_in_tile ? use.action->who->spelling.either(
                                "load or fill the tile first, or shrink its valid region to what was loaded",
                                "copy into the tensor or Duplicate it first, or shrink the count to what was written")
        : use.action->who->spelling.has_shmem
            ? "write or clear it first, or use aclshmem_calloc: neither aclrtMalloc nor aclshmem_malloc gives zeros"
            : "write or clear it first: neither aclrtMalloc nor a new window gives zeros on the chip",
        {{use.action, use.describe()}}};
    if (origin.action != use.action) wording.sides.push_back({origin.action, "reads " + origin.place});
    return wording;
  });
}

}  // namespace tilepod::check
