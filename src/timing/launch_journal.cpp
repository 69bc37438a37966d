#include "timing/launch_journal.hpp"

namespace tilepod::timing {
namespace {

constexpr std::size_t kMostCauses = 1 << 25;
constexpr std::size_t kMostArrowsInLaunch = 20'000;
constexpr std::size_t kMostSpansInTrack = 1 << 15;

void add_span(CoreTrack& track, const report::Span& span) {
  std::size_t& last = track.last_spans[span.lane];
  if (last != 0 && span.end - track.spans[last - 1].start <= track.resolution)
    return track.spans[last - 1].take_in(span);
  track.spans.push_back(span);
  last = track.spans.size();
  if (last < kMostSpansInTrack) return;
  track.resolution = std::max(2 * track.resolution, 16 * (span.end - track.spans.front().start) / kMostSpansInTrack);
  track.last_spans = {};
  for (const report::Span& earlier : std::exchange(track.spans, {})) add_span(track, earlier);
}

report::Mark mark_of(const CoreTrack& track, double at) {
  return {track.launch->rank, track.is_cube(), static_cast<int>(track.core.index), at};
}

report::LineCost& line_of(CoreTrack& track, const Op& op) {
  std::vector<report::LineCost>& lines = track.launch->lines;
  if (lines.size() <= op.site) [[unlikely]]
    lines.resize(op.site + 1);
  lines[op.site].is_on_cube = track.is_cube();
  return lines[op.site];
}

}  // namespace

std::uint64_t LaunchJournal::note_work(Track& track, const Op& op, Lane lane, const Moment& start, double end) {
  auto& own = static_cast<CoreTrack&>(track);
  report::LineCost& line = line_of(own, op);
  line.busy += end - start.at;
  ++line.count;
  const auto amount = static_cast<double>(op.amount);
  if (op.kind == OpKind::Move) line.bytes += amount;
  if (op.kind == OpKind::Multiply) own.launch->multiply_adds += amount, own.multiplies = true;
  if (op.kind == OpKind::Compute && op.cost() < Cost::Sorting) own.launch->vector_repeats += amount;
  if (keeps_timelines && end > start.at)
    add_span(own, {start.at, end, static_cast<float>(end - start.at), op.site, lane});
  return note_cause(op, start);
}

std::uint64_t LaunchJournal::note_cause(const Op& op, const Moment& start) {
  const std::uint64_t cause = next_cause_++;
  if (cause - first_cause_ == kMostCauses) [[unlikely]]
    forget_causes_before(first_cause_ + 1);
  causes_.push_back(
      {start.at, op.site, start.cause >= first_cause_ ? static_cast<std::uint32_t>(cause - start.cause) : 0});
  return cause;
}

void LaunchJournal::note_route(Launch& launch, const Op& op, const Route& route) const {
  if (!catalogue_.system.tiers[route.tier].is_rdma_only || op.has(kByRdma)) return;
  const Route*& example = launch.unreachable[op.site];
  if (example == nullptr || ByDevices{}(&route, example)) example = &route;
}

void LaunchJournal::note_transfer(Track& track, const Op& op, const MemorySystem::Transfer& transfer) {
  auto& own = static_cast<CoreTrack&>(track);
  Launch& launch = *own.launch;
  const auto bytes = static_cast<double>(op.bytes());
  own.traffic.push_back(transfer.traffic);
  line_of(own, op).bytes += bytes;
  launch.moved_bytes += bytes;
  auto& wait = own.last_wait;
  if (wait.ready_meanwhile > 0) launch.blocked_while_ready[wait.site] += std::exchange(wait.ready_meanwhile, 0);
  wait.is_followed_by_work = true;
  if (transfer.route == nullptr) {
    launch.hbm_time += transfer.hbm_time;
    return;
  }
  const RouteUse use{op.reads() ? bytes : 0, op.reads() ? 0 : bytes};
  launch.routes[transfer.route] += use;
  if (const auto twin = running_.find({catalogue_.buffer_devices[op.buffer], launch.site}); twin != running_.end())
    twin->second->peers_routes[transfer.route] += use;
  launch.remote_bytes += bytes;
  note_route(launch, op, *transfer.route);
}

void LaunchJournal::note_word(Track& track, const Op& op, const MemorySystem::WordAccess& access) {
  Launch& launch = *static_cast<CoreTrack&>(track).launch;
  if (op.kind != OpKind::Read || op.post != 0) launch.word_time += access.duration;
  if (access.falsely_shared > 0) launch.falsely_shared[op.site] += access.falsely_shared;
  if (access.route == nullptr) return;
  launch.signals_peers = true;
  note_route(launch, op, *access.route);
}

void LaunchJournal::note_post(Track& track, const Op& op, double at) {
  if (!keeps_timelines) return;
  if (posts_.size() <= op.post) posts_.resize(catalogue_.earlier_posts.size());
  posts_[op.post] = mark_of(static_cast<CoreTrack&>(track), at);
}

void LaunchJournal::note_wait(Track& track, const Op& op, double needed, double posted) {
  auto& own = static_cast<CoreTrack&>(track);
  auto& wait = own.last_wait;
  std::vector<report::Arrow>& arrows = own.launch->arrows;
  const bool was_posted = op.post < posts_.size() && posts_[op.post].at > own.launch->start;
  if (was_posted && arrows.size() < kMostArrowsInLaunch && (posted > needed || op.has(kIsWait)))
    arrows.push_back({posts_[op.post], mark_of(own, std::max(needed, posted))});
  if (posted > needed) {
    note_stall(track, op, posted - needed);
    if (keeps_timelines)
      add_span(own, {needed, posted, static_cast<float>(posted - needed), op.site, report::kWaitLane});
    wait = {op.has(kIsWait) ? needed : posted, posted, op.site};
  } else if (op.has(kIsWait) && wait.is_followed_by_work && posted < wait.end) {
    wait.ready_meanwhile = wait.end - std::max(posted, wait.start);
    wait.end = std::max(posted, wait.start);  // no stretch counts twice
  }
}

void LaunchJournal::note_stall(Track& track, const Op& op, double duration) {
  line_of(static_cast<CoreTrack&>(track), op).stalled += duration;
}

void LaunchJournal::forget_causes_before(std::uint64_t cause) {
  if (cause <= first_cause_) return;
  causes_.erase(causes_.begin(), causes_.begin() + static_cast<std::ptrdiff_t>(cause - first_cause_));
  first_cause_ = cause;
}

void LaunchJournal::note_end(Launch& launch) {
  running_.erase({launch.device, launch.site});
  find_critical_path(launch);
  launch.find_busiest_link();
}

void LaunchJournal::find_critical_path(Launch& launch) const {
  const double first_instruction = std::min(launch.start + launch.start_time, launch.end.at);
  double until = launch.end.at;
  std::uint32_t earliest_site = launch.site;
  for (std::uint64_t number = launch.end.cause; number >= std::max(first_cause_, launch.first_cause);) {
    const Cause& cause = causes_[number - first_cause_];
    const double start = std::clamp(cause.start, first_instruction, until);
    if (until > start) launch.critical_path[earliest_site = cause.site] += until - start;
    until = start;
    if (cause.steps_back == 0) break;
    number -= cause.steps_back;
  }
  // A short gap is the scalar work that leads to the first instruction, and a long one a wait for a free core.
  const bool is_short = until - first_instruction < launch.start_time;
  launch.critical_path[is_short ? earliest_site : launch.site] += until - first_instruction;
  launch.critical_path[launch.site] += first_instruction - launch.start;
}

}  // namespace tilepod::timing
