#include "check/checker.hpp"

#include <fmt/core.h>

#include "check/cures.hpp"
#include "check/stopped_job.hpp"
#include "events/mix.hpp"

namespace tilepod::check {
namespace {

using events::ActorId;
using events::ActorKind;
using events::Event;
using events::TaskPhase;

/// For each stream. A wait for an older task counts as one for the oldest that is kept.
constexpr std::size_t kFinishedTasksKept = 128;

int device_of(ActorId actor) { return actor.rank << 8 | actor.device; }
/// A key of the SlotPool. Cores use their device, hosts -1, and the streams of each rank a lower number.
int stream_pool_of(ActorId stream) { return -2 - stream.rank; }

}  // namespace

void Checker::receive(ActorId actor, std::span<const Event> batch) {
  CoreChecker* core = nullptr;
  for (const Event& event : batch) {
    if (std::holds_alternative<events::Turn>(event)) {
      begin_waits();
      continue;
    }
    const bool is_common = std::holds_alternative<events::Block>(event) ||
                           std::holds_alternative<events::Text>(event) ||
                           std::holds_alternative<events::Problem>(event);
    if (!is_core(actor.kind) || is_common) {
      if (core != nullptr) std::exchange(core, nullptr)->settle();
      handle(actor, event);
      continue;
    }
    if (core == nullptr) core = &program_->cores.at(actor);
    core->handle(event);
    if (const auto* signal = std::get_if<events::Signal>(&event);
        signal != nullptr && signal->op == events::SignalOp::Awaited)
      program_->new_waiters.push_back(actor);
  }
  if (core != nullptr) core->settle();
}

std::vector<report::Finding> Checker::take_findings() {
  program_->world.report_unread_garbage();
  return findings_.take_all();
}

const Leaks& Checker::leaks() {
  end_program();
  return leaks_;
}

void Checker::begin_waits() {
  for (const ActorId waiter : program_->new_waiters) {
    if (const auto core = program_->cores.find(waiter); core != program_->cores.end())
      core->second.begin_wait(program_->order_at_last_turn);
  }
  program_->new_waiters.clear();
  program_->order_at_last_turn = program_->world.conflicts.next_order();
}

void Checker::end_program() {
  program_->world.report_unread_garbage();
  for (const auto& [id, allocation] : program_->world.allocations()) leaks_.add_if_leaked(allocation, findings_);
  program_ = std::make_unique<Program>(findings_);
}

void Checker::handle(ActorId actor, const Event& event) {
  if (const auto* text = std::get_if<events::Text>(&event)) {
    texts_[actor] += text->view();
  } else if (const auto* problem = std::get_if<events::Problem>(&event)) {
    report(actor, *problem);
  } else if (const auto* block = std::get_if<events::Block>(&event)) {
    start_or_end(actor, *block);
  } else if (const auto* start = std::get_if<events::ProcessStart>(&event)) {
    if (std::exchange(program_number_, start->program) != start->program) end_program();
  } else if (const auto* named = std::get_if<events::ProcessRank>(&event)) {
    Process& process = program_->processes[actor.rank];
    process.rank = named->rank;
    for (const std::weak_ptr<Identity>& actor_of_process : process.actors) {
      if (const auto who = actor_of_process.lock()) who->rank = named->rank;
    }
  } else if (const auto* abandonment = std::get_if<events::Abandonment>(&event)) {
    findings_.mute(abandonment->begins);
  } else if (const auto* end = std::get_if<events::ActorEnd>(&event)) {
    forget(end->actor);
  } else if (actor.kind == ActorKind::Host) {
    handle_on_host(host_of(actor), event);
  } else {
    handle_on_stream(actor, event);
  }
}

std::shared_ptr<const Identity> Checker::identify(ActorId actor, std::string name) {
  Process& process = program_->processes[actor.rank];
  auto who = std::make_shared<Identity>(Identity{process.rank, -1, std::move(name), actor.kind});
  who->stream = actor.kind == ActorKind::Stream ? actor.index : 0;
  if (process.actors.size() == process.actors.capacity()) {
    std::erase_if(process.actors, [](const std::weak_ptr<Identity>& old) { return old.expired(); });
    process.actors.reserve(2 * process.actors.size());  // so that a sweep is rare
  }
  process.actors.push_back(who);
  return who;
}

Checker::Host& Checker::host_of(ActorId actor) {
  if (const auto found = program_->hosts.find(actor.rank); found != program_->hosts.end()) return found->second;
  const auto who = identify({actor.rank, 0, ActorKind::Host, 0}, "host");
  return program_->hosts.emplace(actor.rank, Host{{program_->world.slots.take(-1, nullptr), who, nullptr}})
      .first->second;
}

Checker::Stream& Checker::stream_of(ActorId actor) {
  if (const auto found = program_->streams.find(actor); found != program_->streams.end()) return found->second;
  const auto who = identify(actor, fmt::format("stream {}", actor.index));
  const Past known = host_of(actor).timeline.past_of(kScalar);  // its first task comes after that
  return program_->streams
      .emplace(actor, Stream{{program_->world.slots.take(stream_pool_of(actor), &known), who, nullptr}})
      .first->second;
}

void Checker::forget(ActorId actor) {
  texts_.erase(actor);
  const auto stream = program_->streams.extract(actor);
  if (stream.empty() || stream.mapped().finished.empty()) return;
  const Stamp end = stream.mapped().finished.rbegin()->second.stamp;
  program_->world.slots.give_back(stream_pool_of(actor), {end.slot, end.time});
}

Timeline& Checker::timeline_of(ActorId actor) {
  if (const auto core = program_->cores.find(actor); core != program_->cores.end()) return core->second.timeline();
  return actor.kind == ActorKind::Stream ? stream_of(actor).timeline : host_of(actor).timeline;
}

void Checker::handle_on_host(Host& host, const Event& event) {
  bool may_poll = false;
  if (const auto* call = std::get_if<events::Call>(&event)) {
    host.timeline.begin_call(*call);
  } else if (const auto* allocation = std::get_if<events::Allocation>(&event)) {
    program_->world.allocate(*allocation, host.timeline);
  } else if (const auto* part = std::get_if<events::WindowPart>(&event)) {
    program_->world.carve(*part, host.timeline);
  } else if (const auto* task = std::get_if<events::Task>(&event);
             task != nullptr && task->phase == TaskPhase::Queued) {
    stream_of(task->stream).queued.push_back(host.timeline.act(kScalar));
  } else if (const auto* access = std::get_if<events::Access>(&event); access != nullptr && access->use == Use::Read) {
    may_poll = access->run_bytes * access->runs <= kLineBytes && access->role != events::Role::ByPointer;
    const std::uint64_t site = host.timeline.call().site;
    const std::uint64_t read = events::key_of(site, access->buffer, access->offset);
    if (may_poll && std::exchange(host.last_small_read, read) == read) findings_.note_poll_site(site);
  }
  if (std::holds_alternative<events::Task>(event)) host.last_small_read = 0;
  handle_shared(host.timeline, event, may_poll);
}

void Checker::handle_on_stream(ActorId actor, const Event& event) {
  Stream& stream = stream_of(actor);
  const auto* task = std::get_if<events::Task>(&event);
  if (const auto* from = std::get_if<events::LaunchSite>(&event)) {
    stream.next_launch_sites.push_back(*from);
  } else if (const auto* launch = std::get_if<events::Launch>(&event)) {
    ++launches_;
    stream.launch_sites =
        std::make_shared<std::vector<events::LaunchSite>>(std::exchange(stream.next_launch_sites, {}));
    stream.launch = *launch;
    stream.idle_wait_of_last_kernel = std::exchange(stream.idle_wait, nullptr);
    stream.kernel = std::exchange(texts_[actor], {});
    if (launch->lacks_hooks) unhooked_kernels_.insert(stream.kernel);
    stream.kernel_start = stream.timeline.release().past;
  } else if (const auto* release = std::get_if<events::Allocation>(&event)) {
    program_->world.allocate(*release, stream.timeline);
  } else if (task != nullptr && task->phase == TaskPhase::Started && !stream.queued.empty()) {
    stream.timeline.acquire(*stream.queued.front());
    stream.timeline.begin_call(stream.queued.front()->call);
    stream.queued.pop_front();
  } else if (task != nullptr && task->phase == TaskPhase::Finished) {
    stream.timeline.acquire(std::exchange(stream.blocks_ended, {}));
    stream.finished.emplace(task->number, stream.timeline.release());
    if (stream.finished.size() > kFinishedTasksKept) stream.finished.erase(stream.finished.begin());
  }
  handle_shared(stream.timeline, event, false);
}

/// What hosts and streams both do.
void Checker::handle_shared(Timeline& timeline, const Event& event, bool may_poll) {
  World& world = program_->world;
  if (const auto* message = std::get_if<events::Message>(&event)) {
    message->is_send ? world.mailbox.send(message->key, timeline.release())
                     : world.mailbox.receive(message->key, timeline);
  } else if (const auto* task = std::get_if<events::Task>(&event);
             task != nullptr && task->phase == TaskPhase::Awaited) {
    const auto& finished = stream_of(task->stream).finished;
    const auto release = finished.lower_bound(task->number);
    if (task->number > 0 && release != finished.end()) timeline.acquire(release->second);
  } else if (const auto* access = std::get_if<events::Access>(&event)) {
    access_from_outside(timeline, *access, may_poll);
  }
}

void Checker::access_from_outside(Timeline& timeline, const events::Access& access, bool may_poll) {
  World& world = program_->world;
  const auto source = program_->copy_sources.extract(timeline.slot());
  Allocation* allocation = world.find(access.buffer);
  if (allocation == nullptr) return;
  const auto extent_of = [](const events::Access& one) {
    return Extent(one.offset, one.run_bytes, one.runs, one.pitch);
  };
  const Extent extent = extent_of(access);
  const ActionPtr action = timeline.act(kScalar);
  if (Allocation* from = source ? world.find(source.mapped().buffer) : nullptr) {
    copy_within_device(*from, {action, extent_of(source.mapped()), Use::Read}, *allocation, extent, findings_);
  } else if (access.use != Use::Read) {
    allocation->contents.define(extent);
  } else if (access.role == events::Role::Copied) {
    program_->copy_sources[timeline.slot()] = access;
  } else {
    read_on_host(*allocation, {action, extent, access.use},
                 access.role == events::Role::Download ? Reader::Download : Reader::Operator, findings_);
  }
  world.conflicts.access(*allocation, extent, {action, access.use, Route::Direct, may_poll}, nullptr, access.fill());
  for (Record* write : may_poll ? Conflicts::writes_to(*allocation, extent) : std::vector<Record*>()) {
    timeline.acquire(*write->seen_in_part());
    write->vouch_for(extent.span(), timeline);
  }
}

void Checker::start_or_end(ActorId core, const events::Block& block) {
  Stream& stream = stream_of(block.stream);
  if (!block.is_start) {
    CoreChecker& ended = program_->cores.at(core);
    const ActionPtr& idle_wait = ended.timeline().idle_wait();
    if (idle_wait && idle_wait != stream.idle_wait_of_last_kernel) stream.idle_wait = idle_wait;
    ended.finish().past.add_to(stream.blocks_ended);
    program_->cores.erase(core);
    return;
  }
  std::string part;
  if (stream.launch.is_mixed)
    part = core.kind == ActorKind::Cube ? " (cube)" : fmt::format(" (vector {})", block.sub_block);
  const auto who =
      std::make_shared<Identity>(Identity{stream.launch.rank,
                                          block.index,
                                          fmt::format("block {}{} of {}", block.index, part, stream.kernel),
                                          core.kind,
                                          false,
                                          stream.launch.is_on_a5,
                                          {stream.launch.is_ascend_c, stream.launch.has_shmem},
                                          stream.launch_sites,
                                          block.stream.index});
  program_->cores.try_emplace(core, program_->world, device_of(core), who, stream.launch, block, stream.kernel_start)
      .first->second.timeline()
      .note_idle_wait(stream.idle_wait_of_last_kernel);
}

void Checker::report(ActorId actor, const events::Problem& problem) {
  const std::string text = std::exchange(texts_[actor], {});
  const bool is_fatal = problem.severity == events::Severity::Fatal;
  was_stopped_ = was_stopped_ || is_fatal;
  if (problem.kind == Fault::Deadlock) {
    begin_waits();
    std::vector<Stuck> stuck;
    for (auto& [id, core] : program_->cores) stuck.push_back({core.whereabouts(), core.unmet_signal()});
    for (auto& [rank, host] : program_->hosts) {
      const bool is_waiting = text.find(findings_.place_of(host.timeline.call().site) + ":") != std::string::npos;
      if (is_waiting) stuck.push_back({host.timeline.act(kScalar), {}});
    }
    return findings_.add_single({Fault::Deadlock}, word_deadlock(text, stuck, program_->world));
  }
  const auto core = program_->cores.find(actor);
  if (problem.kind == Fault::Overflow && core != program_->cores.end() && core->second.has_garbage_in_step()) return;
  Timeline& timeline = timeline_of(actor);
  const ActionPtr action = timeline.act_at(problem.call, lane_or_scalar(problem.pipe));
  findings_.add({problem.kind, problem.severity != events::Severity::Warning}, *action, nullptr, [&] {
    const std::size_t cure = text.size() - problem.cure_bytes;
    return Wording{text.substr(0, cure),
                   problem.cure_bytes > 0 ? text.substr(cure) : hint_for(problem.kind, action->who->spelling),
                   {{action, is_fatal ? "stops the job" : "is called"}},
                   {problem.kind == Fault::PipeHazard ? report::Remedy::Order : report::Remedy::None}};
  });
}

}  // namespace tilepod::check
