#include <algorithm>

#include "mend/remedies.hpp"

namespace tilepod::mend {
namespace {

using ordering::Kind;
using ordering::Sync;

/// For each trace and flag, its sets less its waits. A flag is named by its set.
using Excess = std::vector<std::map<Sync, std::int64_t>>;

Sync name_of_flag(const Sync& flag) { return {Kind::Set, flag.lane, flag.destination, flag.id}; }

class Balancing {
 public:
  explicit Balancing(Plan& plan) : plan_(plan), places_(plan.places) {
    for (const ordering::Trace& trace : plan.traces.cores) {
      auto& excess = excess_.emplace_back();
      for (const ordering::Item& item : trace.items) {
        if (!item.is_flag()) continue;
        excess[name_of_flag(item)] += item.kind == Kind::Set ? 1 : -1;
        const std::vector<int>& around = places_.around(item.stack);
        if (!item.is_by_program || around.empty()) continue;
        flag_statements_[around.front()].insert({item.kind, item.lane, item.destination});
        for (const int place : around) {
          if (places_[place].statement().form == Statement::Form::Simple) models_.insert(place);
        }
      }
    }
  }

  void run() {
    constexpr int kMostSteps = 8;
    Score present = score_of({});
    for (int count = 0; count < kMostSteps && present.faults > 0; ++count) {
      std::optional<std::pair<Score, Step>> best;
      for (const Step& step : candidates()) {
        const Score score = plan_.allows({step}) ? score_of({step}) : present;
        if (score.faults < present.faults && (!best || score.is_better_than(best->first))) best = {score, step};
      }
      if (!best) break;
      present = best->first;
      add_to(excess_, best->second);
      plan_.steps.push_back(best->second);
    }
    if (present.faults > 0) pair_up();
  }

 private:
  struct Score {
    std::size_t faults;
    std::size_t gaps;
    double nanoseconds;

    bool is_better_than(const Score& other) const {
      if (faults != other.faults || gaps != other.gaps)
        return std::pair(faults, gaps) < std::pair(other.faults, other.gaps);
      return is_quicker(nanoseconds, other.nanoseconds);
    }
  };

  Score score_of(const Steps& more) const {
    std::size_t gaps = 0;
    const auto outcome = plan_.rehearse_with(
        more, [&gaps](std::size_t /*trace*/, const ordering::Gap& gap) { gaps += gap.is_owed ? 0 : 1; });
    return {outcome.flag_faults, gaps, outcome.nanoseconds};
  }

  void add_to(Excess& excess, const Step& step) const {
    for (std::size_t trace = 0; trace < excess.size(); ++trace) {
      for (const auto& [before, sync] : plan_.insertions_of(step, trace))
        excess[trace][name_of_flag(sync)] += sync.kind == Kind::Set ? 1 : -1;
    }
  }

  /// Whether each flag that the step touches gets as many sets as waits. A trace that was cut short may be off by one.
  bool evens_out(const Step& step) const {
    Excess after = excess_;
    add_to(after, step);
    for (std::size_t trace = 0; trace < after.size(); ++trace) {
      const std::int64_t slack = plan_.traces.cores[trace].is_whole ? 0 : 1;
      for (const auto& [flag, count] : after[trace]) {
        const auto before = excess_[trace].find(flag);
        if (std::abs(count) > slack && (before == excess_[trace].end() || before->second != count)) return false;
      }
    }
    return after != excess_;
  }

