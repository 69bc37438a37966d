#include "timing/translator.hpp"

namespace tilepod::timing {
namespace {

using events::Pipe;
using events::Space;
using events::Use;

constexpr std::int64_t kScalarLineBytes = 64;
constexpr std::size_t kMostCachedLines = 512;

std::uint32_t narrowed(std::int64_t value) { return std::min<std::int64_t>(std::abs(value), UINT32_MAX); }

VectorWork vector_work(events::Cost cost, int operands) {
  if (cost == events::Cost::Plain) return operands > 1 ? kTwoOperands : kOneOperand;
  return cost == events::Cost::Addition ? kAddition : cost == events::Cost::Division ? kDivision : kExponential;
}

}  // namespace

void Translator::take(const events::Event& event) {
  if (!std::holds_alternative<events::Access>(event)) finish_step();
  std::visit([this](const auto& held) { on(held); }, event);
}

Op& Translator::add(OpKind kind, std::uint8_t lane, std::uint64_t amount) {
  if (local_accesses_ > 0) {
    track_.ops.push_back({.kind = OpKind::Scalar, .site = site_, .amount = std::exchange(local_accesses_, 0)});
  }
  return track_.ops.emplace_back(Op{.kind = kind, .lane = lane, .site = site_, .amount = amount});
}

void Translator::begin_block(double start) { add(OpKind::Begin, kScalar, static_cast<std::uint64_t>(start)); }

void Translator::end_block() {
  finish_step();
  add(OpKind::End);
  cached_lines_.clear();
}

void Translator::on(const events::Call& call) { site_ = names_.site(call.site, call.name.data(), stack_); }

void Translator::on(const events::Step& step) { step_ = PendingStep{step}; }

void Translator::on(const events::Access& access) {
  if (posted_ && access.use == Use::Read) {
    dma_source_ = access;
  } else if (posted_) {
    constexpr int kQueueCountShift = 58;
    add_transfer(OpKind::DmaSource, kDma, dma_source_);
    add_transfer(OpKind::DmaCopy, kDma, access).detail =
        std::max<std::uint64_t>(posted_->handle >> kQueueCountShift, 1);
    copies_[{posted_->queue, posted_->handle}] = copies_posted_++;
    posted_.reset();
  }
  if (!step_) return;
  if (access.space == Space::Global) {
    step_->global = access;
    step_->is_transfer = true;
  } else {
    (access.use == Use::Read ? step_->read : step_->written) = access;
    step_->operands += access.use == Use::Read ? 1 : 0;
    step_->widest = std::max(step_->widest, access.runs * access.run_bytes);
  }
  // Each plane of a tensor comes as a read and then a write.
  if (!step_->global || access.use == Use::Read) return;
  add_tile_transfer(*step_, lane_of(step_->step.pipe));
  step_->global.reset();
}

Op& Translator::add_transfer(OpKind kind, std::uint8_t lane, const events::Access& access) {
  Op& op = add(kind, lane, access.offset + std::min<std::int64_t>(access.pitch, 0) * (access.runs - 1));
  op.buffer = names_.buffer(access.buffer);
  op.row_bytes = narrowed(access.run_bytes);
  op.rows = narrowed(access.runs);
  op.pitch = narrowed(access.pitch);
  return op;
}

void Translator::add_tile_transfer(const PendingStep& pending, Lane lane) {
  const events::Access& global = *pending.global;
  if (global.use != Use::Read) {
    add_transfer(OpKind::Store, lane, global).traits = global.use == Use::AtomicAdd ? kIsAtomic : 0;
    emptied_tile_ = pending.read.space == Space::Ub ? pending.read.offset : -1;
    return;
  }
  const bool fills_l1 = pending.written.space == Space::L1;
  const bool reuses_tile = !fills_l1 && std::exchange(emptied_tile_, -1) == pending.written.offset;
  add_transfer(OpKind::Load, lane, global).traits =
      (fills_l1 ? kToL1 : 0) | (bypasses_l2_ ? kBypassesL2 : 0) | (reuses_tile ? kReusesTile : 0);
}

void Translator::finish_step() {
  if (!step_) return;
  const PendingStep pending = *std::exchange(step_, std::nullopt);
  const Lane lane = lane_of(pending.step.pipe);
  if (lane == kCube) {
    add(OpKind::Multiply, lane, pending.step.amount).detail = pending.step.operand_bytes;
    track_.multiplies = true;
  } else if (lane == kVector || lane == kScalar) {
    const std::int64_t repeats =
        std::max<std::int64_t>(isa::divide_up(pending.widest, isa::kRepeatBytes), pending.step.repeats);
    add(OpKind::Compute, lane, lane == kScalar ? pending.step.amount : repeats).detail =
        vector_work(pending.step.cost, pending.operands);
  } else if (!pending.is_transfer) {
    add(OpKind::Move, lane, pending.widest).traits = pending.written.space == Space::L0A ? kToL0A : 0;
  }
}

Op& Translator::add_word(OpKind kind, std::uint32_t buffer, std::int64_t offset) {
  const std::uint64_t key = names_.key_of_word(buffer, offset);
  Op& op = add(kind, kScalar, offset);
  op.buffer = names_.buffer(buffer);
  op.post = op.makes_post() ? names_.add_post(key) : names_.last_post(key);
  return op;
}

void Translator::on(const events::ScalarAccess& access) {
  if (access.space != Space::Global) {
    ++local_accesses_;
    return;
  }
  if (access.path == events::ScalarPath::Uncached) {
    add_word(access.use == Use::Read ? OpKind::Read : OpKind::Write, access.buffer, access.offset).traits =
        access.use == Use::AtomicAdd ? kIsAtomic : 0;
    return;
  }
  site_ = names_.site(access.site, access.use == Use::Read ? "load" : "store", stack_);
  if (cached_lines_.size() == kMostCachedLines) cached_lines_.clear();
  const bool misses = cached_lines_.insert(events::key_of(access.buffer, access.offset / kScalarLineBytes)).second;
  const bool was_written = names_.last_post(names_.key_of_word(access.buffer, access.offset)) != 0;
  if (misses) {
    add_word(OpKind::Read, access.buffer, access.offset).traits = access.use == Use::Read ? kIsPlainLoad : 0;
  } else if (access.use == Use::Read && was_written) {
    add_word(OpKind::Read, access.buffer, access.offset).traits = kIsCached | kIsPlainLoad;
  } else {
    ++local_accesses_;
  }
  if (access.use != Use::Read) last_store_ = access;
}

/// The load has paid for the access. This only keeps the word from being seen before it is written.
void Translator::on(const events::LoadedWord& word) {
  if (names_.last_post(names_.key_of_word(word.buffer, word.offset)) != 0)
    add_word(OpKind::Read, word.buffer, word.offset).traits = kIsCached | kIsPlainLoad;
}

void Translator::on(const events::Flag& flag) {
  add(flag.is_set ? OpKind::SetFlag : OpKind::WaitFlag, lane_of(flag.source), flag.id).detail =
      lane_of(flag.destination);
}

void Translator::on(const events::Barrier& barrier) { add(OpKind::Barrier, lane_of(barrier.pipe)); }

void Translator::on(const events::CacheClean& clean) {
  if (clean.is_whole_cache) {
    add(OpKind::CleanCache);
    cached_lines_.clear();
  } else {
    cached_lines_.erase(events::key_of(clean.buffer, clean.offset / kScalarLineBytes));
  }
  // A plain store reaches others when its line is written back. Only the last is taken for a flag.
  if (const auto store = std::exchange(last_store_, std::nullopt))
    add_word(OpKind::Write, store->buffer, store->offset);
}

void Translator::on(const events::Signal& signal) {
  using enum events::SignalOp;
  if (signal.op == Awaited) return;
  const bool writes = signal.op == Set || signal.op == Add;
  const OpKind kind = writes ? OpKind::Write : signal.op == Satisfied ? OpKind::Read : OpKind::FailedPoll;
  add_word(kind, signal.buffer, signal.offset).traits = signal.op == Add || signal.is_in_wait ? kIsAtomic : 0;
}

void Translator::on(const events::Dma& dma) {
  if (dma.phase == events::DmaPhase::Posted) posted_ = dma;
  const auto copy = copies_.find({dma.queue, dma.handle});
  if (dma.phase == events::DmaPhase::Awaited && copy != copies_.end()) add(OpKind::DmaWait, kScalar, copy->second);
}

void Translator::on(const events::Message& message) {
  add(message.is_send ? OpKind::Send : OpKind::Receive, lane_of(message.pipe) % kAllPipes).post =
      message.is_send ? names_.add_post(message.key) : names_.last_post(message.key);
}

void Translator::on(const events::ClockRead& /*read*/) { add(OpKind::Clock); }

}  // namespace tilepod::timing
