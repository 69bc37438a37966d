#include "timing/engine.hpp"

#include <cmath>

namespace tilepod::timing {
namespace {

bool needs_post(const Op& op) { return (op.kind == OpKind::Read || op.kind == OpKind::Receive) && op.post != 0; }

}  // namespace

Engine::Engine(const chip::Chip& chip, const Catalogue& catalogue, const Forms& forms, L2Contents l2)
    : speeds_(chip.speeds),
      cycle_(1000 / speeds_.clock),
      issue_time_(speeds_.instruction_issue * cycle_),
      catalogue_(catalogue),
      forms_(forms),
      l2_(l2),
      memory_(chip, catalogue) {
  post(0).state = Post::kMadeWithAllEarlier;
}

std::unique_ptr<Engine::Core> Engine::make_core(Track& track) {
  auto core = std::make_unique<Core>();
  core->source_ = core->track_ = &track;
  core->device_ = &memory_.device(track.device);
  return core;
}

std::unique_ptr<Engine::Core> Engine::make_core(Track& track, const Track& recorded, double start) {
  auto core = make_core(track);
  core->source_ = &recorded;
  core->start_ = start;
  return core;
}

void Engine::list(Core& core, double at) {
  core.is_listed_ = true;
  due_.push({at, core.track_->order, &core});
}

void Engine::wake(Core& core) {
  if (!core.is_listed_ && !core.is_drained()) list(core, core.scalar_.at);
}

Engine::Post& Engine::post(std::uint32_t number) {
  if (posts_.size() <= number) posts_.resize(catalogue_.earlier_posts.size());
  return posts_[number];
}

/// Returns 0 if the post and all before it are made, and it then holds the latest of their times.
[[gnu::noinline]] std::uint32_t Engine::first_pending(std::uint32_t number) {
  if (post(number).state == Post::kMadeWithAllEarlier) return 0;
  std::vector<std::uint32_t> chain;
  for (; post(number).state != Post::kMadeWithAllEarlier; number = catalogue_.earlier_posts[number]) {
    if (posts_[number].state == Post::kPending) return number;
    chain.push_back(number);
  }
  for (; !chain.empty(); chain.pop_back()) {
    posts_[chain.back()].visible.raise_to(posts_[number].visible);
    posts_[number = chain.back()].state = Post::kMadeWithAllEarlier;
  }
  return 0;
}

void Engine::make_post(std::uint32_t number, const Moment& visible) {
  post(number) = {visible, Post::kMade};
  const auto [first, last] = waiters_.equal_range(number);
  for (auto waiter = first; waiter != last; ++waiter) list(*waiter->second, waiter->second->scalar_.at);
  waiters_.erase(first, last);
}

void Engine::grant_post(std::uint32_t number) { make_post(number, {}); }

/// When the op would reach what cores share, or 0 if it stays within the core.
double Engine::shared_start(const Core& core, const Op& op) {
  switch (op.kind) {
    case OpKind::Load:
    case OpKind::Store:
      return std::max(core.scalar_.at, core.pipes_[op.lane].free.at);
    case OpKind::DmaCopy:
      return std::max(core.scalar_.at + speeds_.dma_start, core.pipes_[kDma].free.at);
    case OpKind::Write:
      return core.scalar_.at;
    default:
      return 0;
  }
}

/// Hundreds of cores take turns, each for a few ops, and this machine's cache cannot follow so many streams.
void Engine::prefetch(const Core& core) {
  constexpr std::size_t kLines = 4;
  constexpr std::size_t kLineBytes = 64;
  const OpList& ops = core.source_->ops;
  for (std::size_t line = 0; line < kLines; ++line)
    __builtin_prefetch(reinterpret_cast<const char*>(ops.entries.data() + core.next_) + line * kLineBytes);
  __builtin_prefetch(ops.places.data() + core.next_place_ + 1);
}

[[gnu::flatten]] Engine::Core& Engine::advance(double limit) {
  while (times_.size() < forms_.size()) times_.push_back(times_of(forms_[times_.size()]));
  Core& core = *due_.top().core;
  now_ = std::max(now_, due_.top().at);
  due_.pop();
  if (!due_.empty()) prefetch(*due_.top().core);
  for (const OpList& ops = core.source_->ops; core.next_ < ops.entries.size(); ++core.next_) {
    const OpList::Entry entry = ops.entries[core.next_];
    const Op& form = forms_[entry.form];
    if (!std::exchange(core.has_reached_op_, false)) do_scalar_work(core, form, entry.before);
    if (!form.has_place()) {
      execute_in_core(core, form, times_[entry.form]);
      continue;
    }
    const Op op = ops.places[core.next_place_].of(form);
    const std::uint32_t pending = needs_post(op) ? first_pending(op.post) : 0;
    const double start = shared_start(core, op);
    if (pending != 0 || start > std::max(now_, std::min(limit, next_time()))) {
      pending != 0 ? void(waiters_.emplace(pending, &core)) : list(core, start);
      core.has_reached_op_ = true;
      return core;
    }
    now_ = std::max(now_, start);
    ++core.next_place_;
    execute_at_place(core, op);
  }
  core.is_listed_ = false;
  return core;
}

void Engine::do_scalar_work(Core& core, const Op& op, ScalarWork work) {
  const double duration = (work.branches * speeds_.scalar_branch + work.accesses * speeds_.scalar_access) * cycle_;
  core.track_->least_busy[kScalar] += duration;
  if (op.kind == OpKind::Scalar) {
    core.scalar_ = note(core, op, kScalar, core.scalar_, duration);
  } else {
    core.scalar_.at += duration;
    core.track_->busy[kScalar] += duration;
    if (journal_ != nullptr && op.site != 0) note_issuing(core, op);
  }
}

/// Tells the journal now and then, so that a critical path through the scalar unit shows the lines that it issues.
void Engine::note_issuing(Core& core, const Op& op) {
  constexpr double kStretch = 200;
  Moment& since = core.issuing_since_;
  if (since.cause == core.scalar_.cause) {
    if (core.scalar_.at - since.at < kStretch) return;
    core.scalar_.cause = journal_->note_cause(op, since);
  }
  since.take(core.scalar_);
}

void Engine::spend_on_issue(Core& core) const {
  core.scalar_.at += issue_time_;
  core.track_->busy[kScalar] += issue_time_;
  core.track_->least_busy[kScalar] += issue_time_;
}

void Engine::execute_in_core(Core& core, const Op& op, const Times& times) {
  if (op.kind != OpKind::Clock && op.kind > OpKind::Scalar) core.idle_clock_reads_ = 0;
  switch (op.kind) {
    case OpKind::End:
      core.scalar_ = drained(core);
      core.scalar_.raise_to(core.pipes_[kDma].done);
      core.track_->active += core.scalar_.at - core.block_start_;
      return;
    case OpKind::Multiply:
    case OpKind::Compute:
    case OpKind::Move:
      return work(core, op, times);
    case OpKind::SetFlag:
    case OpKind::WaitFlag:
      return flag(core, op);
    case OpKind::Barrier:
      return barrier(core, op);
    case OpKind::CleanCache:
      core.scalar_ = note(core, op, kScalar, core.scalar_, speeds_.cache_clean);
      return;
    case OpKind::Clock:
      return read_clock(core);
    default:
      return;
  }
}

[[gnu::noinline]] void Engine::execute_at_place(Core& core, const Op& op) {
  core.idle_clock_reads_ = 0;
  switch (op.kind) {
    case OpKind::Begin:
      core.scalar_.raise_to({core.start_.value_or(op.amount)});
      core.block_start_ = core.scalar_.at;
      core.issuing_since_ = core.scalar_;
      return;
    case OpKind::Load:
    case OpKind::Store:
      return transfer(core, op);
    case OpKind::Read:
    case OpKind::FailedPoll:
    case OpKind::Write:
      return access_word(core, op);
    case OpKind::Send: {
      Moment sent = core.scalar_;
      sent.raise_to(core.pipes_[op.lane].done);
      if (journal_ != nullptr) journal_->note_post(*core.track_, op, sent.at);
      return make_post(op.post, {sent.at + (op.has(kMayHoldFlags) ? 0 : speeds_.core_flag), sent.cause});
    }
    case OpKind::Receive:
      await(core, op, op.lane == kScalar ? core.scalar_ : core.pipes_[op.lane].free);
      return core.pipes_[op.lane].done.raise_to(core.pipes_[op.lane].free);
    case OpKind::DmaSource:
      core.dma_source_ = op;
      return;
    case OpKind::DmaCopy:
      return copy(core, op);
    case OpKind::DmaWait:
      return hold(core, op, core.scalar_, core.copies_done_[op.amount]);
    default:
      return;
  }
}

Moment Engine::drained(const Core& core) {
  Moment latest = core.scalar_;
  for (int lane = kVector; lane < kAllPipes; ++lane) latest.raise_to(core.pipes_[lane].done);
  return latest;
}

void Engine::hold(Core& core, const Op& op, Moment& held, const Moment& until) {
  if (until.at <= held.at) return;
  const double stalled = until.at - std::max(held.at, core.scalar_.at);
  if (journal_ != nullptr && stalled > 0) journal_->note_stall(*core.track_, op, stalled);
  held.take(until);
}

void Engine::barrier(Core& core, const Op& op) {
  spend_on_issue(core);
  if (op.lane == kAllPipes) return hold(core, op, core.scalar_, drained(core));
  hold(core, op, core.pipes_[op.lane].free, core.pipes_[op.lane].done);
}

/// Returns when the work starts. The scalar unit goes on at once, unless the pipe's queue is full.
Moment Engine::issue(Core& core, Lane lane) {
  Core::Pipe& pipe = core.pipes_[lane];
  double& oldest_start = core.starts_[lane][pipe.next_start];
  if (++pipe.next_start >= speeds_.queue_depth) pipe.next_start = 0;
  spend_on_issue(core);
  core.scalar_.at = std::max(core.scalar_.at, oldest_start);
  Moment start = core.scalar_;
  start.raise_to(pipe.free);
  oldest_start = start.at;
  return start;
}

Moment Engine::note(Core& core, const Op& op, Lane lane, const Moment& start, double duration) {
  const double end = start.at + duration;
  core.track_->busy[lane] += duration;
  return {end, journal_ != nullptr ? journal_->note_work(*core.track_, op, lane, start, end) : 0};
}

Engine::Times Engine::times_of(const Op& op) const {
  const auto amount = static_cast<double>(op.amount);
  if (op.kind == OpKind::Multiply) return {(speeds_.cube_start + amount / cube_rate(speeds_, op.detail)) * cycle_};
  if (op.kind == OpKind::Move)
    return {amount / (op.has(kToL0A) ? speeds_.l0a_rate : speeds_.l0b_rate) * cycle_, 0, speeds_.l0_start * cycle_};
  if (op.kind != OpKind::Compute) return {};
  const std::array by_cost = {speeds_.vector_operand, speeds_.vector_operand, speeds_.vector_exp,
                              speeds_.vector_divide,  speeds_.vector_reduce,  speeds_.vector_sort,
                              speeds_.vector_gather};
  const double beats = (op.conflicts.extra_beats + op.conflicts.reads_with_writes * speeds_.bank_conflict) /
                       events::BankConflicts::kRepeats;
  const double stalled = beats > 0 ? std::max((1 + beats) * speeds_.vector_operand - by_cost[op.detail], 0.0) : 0;
  return {(speeds_.vector_start + amount * (by_cost[op.detail] + stalled)) * cycle_, amount * stalled * cycle_};
}

void Engine::work(Core& core, const Op& op, const Times& times) {
  const auto lane = static_cast<Lane>(op.lane);
  Core::Pipe& pipe = core.pipes_[lane];
  pipe.last_duration = times.duration;
  pipe.free = note(core, op, lane, issue(core, lane), times.duration);
  pipe.done.raise_to({pipe.free.at + times.latency, pipe.free.cause});
  core.track_->least_busy[lane] += times.duration;
  if (times.stalled > 0 && journal_ != nullptr) journal_->note_stall(*core.track_, op, times.stalled);
}

MemorySystem::Transfer Engine::pass_through_memory(Core& core, const Op& op, const Requests& requests) {
  const L2Cache::Traffic traffic = l2_ == L2Contents::Simulated    ? memory_.pass_through_l2(*core.device_, op)
                                   : l2_ == L2Contents::AsRecorded ? core.source_->traffic[core.next_transfer_++]
                                                                   : L2Cache::Traffic{};
  const MemorySystem::Transfer shared = memory_.transfer(*core.device_, op, requests, traffic, now_);
  if (journal_ != nullptr) journal_->note_transfer(*core.track_, op, shared);
  return shared;
}

void Engine::transfer(Core& core, const Op& op) {
  const auto lane = static_cast<Lane>(op.lane);
  Core::Pipe& pipe = core.pipes_[lane];
  const bool is_load = op.kind == OpKind::Load;
  if (is_load) {
    // Only now is it known how many cores have read the last load's lines with it.
    const double slowed = memory_.end_of(core.last_load_) - core.last_load_.start - pipe.last_duration;
    if (slowed > 0) {
      core.track_->busy[lane] += slowed;
      pipe.free.at = std::max(pipe.free.at, core.last_load_.start + pipe.last_duration + slowed);
    }
  }
  const Moment start = issue(core, lane);
  const Requests requests = requests_of(speeds_, op);
  const double instructions = op.has(kRowByRow) ? op.rows : 1;
  const double port = port_cycles(speeds_, op, requests.count) * cycle_;
  const MemorySystem::Transfer shared = pass_through_memory(core, op, requests);
  // A link is so slow that its queue counts in full, also for an op that the model comes to late.
  const double lateness = shared.link_time > 0 && shared.duration > 2 * shared.link_time ? now_ - start.at : 0;
  pipe.last_duration = std::max(port + shared.fetch_time, shared.duration + lateness);
  if (is_load) memory_.note_load(core.last_load_, op, requests.count, start.at, pipe.last_duration);
  pipe.free = note(core, op, lane, start, pipe.last_duration);
  pipe.done.raise_to({pipe.free.at + shared.latency, pipe.free.cause});
  if (instructions > speeds_.queue_depth)  // the scalar unit goes on when the last of them is in the queue
    core.scalar_.at = start.at + pipe.last_duration * (1 - speeds_.queue_depth / instructions);
  core.track_->least_busy[lane] += std::max(port, shared.link_time);
}

void Engine::copy(Core& core, const Op& op) {
  Core::Pipe& engine = core.pipes_[kDma];
  Moment start{core.scalar_.at + speeds_.dma_start, note(core, op, kDma, core.scalar_, 0).cause};
  start.raise_to(engine.free);
  double duration = static_cast<double>(op.bytes()) / (speeds_.dma_bandwidth * op.detail);
  core.track_->least_busy[kDma] += duration;
  double latency = 0;
  for (const Op& side : {core.dma_source_, op}) {
    const MemorySystem::Transfer shared = pass_through_memory(core, side, requests_of(speeds_, side));
    duration = std::max(duration, shared.duration);
    latency += shared.latency;
  }
  engine.free = note(core, op, kDma, start, duration);
  engine.done.raise_to({engine.free.at + latency, engine.free.cause});
  core.copies_done_.push_back(engine.done);
}

void Engine::flag(Core& core, const Op& op) {
  Moment& flag = core.flags_[(op.lane * kAllPipes + op.detail) * (kUnitFlagId + 1) + op.amount];
  if (op.amount != kUnitFlagId) spend_on_issue(core);
  if (op.kind == OpKind::SetFlag) {
    const Core::Pipe& source = core.pipes_[op.lane];
    // The unit flag lets the store follow the last product, and the next product the store, fractal by fractal.
    flag.take(op.amount == kUnitFlagId ? Moment{source.free.at - core.pipes_[kCube].last_duration, source.free.cause}
                                       : source.done);
    flag.raise_to(core.scalar_);
  } else if (op.detail == kScalar) {
    hold(core, op, core.scalar_, flag);
  } else {
    hold(core, op, core.pipes_[op.detail].free, flag);
    core.pipes_[op.detail].done.raise_to(flag);
  }
}

void Engine::await(Core& core, const Op& op, Moment& held) {
  if (op.post == 0) return;
  const Moment visible = post(op.post).visible;
  const double needed = std::max(held.at, core.scalar_.at);
  if (journal_ != nullptr) journal_->note_wait(*core.track_, op, needed, visible.at);
  core.track_->waited += std::max(visible.at - needed, 0.0);
  held.raise_to(visible);
}

void Engine::access_word(Core& core, const Op& op) {
  if (op.kind == OpKind::Read) {
    await(core, op, core.scalar_);
    if (op.has(kIsCached) && post(op.post).visible.at <= core.last_read_start_)
      return do_scalar_work(core, op, {.accesses = 1});
  }
  const Moment start = core.scalar_;
  // The first reads of a sweep overlap. Any further ones each take a whole round trip.
  core.reads_in_sweep_ = start.at - core.last_read_end_ < speeds_.poll_interval ? core.reads_in_sweep_ + 1 : 0;
  const bool overlaps = core.reads_in_sweep_ > 0 && core.reads_in_sweep_ < speeds_.poll_burst;
  const MemorySystem::WordAccess access = memory_.access_word(*core.device_, op, now_, overlaps);
  core.scalar_ = note(core, op, kScalar, start, access.duration);
  if (journal_ != nullptr) journal_->note_word(*core.track_, op, access);
  if (op.kind == OpKind::FailedPoll) core.track_->waited += access.duration;
  if (op.kind != OpKind::Write) {
    core.last_read_start_ = start.at;
    core.last_read_end_ = core.scalar_.at;
    return;
  }
  if (journal_ != nullptr) journal_->note_post(*core.track_, op, start.at);
  make_post(op.post, {start.at + access.until_visible, core.scalar_.cause});
}

/// A loop that waits for the clock gets longer and longer steps, since each read costs the job a round of turns.
void Engine::read_clock(Core& core) {
  constexpr double kGrowth = 1.05;
  constexpr int kMostSteps = 250;
  core.scalar_.at += std::max(issue_time_, 1.0) * std::pow(kGrowth, std::min(core.idle_clock_reads_++, kMostSteps));
  core.track_->clock_reads.push_back(core.scalar_.at);
}

}  // namespace tilepod::timing
