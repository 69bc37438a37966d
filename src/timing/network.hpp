// The links between a job's devices, and the route that a transfer takes over them. Times are in nanoseconds.
#pragma once

#include <boost/container/static_vector.hpp>

#include "timing/op.hpp"

namespace tilepod::timing {

/// Serves requests one after the other.
class Server {
 public:
  /// Returns how long the request takes, with its wait.
  double serve(double now, double service) {
    busy_until_ = std::max(busy_until_, now) + service;
    return busy_until_ - now;
  }

 private:
  double busy_until_ = 0;
};

/// One direction of a link between two devices, or of all that join a device to a tier.
struct Link {
  static constexpr int kAll = -1;

  int tier;
  int from;  // a device, or kAll
  int to;
  double read_bandwidth;
  double write_bandwidth;
  Server server{};

  double time_for(const Op& op) const {
    return static_cast<double>(op.bytes()) / (op.reads() ? read_bandwidth : write_bandwidth);
  }
};

struct Route {
  int from;
  int to;
  int tier;
  double latency;  // there and back
  boost::container::static_vector<Link*, 4> links;
};

class Network {
 public:
  Network(const chip::Speeds& speeds, const Catalogue& catalogue) : speeds_(speeds), catalogue_(catalogue) {}

  /// The way of data between two devices.
  const Route& route(int from, int to);

 private:
  void add_links(Route& route, int tier, int from, int to);

  const chip::Speeds& speeds_;
  const Catalogue& catalogue_;
  std::map<std::tuple<int, int, int>, Link> links_;
  std::unordered_map<std::uint64_t, Route> routes_;
};

}  // namespace tilepod::timing
