#include "timing/launch_journal.hpp"

namespace tilepod::timing {
namespace {

constexpr std::size_t kMostCauses = 1 << 25;
constexpr std::size_t kMostArrows = 100'000;
constexpr std::size_t kMostSpansInTrack = 1 << 16;
/// Work on one pipe with shorter gaps than this is shown as one span.
constexpr double kShortestGap = 300;

void add_span(CoreTrack& track, int lane, std::uint32_t site, double start, double end) {
  std::size_t& last = track.last_spans[lane];
  if (last != 0 && (start - track.spans[last - 1].end < kShortestGap || track.spans.size() >= kMostSpansInTrack)) {
    track.spans[last - 1].end = std::max(track.spans[last - 1].end, end);
    track.spans[last - 1].busy += end - start;
    return;
  }
  track.spans.push_back({start, end, end - start, site, lane});
  last = track.spans.size();
}

report::Mark mark_of(const CoreTrack& track, double at) {
  return {track.launch->rank, track.core.kind == events::ActorKind::Cube, static_cast<int>(track.core.index), at};
}

}  // namespace

std::uint64_t LaunchJournal::note_work(Track& track, const Op& op, Lane lane, const Moment& start, double end) {
  if (end > start.at) add_span(static_cast<CoreTrack&>(track), lane, op.site, start.at, end);
  const std::uint64_t cause = next_cause();
  causes_.push_back(
      {start.at, op.site, start.cause >= first_cause_ ? static_cast<std::uint32_t>(cause - start.cause) : 0});
  if (causes_.size() > kMostCauses) forget_causes_before(first_cause_ + 1);
  return cause;
}

void LaunchJournal::note_transfer(Track& track, const Op& op, const MemorySystem::Transfer& transfer) {
  auto& own = static_cast<CoreTrack&>(track);
  Launch& launch = *own.launch;
  auto& wait = own.last_wait;
  if (wait.ready_meanwhile > 0) launch.blocked_while_ready[wait.site] += std::exchange(wait.ready_meanwhile, 0);
  wait.is_followed_by_work = true;
  if (!catalogue_.is_remote(op, track.device)) {
    launch.hbm_time += transfer.hbm_time;
    return;
  }
  const auto add_to = [&](Launch::LinkUse& link, bool is_own) {
    link = {link.time + transfer.link_time, link.bytes + static_cast<double>(op.bytes()), link.is_own || is_own};
  };
  const int peer = catalogue_.buffer_devices[op.buffer];
  add_to(launch.links[{peer, op.reads()}], true);
  if (const auto twin = running_.find({peer, launch.site}); twin != running_.end())
    add_to(twin->second->links[{launch.device, !op.reads()}], false);
  launch.remote_bytes += static_cast<double>(op.bytes());
}

void LaunchJournal::note_write(Track& track, const Op& op, double at, double falsely_shared) {
  auto& own = static_cast<CoreTrack&>(track);
  if (falsely_shared > 0) own.launch->falsely_shared[op.site] += falsely_shared;
  if (arrows_.size() == kMostArrows) return;
  if (writes_.size() <= op.post) writes_.resize(catalogue_.earlier_posts.size());
  writes_[op.post] = mark_of(own, at);
}

void LaunchJournal::note_wait(Track& track, const Op& op, double needed, double posted) {
  auto& own = static_cast<CoreTrack&>(track);
  auto& wait = own.last_wait;
  const bool was_written = op.post < writes_.size() && writes_[op.post].at > own.launch->start;
  if (was_written && arrows_.size() < kMostArrows && (posted > needed || op.has(kIsWait))) {
    arrows_.push_back({writes_[op.post], mark_of(own, std::max(needed, posted))});
  }
  if (posted > needed) {
    add_span(own, report::kWaitLane, op.site, needed, posted);
    wait = {op.has(kIsWait) ? needed : posted, posted, op.site};
  } else if (op.has(kIsWait) && wait.is_followed_by_work && posted < wait.end) {
    wait.ready_meanwhile = wait.end - std::max(posted, wait.start);
    wait.end = std::max(posted, wait.start);  // no stretch counts twice
  }
}

void LaunchJournal::forget_causes_before(std::uint64_t cause) {
  for (; first_cause_ < cause; ++first_cause_) causes_.pop_front();
}

void LaunchJournal::find_critical_path(Launch& launch) const {
  double until = launch.end.at;
  for (std::uint64_t number = launch.end.cause; number >= std::max(first_cause_, launch.first_cause);) {
    const Cause& cause = causes_[number - first_cause_];
    const double start = std::clamp(cause.start, launch.start, until);
    if (until > start) launch.critical_path[cause.site] += until - start;
    until = start;
    if (cause.steps_back == 0) break;
    number -= cause.steps_back;
  }
  launch.critical_path[launch.site] += until - launch.start;
}

}  // namespace tilepod::timing