  /// The plainest first, since a later one must be better to win.
  Steps candidates() const {
    std::set<Sync> lacking;
    for (const auto& excess : excess_) {
      for (const auto& [flag, count] : excess) {
        if (count != 0) lacking.insert({count < 0 ? Kind::Set : Kind::Wait, flag.lane, flag.destination, flag.id});
      }
    }
    Steps all;
    for (const auto& [place, flags] : flag_statements_)
      all.push_back({place, flags.begin()->kind == Kind::Set ? Side::After : Side::Before, {}, Step::Id::Twin});
    Steps with_expressions;
    std::map<Sync, int> ids;
    for (const Sync& sync : lacking) {
      // Where two ids lack the same statement, its id may have to be an expression.
      const bool varies = ++ids[{sync.kind, sync.lane, sync.destination}] == 2;
      // A set is tried early first, and a wait late.
      for (int count = 0; count < 2 * places_.count(); ++count) {
        const int number = sync.kind == Kind::Set ? count : 2 * places_.count() - 1 - count;
        const Step step{number / 2, number % 2 == 0 ? Side::Before : Side::After, sync};
        all.push_back(step);
        if (varies) add_expressions(step, with_expressions);
      }
    }
    std::ranges::stable_sort(with_expressions, {}, [this](const Step& step) { return distance_to_model(step); });
    all.insert(all.end(), with_expressions.begin(), with_expressions.end());
    std::erase_if(all, [this](const Step& step) { return !evens_out(step); });
    return all;
  }

  void add_expressions(Step step, Steps& steps) const {
    const Place& place = places_[step.place];
    for (std::size_t trace = 0; trace < excess_.size(); ++trace) {
      std::int64_t missing = 0;
      for (const auto& [flag, count] : excess_[trace])
        missing += flag.lane == step.sync.lane && flag.destination == step.sync.destination ? std::abs(count) : 0;
      if (plan_.traces.cores[trace].is_whole && missing != std::ssize(places_.runs(trace, step.place))) return;
    }
    for (const int model : models_) {
      if (places_[model].file != place.file || places_[model].statement().function != place.statement().function)
        continue;
      step.model = model;
      for (const Step::Id id : {Step::Id::AsBefore, Step::Id::AsNext}) steps.push_back((step.id = id, step));
    }
  }

  /// An expression is the likelier to mean the same the nearer it stands, in the same block and on the right side.
  std::tuple<bool, bool, std::int64_t> distance_to_model(const Step& step) const {
    const Statement& own = places_[step.place].statement();
    const Statement& model = places_[step.model].statement();
    const bool comes_earlier = model.first < own.first || (model.first == own.first && step.side == Side::After);
    return {own.parent != model.parent, comes_earlier != (step.id == Step::Id::AsBefore),
            std::abs(static_cast<std::int64_t>(own.first) - static_cast<std::int64_t>(model.first))};
  }

  /// The last resort: each set is waited for at once, and each wait gets a set of its own.
  void pair_up() {
    plan_.steps.clear();
    std::set<std::pair<check::Lane, check::Lane>> pipes;
    for (const auto& excess : Balancing(plan_).excess_) {
      for (const auto& [flag, count] : excess) {
        if (count != 0) pipes.emplace(flag.lane, flag.destination);
      }
    }
    std::map<int, Kind> chosen;
    for (std::size_t known = 0; std::exchange(known, pipes.size()) != pipes.size();) {
      for (const auto& [place, flags] : flag_statements_) {
        if (std::ranges::none_of(flags, [&pipes](const Sync& flag) {
              return pipes.contains({flag.lane, flag.destination});
            }))
          continue;
        chosen[place] = flags.begin()->kind;
        for (const Sync& flag : flags) pipes.emplace(flag.lane, flag.destination);
      }
    }
    Steps twins;
    for (const auto& [place, kind] : chosen)
      twins.push_back({place, kind == Kind::Set ? Side::After : Side::Before, {}, Step::Id::Twin});
    if (plan_.allows(twins) && score_of(twins).faults == 0) plan_.steps = twins;
  }

  Plan& plan_;
  const Places& places_;
  Excess excess_;
  std::map<int, std::set<Sync>> flag_statements_;  // by place, without their ids
  std::set<int> models_;                           // the calls that lead to a flag
};

}  // namespace

void balance_flags(Plan& plan) { Balancing(plan).run(); }

}  // namespace tilepod::mend
