// Times recorded ops again: alone, changed, or on another chip.
#pragma once

#include <functional>
#include <map>

#include "timing/engine.hpp"

namespace tilepod::timing {

class Replay {
 public:
  /// May change an op, and returns whether to keep it.
  using Edit = std::function<bool(Op&)>;

  Replay(const chip::Chip& chip, const Catalogue& catalogue) : catalogue_(catalogue), engine_(chip, catalogue) {}

  /// Adds a copy of a recorded track that starts at `start`, without its polls in vain.
  void add(const Track& recorded, double start, const Edit& edit = {});
  /// By site, for the flags and barriers of the tracks that are added from now on.
  using Replacements = std::map<std::uint32_t, std::vector<Op>>;
  void replace(Replacements replacements) { replacements_ = std::move(replacements); }
  /// Adds a track as it is.
  void add(Track track) { tracks_.push_back(std::move(track)); }

  /// Returns when the last track ends. What waited for a track that is not here does not wait.
  double run();
  const std::vector<Track>& tracks() const { return tracks_; }

 private:
  const Catalogue& catalogue_;
  Replacements replacements_;
  Engine engine_;
  std::vector<Track> tracks_;
};

}  // namespace tilepod::timing
