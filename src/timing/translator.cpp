#include "timing/translator.hpp"

#include <bit>

#include "tilepod/isa/scalar.hpp"

namespace tilepod::timing {
namespace {

using events::Space;
using events::Use;

constexpr std::size_t kMostCachedLines = 512;
/// Of the lines that the core has stored to and not written back, only the latest so many may hold flags.
constexpr std::size_t kMostDirtyLines = 64;

}  // namespace

void Translator::take(const events::Event& event) {
  if (const auto* ops = std::get_if<events::PackedOps>(&event)) return on(*ops);
  std::visit([this](const auto& held) { on(held); }, event);
}

void Translator::add_unspent_work() {
  const bool has_line = std::exchange(has_cached_accesses_, false);
  track_.ops.add(names_.catalogue().forms, has_line ? Op{.kind = OpKind::Scalar, .site = site_} : Op{OpKind::Nothing},
                 std::exchange(unspent_, {}));
}

void Translator::add(Op op) {
  if (has_cached_accesses_) add_unspent_work();
  track_.ops.add(names_.catalogue().forms, op, std::exchange(unspent_, {}));
}

void Translator::begin_block(double start) {
  add({.kind = OpKind::Begin, .amount = static_cast<std::uint64_t>(start)});
}

void Translator::end_block() {
  add({OpKind::End});
  cached_lines_.clear();
  dirty_lines_.clear();
}

void Translator::on(const events::OpForm& form) {
  Op op = form.op;
  op.site = op.kind != OpKind::Nothing ? names_.site(form.site, "scalar code", stack_) : 0;
  const std::uint32_t buffer = op.has_place() ? names_.buffer(op.buffer) : 0;
  if (forms_.size() <= form.number) forms_.resize(form.number + 1);
  forms_[form.number] = {names_.catalogue().forms.number_of(op.has_place() ? OpList::Place{}.of(op) : op), buffer,
                         op.has_place(), op.kind == OpKind::Store && op.has(kMayHoldFlags)};
}

void Translator::on(const events::PackedOps& ops) {
  for (auto word = ops.words.begin(); word != ops.words.end() && *word != 0; ++word) {
    const auto entry = std::bit_cast<events::OpEntry>(*word);
    const Form& form = forms_[entry.form];
    if (form.number == Forms::kNothing) {
      spend_later(entry.before);
      continue;
    }
    if (has_cached_accesses_ || unspent_.branches + unspent_.accesses > 0) add_unspent_work();
    track_.ops.entries.push_back({form.number, entry.before});
    if (form.has_place) track_.ops.places.push_back({*++word, form.buffer, 0});
    if (form.may_store_flags) post_flags(track_.ops.places.back().of(names_.catalogue().forms[form.number]));
  }
}

/// Whoever reads one of the words then waits until the store has landed.
void Translator::post_flags(const Op& store) {
  const auto offset = static_cast<std::int64_t>(store.amount);
  add({.kind = OpKind::Send,
       .lane = store.lane,
       .traits = kMayHoldFlags,
       .site = store.site,
       .post = names_.add_write(store.buffer, offset, static_cast<std::int64_t>(store.bytes()))});
}

/// Work without an op goes with the next one, while there is room.
void Translator::spend_later(ScalarWork work) {
  constexpr std::uint16_t kMostUnspent = ScalarWork::kMost / 2;
  unspent_.branches += work.branches;
  unspent_.accesses += work.accesses;
  if (std::max(unspent_.branches, unspent_.accesses) > kMostUnspent) add_unspent_work();
}

void Translator::on(const events::Call& call) { call_site_ = names_.site(call.site, call.name.data(), stack_); }

void Translator::on(const events::Access& access) {
  if (!posted_) return;
  Op op = events::transfer_of(access.use == Use::Read ? OpKind::DmaSource : OpKind::DmaCopy, kDma, access);
  op.detail = std::max<std::uint64_t>(posted_->handle >> isa::PostDma::kQueueCountShift, 1);
  op.traits = posted_->is_rdma ? kByRdma : 0;
  op.site = call_site_;
  op.buffer = names_.buffer(op.buffer);
  add(op);
  if (op.kind == OpKind::DmaSource) return;
  copies_[{posted_->queue, posted_->handle}] = copies_posted_++;
  posted_.reset();
}

void Translator::add_word(OpKind kind, std::uint32_t id, std::int64_t offset, int traits, std::int64_t bytes) {
  const std::uint32_t buffer = names_.buffer(id);
  const bool writes = kind == OpKind::Write || kind == OpKind::Send;
  add({.kind = kind,
       .traits = static_cast<std::uint8_t>(traits),
       .site = site_,
       .amount = static_cast<std::uint64_t>(offset),
       .buffer = buffer,
       .post = writes ? names_.add_write(buffer, offset, bytes) : names_.last_write(buffer, offset)});
}

void Translator::note_plain_store(const events::ScalarAccess& store) {
  const DirtyLine stored{store.buffer, store.offset, store.offset + store.bytes};
  const auto line = std::find_if(dirty_lines_.rbegin(), dirty_lines_.rend(),
                                 [&store](const DirtyLine& dirty) { return dirty.holds(store.buffer, store.offset); });
  if (line == dirty_lines_.rend()) {
    if (dirty_lines_.size() == kMostDirtyLines) dirty_lines_.erase(dirty_lines_.begin());
    return dirty_lines_.push_back(stored);
  }
  *line = {store.buffer, std::min(line->first, stored.first), std::max(line->end, stored.end)};
}

void Translator::on(const events::ScalarAccess& access) {
  if (access.space != Space::Global) return;
  const bool reads = access.use == Use::Read;
  site_ = names_.site(access.site, reads ? "load" : "store", stack_);
  if (access.path == events::ScalarPath::Uncached) {
    return add_word(reads ? OpKind::Read : OpKind::Write, access.buffer, access.offset,
                    access.use == Use::AtomicAdd ? kIsAtomic : 0);
  }
  if (cached_lines_.size() == kMostCachedLines) cached_lines_.clear();
  if (cached_lines_.insert(events::key_of(access.buffer, access.offset / kScalarLineBytes)).second) {
    add_word(OpKind::Read, access.buffer, access.offset, reads ? kIsPlainLoad : 0);
  } else if (reads && names_.last_write(names_.buffer(access.buffer), access.offset) != 0) {
    add_word(OpKind::Read, access.buffer, access.offset, kIsCached | kIsPlainLoad);
  } else {
    ++unspent_.accesses;
    has_cached_accesses_ = true;
  }
  if (!reads) note_plain_store(access);
}

/// The load has paid for the access. This only keeps the word from being seen before it is written.
void Translator::on(const events::LoadedWord& word) {
  site_ = call_site_;
  if (names_.last_write(names_.buffer(word.buffer), word.offset) != 0)
    add_word(OpKind::Read, word.buffer, word.offset, kIsCached | kIsPlainLoad);
}

void Translator::on(const events::CacheClean& clean) {
  if (clean.is_whole_cache) {
    add({.kind = OpKind::CleanCache, .site = call_site_});
    cached_lines_.clear();
  } else {
    cached_lines_.erase(events::key_of(clean.buffer, clean.offset / kScalarLineBytes));
  }
  // A plain store reaches others when its line is written back. The core waits for one line, and the others go with it.
  OpKind kind = OpKind::Write;
  std::erase_if(dirty_lines_, [&](const DirtyLine& line) {
    if (!clean.is_whole_cache && !line.holds(clean.buffer, clean.offset)) return false;
    site_ = call_site_;
    add_word(std::exchange(kind, OpKind::Send), line.buffer, line.first, 0, line.end - line.first);
    return true;
  });
}

void Translator::on(const events::Signal& signal) {
  using enum events::SignalOp;
  if (signal.op == Awaited) return;
  if (has_cached_accesses_) add_unspent_work();
  site_ = call_site_;
  const bool writes = signal.op == Set || signal.op == Add;
  const OpKind kind = writes ? OpKind::Write : signal.op == Satisfied ? OpKind::Read : OpKind::FailedPoll;
  add_word(kind, signal.buffer, signal.offset, signal.op == Add ? kIsAtomic : signal.is_in_wait ? kIsWait : 0);
}

void Translator::on(const events::Dma& dma) {
  if (dma.phase == events::DmaPhase::Posted) posted_ = dma;
  const auto copy = copies_.find({dma.queue, dma.handle});
  if (dma.phase == events::DmaPhase::Awaited && copy != copies_.end())
    add({.kind = OpKind::DmaWait, .site = call_site_, .amount = copy->second});
}

void Translator::on(const events::Message& message) {
  add({.kind = message.is_send ? OpKind::Send : OpKind::Receive,
       .lane = static_cast<std::uint8_t>(lane_of(message.pipe) % kAllPipes),
       .site = call_site_,
       .post = message.is_send ? names_.add_post(message.key) : names_.last_post(message.key)});
}

void Translator::on(const events::ClockRead& /*read*/) { add({.kind = OpKind::Clock, .site = call_site_}); }

void Translator::on(const events::BufferUse& use) {
  auto& most = track_.launch->buffer_bytes;
  std::ranges::transform(most, use.bytes, most.begin(), std::ranges::max);
}

}  // namespace tilepod::timing
