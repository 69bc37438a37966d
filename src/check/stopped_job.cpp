#include "check/stopped_job.hpp"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

Wording word_deadlock(const std::string& waiters, const std::vector<Stuck>& stuck, World& world) {
  constexpr std::size_t kMostHistories = 4;
  constexpr std::string_view kKind = "deadlock: ";
  const std::size_t first = waiters.starts_with(kKind) ? kKind.size() : 0;
  Wording wording{waiters.substr(first, waiters.find_last_not_of('\n') + 1 - first), hint_for(Fault::Deadlock), {}};
  std::set<std::pair<std::uint32_t, std::int64_t>> words;
  for (const Stuck& actor : stuck) {
    wording.sides.push_back({actor.call, ""});
    if (actor.signal && words.size() < kMostHistories &&
        words.emplace(actor.signal->buffer, actor.signal->offset).second) {
      wording.message += history_of(*actor.signal, world);
    }
  }
  return wording;
}

const char* hint_for(Fault fault, events::Spelling spelling) {
  switch (fault) {
    case Fault::Deadlock:
      return "match each wait with its signal: the rank that it goes to, the count, and the blocks that take part";
    case Fault::OutOfBounds:
      return "check the offset, the shape and the strides against the buffer's size, above all in the last tile";
    case Fault::UseAfterFree:
      return "free the memory only after the streams that use it have been synchronised";
    case Fault::Misaligned:
      return spelling.either(
          "give TASSIGN a multiple of 32 bytes, and a tensor a multiple of its element's size",
          "start a LocalTensor at a multiple of 32 bytes, and a GlobalTensor at a multiple of its element's size");
    case Fault::PipeHazard:
      return "give each tile its own range of UB with TASSIGN";
    case Fault::Overflow:
      return "accumulate in float, or scale the values down first";
    default:
      return spelling.either("see the instruction's rules in docs/instructions.md",
                             "see the call's page in the manual of Ascend C, and docs/ascend-c.md");
  }
}

}  // namespace tilepod::check
