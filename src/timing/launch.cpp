#include "timing/launch.hpp"

#include <numeric>

namespace tilepod::timing {

double Launch::working_time() const {
  double longest = 0;
  for (const auto& [core, track] : tracks) longest = std::max(longest, track.working_time());
  return std::min(start_time + longest, duration());
}

double Launch::balance() const {
  // What a core's pipes were given. Neither its signals count, nor its place in the queues of memory.
  std::vector<double> loads;
  for (const auto& [core, track] : tracks) {
    if (is_mixed && !track.is_cube()) continue;
    const double on_pipes = std::reduce(track.least_busy.begin() + kVector, track.least_busy.end());
    loads.push_back(moved_bytes > 0 || on_pipes > 0 ? on_pipes : track.least_busy[kScalar]);
  }
  const double most = loads.empty() ? 0 : std::ranges::max(loads);
  return most > 0 ? std::min(std::reduce(loads.begin(), loads.end()) / std::ssize(loads) / most, 1.0) : 1;
}

void Launch::find_busiest_link() {
  std::map<std::tuple<int, int, int>, LinkUse> uses;
  const auto add = [&uses](const Link& link, const RouteUse& use) {
    LinkUse& sum = uses[{link.tier, link.from, link.to}];
    sum = {&link, sum.time + use.time_on(link), sum.bytes + use.bytes()};
  };
  for (const auto& [route, use] : routes) {
    for (const Link* link : route->links) add(*link, use);
  }
  for (const auto& [route, use] : peers_routes) {
    for (const Link* link : route->links) {
      if (link->from == device || link->to == device) add(*link, use);
    }
  }
  for (const auto& [key, use] : uses) {
    // What peers have only begun to send has not held this launch.
    if (use.time > busiest_link.time && (use.time <= duration() || remote_bytes > 0)) busiest_link = use;
  }
  busiest_link.bytes *= busiest_link.time > duration() ? duration() / busiest_link.time : 1;
  busiest_link.time = std::min(busiest_link.time, duration());
}

}  // namespace tilepod::timing
