// All that the model knows of one launch on one device.
#pragma once

#include <string>

#include "events/event.hpp"
#include "report/profile.hpp"
#include "timing/engine.hpp"

namespace tilepod::timing {

struct Launch;

struct CoreTrack : Track {
  Launch* launch = nullptr;
  events::ActorId core{};
  bool multiplies = false;
  std::vector<report::Span> spans;
  std::array<std::size_t, kLanes + 1> last_spans{};  // counted from 1

  /// The last wait that held the core, and whether it has moved data since.
  struct {
    double start = 0;
    double end = 0;
    std::uint32_t site = 0;
    bool is_followed_by_work = false;
    double ready_meanwhile = 0;  // for how much of it the post of the latest wait had been there
  } last_wait;
};

struct Launch {
  std::string name;
  int rank = 0;
  int device = 0;
  int stream = 0;
  int number = 0;                // among the launches of its device
  std::uint32_t site = 0;        // of the host's call
  std::uint32_t first_site = 0;  // of the first call of this kernel
  bool is_mixed = false;
  bool is_automatic = false;
  bool is_whole = true;  // its ops were few enough to keep
  std::int64_t blocks = 0;
  double start = 0;
  Moment end;
  std::uint64_t first_cause = 0;
  std::map<events::ActorId, CoreTrack> tracks;

  double hbm_time = 0;
  double remote_bytes = 0;
  struct LinkUse {
    double time = 0;
    double bytes = 0;
    bool is_own = false;  // else only the peer has used it
  };
  /// By peer, and whether the data comes from it. A link carries our gets and the puts of the peer's launch alike.
  std::map<std::pair<int, bool>, LinkUse> links;

  // By site.
  std::map<std::uint32_t, double> critical_path;
  std::map<std::uint32_t, double> falsely_shared;
  std::map<std::uint32_t, double> blocked_while_ready;

  double duration() const { return end.at - start; }
  LinkUse busiest_link() const {
    LinkUse busiest;
    for (const auto& [link, use] : links) busiest = use.is_own && use.time > busiest.time ? use : busiest;
    return busiest;
  }

  struct Balance {
    double mean = 0;
    double most = 0;
  };
  /// Of the time that its cores work. In a mixed kernel only the cube cores count.
  Balance balance() const {
    Balance balance;
    int cores = 0;
    for (const auto& [core, track] : tracks) {
      if (is_mixed && core.kind != events::ActorKind::Cube) continue;
      balance.mean += (track.active - track.waited - balance.mean) / ++cores;
      balance.most = std::max(balance.most, track.active - track.waited);
    }
    return balance;
  }
};

}  // namespace tilepod::timing
