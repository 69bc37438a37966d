#include "check/garbage.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "check/element_flow.hpp"

namespace tilepod::check {

GarbageMap* GarbageTracker::map_of(Space space, Allocation* allocation) {
  if (space != Space::Global) return &buffers_[static_cast<int>(space)];
  return allocation != nullptr && !allocation->has_unseen_writes() ? &allocation->contents : nullptr;
}

OriginPtr GarbageTracker::origin_of(Space space, Allocation* allocation, Range garbage, const ActionPtr& read) {
  if (OriginPtr known = map_of(space, allocation)->origin_at(garbage.begin)) return known;
  const std::string place =
      fmt::format("{} of {}", Extent(garbage).text(),
                  allocation != nullptr ? allocation->text(findings_, garbage.begin) : name_of(space));
  return std::make_shared<GarbageOrigin>(GarbageOrigin{read, place, allocation == nullptr});
}

std::optional<GarbageTracker::Source> GarbageTracker::garbage_in(Space space, Allocation* allocation,
                                                                 const Touch& touch) {
  const GarbageMap* map = map_of(space, allocation);
  if (map == nullptr) return std::nullopt;
  if (allocation != nullptr && touch.use == Use::Read) allocation->unread_garbage.clear();
  std::vector<Range> garbage = map->data().missing_from(touch.extent);
  if (garbage.empty()) return std::nullopt;
  const Range first = pieces_of(touch.extent, std::span(garbage).first(1)).front();
  return Source{std::move(garbage), touch.extent.bytes(), origin_of(space, allocation, first, touch.action)};
}

std::vector<Range> GarbageTracker::carried_into(const Source& source, const Extent& written) const {
  const std::int64_t bytes = written.bytes();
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
  if (touch.use == Use::Read && has_written_) settle(), begin_step(flow_);
  // The other buffers hold fractals.
  if (space != Space::Ub && space != Space::Global) keeps_positions_ = false;
  if (touch.use == Use::Read) {
    ++reads_;
    if (std::optional<Source> source = garbage_in(space, allocation, touch)) sources_.push_back(std::move(*source));
    return;
  }
  if (touch.use == Use::AtomicAdd) scalar_access(space, allocation, touch);
  has_written_ = true;
  if (writer_ != touch.action) writer_ = touch.action;
  writes_.push_back({space, allocation, touch.extent});
}

void GarbageTracker::follow(const events::Matrix& source, Allocation* from, const events::Matrix& destination,
                            Allocation* to, const ActionPtr& step) {
  has_matrices_ = true;
  const GarbageMap* map = map_of(source.space, from);
  std::optional<CarriedGarbage> carried =
      map != nullptr ? carry_garbage(source, map->data(), destination) : std::nullopt;
  if (!carried) return;
  writer_ = step;
  spills_.push_back({destination.space, to, std::move(carried->in_destination),
                     origin_of(source.space, from, carried->first_in_source, step)});
}

void GarbageTracker::apply_writes() {
  for (const Write& write : writes_) {
    if (GarbageMap* map = map_of(write.space, write.allocation)) map->define(write.extent);
    for (const Source& source : has_matrices_ ? std::span<Source>() : std::span(sources_)) {
      const std::vector<Range> carried = carried_into(source, write.extent);
      if (!carried.empty())
        spills_.push_back({write.space, write.allocation, pieces_of(write.extent, carried), source.origin});
    }
  }
  for (const Spill& spill : spills_) {
    spill.space == Space::Global ? store_garbage(spill.allocation, spill.pieces, spill.origin, writer_, findings_)
                                 : buffers_[static_cast<int>(spill.space)].spoil(spill.pieces, spill.origin);
  }
  writes_.clear();
  spills_.clear();
  has_matrices_ = false;
}

void GarbageTracker::scalar_access(Space space, Allocation* allocation, const Touch& touch) {
  const auto source = touch.use != Use::Write ? garbage_in(space, allocation, touch) : std::nullopt;
  if (source) report_use_of_garbage({touch.action, touch.describe()}, verb_of(touch.use), *source->origin, findings_);
  GarbageMap* map = touch.use != Use::Read ? map_of(space, allocation) : nullptr;
  if (map != nullptr) map->define(touch.extent);
}

}  // namespace tilepod::check
