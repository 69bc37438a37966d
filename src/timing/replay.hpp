// Times recorded ops again: alone, changed, or on another chip.
#pragma once

#include <deque>
#include <functional>

#include "timing/engine.hpp"

namespace tilepod::timing {

class Replay {
 public:
  /// Is given each form, and returns whether to keep its ops. It must keep transfers.
  using Filter = std::function<bool(const Op&)>;
  /// By site, for flags and barriers.
  using Replacements = std::map<std::uint32_t, std::vector<Op>>;

  struct Changes {
    Filter keeps{};
    Replacements replacements{};
    L2Contents l2 = L2Contents::AsRecorded;
  };

  Replay(const chip::Chip& chip, const Catalogue& catalogue, Changes changes);

  /// Adds a core that does what `recorded` has done, from `start` on, and without its polls in vain.
  void add(const Track& recorded, double start);

  /// Returns when the last track ends. What waited for a track that is not here does not wait.
  double run();
  const std::deque<Track>& tracks() const { return tracks_; }

 private:
  Replacements replacements_;
  Forms forms_;
  Engine engine_;
  std::deque<Track> tracks_;
  std::vector<std::unique_ptr<Engine::Core>> cores_;
  std::vector<bool> is_made_here_;  // by post
};

}  // namespace tilepod::timing
