// How devices are joined. The values are data: see share/tilepod/systems.
#pragma once

#include <optional>
#include <vector>

#include "chip/chip.hpp"

namespace tilepod::chip {

inline constexpr std::array kSystemNames = {"910b", "910c", "950", "950-clos"};

/// It joins each run of `devices` neighbours. Two devices use the first tier that joins them.
struct Tier {
  struct Links {
    double read_bandwidth;
    double write_bandwidth;
    double latency;
  };

  std::string name;
  int devices;
  bool is_mesh;                // a link for each pair; or else one from each device to a switch
  std::optional<Links> links;  // else they are the chip's
  std::optional<int> via;      // an earlier tier, whose links its transfers cross as well
  bool is_rdma_only;
  std::string source;
};

struct System {
  std::string name;
  std::vector<Tier> tiers;

  int devices() const { return tiers.back().devices; }
  /// Throws std::invalid_argument.
  void check_room_for(int ranks) const;
  /// The first tier that joins two devices, or the last if the system has no place for one of them.
  int tier_between(int one, int other) const;
  /// How many devices are joined before a tier cuts a device's bandwidth to under half. The largest int if none does.
  int devices_before_slow_tier(const Speeds& speeds) const;
};

/// One of kSystemNames, in any case, or the path of a system file. Throws std::invalid_argument.
System system_named(std::string_view name);
/// The system that the chip is sold in.
System system_of(const Chip& chip);

std::string file_text_of(const System& system);

}  // namespace tilepod::chip
