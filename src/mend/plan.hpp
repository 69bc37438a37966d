// Flags and barriers at statements, and what they would do to the traces.
#pragma once

#include "mend/code.hpp"
#include "mend/places.hpp"
#include "ordering/rehearsal.hpp"

namespace tilepod::mend {

/// One statement to insert.
struct Step {
  enum class Id : std::uint8_t {
    Constant,
    AsBefore,  // the id that `model` had last, by its expression
    AsNext,
    Twin,  // the place is a flag, and this is its other half
  };

  int place;
  Side side;
  ordering::Sync sync;
  Id id = Id::Constant;
  int model = -1;
};
using Steps = std::vector<Step>;

class Plan {
 public:
  using OnGap = std::function<void(std::size_t trace, const ordering::Gap& gap)>;

  /// `banned` holds the keys of edits that have been tried in vain.
  Plan(const ordering::Traces& all, const Places& known, const std::set<std::string>& banned)
      : traces(all), places(known), banned_(banned) {}

  /// Summed over all traces, with the plan's steps and these.
  ordering::Outcome rehearse_with(const Steps& more, const OnGap& on_gap) const;
  std::vector<ordering::Insertion> insertions_of(const Step& step, std::size_t trace) const;
  /// Nothing if it cannot be written there, or has been tried.
  std::optional<Edit> edit_of(const Step& step) const;
  bool allows(const Steps& more) const;
  std::vector<Edit> edits() const;

  const ordering::Traces& traces;
  const Places& places;
  Steps steps;

 private:
  const std::set<std::string>& banned_;
  mutable std::map<SourceFile*, Code> codes_;
};

/// Times this close are a tie.
inline bool is_quicker(double one, double other) { return one < other * (1 - 1e-3); }

}  // namespace tilepod::mend
