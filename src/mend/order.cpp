#include <algorithm>

#include "mend/remedies.hpp"

namespace tilepod::mend {
namespace {

using check::Lane;
using ordering::Gap;
using ordering::Index;
using ordering::Kind;
using report::Remedy;

class Ordering {
 public:
  Ordering(Plan& plan, std::span<const report::Finding> findings)
      : plan_(plan),
        places_(plan.places),
        traces_(plan.traces.cores),
        wanted_(plan.traces.stacks.size()),
        drained_(wanted_.size()) {
    for (const report::Finding& finding : findings) {
      if (finding.remedy.kind == Remedy::Order || finding.remedy.kind == Remedy::Drain) note(finding);
    }
    find_overtaking_signals();
    faults_ = survey({}).faults;
  }

  void run() {
    constexpr int kMostInsertions = 64;
    std::set<Target> hopeless;
    std::vector<Steps> chosen;
    for (Survey present = survey({}); chosen.size() < kMostInsertions; present = survey({})) {
      std::erase_if(present.open, [&hopeless](const auto& entry) { return hopeless.contains(entry.first); });
      if (present.open.empty()) break;
      // What mends a short gap often closes the long ones around it.
      const auto& [target, open] = *std::ranges::min_element(
          present.open, {}, [](const auto& entry) { return entry.second.gap.later - entry.second.gap.earlier; });
      const Steps best = best_for(target, open);
      best.empty() ? void(hopeless.insert(target)) : chosen.push_back(best);
      plan_.steps.insert(plan_.steps.end(), best.begin(), best.end());
    }
    drop_needless(chosen);
  }

 private:
  using Target = std::pair<std::uint32_t, Lane>;  // a stack, and the lane that it must come after

  struct Open {
    std::size_t trace;
    Gap gap;  // the shortest
    std::size_t count = 0;
  };
  struct Survey {
    std::map<Target, Open> open;
    std::size_t gaps = 0;
    std::size_t faults = 0;
    double nanoseconds = 0;
  };

  void note(const report::Finding& finding) {
    const report::Site& site = finding.sites.at(finding.remedy.site);
    const bool is_order = finding.remedy.kind == Remedy::Order;
    const std::string earlier_pipe = !is_order ? site.pipe : finding.sites.size() > 1 ? finding.sites[1].pipe : "V";
    for (std::uint32_t stack = 0; stack < wanted_.size(); ++stack) {
      for (int lane = 0; lane < check::kLanes && places_.line_of(stack) == site.source; ++lane) {
        if (name_of(static_cast<Lane>(lane)) == earlier_pipe) (is_order ? wanted_ : drained_)[stack] |= 1U << lane;
      }
    }
  }

  /// For each access that a signal has overtaken, the first signal that does.
  void find_overtaking_signals() {
    std::vector<ordering::LaneIndices> passed(traces_.size());
    plan_.rehearse_with({}, [&](std::size_t trace, const Gap& gap) {
      if (!gap.is_owed || traces_[trace].at(gap.later).release != ordering::Release::Signal) return;
      const Index first = std::max(gap.known, std::exchange(passed[trace][gap.lane], gap.earlier)) + 1;
      for (Index index = first; index <= gap.earlier; ++index) {
        const ordering::Item& item = traces_[trace].at(index);
        if (item.kind == Kind::Work && item.lane == gap.lane && (drained_[item.stack] >> gap.lane & 1) != 0)
          owed_[{trace, gap.later, gap.lane}] = index;
      }
    });
  }

  Survey survey(const Steps& more) const {
    Survey found;
    const auto outcome = plan_.rehearse_with(more, [&](std::size_t trace, Gap gap) {
      const std::uint32_t stack = traces_[trace].at(gap.later).stack;
      const auto owed = gap.is_owed ? owed_.find({trace, gap.later, gap.lane}) : owed_.end();
      if (gap.is_owed ? owed == owed_.end() || owed->second <= gap.known : (wanted_[stack] >> gap.lane & 1) == 0)
        return;
      if (gap.is_owed) gap.earlier = owed->second;
      Open& open = found.open.try_emplace({stack, gap.lane}, Open{trace, gap}).first->second;
      if (gap.later - gap.earlier < open.gap.later - open.gap.earlier) open = {trace, gap, open.count};
      ++open.count;
      ++found.gaps;
    });
    std::tie(found.faults, found.nanoseconds) = std::pair(outcome.flag_faults, outcome.nanoseconds);
    return found;
  }

  /// A flag id that neither the program nor the plan has, or else the one that is used least.
  std::uint8_t free_id(Lane from, Lane to) const {
    // Ascend C keeps the last two for itself.
    std::array<std::size_t, 6> uses{};
    const auto count = [&](const ordering::Sync& sync) {
      if (sync.is_flag() && sync.lane == from && sync.destination == to && sync.id < uses.size()) ++uses[sync.id];
    };
    for (const ordering::Trace& trace : traces_) std::ranges::for_each(trace.items, count);
    for (const Step& step : plan_.steps) count(step.sync);
    return static_cast<std::uint8_t>(std::ranges::min_element(uses) - uses.begin());
  }

