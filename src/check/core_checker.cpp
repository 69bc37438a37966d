#include "check/core_checker.hpp"

#include <bit>

#include "events/mix.hpp"

namespace tilepod::check {
namespace {

std::optional<events::ActorKind> only_kind(const events::Launch& launch, const Identity& who) {
  return launch.kind_is_stated && !launch.is_mixed ? std::optional(who.kind) : std::nullopt;
}

}  // namespace

CoreChecker::CoreChecker(World& world, int device, std::shared_ptr<const Identity> who, const events::Launch& launch,
                         const events::Block& block, const Past& start)
    : world_(world),
      device_(device),
      is_plain_call_(launch.is_plain_call),
      keeps_cache_at_end_(launch.keeps_cache_at_end),
      block_key_(events::key_of(std::bit_cast<std::uint64_t>(block.stream), block.task, block.index)),
      own_core_(who->kind == events::ActorKind::Cube ? isa::kCubeCore : isa::kFirstVectorCore + block.sub_block),
      cores_in_block_(launch.cores_in_block),
      shared_(launch.is_on_a5 && launch.is_mixed ? &world.shared_buffers[block_key_] : nullptr),
      core_(world.slots.take(device, &start), std::move(who), &start),
      flags_(core_, world.findings, only_kind(launch, *core_.who())),
      cache_({core_, world.conflicts, garbage_, world.findings}, launch.cleans_cache_by_itself) {}

void CoreChecker::handle(const events::Event& event) {
  if (!std::holds_alternative<events::ScalarAccess>(event)) cache_.settle();
  if (!std::holds_alternative<events::Access>(event) && !std::holds_alternative<events::Matrix>(event))
    garbage_.settle();
  std::visit([this](const auto& specific) { on(specific); }, event);
}

void CoreChecker::on(const events::Call& call) {
  core_.begin_call(call);
  place_before_ = std::exchange(place_, call);
  step_ = nullptr;
}

void CoreChecker::on(const events::Step& step) {
  step_ = core_.act(lane_of(step.pipe));
  if (std::exchange(last_step_call_, core_.call()).site != core_.call().site) repeated_load_.reset();
  garbage_.begin_step(step.flow);
  cache_.note_work();
  unmet_signal_.reset();
}

void CoreChecker::on(const events::Access& access) {
  if (!step_) step_ = core_.act(kScalar);
  const Extent extent(access.offset, access.run_bytes, access.runs, access.pitch);
  if (const int owner = static_cast<int>(access.buffer) - 1;
      access.space != Space::Global && owner >= 0 && owner != own_core_) {
    if (shared_ != nullptr) shared_->access(owner, false, {step_, extent, access.use}, world_.findings);
    return;
  }
  if (access.role == events::Role::Overrun || access.role == events::Role::Borrowed) {
    if (garbage_.holds_data(access.space, extent))
      overruns_.note({step_, extent, access.role == events::Role::Borrowed});
    return;
  }
  if (access.space == Space::Ub) overruns_.access({step_, extent, access.use}, world_.findings);
  Allocation* allocation = access.space == Space::Global ? world_.find(access.buffer) : nullptr;
  const bool is_first = allocation != nullptr && access.use == Use::Write &&
                        !allocation->contents.data().holds({extent.span().begin, extent.span().begin + 1});
  access.role == events::Role::Padding ? garbage_.define(access.space, extent)
                                       : garbage_.access(access.space, allocation, {step_, extent, access.use});
  if (access.space != Space::Global) {
    // An instruction of the scalar unit writes UB as a plain store does.
    const bool is_scalar_write = step_->stamp.lane == kScalar && access.use != Use::Read;
    const ActionPtr action = is_scalar_write ? core_.act(kScalarToUb) : step_;
    return access_own_buffer(access.space, {action, extent, access.use});
  }
  if (allocation == nullptr) return;
  const bool may_poll = access.role == events::Role::MayPoll;
  if (may_poll) polling_load_ = {step_->call.site, access.offset};
  world_.conflicts.access(
      *allocation, extent,
      {.action = step_, .use = access.use, .may_poll = may_poll, .digest = access.digest, .is_first = is_first},
      nullptr, access.fill());
  if (access.use != Use::Read && !step_->who->is_dma) signals_.note_store(step_);
}

void CoreChecker::on(const events::Matrix& matrix) {
  if (matrix.group != 0) return void(source_ = matrix);
  const auto allocation_of = [this](const events::Matrix& one) {
    return one.space == Space::Global ? world_.find(one.buffer) : nullptr;
  };
  if (step_) garbage_.follow(source_, allocation_of(source_), matrix, allocation_of(matrix), step_);
}

void CoreChecker::on(const events::ScalarAccess& access) {
  if (access.space == Space::Global) {
    if (access.path != events::ScalarPath::Plain) repeated_load_.reset();
    if (access.use == Use::Read && place_.site != access.site) place_ = plain_call_of(access);
    if (Allocation* allocation = world_.find(access.buffer)) cache_.access(*allocation, access);
    return;
  }
  const Lane lane = access.use == Use::Read ? kScalar : kScalarToUb;
  if (!ub_access_ || ub_access_->call.site != access.site || ub_access_->stamp.time != core_.now())
    ub_access_ = core_.act_at(plain_call_of(access), lane);
  const Extent extent(access.offset, access.bytes);
  overruns_.access({ub_access_, extent, access.use}, world_.findings);
  garbage_.scalar_access(access.space, nullptr, {ub_access_, extent, access.use});
  access_own_buffer(access.space, {ub_access_, extent, access.use});
}

void CoreChecker::access_own_buffer(Space space, const Touch& touch) {
  tiles_.access(core_, space, touch, world_.findings);
  if (shared_ != nullptr && space == shared_space()) shared_->access(own_core_, true, touch, world_.findings);
}

void CoreChecker::on(const events::LoadedWord& word) {
  Allocation* allocation = world_.find(word.buffer);
  if (allocation == nullptr) return;
  world_.findings.note_polling_load(polling_load_, word.is_repeat);
  if (word.is_repeat) repeated_load_ = last_step_call_;
  cache_.acquire_writes(*allocation, Extent(word.offset, word.bytes), place_);
}

void CoreChecker::on(const events::CacheClean& clean) {
  if (clean.origin == events::Origin::Program) place_ = place_before_;
  cache_.clean(clean, clean.origin == events::Origin::Program);
}

void CoreChecker::on(const events::Fence& fence) {
  if (fence.origin == events::Origin::Program) place_ = place_before_;
  if (fence.orders_ub) core_.publish_ub_writes();
  if (fence.orders_global) signals_.note_fence();
}

void CoreChecker::on(const events::Signal& signal) {
  repeated_load_.reset();
  const bool is_unmet = signal.op == events::SignalOp::Awaited || signal.op == events::SignalOp::Unsatisfied;
  const bool is_repeat = is_unmet && unmet_signal_ == signal;
  unmet_signal_ = is_unmet ? std::optional(signal) : std::nullopt;
  Allocation* allocation = world_.find(signal.buffer);
  if (allocation != nullptr && !is_repeat && signal.op != events::SignalOp::Awaited)
    signals_.signal(*allocation, signal);
}

void CoreChecker::begin_wait(std::uint64_t order_at_last_turn) {
  Allocation* allocation = unmet_signal_ ? world_.find(unmet_signal_->buffer) : nullptr;
  if (allocation != nullptr) signals_.begin_wait(*allocation, *unmet_signal_, order_at_last_turn);
}

CoreChecker::DmaQueue& CoreChecker::dma_queue(std::uint64_t name) {
  if (const auto found = dma_queues_.find(name); found != dma_queues_.end()) return found->second;
  Identity engine = *core_.who();
  engine.is_dma = true;
  const Past start = core_.past_of(kScalar);
  const Timeline timeline(world_.slots.take(device_, &start), std::make_shared<Identity>(engine), &start);
  return dma_queues_.emplace(name, DmaQueue{timeline, {}}).first->second;
}

void CoreChecker::on(const events::Dma& dma) {
  DmaQueue& queue = dma_queue(dma.queue);
  if (dma.phase == events::DmaPhase::Posted) {
    queue.engine.acquire(core_.release());
    queue.engine.begin_call(core_.call());
    queue.posts[dma.handle] = queue.engine.act(kScalar);
    return;
  }
  const auto post = queue.posts.find(dma.handle);
  if (post == queue.posts.end()) return;
  if (dma.phase == events::DmaPhase::Moved) {
    step_ = post->second;
    garbage_.begin_step(events::Flow::Elementwise);
    return;
  }
  core_.acquire(*post->second);
  queue.posts.erase(queue.posts.begin(), std::next(post));
}

void CoreChecker::on(const events::Message& message) {
  repeated_load_.reset();
  const Lane lane = lane_or_scalar(message.pipe);
  if (message.is_send) {
    if (message.pipe == Pipe::All) core_.drain_all();
    return world_.mailbox.send(message.key, core_.release(lane));
  }
  world_.mailbox.receive(message.key, core_, lane);
  if (shared_ == nullptr) return;
  for (const Extent& extent : shared_->take_written(own_core_)) garbage_.define(shared_space(), extent);
}

Release CoreChecker::finish() {
  if (!is_plain_call_) flags_.end_kernel();
  // The pipes drain and the compiler has the cache written back, but nothing waits for a DMA engine.
  core_.drain_all();
  if (!keeps_cache_at_end_) cache_.clean({true, 0, 0}, false);
  if (shared_ != nullptr && ++shared_->cores_ended == cores_in_block_) world_.shared_buffers.erase(block_key_);
  for (auto& [name, queue] : dma_queues_) {
    if (queue.posts.empty()) core_.acquire(queue.engine.release());
    world_.slots.give_back(device_, {queue.engine.slot(), queue.engine.now() - 1});
  }
  Release end = core_.release();
  world_.slots.give_back(device_, {core_.slot(), end.stamp.time});
  return end;
}

}  // namespace tilepod::check
