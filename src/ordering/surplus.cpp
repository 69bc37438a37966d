#include "ordering/surplus.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "ordering/rehearsal.hpp"

namespace tilepod::ordering {
namespace {

using report::SourceLine;
using PipePair = std::pair<Lane, Lane>;

/// The flags of queues and of libraries are not the user's to remove.
bool is_plain_sync(const std::string& name) {
  static constexpr std::array kNames = {"set_flag", "wait_flag", "pipe_barrier", "SetFlag", "WaitFlag", "PipeBarrier"};
  return std::ranges::count(kNames, name) > 0;
}

/// Statements that can only go together, since their flags pair up.
struct Group {
  std::set<SourceLine> lines;
  std::set<std::uint32_t> stacks;
  std::set<Sync> syncs;  // without their ids
  bool is_removable = true;
};

class Search {
 public:
  Search(Traces traces, const Locate& locate)
      : traces_(std::move(traces)), removed_(traces_.stacks.size()), replacements_(traces_.stacks.size()) {
    for (const Stack& stack : traces_.stacks) lines_.push_back(locate(stack.sites.front()));
    for (Trace& trace : traces_.cores) accept_present_gaps(trace);
  }

  std::vector<report::Surplus> run() {
    std::vector<Group> all = groups();
    // What holds up most goes first, so that it is the narrower ones that stay.
    const auto is_full = [](const Group& group) { return group.syncs == std::set<Sync>{{Kind::FullBarrier}}; };
    std::stable_partition(all.begin(), all.end(), is_full);
    std::vector<report::Surplus> found;
    std::erase_if(all, [&](const Group& group) {
      const bool is_needless = group.is_removable && try_without(group, {});
      if (is_needless) found.push_back(surplus_of(group, {}));
      return is_needless || !group.is_removable || !is_full(group);
    });
    for (const Group& group : all) {
      if (const auto narrower = narrowed(group)) found.push_back(surplus_of(group, *narrower));
    }
    return found;
  }

 private:
  /// What the program leaves unordered as it stands is for `check` to judge, and need not be ordered here.
  static void accept_present_gaps(Trace& trace) {
    rehearse(trace, {}, [&trace](const Gap& gap) {
      Item& item = trace.items[gap.later - 1];
      (gap.is_owed ? item.owes : item.needs)[gap.lane] = gap.known;
      return true;
    });
  }

  /// A helper that does nothing but synchronise is removed where it is called.
  std::vector<std::optional<SourceLine>> statements() const {
    std::set<SourceLine> lines_of_work;
    for (std::size_t stack = 0; stack < lines_.size(); ++stack) {
      if (!is_plain_sync(traces_.stacks[stack].name)) lines_of_work.insert(lines_[stack].begin(), lines_[stack].end());
    }
    std::vector<std::optional<SourceLine>> chosen(lines_.size());
    for (std::size_t stack = 0; stack < lines_.size(); ++stack) {
      if (!is_plain_sync(traces_.stacks[stack].name)) continue;
      for (const SourceLine& line : lines_[stack]) {
        if (chosen[stack] && lines_of_work.contains(line)) break;
        chosen[stack] = line;
      }
    }
    return chosen;
  }

  std::vector<Group> groups() const {
    const std::vector<std::optional<SourceLine>> chosen = statements();
    std::vector<std::uint32_t> leaders(lines_.size());
    std::iota(leaders.begin(), leaders.end(), 0);
    const auto leader_of = [&leaders](std::uint32_t stack) {
      while (leaders[stack] != stack) stack = leaders[stack] = leaders[leaders[stack]];
      return stack;
    };
    const auto join = [&](std::uint32_t one, std::uint32_t other) { leaders[leader_of(one)] = leader_of(other); };
    std::map<SourceLine, std::uint32_t> by_line;
    for (std::uint32_t stack = 0; stack < chosen.size(); ++stack) {
      if (chosen[stack]) by_line.try_emplace(*chosen[stack], stack);
    }
    for (std::uint32_t stack = 0; stack < chosen.size(); ++stack) {
      for (const SourceLine& line : lines_[stack]) {
        if (chosen[stack] && by_line.contains(line)) join(stack, by_line[line]);
      }
    }
    std::map<std::uint32_t, std::set<Sync>> syncs;
    for (const Trace& trace : traces_.cores) {
      std::map<Sync, std::uint32_t> setters;
      for (const Item& item : trace.items) {
        if (item.is_sync())
          syncs[item.stack].insert({item.kind == Kind::Wait ? Kind::Set : item.kind, item.lane, item.destination});
        const Sync set{Kind::Set, item.lane, item.destination, item.id};
        if (item.kind == Kind::Set) setters[set] = item.stack;
        if (item.kind == Kind::Wait && setters.contains(set)) join(item.stack, setters[set]);
      }
    }
    std::map<std::uint32_t, Group> by_leader;
    for (const auto& [stack, of_stack] : syncs) {
      Group& group = by_leader[leader_of(stack)];
      group.stacks.insert(stack);
      group.syncs.insert(of_stack.begin(), of_stack.end());
      chosen[stack] ? void(group.lines.insert(*chosen[stack])) : void(group.is_removable = false);
    }
    // The vendor ends its own kernels with a barrier, and it costs next to nothing.
    for (const Trace& trace : traces_.cores) {
      for (auto item = trace.items.rbegin(); item != trace.items.rend() && item->kind != Kind::Work; ++item) {
        if (item->kind == Kind::FullBarrier) by_leader[leader_of(item->stack)].is_removable = false;
      }
    }
    std::vector<Group> all;
    all.reserve(by_leader.size());
    for (auto& [leader, group] : by_leader) all.push_back(std::move(group));
    std::ranges::sort(all, {}, &Group::lines);
    return all;
  }

