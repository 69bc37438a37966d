#include "events/counter.hpp"

#include <fmt/core.h>

#include <bit>

#include "events/mix.hpp"

namespace tilepod::events {

void Counter::receive(ActorId actor, std::span<const Event> batch) {
  for (const Event& event : batch) {
    ++counts_[event.index()];
    if (std::holds_alternative<Turn>(event)) turn_digest_ = mix(turn_digest_ + 1) ^ std::bit_cast<std::uint64_t>(actor);
  }
}

std::string Counter::summary() const {
  static constexpr std::array kNames = {
      "fences",       "calls",     "pipe steps",   "pipe accesses", "scalar accesses", "flags",        "barriers",
      "cache cleans", "signals",   "dma steps",    "tasks",         "blocks",          "allocations",  "messages",
      "texts",        "launches",  "problems",     "processes",     "abandonments",    "turns",        "clock reads",
      "sleeps",       "op forms",  "packed ops",   "buffer uses",   "window parts",    "ended actors", "launch sites",
      "loaded words", "operators", "test reports", "process ranks", "matrices",        "result reads"};
  static_assert(kNames.size() == std::variant_size_v<Event>);
  std::string text = "tilepod: events counted\n";
  for (std::size_t kind = 0; kind < kNames.size(); ++kind)
    text += fmt::format("  {:<16}{:>16}\n", kNames[kind], counts_[kind]);
  return text + fmt::format("  {:<16}{:016x}\n", "order of turns", mix(turn_digest_));
}

}  // namespace tilepod::events
