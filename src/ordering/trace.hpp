// What one core has issued, with what each piece of work has to come after, and no addresses.
#pragma once

#include <string>
#include <vector>

#include "check/clock.hpp"

namespace tilepod::ordering {

using check::Lane;

/// Items count from 1, so that 0 stands for none.
using Index = std::uint32_t;
using LaneIndices = std::array<Index, check::kLanes>;

enum class Kind : std::uint8_t { Work, Set, Wait, Barrier, FullBarrier, UbFence, Other };

/// A flag goes from `lane` to `destination`.
struct Sync {
  Kind kind;
  Lane lane = check::kScalar;
  Lane destination = check::kScalar;
  std::uint8_t id = 0;

  bool is_flag() const { return kind == Kind::Set || kind == Kind::Wait; }
  auto operator<=>(const Sync&) const = default;
};

enum class Release : std::uint8_t {
  None,
  Signal,    // others may learn from it that the core has got here
  IfPolled,  // a pipe's store, which counts as a signal if anybody polls its bytes
};

struct Item : Sync {
  bool is_by_program = false;
  Release release = Release::None;
  std::uint32_t stack = 0;
  std::uint32_t call = 0;
  float nanoseconds = 0;  // a rough guess, which only ranks the places for a flag
  /// The latest work of each lane that touches the same bytes, or whose result it reads.
  LaneIndices needs{};
  /// The same for what other cores may count on being done by now, and for what this core has waited for.
  LaneIndices owes{};

  bool is_sync() const { return kind != Kind::Work && kind != Kind::Other; }
};

struct Trace {
  bool is_whole = true;
  std::vector<Item> items;

  const Item& at(Index index) const { return items[index - 1]; }
};

/// A call and those that have led to it, the innermost first.
struct Stack {
  std::string name;
  std::vector<std::uint64_t> sites;
};

struct Traces {
  std::vector<Trace> cores{};  // cores that have done the same share one
  std::vector<Stack> stacks{};
  /// False if some cores had to be left out, or cut short.
  bool is_whole = true;
};

}  // namespace tilepod::ordering
