// Collects findings as they come, keeping one of each.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "check/timeline.hpp"
#include "report/finding.hpp"

namespace tilepod::check {

using events::Fault;

struct Side {
  ActionPtr action;
  std::string detail;
};

struct Wording {
  std::string message;
  std::string hint;
  std::vector<Side> sides;
  report::Remedy remedy = {};
};

/// A load into UB that may be a poll. That is told for each address, since one line may load all of a kernel's data.
struct PollingLoad {
  std::uint64_t site = 0;
  std::int64_t offset = 0;

  auto operator<=>(const PollingLoad&) const = default;
};

struct Verdict {
  Fault kind;
  bool is_error = true;
  /// The finding is dropped if the load at this site turns out to be a poll.
  std::uint64_t unless_poll_at = 0;
  /// Or if the scalar unit reads what this one has loaded, and a loop is seen at its site if `needs_loop`.
  PollingLoad unless_polling_load = {};
  bool needs_loop = false;
};

class Findings {
 public:
  using Locate = std::function<report::SourceLine(std::uint64_t site)>;

  explicit Findings(Locate locate) : locate_(std::move(locate)) {}

  /// Repeats are merged. `word` is called only for the first, and for a repeat in a lower rank or block.
  void add(Verdict verdict, const Action& one, const Action* other, const std::function<Wording()>& word);
  /// For a finding that has no repeats.
  void add_single(Verdict verdict, Wording wording) { singles_.push_back({verdict, {}, std::move(wording), {}, {}}); }
  /// Nothing is reported while a rank abandons its blocks, since blocks that are cut short break every rule.
  void mute(bool begins) { muting_ranks_ += begins ? 1 : -1; }
  bool is_muted() const { return muting_ranks_ > 0; }
  void note_poll_site(std::uint64_t site) { poll_sites_.insert(site); }
  void note_polling_load(PollingLoad load, bool is_repeat) {
    polling_loads_.insert(load);
    if (is_repeat) looping_sites_.insert(load.site);
  }
  std::string place_of(std::uint64_t site) const { return locate_(site).text(); }

  /// Returns the findings and forgets them, so that they count as new if they come again.
  std::vector<report::Finding> take_all();

 private:
  struct Entry {
    Verdict verdict;
    std::array<int, 4> place;  // ranks and blocks of the one that is worded
    Wording wording;
    std::set<int> ranks;
    std::set<int> blocks;
  };

  report::Finding finished(const Entry& entry) const;
  std::vector<report::Finding> all() const;

  Locate locate_;
  std::map<std::tuple<Fault, bool, std::uint64_t, std::uint64_t, std::uint64_t>, Entry> entries_;
  std::vector<Entry> singles_;
  std::set<std::uint64_t> poll_sites_;
  std::set<PollingLoad> polling_loads_;
  std::set<std::uint64_t> looping_sites_;
  int muting_ranks_ = 0;
};

}  // namespace tilepod::check
