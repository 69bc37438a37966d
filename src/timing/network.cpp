#include "timing/network.hpp"

namespace tilepod::timing {

const Route& Network::route(int from, int to) {
  const auto [entry, is_new] = routes_.try_emplace(static_cast<std::uint64_t>(from) << 32 | to);
  Route& route = entry->second;
  if (!is_new) return route;
  route.from = from;
  route.to = to;
  route.tier = catalogue_.system.tier_between(catalogue_.ranks.at(from), catalogue_.ranks.at(to));
  const chip::Tier& tier = catalogue_.system.tiers[route.tier];
  route.latency = tier.links ? tier.links->latency : speeds_.link_latency;
  add_links(route, route.tier, from, to);
  if (tier.via) add_links(route, *tier.via, from, to);
  return route;
}

void Network::add_links(Route& route, int number, int from, int to) {
  const chip::Tier& tier = catalogue_.system.tiers[number];
  const auto add = [&](int source, int target, double read, double write) {
    route.links.push_back(
        &links_.try_emplace({number, source, target}, Link{number, source, target, read, write}).first->second);
  };
  const auto add_ports = [&](double read, double write) {
    add(from, Link::kAll, read, write);
    add(Link::kAll, to, read, write);
  };
  const double read = tier.links ? tier.links->read_bandwidth : speeds_.link_read_bandwidth;
  const double write = tier.links ? tier.links->write_bandwidth : speeds_.link_write_bandwidth;
  // The chip's own links all share its port.
  const double port = tier.links ? std::max(read, write) : speeds_.port_bandwidth;
  if (!tier.is_mesh) return add_ports(std::min(read, port), std::min(write, port));
  add(from, to, read, write);
  if (!tier.links) add_ports(port, port);
}

}  // namespace tilepod::timing
