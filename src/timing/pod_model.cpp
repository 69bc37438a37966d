#include "timing/pod_model.hpp"

#include <algorithm>
#include <bit>

namespace tilepod::timing {
namespace {

using events::ActorId;
using Grant = events::TurnBoard::Grant;

/// Turns this close together are granted in one round, although one of them might lead to another in between. A read
/// that so sees a write too early still waits until that is visible.
constexpr double kRoundNanoseconds = 500;
constexpr std::size_t kMostOpsKept = 1 << 24;

std::uint64_t key_of(ActorId actor) { return std::bit_cast<std::uint64_t>(actor); }

/// Passing the turn to another process is dear, and a signal takes most of a round to get there anyway.
void group_by_process(std::span<Grant> round) {
  for (auto rest = round.begin(); rest != round.end();) {
    const int slot = rest->slot;
    rest = std::stable_partition(rest, round.end(), [slot](const Grant& grant) { return grant.slot == slot; });
  }
}

}  // namespace

PodModel::PodModel(const Target& target, std::function<void(const LaunchPtr&)> on_end)
    : chip_(target.chip), on_end_(std::move(on_end)) {
  if (target.system) names_.catalogue().system = *target.system;
}

void PodModel::receive(ActorId actor, std::span<const events::Event> batch) {
  if (is_core(actor.kind)) return receive_from_core(actor, batch);
  for (const events::Event& event : batch) receive_from_host(actor, event);
}

void PodModel::receive_from_core(ActorId actor, std::span<const events::Event> batch) {
  const auto found = cores_.find(key_of(actor));
  RunningCore* core = found != cores_.end() ? found->second : nullptr;
  for (const events::Event& event : batch) {
    const auto* block = std::get_if<events::Block>(&event);
    if (block != nullptr && block->is_start) core = &begin_block(actor, *block);
    if (core == nullptr) continue;
    block != nullptr && !block->is_start ? core->translator.end_block() : core->translator.take(event);
  }
  if (core != nullptr) engine_->wake(*core->timed);
}

PodModel::RunningCore& PodModel::begin_block(ActorId actor, const events::Block& block) {
  RunningLaunch& running = launches_.at(block.stream);
  Launch& launch = *running.launch;
  launch.blocks = std::max<std::int64_t>(launch.blocks, block.index + 1);
  if (!running.cores.contains(actor)) {
    CoreTrack& track = launch.tracks[actor];
    track.device = launch.device;
    track.order = key_of(actor);
    track.launch = &launch;
    track.core = actor;
    running.cores.emplace(actor, RunningCore{{names_, track, running.stack}, engine_->make_core(track)});
  }
  RunningCore& core = running.cores.at(actor);
  core.translator.begin_block(std::max(launch.start + launch.start_time, cores_free_[key_of(actor)]));
  return *(cores_[key_of(actor)] = &core);
}

void PodModel::receive_from_host(ActorId actor, const events::Event& event) {
  if (const auto* text = std::get_if<events::Text>(&event)) {
    texts_[actor] += text->view();
  } else if (const auto* from = std::get_if<events::LaunchSite>(&event)) {
    if (!from->is_in_script) launch_sites_[actor].push_back(from->site);
  } else if (const auto* launch = std::get_if<events::Launch>(&event)) {
    begin_launch(actor, *launch);
  } else if (const auto* allocation = std::get_if<events::Allocation>(&event)) {
    if (allocation->kind == fabric::BufferKind::PinnedHost) return;
    if (allocation->is_release) return freed_buffers_.push_back(names_.buffer(allocation->buffer));
    const int device = Names::device_of(actor.rank, allocation->device);
    names_.add_buffer(allocation->buffer, device, hosts_.site_of_call(actor));
    names_.catalogue().ranks[device] = allocation->rank;
  } else if (const auto* end = std::get_if<events::ActorEnd>(&event)) {
    texts_.erase(end->actor);
    hosts_.forget(end->actor);
  } else if (const auto* start = std::get_if<events::ProcessStart>(&event)) {
    if (std::exchange(program_, start->program) == start->program) return;
    for (auto& [stream, running] : launches_) abandoned_.push_back(std::move(running));
    launches_.clear();
    cores_.clear();
    hosts_.restart();
  } else {
    const auto* task = std::get_if<events::Task>(&event);
    if (task != nullptr && task->phase == events::TaskPhase::Finished) end_launch(actor);
    hosts_.take(*speeds_, actor, event);
  }
}

void PodModel::begin_launch(ActorId stream, const events::Launch& facts) {
  if (!engine_) {
    if (chip_ == nullptr && facts.is_on_a5) chip_ = &chip::chip_named("950");
    speeds_ = &chip().speeds;
    if (names_.catalogue().system.tiers.empty()) names_.catalogue().system = chip::system_of(chip());
    engine_.emplace(chip(), names_.catalogue(), &journal_);
  }
  const auto launch = std::make_shared<Launch>();
  launch->name = std::exchange(texts_[stream], {});
  if (constexpr std::string_view kOwn = "tilepod::ops::internal::"; launch->name.starts_with(kOwn))
    launch->name.erase(0, kOwn.size());
  std::vector<std::uint64_t>& namesakes = identities_[launch->name];
  const auto number = std::ranges::find(namesakes, facts.identity) - namesakes.begin();
  if (number == std::ssize(namesakes)) namesakes.push_back(facts.identity);
  if (number > 0) launch->name += "#" + std::to_string(number + 1);
  launch->rank = facts.rank;
  launch->device = Names::device_of(stream.rank, stream.device);
  launch->stream = static_cast<int>(stream.index);
  launch->number = launches_on_device_[launch->device]++;
  launch->site = hosts_.running_task(stream).site;
  launch->first_site = first_sites_.try_emplace({launch->name, launch->device}, launch->site).first->second;
  names_.catalogue().ranks[launch->device] = facts.rank;
  launch->ai_cores = facts.ai_cores;
  launch->is_mixed = facts.is_mixed;
  launch->start_time = start_time(*speeds_, facts.ai_cores, facts.is_mixed);
  launch->is_automatic = facts.places_tiles;
  launch->end.at = launch->start = hosts_.clock_of(stream);
  launch->first_cause = journal_.next_cause();
  launches_[stream].launch = launch;
  if (auto sites = launch_sites_.extract(stream)) {
    launches_[stream].stack = std::make_shared<std::vector<std::uint64_t>>(std::move(sites.mapped()));
    names_.note_launch(launch->site, launches_[stream].stack);
  }
  journal_.note_start(*launch);
}

void PodModel::end_launch(ActorId stream) {
  const auto running = launches_.find(stream);
  if (running == launches_.end()) return;
  const LaunchPtr launch = running->second.launch;
  for (auto& [actor, core] : running->second.cores) {
    launch->end.raise_to(core.timed->clock());
    if (const auto listed = cores_.find(key_of(actor)); listed != cores_.end() && listed->second == &core)
      cores_.erase(listed);
  }
  hosts_.hold_stream(stream, launch->end.at);
  journal_.note_end(*launch);
  launches_.erase(running);
  std::uint64_t oldest = journal_.next_cause();
  for (const auto& [other, still_running] : launches_) oldest = std::min(oldest, still_running.launch->first_cause);
  journal_.forget_causes_before(oldest);
  on_end_(launch);
}

void PodModel::note_drained(Engine::Core& core) {
  auto& track = static_cast<CoreTrack&>(core.track());
  cores_free_[track.order] = core.clock().at;
  if (track.ops.entries.size() * track.launch->tracks.size() > kMostOpsKept) track.launch->is_whole = false;
  if (!track.launch->is_whole) core.forget_ops();
}

std::size_t PodModel::choose(std::span<Grant> requests) {
  hosts_.note_idle();
  for (const Hosts::Written& written : hosts_.take_written()) {
    if (engine_) engine_->memory().forget(written.buffer, written.offset, written.bytes);
  }
  for (const std::uint32_t buffer : std::exchange(freed_buffers_, {})) {
    if (engine_) engine_->memory().drop(buffer);
  }

  // A core's turn is due only when the engine has caught up with all that it has reported.
  struct Due {
    double at;
    Grant request;

    bool operator<(const Due& other) const {
      return std::tie(other.at, other.request.actor) < std::tie(at, request.actor);
    }
  };
  std::priority_queue<Due> due;
  std::vector<CoreTrack*> behind;
  for (const Grant& request : requests) {
    if (!is_core(request.actor.kind)) {
      due.push({hosts_.turn_of(request.actor), request});
    } else if (Engine::Core& core = *cores_.at(key_of(request.actor))->timed; core.is_drained()) {
      due.push({core.clock().at, request});
    } else {
      behind.emplace_back(&static_cast<CoreTrack&>(core.track()))->request = request;
    }
  }

  std::size_t granted = 0;
  for (double horizon = kNever;;) {
    const double next_turn = due.empty() ? kNever : due.top().at;
    const double limit = std::min(next_turn, horizon);
    if (engine_ && engine_->next_time() < kNever && engine_->next_time() <= limit) {
      Engine::Core& core = engine_->advance(limit);
      if (!core.is_drained()) continue;
      note_drained(core);
      if (const auto& request = static_cast<CoreTrack&>(core.track()).request) due.push({core.clock().at, *request});
    } else if (!due.empty() && next_turn <= horizon) {
      Grant& grant = requests[granted++] = due.top().request;
      grant.nanoseconds = static_cast<std::int64_t>(next_turn);
      due.pop();
      now_ = std::max({now_, next_turn, engine_ ? engine_->now() : 0});
      horizon = std::min(horizon, now_ + kRoundNanoseconds);
    } else {
      for (CoreTrack* track : behind) track->request.reset();
      group_by_process(requests.first(granted));
      return granted;
    }
  }
}

}  // namespace tilepod::timing
