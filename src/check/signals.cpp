#include "check/signals.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "events/mix.hpp"

namespace tilepod::check {
namespace {

using events::SignalOp;
using isa::Comparison;

constexpr std::int64_t kWordBytes = sizeof(std::int32_t);

Comparison opposite_of(Comparison comparison) {
  using enum Comparison;
  static constexpr std::array kOpposites = {Ne, Eq, Le, Lt, Ge, Gt};
  return kOpposites.at(static_cast<int>(comparison));
}

/// A store may come before the first look at the word. The value that it replaced could have ended a wait all the same.
void note_replaced_fill(SignalWord& word, const std::vector<Record*>& writes) {
  const Fill* latest = nullptr;
  for (const Record* write : writes) {
    const Fill* fill = write->replaced_fill.get();
    if (fill != nullptr && fill->order > (latest != nullptr ? latest->order : word.synchronised_at)) latest = fill;
  }
  if (latest == nullptr) return;
  word.note_write(latest->word, {latest->action}, {latest->action->stamp});
  word.synchronised_at = latest->order;
}

}  // namespace

bool Signals::is_remote(const Allocation& allocation) const {
  return allocation.facts.rank != parts_.core.who()->rank && allocation.facts.kind != fabric::BufferKind::PinnedHost;
}

void Signals::note_fence() {
  if (unfenced_store_ && parts_.core.knows(unfenced_store_->stamp)) unfenced_store_ = nullptr;
}

void Signals::signal(Allocation& allocation, const events::Signal& signal) {
  signal.op == SignalOp::Set || signal.op == SignalOp::Add ? send(allocation, signal) : compare(allocation, signal);
}

/// The word's history, with the plain writes since its last signal added. `value` is what the word holds now.
SignalWord& Signals::word_at(Allocation& allocation, std::int64_t offset, std::int32_t value) {
  const auto [entry, is_new] = allocation.signals.try_emplace(offset);
  SignalWord& word = entry->second;
  std::vector<ActionPtr> writes;
  std::vector<Stamp> fresh;
  const std::vector<Record*> records = Conflicts::writes_to(allocation, Extent(offset, kWordBytes));
  note_replaced_fill(word, records);
  const std::uint64_t synchronised_at = word.synchronised_at;
  bool began_unwritten = true;
  for (Record* write : records) {
    const bool is_plain = write->route != Route::Signal;
    began_unwritten = began_unwritten && write->is_first;
    writes.push_back(write->seen_in_part());
    if (is_plain && write->order > synchronised_at) fresh.push_back(writes.back()->stamp);
    if (is_plain) word.synchronised_at = std::max(word.synchronised_at, write->order);
  }
  if (is_new) word.began_unwritten = began_unwritten && !allocation.has_unseen_writes();
  if (is_new || !fresh.empty()) word.note_write(value, std::move(writes), std::move(fresh));
  return word;
}

void Signals::send(Allocation& allocation, const events::Signal& signal) {
  const ActionPtr action = parts_.core.act(kScalar);
  if (is_remote(allocation) && !is_by_shmem() && unfenced_store_ && parts_.core.knows(unfenced_store_->stamp)) {
    parts_.findings.add({Fault::MissingFence, false}, *action, unfenced_store_.get(), [&] {
      return Wording{fmt::format("TNOTIFY signals rank {} with no dsb after the {}; its pipe has drained, but another "
                                 "chip may not see the data yet",
                                 allocation.facts.rank, op_of(*unfenced_store_)),
                     "put dsb(DSB_DDR) between the barrier and the TNOTIFY",
                     {{action, "signals"}, {unfenced_store_, "stores"}},
                     {report::Remedy::Fence}};
    });
  }
  const Extent extent(signal.offset, kWordBytes);
  const bool is_set = signal.op == SignalOp::Set;
  SignalWord& word = word_at(allocation, signal.offset, signal.before);
  word.began_unwritten &= is_set;  // an add is reported itself
  is_set ? word.note_write(signal.value, {action}) : word.note_add(signal.operand, signal.value, action);

  const Record record{action,        is_set ? Use::Write : Use::AtomicAdd,
                      Route::Signal, false,
                      false,         is_set ? events::key_of(static_cast<std::uint32_t>(signal.value)) : 0};
  parts_.garbage.scalar_access(Space::Global, &allocation, {action, extent, record.use});
  const CachedLine line{action->past, parts_.conflicts.next_order(), false};
  parts_.conflicts.access(allocation, extent, record, is_set ? &line : nullptr);
}

void Signals::report_uncleared(Allocation& allocation, std::int64_t offset) {
  const ActionPtr wait = parts_.core.act_at(parts_.core.call(), kScalar);
  const std::string word = Extent(offset, kWordBytes).text();
  const std::string place = fmt::format("{} of {}", word, allocation.text(parts_.findings, offset));
  report_use_of_garbage({wait, "reads " + word}, "can pass on", {wait, place, false}, parts_.findings);
}

void Signals::check_place_of_wait(const Allocation& allocation, const events::Signal& signal) {
  if (!is_remote(allocation) || is_by_shmem()) return;
  const ActionPtr action = parts_.core.act_at(parts_.core.call(), kScalar);
  parts_.findings.add({Fault::Misuse}, *action, nullptr, [&] {
    return Wording{
        fmt::format("{} polls a signal in the memory of rank {}, but waits must be local", op_of(*action),
                    allocation.facts.rank),
        "wait on your own window, and let the peer's TNOTIFY write there",
        {{action, fmt::format("polls byte {} of {}", signal.offset, allocation.text(parts_.findings, signal.offset))}}};
  });
}

SignalWord& Signals::word_to_compare(Allocation& allocation, const events::Signal& signal) {
  SignalWord& word = word_at(allocation, signal.offset, signal.value);
  if (word.may_be_unwritten_for(parts_.core) && parts_.core.call().purpose != events::Purpose::ShmemBarrier)
    report_uncleared(allocation, signal.offset);
  return word;
}

void Signals::begin_wait(Allocation& allocation, const events::Signal& awaited, std::uint64_t order_at_last_turn) {
  check_place_of_wait(allocation, awaited);
  // Whether the value is from before or after such a store depends on this machine's timing.
  const auto ran_meanwhile = [&](const Record* write) {
    const bool needs_no_turn = write->route == Route::Direct || write->route == Route::Cached;
    return needs_no_turn && write->order > order_at_last_turn && !parts_.core.knows(write->action->stamp);
  };
  if (std::ranges::none_of(Conflicts::writes_to(allocation, Extent(awaited.offset, kWordBytes)), ran_meanwhile))
    word_to_compare(allocation, awaited);
}

void Signals::compare(Allocation& allocation, const events::Signal& signal) {
  Timeline& core = parts_.core;
  check_place_of_wait(allocation, signal);
  const SignalWord& word = word_to_compare(allocation, signal);
  // A test that fails tells as much as the opposite one that passes.
  const bool passes = signal.op == SignalOp::Satisfied;
  const SignalWord::Outcome outcome =
      word.wait(core, passes ? signal.comparison : opposite_of(signal.comparison), signal.operand);
  for (Record* write : Conflicts::writes_to(allocation, Extent(signal.offset, kWordBytes)))
    write->vouch_for({signal.offset, signal.offset + kWordBytes}, core);
  // One store may satisfy several words of a wait.
  if (outcome == SignalWord::Outcome::Learnt) call_that_learnt_ = core.call_number();
  if (passes && outcome == SignalWord::Outcome::Leftover && call_that_learnt_ != core.call_number()) {
    core.note_idle_wait(nullptr);  // or the waits would hold each other alive
    core.note_idle_wait(core.act(kScalar));
  }
  if (outcome != SignalWord::Outcome::Learnt) return;
  if (passes) core.note_idle_wait(nullptr);
  for (const Record* write : Conflicts::writes_to(allocation, Extent(signal.offset, kWordBytes))) {
    if (write->write_back && !write->write_back->action) write->write_back->early_reader = core.act(kScalar);
  }
}

}  // namespace tilepod::check
