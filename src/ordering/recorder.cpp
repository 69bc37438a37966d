#include "ordering/recorder.hpp"

#include <algorithm>
#include <bit>

#include "events/mix.hpp"

namespace tilepod::ordering {
namespace {

using check::kScalar;
using check::lane_of;
using events::Pipe;
using events::Space;
using events::Use;

constexpr std::size_t kMostItemsInAll = 1 << 20;

float rough_time_of(const events::Step& step) {
  const float per_nanosecond = step.pipe == Pipe::M                             ? 7000
                               : step.pipe == Pipe::Mte1                        ? 300
                               : step.pipe == Pipe::V || step.pipe == Pipe::Fix ? 100
                               : step.pipe == Pipe::S                           ? 1
                                                                                : 50;
  return static_cast<float>(step.amount) / per_nanosecond;
}

void widen(std::map<std::uint32_t, check::Range>& hulls, std::uint32_t buffer, check::Range bytes) {
  check::Range& hull = hulls.try_emplace(buffer, bytes).first->second;
  hull = {std::min(hull.begin, bytes.begin), std::max(hull.end, bytes.end)};
}

}  // namespace

void Recorder::receive(events::ActorId actor, std::span<const events::Event> batch) {
  processes_ = std::max<std::size_t>(processes_, actor.rank + 1);
  auto core = cores_.find(actor);
  for (const events::Event& event : batch) {
    const auto* block = std::get_if<events::Block>(&event);
    if (actor.kind == events::ActorKind::Stream) {
      if (const auto* launch = std::get_if<events::Launch>(&event)) streams_[actor] = {*launch};
    } else if (block != nullptr && block->is_start && (blocks_ >> block->index % 64 & 1) != 0) {
      Stream& stream = streams_[block->stream];
      const events::Launch& launch = stream.launch;
      Core fresh{{}, launch.is_on_a5, launch.is_on_a5 && launch.is_mixed, &stream.items};
      if (!spare_.empty()) {
        fresh.trace.items = std::move(spare_.back().trace.items), fresh.trace.items.clear();
        fresh.tile_accesses = std::move(spare_.back().tile_accesses), fresh.tile_accesses.clear();
        spare_.pop_back();
      }
      core = cores_.insert_or_assign(actor, std::move(fresh)).first;
    } else if (core == cores_.end()) {
      note_poll(event);
    } else if (block != nullptr) {
      keep(std::move(cores_.extract(std::exchange(core, cores_.end())).mapped()));
    } else {
      note_poll(event);
      core->second.trace.is_whole &= core->second.size() < most_items_;
      const Index before = core->second.size();
      if (core->second.trace.is_whole) take(core->second, event);
      most_in_launch_ = std::max(most_in_launch_, *core->second.items_in_launch += core->second.size() - before);
    }
  }
}

void Recorder::note_poll(const events::Event& event) {
  if (const auto* signal = std::get_if<events::Signal>(&event)) {
    widen(polled_, signal->buffer, {signal->offset, signal->offset + 1});
  } else if (const auto* word = std::get_if<events::LoadedWord>(&event)) {
    widen(polled_, word->buffer, {word->offset, word->offset + 1});
  } else if (const auto* load = std::get_if<events::ScalarAccess>(&event)) {
    if (load->space == Space::Global && load->use != Use::Write)
      widen(polled_, load->buffer, {load->offset, load->offset + 1});
  }
}

std::uint32_t Recorder::stack_of(Core& core, std::uint64_t site, std::string_view name) {
  std::uint64_t key = events::key_of(site, name.size());
  for (const std::uint64_t caller : core.callers) key = events::key_of(key, caller);
  const auto [entry, is_new] = stack_numbers_.try_emplace(key, traces_.stacks.size());
  if (is_new) {
    core.callers.insert(core.callers.begin(), site);
    traces_.stacks.push_back({std::string(name), core.callers});
  }
  core.callers.clear();
  return entry->second;
}

Item& Recorder::add(Core& core, Sync sync, isa::Origin origin) {
  std::vector<Item>& items = core.trace.items;
  // Each call starts with a placeholder, so that it has an item in any case. Its first real item replaces that.
  if (!items.empty() && items.back().kind == Kind::Other && items.back().call == core.calls &&
      items.back().stack == core.stack)
    items.pop_back();
  core.digest = events::key_of(core.digest, core.stack, std::bit_cast<std::uint32_t>(sync));
  return items.emplace_back(Item{sync, origin == isa::Origin::Program, Release::None, core.stack, core.calls});
}

void Recorder::add_release(Core& core, Lane lane, const LaneIndices& owes) {
  Item& item = add(core, {Kind::Work, lane});
  item.release = Release::Signal;
  item.owes = owes;
  if (lane != kScalar) item.owes[lane] = 0;
}

void Recorder::take(Core& core, const events::Event& event) {
  if (const auto* caller = std::get_if<events::LaunchSite>(&event)) {
    core.callers.push_back(caller->site);
  } else if (const auto* call = std::get_if<events::Call>(&event)) {
    core.stack = stack_of(core, call->site, call->name.data());
    ++core.calls;
    core.step = 0;
    add(core, {Kind::Other});
  } else if (const auto* step = std::get_if<events::Step>(&event)) {
    add(core, {Kind::Work, lane_of(step->pipe)}).nanoseconds = rough_time_of(*step);
    core.step = core.last_work[lane_of(step->pipe)] = core.size();
  } else if (const auto* access = std::get_if<events::Access>(&event); access != nullptr && core.step != 0) {
    const bool is_aside = access->role == events::Role::Overrun || access->role == events::Role::Borrowed;
    if (!is_aside) {
      add_access(core, core.step, access->space, access->buffer,
                 {access->offset, access->run_bytes, access->runs, access->pitch}, access->use, core.calls);
    }
  } else if (const auto* plain = std::get_if<events::ScalarAccess>(&event)) {
    add_scalar_access(core, *plain);
  } else if (const auto* flag = std::get_if<events::Flag>(&event)) {
    add(core, {flag->is_set ? Kind::Set : Kind::Wait, lane_of(flag->source), lane_of(flag->destination), flag->id},
        flag->origin);
  } else if (const auto* barrier = std::get_if<events::Barrier>(&event)) {
    add(core, check::is_one_pipe(barrier->pipe) ? Sync{Kind::Barrier, lane_of(barrier->pipe)} : Sync{Kind::FullBarrier},
        barrier->origin);
  } else if (const auto* fence = std::get_if<events::Fence>(&event); fence != nullptr && fence->orders_ub) {
    add(core, {Kind::UbFence});
  } else if (const auto* signal = std::get_if<events::Signal>(&event)) {
    if (signal->op == events::SignalOp::Set || signal->op == events::SignalOp::Add)
      add_release(core, kScalar, core.last_shared);
  } else if (const auto* message = std::get_if<events::Message>(&event)) {
    const Lane lane = check::lane_or_scalar(message->pipe);
    message->is_send ? add_release(core, lane, core.last_shared) : void(add(core, {Kind::Work, lane}));
    if (!message->is_send && lane != kScalar) core.last_receipt[lane] = core.size();
  } else if (const auto* dma = std::get_if<events::Dma>(&event)) {
    core.step = 0;
    if (dma->phase == events::DmaPhase::Posted) add_release(core, kScalar, core.last_shared);
  } else if (std::holds_alternative<events::CacheClean>(event) && core.has_stored) {
    add_release(core, kScalar, core.last_shared);
  } else if (std::holds_alternative<events::ClockRead>(event)) {
    add(core, {Kind::Work}).owes = core.last_work;
  } else if (std::holds_alternative<events::ResultRead>(event)) {
    add(core, {Kind::Work}).needs[check::kVector] = core.last_work[check::kVector];
  }
}

void Recorder::add_scalar_access(Core& core, const events::ScalarAccess& access) {
  const std::uint32_t own_stack = core.stack;
  const auto known = core.scalar_stacks.find(access.site);
  const bool is_of_call = core.calls > 0 && traces_.stacks[own_stack].sites.front() == access.site;
  if (!is_of_call) {
    core.stack = known != core.scalar_stacks.end() && core.callers.empty()
                     ? known->second
                     : core.scalar_stacks[access.site] =
                           stack_of(core, access.site, access.use == Use::Read ? "scalar load" : "scalar store");
  }
  core.callers.clear();
  const std::vector<Item>& items = core.trace.items;
  if (items.empty() || items.back().stack != core.stack || items.back().kind != Kind::Work ||
      items.back().lane != kScalar)
    add(core, {Kind::Work});
  add_access(core, core.size(), access.space, access.buffer, {access.offset, access.bytes}, access.use, 0);
  if (access.space == Space::Global && access.use != Use::Read) {
    core.has_stored = true;
    core.trace.items.back().release = Release::Signal;
    core.trace.items.back().owes = core.last_shared;
  }
  core.stack = own_stack;
}

void Recorder::add_access(Core& core, Index index, Space space, std::uint32_t buffer, const check::Extent& extent,
                          Use use, std::uint32_t call) {
  Item& item = core.trace.items[index - 1];
  const bool is_global = space == Space::Global;
  const Lane lane = item.lane == kScalar && !is_global && use != Use::Read ? check::kScalarToUb : item.lane;
  const Dependences::Access access{{lane, extent, use}, index, call};
  if (is_global) {
    core.global[buffer].add(access, core.is_on_a5, item.needs);
    for (const Index needed : item.needs) core.digest = events::key_of(core.digest, needed);
  } else if (buffer == 0) {
    core.tile_accesses.push_back({access, space});
    core.digest = events::key_of(core.digest, extent.span().begin, extent.span().end, extent.runs());
  }
  if (is_global && use != Use::Read && lane != kScalar) {
    item.release = Release::IfPolled;
    item.owes = core.last_shared;
    if (item.owes[lane] == index) item.owes[lane] = 0;
    widen(stored_[item.stack], buffer, extent.span());
  }
  if (!is_global && !core.shares_buffers) return;
  for (int other = 0; other < check::kLanes; ++other) {
    if (other != lane) item.needs[other] = std::max(item.needs[other], core.last_receipt[other]);
  }
  if (lane != kScalar) core.last_shared[lane] = index;
}

void Recorder::keep(Core core) {
  if (!digests_.insert(core.digest).second) return spare_.push_back(std::move(core));
  items_kept_ += core.size();
  traces_.is_whole &= core.trace.is_whole && items_kept_ <= kMostItemsInAll;
  if (items_kept_ > kMostItemsInAll) return;
  std::array<Dependences, static_cast<int>(Space::Global)> buffers;
  for (const auto& [access, space] : core.tile_accesses)
    buffers[static_cast<int>(space)].add(access, core.is_on_a5, core.trace.items[access.item - 1].needs);
  traces_.cores.push_back(std::move(core.trace));
}

Traces Recorder::finish() {
  for (auto& [actor, core] : std::exchange(cores_, {})) {
    core.trace.is_whole = false;
    keep(std::move(core));
  }
  std::vector<bool> is_polled(traces_.stacks.size());
  for (const auto& [stack, hulls] : stored_) {
    is_polled[stack] = std::ranges::any_of(hulls, [this](const auto& hull) {
      const auto polled = polled_.find(hull.first);
      return polled != polled_.end() && check::Extent(polled->second).overlap(check::Extent(hull.second));
    });
  }
  for (Trace& trace : traces_.cores) {
    for (Item& item : trace.items) {
      if (item.release != Release::IfPolled) continue;
      item.release = is_polled[item.stack] ? Release::Signal : Release::None;
      if (!is_polled[item.stack]) item.owes = {};
    }
  }
  return std::move(traces_);
}

}  // namespace tilepod::ordering
