#include "machine/op_reporter.hpp"

#include <bit>

#include "machine/operands.hpp"

namespace tilepod::machine {
namespace {

using events::Cost;
using events::Op;
using events::OpKind;

/// Less scalar work than this goes with the next instruction, and more is charged to a line of its own.
constexpr std::uint64_t kLeastLoop = Core::kBranchesPerSample;

}  // namespace

OpReporter::OpReporter(Core& core)
    : core_(core),
      wants_details_(core.scheduler().job()->wants_details),
      gives_details_(wants_details_),
      skips_data_(core.scheduler().job()->skips_data) {}

void OpReporter::announce_call() {
  announced_site_ = site_;
  if (!gives_details_) core_.log(events::Call(name_, reinterpret_cast<const void*>(site_)));
}

events::ScalarWork OpReporter::take_scalar_work() {
  const std::uint64_t branches = std::min(core_.branches() - branches_reported_, events::ScalarWork::kMost);
  const std::uint64_t accesses = std::min(accesses_, events::ScalarWork::kMost);
  branches_reported_ += branches;
  accesses_ -= accesses;
  return {static_cast<std::uint16_t>(branches), static_cast<std::uint16_t>(accesses)};
}

[[gnu::always_inline]] inline std::uint32_t OpReporter::form_of(const Op& op, std::uintptr_t site) {
  const std::uint32_t head = static_cast<std::uint32_t>(op.kind) | op.lane << 8 | op.detail << 16 | op.traits << 24;
  const Memo<5>::Key key{site, word_of(op.conflicts.extra_beats << 16 | op.conflicts.reads_with_writes, head),
                         op.has_place() ? 0 : op.amount, word_of(op.buffer, op.row_bytes), word_of(op.rows, op.pitch)};
  const std::uint32_t form = forms_.find(key);
  return form != 0 ? form : add_form(op, site, key);
}

[[gnu::noinline]] std::uint32_t OpReporter::add_form(Op op, std::uintptr_t site, Memo<5>::Key key) {
  if (site == site_ && announced_site_ != site_) announce_call();
  core_.log_form({op, site, ++forms_given_});
  forms_.add(key, forms_given_);
  return forms_given_;
}

[[gnu::noinline]] void OpReporter::forget_forms() {
  forms_.clear();
  flags_.clear();
  instructions_.clear();
  forms_given_ = 0;
}

void OpReporter::log(std::uint32_t form) {
  *core_.log_words(1, !gives_details_) = std::bit_cast<std::uint64_t>(events::OpEntry{form, take_scalar_work()});
}

void OpReporter::report_long_scalar_work() {
  if (core_.branches() - branches_reported_ + accesses_ >= kLeastLoop) [[unlikely]]
    report_scalar_loop();
}

void OpReporter::report_scalar_loop() {
  const std::uintptr_t site = isa::address_of(accesses_ > 0 ? access_site_ : core_.sampled_branch());
  while (core_.branches() > branches_reported_ || accesses_ > 0) log(form_of({OpKind::Scalar}, site));
}

void OpReporter::report_form(std::uint32_t form) {
  if (accesses_ > 0 || core_.branches() - branches_reported_ >= kLeastLoop) [[unlikely]]
    return report_after_much_work(form);
  const auto branches = static_cast<std::uint16_t>(core_.branches() - branches_reported_);
  branches_reported_ = core_.branches();
  *core_.log_words(1, !gives_details_) = std::bit_cast<std::uint64_t>(events::OpEntry{form, {branches}});
}

[[gnu::noinline]] void OpReporter::report_after_much_work(std::uint32_t form) {
  report_long_scalar_work();
  log(form);
}

[[gnu::always_inline]] inline std::uint32_t OpReporter::report(const Op& op) {
  const std::uint32_t form = form_of(op, site_);
  report_form(form);
  return form;
}

void OpReporter::report_transfer(const Op& op) {
  const std::uint32_t form = form_of(op, site_);
  report_long_scalar_work();
  std::uint64_t* words = core_.log_words(2, !gives_details_);
  words[0] = std::bit_cast<std::uint64_t>(events::OpEntry{form, take_scalar_work()});
  words[1] = op.amount;
}

bool OpReporter::repeats(Pipe pipe, const Operands& operands) {
  if (!skips_data_ || gives_details_ || core_.queues || core_.has_language_state()) return false;
  core_.note_work(pipe);
  // The pitches that check_pitch expects in L0 must be the same too.
  const auto& [a, b, c, d, e, f, g] = operands;
  const Memo<9>::Key key{site_, core_.cube.changes(), a, b, c, d, e, f, g};
  if ((repeated_form_ = instructions_.find(key)) != 0) [[likely]]
    return true;
  new_instruction_ = key;
  is_new_instruction_ = true;
  return false;
}

void OpReporter::catch_up(bool needs_call) {
  end_step();
  report_long_scalar_work();
  if (needs_call && announced_site_ != site_) announce_call();
  if (core_.branches() > branches_reported_ || accesses_ > 0) log(form_of({OpKind::Nothing}, 0));
}

void OpReporter::note_tile_access(const void* site) {
  end_step();
  ++accesses_;
  access_site_ = site;
}

void OpReporter::add(const events::Flag& flag) {
  const auto pipes = static_cast<std::uint32_t>(flag.source) << 8 | static_cast<std::uint32_t>(flag.destination);
  const Memo<2>::Key key{site_, word_of(pipes, flag.id << 1 | (flag.is_set ? 1 : 0))};
  const std::uint32_t form = flags_.find(key);
  form != 0 ? report_form(form) : add_new_flag(flag, key);
}

[[gnu::noinline]] void OpReporter::add_new_flag(events::Flag flag, Memo<2>::Key key) {
  flags_.add(key, report({flag.is_set ? OpKind::SetFlag : OpKind::WaitFlag, events::lane_of(flag.source),
                          events::lane_of(flag.destination), 0, 0, flag.id}));
}

void OpReporter::add(const events::Barrier& barrier) { report({OpKind::Barrier, events::lane_of(barrier.pipe)}); }

void OpReporter::begin_step(const events::Step& step) {
  end_step();
  step_.emplace(step);
  written_rows_.reset();
  read_rows_.clear();
}

/// Each plane of a tensor comes as a read and then a write.
bool OpReporter::note_access(Use use, const Region& region) {
  if (!step_) return false;
  OpenStep& open = *step_;
  ++open.accesses;
  if (region.space == Space::Global) {
    open.is_transfer = true;
    Op op = events::transfer_of(use == Use::Read ? OpKind::Load : OpKind::Store, events::lane_of(open.step.pipe),
                                access_of(core_, use, region));
    if (use == Use::Read) return open.load = op, true;
    op.traits = (use == Use::AtomicAdd ? events::kIsAtomic : 0) | (open.may_store_flags ? events::kMayHoldFlags : 0);
    emptied_tile_ = open.source;
    report_transfer(op);
  } else if (open.load && use != Use::Read) {
    report_load(*std::exchange(open.load, std::nullopt), region);
  } else if (open.step.pipe == Pipe::V) {
    if (open.step.repeats == 0) note_rows(use, region);
  } else if (open.step.pipe == Pipe::Mte3) {
    open.source = region.view.at(0, 0);
  } else {
    open.fills_l0a = region.space == Space::L0A;
  }
  return true;
}

void OpReporter::report_load(Op load, const Region& tile) {
  const std::byte* first = tile.view.data;
  LastLoad& last = last_loads_[(site_ ^ site_ >> 6) % last_loads_.size()];
  const bool is_refilled = last.site == site_ && last.tile == first;
  const bool is_reused = tile.space == Space::Ub && std::exchange(emptied_tile_, nullptr) == tile.view.at(0, 0);
  load.traits = (tile.space == Space::L1 ? events::kToL1 : 0) | (bypasses_l2 ? events::kBypassesL2 : 0) |
                (is_reused ? events::kReusesTile : 0) | (is_refilled ? events::kRefillsTile : 0);
  report_transfer(load);
  last = {site_, first};
}

bool OpReporter::stores_flags_again(const Region& words) {
  const std::byte* first = words.view.at(0, 0);
  const auto offset = static_cast<std::size_t>(offset_in(words.buffer, first));
  return words.buffer != nullptr && std::exchange(stored_flags_[offset % stored_flags_.size()], first) == first;
}

[[gnu::noinline]] void OpReporter::report_step() {
  OpenStep& open = *step_;
  const events::Step& step = open.step;
  const events::Lane lane = events::lane_of(step.pipe);
  std::uint32_t form = 0;
  if (lane == events::kCube) {
    form = report({OpKind::Multiply, lane, step.operand_bytes, 0, 0, step.amount});
  } else if (lane == events::kVector) {
    report_vector_step(open);
  } else if (lane == events::kScalar) {
    report({OpKind::Nothing});
    accesses_ += step.amount * std::clamp(open.accesses, 1, 3);
    access_site_ = reinterpret_cast<const void*>(site_);
    report({OpKind::Scalar});
  } else if (!open.is_transfer) {
    form = report({OpKind::Move, lane, 0, open.fills_l0a ? events::kToL0A : events::OpTrait{}, 0, step.amount});
  }
  if (is_new_instruction_ && open.is_skipped) instructions_.add(new_instruction_, form);
  step_.reset();
}

void OpReporter::report_compute(Cost cost, std::uint64_t amount, events::BankConflicts conflicts) {
  report({.kind = OpKind::Compute,
          .lane = events::kVector,
          .detail = static_cast<std::uint8_t>(cost),
          .amount = amount,
          .conflicts = conflicts});
}

void OpReporter::note_use(Space space, std::int64_t begin, std::int64_t end) {
  if (static_cast<std::size_t>(space) >= used_.size()) return;
  std::vector<Range>& ranges = used_[static_cast<int>(space)];
  const auto first = std::ranges::lower_bound(ranges, begin, {}, &Range::second);
  if (first != ranges.end() && first->first <= begin && end <= first->second) [[likely]]
    return;
  const auto last = std::ranges::upper_bound(first, ranges.end(), end, {}, &Range::first);
  const Range joined =
      first == last ? Range{begin, end} : Range{std::min(begin, first->first), std::max(end, std::prev(last)->second)};
  ranges.insert(ranges.erase(first, last), joined);
}

events::BufferUse OpReporter::buffer_use() const {
  events::BufferUse use{};
  for (std::size_t space = 0; space < used_.size(); ++space) {
    for (const auto& [begin, end] : used_[space]) use.bytes[space] += end - begin;
  }
  return use;
}

}  // namespace tilepod::machine