  /// The ends of statements within the gap, from one of its ends.
  std::vector<int> places_in(const Open& open, Side side) const {
    constexpr Index kMostItemsFromEnd = 12;
    const Gap& gap = open.gap;
    std::vector<int> found;
    for (Index distance = 0; distance < std::min(gap.later - gap.earlier, kMostItemsFromEnd); ++distance) {
      const Index index = side == Side::Before ? gap.later - distance : gap.earlier + distance;
      for (const int place : places_.around(traces_[open.trace].at(index).stack)) {
        const Places::Run run =
            *std::ranges::lower_bound(places_.runs(open.trace, place), index, {}, &Places::Run::last);
        const bool is_within = side == Side::Before ? run.first > gap.earlier : run.last < gap.later;
        if (is_within && std::ranges::count(found, place) == 0) found.push_back(place);
      }
    }
    // Places in headers come last, since a header serves other kernels too.
    std::ranges::stable_sort(
        found, {}, [this](int place) { return report::SourceLine{places_[place].file->path()}.is_in_header(); });
    return found;
  }

  /// The plainest first, since a later one must be better to win.
  std::vector<Steps> candidates(const Open& open) const {
    const Lane from = check::lane_of(pipe_of(open.gap.lane));
    const Lane to = traces_[open.trace].at(open.gap.later).lane;
    const ordering::Sync set{Kind::Set, from, to, free_id(from, to)};
    const ordering::Sync wait{Kind::Wait, from, to, set.id};
    const std::vector<int> befores = places_in(open, Side::Before);
    const std::vector<int> afters = places_in(open, Side::After);
    std::vector<Steps> all;
    std::array sides = {std::pair(Side::Before, befores), std::pair(Side::After, afters)};
    // For a signal, places right behind the access come first, so that a fence that is there already may serve.
    if (open.gap.is_owed) std::swap(sides[0], sides[1]);
    for (const auto& [side, places] : sides) {
      for (const int place : places) {
        all.push_back(from == to ? Steps{{place, side, {Kind::Barrier, from}}}
                                 : Steps{{place, side, set}, {place, side, wait}});
      }
    }
    constexpr std::size_t kMostSplits = 5;
    for (const int after : std::span(afters).first(from == to ? 0 : std::min(afters.size(), kMostSplits))) {
      for (const int before : std::span(befores).first(std::min(befores.size(), kMostSplits))) {
        // Within one block, the two run equally often on any input.
        const bool are_siblings = places_[after].file == places_[before].file &&
                                  places_[after].statement().parent == places_[before].statement().parent &&
                                  places_[after].statement().function == places_[before].statement().function;
        if (are_siblings && !places_[after].statement().is_bare)
          all.push_back({{after, Side::After, set}, {before, Side::Before, wait}});
      }
    }
    return all;
  }

  Steps best_for(const Target& target, const Open& open) const {
    Steps best;
    std::size_t least_left = open.count;
    Survey best_survey;
    for (const Steps& steps : candidates(open)) {
      if (!plan_.allows(steps)) continue;
      Survey after = survey(steps);
      const std::size_t left = after.open.contains(target) ? after.open.at(target).count : 0;
      const bool is_as_good =
          left == least_left && !best.empty() && !is_quicker(best_survey.nanoseconds, after.nanoseconds);
      const bool is_better =
          left < least_left ||
          (is_as_good && (is_quicker(after.nanoseconds, best_survey.nanoseconds) || after.gaps < best_survey.gaps));
      if (after.faults <= faults_ && is_better)
        std::tie(best, least_left, best_survey) = std::tuple(steps, left, std::move(after));
    }
    return best;
  }

  void drop_needless(std::vector<Steps> chosen) {
    const std::size_t left = survey({}).gaps;
    const auto take_all = [&] {
      plan_.steps.clear();
      for (const Steps& steps : chosen) plan_.steps.insert(plan_.steps.end(), steps.begin(), steps.end());
    };
    for (Steps& steps : chosen) {
      Steps kept = std::exchange(steps, {});
      take_all();
      if (survey({}).gaps > left) steps = std::move(kept);
    }
    take_all();
  }

  Plan& plan_;
  const Places& places_;
  const std::vector<ordering::Trace>& traces_;
  // By stack, a bit for each lane.
  std::vector<unsigned> wanted_;
  std::vector<unsigned> drained_;
  std::map<std::tuple<std::size_t, Index, Lane>, Index> owed_;  // by trace and signal
  std::size_t faults_ = 0;
};

}  // namespace

void order_accesses(Plan& plan, std::span<const report::Finding> findings) { Ordering(plan, findings).run(); }

}  // namespace tilepod::mend
