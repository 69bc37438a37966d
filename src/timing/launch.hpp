// All that the model knows of one launch on one device.
#pragma once

#include <string>

#include "events/channel.hpp"
#include "report/profile.hpp"
#include "timing/engine.hpp"

namespace tilepod::timing {

struct Launch;

struct CoreTrack : Track {
  Launch* launch = nullptr;
  std::optional<events::TurnBoard::Grant> request;  // while turns are being chosen
  events::ActorId core{};
  bool multiplies = false;
  std::vector<report::Span> spans;
  std::array<std::size_t, kLanes + 1> last_spans{};  // counted from 1
  double resolution = 0;                             // work that ends this soon after a span's start joins it

  /// The last wait that held the core, and whether it has moved data since.
  struct {
    double start = 0;
    double end = 0;
    std::uint32_t site = 0;
    bool is_followed_by_work = false;
    double ready_meanwhile = 0;  // for how much of it the post of the latest wait had been there
  } last_wait;

  bool is_cube() const { return core.kind == events::ActorKind::Cube; }
  double working_time() const { return std::max(active - waited, 0.0); }
};

struct RouteUse {
  double bytes_read = 0;
  double bytes_written = 0;

  double bytes() const { return bytes_read + bytes_written; }
  double time_on(const Link& link) const {
    return bytes_read / link.read_bandwidth + bytes_written / link.write_bandwidth;
  }
  RouteUse& operator+=(const RouteUse& other) {
    bytes_read += other.bytes_read;
    bytes_written += other.bytes_written;
    return *this;
  }
};

/// In the order of their devices, so that sums come out the same in every run.
struct ByDevices {
  bool operator()(const Route* a, const Route* b) const { return std::tie(a->from, a->to) < std::tie(b->from, b->to); }
};
using RouteUses = std::map<const Route*, RouteUse, ByDevices>;

struct LinkUse {
  const Link* link = nullptr;
  double time = 0;
  double bytes = 0;
};

struct Launch {
  std::string name;
  int rank = 0;
  int device = 0;
  int stream = 0;
  int number = 0;                // among the launches of its device
  std::uint32_t site = 0;        // of the host's call
  std::uint32_t first_site = 0;  // of the first call of this kernel
  int ai_cores = 0;
  bool is_mixed = false;
  bool is_automatic = false;
  bool is_whole = true;  // its ops were few enough to keep
  std::int64_t blocks = 0;
  double start = 0;
  double start_time = 0;  // until its first instruction
  Moment end;
  std::uint64_t first_cause = 0;
  std::map<events::ActorId, CoreTrack> tracks;

  decltype(events::BufferUse::bytes) buffer_bytes{};  // the most that a core uses
  double multiply_adds = 0;
  double vector_repeats = 0;
  double moved_bytes = 0;  // to and from global memory
  double hbm_time = 0;
  double word_time = 0;  // that its cores spend on signals and polls
  bool signals_peers = false;
  double remote_bytes = 0;
  RouteUses routes;
  /// A link carries our gets and the puts of the peer's launch alike.
  RouteUses peers_routes;
  LinkUse busiest_link;  // once it has ended
  std::vector<report::Arrow> arrows;

  // By site.
  std::vector<report::LineCost> lines;
  std::map<std::uint32_t, double> critical_path;
  std::map<std::uint32_t, double> falsely_shared;
  std::map<std::uint32_t, double> blocked_while_ready;
  std::map<std::uint32_t, const Route*> unreachable;

  double duration() const { return end.at - start; }
  /// Its duration, had it never waited for others.
  double working_time() const;
  /// The mean core's work over the busiest one's. In a mixed kernel only the cube cores count.
  double balance() const;
  bool multiplies() const { return multiply_adds > 0; }
  void find_busiest_link();
};

}  // namespace tilepod::timing
