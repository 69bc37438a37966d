#include "check/stopped_job.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "check/cures.hpp"
#include "check/pipe_rules.hpp"

namespace tilepod::check {
namespace {

std::string senders_of(const Allocation& allocation, std::int64_t offset, const Findings& findings) {
  constexpr std::size_t kMostNamed = 8;
  const auto word = allocation.signals.find(offset);
  if (word == allocation.signals.end()) return {};
  std::set<std::string> names;
  for (const ActionPtr& sender : word->second.senders()) {
    names.insert(
        fmt::format("rank {}, {} ({})", sender->who->rank, sender->who->name, findings.place_of(sender->call.site)));
  }
  std::string text;
  for (std::size_t count = 0; const std::string& name : names) {
    if (count++ == kMostNamed) return text + fmt::format("; and {} more", names.size() - kMostNamed);
    text += (text.empty() ? "" : "; ") + name;
  }
  return text;
}

/// Who has signalled the word, and who has signalled its twins in other windows instead.
std::string history_of(const events::Signal& signal, World& world) {
  const Allocation* allocation = world.find(signal.buffer);
  if (allocation == nullptr) return {};
  const std::string senders = senders_of(*allocation, signal.offset, world.findings);
  std::string text = fmt::format("\n  byte {} of {} was signalled by {}", signal.offset,
                                 allocation->text(world.findings, signal.offset), senders.empty() ? "nobody" : senders);
  if (!senders.empty() || !allocation->is_window()) return text;
  std::map<int, std::string> elsewhere;
  for (const auto& [id, other] : world.allocations()) {
    const std::string others = other.is_window() ? senders_of(other, signal.offset, world.findings) : "";
    if (!others.empty()) elsewhere[other.facts.rank] = others;
  }
  if (elsewhere.empty()) return text;
  return text +
         fmt::format("; the same byte of rank {} was, by {}", elsewhere.begin()->first, elsewhere.begin()->second);
}

bool allocates_in_heap(const Stuck& actor) {
  const std::string_view name = op_of(*actor.call);
  return name.starts_with("aclshmem") && (name.ends_with("alloc") || name.ends_with("align"));
}

bool waits_for_flag(const Stuck& actor) { return op_of(*actor.call) == actor.call->who->spelling.wait_flag(); }

bool lacks_a_set(const std::string& waiters, const std::vector<Stuck>& stuck) {
  return std::ranges::any_of(stuck, waits_for_flag) || waiters.find(events::kPipeIsHeldUp) != std::string::npos;
}

bool is_in_barrier_of_ranks(const Stuck& actor) { return actor.call->call.purpose == events::Purpose::ShmemBarrier; }

bool has_missed_its_value(const events::Signal& signal, World& world) {
  const Allocation* allocation = world.find(signal.buffer);
  return signal.comparison == isa::Comparison::Eq && allocation != nullptr &&
         allocation->signals.contains(signal.offset) && allocation->signals.at(signal.offset).value() > signal.operand;
}

std::string hint_for_deadlock(const std::string& waiters, const std::vector<Stuck>& stuck, World& world) {
  if (waiters.find(events::kWaitsForCore) != std::string::npos) {
    return "blocks that wait for each other must all run at once: launch no more of them than the chip has cores, over "
           "all streams";
  }
  if (lacks_a_set(waiters, stuck))
    return "give each wait one set, which must not itself depend on the work behind that wait";
  if (std::ranges::any_of(stuck, allocates_in_heap))
    return "every rank must call aclshmem_malloc and aclshmem_free, as often as the others and in the same order";
  for (const Stuck& actor : stuck) {
    if (!actor.signal || !has_missed_its_value(*actor.signal, world)) continue;
    return fmt::format("a later signal can replace the value before the wait sees it: wait with {}",
                       actor.call->call.is_of_shmem() ? "ACLSHMEM_CMP_GE" : "WaitCmp::GE");
  }
  if (std::ranges::none_of(stuck, is_in_barrier_of_ranks)) return hint_for(Fault::Deadlock);
  return "every core must call a barrier, as often as the others and on every rank of its team: all vector cores for "
         "aclshmemx_barrier_all_vec, and the cube cores too for aclshmem_barrier_all";
}

}  // namespace

Wording word_deadlock(const std::string& waiters, const std::vector<Stuck>& stuck, World& world) {
  constexpr std::size_t kMostHistories = 4;
  constexpr std::string_view kKind = "deadlock: ";
  const std::size_t first = waiters.starts_with(kKind) ? kKind.size() : 0;
  Wording wording{
      waiters.substr(first, waiters.find_last_not_of('\n') + 1 - first), hint_for_deadlock(waiters, stuck, world), {}};
  if (lacks_a_set(waiters, stuck)) wording.remedy = {report::Remedy::Balance};
  std::set<std::pair<std::uint32_t, std::int64_t>> words;
  std::set<std::pair<std::uint64_t, int>> places;
  for (const Stuck& actor : stuck) {
    if (places.emplace(actor.call->call.site, actor.call->who->rank).second) wording.sides.push_back({actor.call, ""});
    if (!is_in_barrier_of_ranks(actor) && actor.signal && words.size() < kMostHistories &&
        words.emplace(actor.signal->buffer, actor.signal->offset).second) {
      wording.message += history_of(*actor.signal, world);
    }
  }
  return wording;
}

}  // namespace tilepod::check