  /// The flags that stand in for the group have an id that programs cannot use, so they clash with none.
  void replace(const Group& group, bool is_removed, const std::set<PipePair>& pairs) {
    constexpr std::uint8_t kFreeId = 8;
    std::vector<Sync> syncs;
    for (const auto& [from, to] : pairs) {
      if (from == to) syncs.push_back({Kind::Barrier, from});
      if (from != to) syncs.insert(syncs.end(), {{Kind::Set, from, to, kFreeId}, {Kind::Wait, from, to, kFreeId}});
    }
    for (const std::uint32_t stack : group.stacks) {
      removed_[stack] = is_removed;
      replacements_[stack] = syncs;
    }
  }

  /// The pipes of the first work that is out of order, and of the latest that it misses.
  std::optional<PipePair> first_gap(const Group& group) const {
    for (const Trace& trace : traces_.cores) {
      std::vector<Insertion> insertions;
      bool is_affected = false;
      for (Index index = 1; index <= trace.items.size(); ++index) {
        const std::uint32_t stack = trace.at(index).stack;
        is_affected = is_affected || (removed_[stack] && group.stacks.contains(stack));
        for (const Sync& sync : replacements_[stack]) insertions.push_back({index, sync});
      }
      if (!is_affected) continue;
      std::optional<Gap> found;
      rehearse(trace, {insertions, &removed_}, [&found](const Gap& gap) {
        if (!found || (gap.later == found->later && gap.earlier > found->earlier)) found = gap;
        return gap.later == found->later;
      });
      if (found) return PipePair{check::lane_of(pipe_of(found->lane)), trace.at(found->later).lane};
    }
    return std::nullopt;
  }

  bool try_without(const Group& group, const std::set<PipePair>& pairs) {
    replace(group, true, pairs);
    if (!first_gap(group)) return true;
    replace(group, false, {});
    return false;
  }

  std::optional<std::set<PipePair>> narrowed(const Group& group) {
    constexpr std::size_t kMostPairs = 2;
    std::set<PipePair> pairs;
    for (std::optional<PipePair> gap; pairs.size() <= kMostPairs;) {
      replace(group, true, pairs);
      if (gap = first_gap(group); !gap) return pairs;
      if (!pairs.insert(*gap).second) break;
    }
    replace(group, false, {});
    return std::nullopt;
  }

  report::Surplus surplus_of(const Group& group, const std::set<PipePair>& narrower) const {
    report::Surplus surplus{{group.lines.begin(), group.lines.end()}};
    for (const std::uint32_t stack : group.stacks) surplus.sites.push_back(traces_.stacks[stack].sites.front());
    const std::string& name = traces_.stacks[*group.stacks.begin()].name;
    const events::Spelling spelling{std::isupper(name.front()) != 0};
    const auto text_of = [&spelling](Lane from, Lane to, bool is_flag) {
      return is_flag ? fmt::format("the flag {}", spelling.flag(pipe_of(from), pipe_of(to), "id"))
                     : spelling.barrier(pipe_of(from));
    };
    std::vector<std::string> present;
    for (const Sync& sync : group.syncs) {
      present.push_back(sync.kind == Kind::FullBarrier ? spelling.barrier(isa::Pipe::All)
                                                       : text_of(sync.lane, sync.destination, sync.is_flag()));
    }
    std::vector<std::string> enough;
    for (const auto& [from, to] : narrower) {
      enough.push_back(text_of(from, to, from != to));
      surplus.replacement.emplace_back(pipe_of(from), pipe_of(to));
    }
    surplus.is_flag = std::ranges::any_of(group.syncs, &Sync::is_flag);
    surplus.what = fmt::format("{}", fmt::join(present, " and "));
    surplus.enough = fmt::format("{}", fmt::join(enough, " and "));
    return surplus;
  }

  Traces traces_;
  std::vector<std::vector<SourceLine>> lines_;  // by stack
  std::vector<bool> removed_;
  std::vector<std::vector<Sync>> replacements_;
};

}  // namespace

std::vector<report::Surplus> find_surplus(Traces traces, const Locate& locate) {
  return traces.is_whole ? Search(std::move(traces), locate).run() : std::vector<report::Surplus>();
}

}  // namespace tilepod::ordering
