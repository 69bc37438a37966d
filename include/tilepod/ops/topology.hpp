// What the operators' defaults need to know of the links between ranks. Plain C++.
#pragma once

#include <string_view>

#include "tilepod/ops/parts/peers.hpp"

namespace tilepod::ops::internal {

struct Topology {
  int32_t ranks_per_host = 0;  // as in HostLayout
  int32_t ranks_per_server = 8;
  bool is_slow_between_servers = false;
  /// From this size on, fetching a slice saves more time than its barrier costs, since links read faster than they
  /// write.
  int64_t least_bytes_to_fetch = INT64_MAX;

  void learn(const HostLayout& layout) {
    if (layout.mark != HostLayout::kMark) return;
    ranks_per_host = layout.ranks_per_host;
    if (layout.ranks_per_server == 0) return;
    is_slow_between_servers = layout.ranks_per_server < kMaxRanks;
    if (is_slow_between_servers) ranks_per_server = layout.ranks_per_server;
  }
};

/// Of the servers that the chip is sold in.
inline Topology topology_of(std::string_view soc_name) {
  if (soc_name.rfind("Ascend910B", 0) == 0) return {0, 8, true, 192 << 10};
  if (soc_name.rfind("Ascend910_93", 0) == 0) return {0, 16, false};
  return {0, 8, false, 1 << 20};
}

}  // namespace tilepod::ops::internal
