#include "chip/system.hpp"

#include <fmt/format.h>

#include "chip/data_file.hpp"

namespace tilepod::chip {
namespace {

constexpr int kSystemSchema = 1;
constexpr std::size_t kMostTiers = 8;

class SystemFile : DataFile {
 public:
  explicit SystemFile(std::string_view name) : DataFile("system", locate("system", kSystemNames, name)) {}

  System read() const {
    check_keys(json(), {"schema", "name", "tiers"});
    check_schema(kSystemSchema);
    System system{text(json(), "name"), {}};
    const Json tiers = json().value("tiers", Json());
    if (!tiers.is_array() || tiers.empty() || tiers.size() > kMostTiers)
      refuse("tiers", fmt::format("it must be a list of 1 to {} tiers", kMostTiers));
    for (const Json& entry : tiers) system.tiers.push_back(read_tier(entry, system.tiers));
    return system;
  }

 private:
  Tier read_tier(const Json& entry, const std::vector<Tier>& earlier) const {
    const std::string owner = fmt::format("tier {}", earlier.size() + 1);
    check_keys(entry,
               {"name", "devices", "shape", "read_bandwidth", "write_bandwidth", "latency", "via", "carries", "source"},
               owner);
    const double devices = number(entry, "devices", 2, 1 << 20, owner);
    const int before = earlier.empty() ? 1 : earlier.back().devices;
    if (devices <= before || std::fmod(devices, before) != 0) {
      refuse(owner, fmt::format("it joins {} devices, which must be a greater multiple of {}", devices, before));
    }
    Tier tier{text(entry, "name", owner),
              static_cast<int>(devices),
              is_second_of(entry, "shape", "switch", "mesh", owner),
              {},
              {},
              entry.contains("carries") && is_second_of(entry, "carries", "all", "rdma", owner),
              entry.contains("source") ? text(entry, "source", owner) : ""};
    if (std::ranges::count(earlier, tier.name, &Tier::name) > 0)
      refuse(owner, fmt::format("an earlier tier is called '{}' too", tier.name));
    if (entry.contains("read_bandwidth") || entry.contains("write_bandwidth") || entry.contains("latency")) {
      tier.links = {number(entry, "read_bandwidth", 0.001, 1e6, owner),
                    number(entry, "write_bandwidth", 0.001, 1e6, owner), number(entry, "latency", 0, 1e6, owner)};
    }
    if (!entry.contains("via")) return tier;
    const std::string via = text(entry, "via", owner);
    const auto found = std::ranges::find(earlier, via, &Tier::name);
    if (found == earlier.end() || found->is_mesh || found->via)
      refuse(owner, fmt::format("'{}' is no earlier tier with a switch and without a \"via\" of its own", via));
    tier.via = found - earlier.begin();
    return tier;
  }

  bool is_second_of(const Json& entry, const char* key, const char* first, const char* second,
                    const std::string& owner) const {
    const std::string value = text(entry, key, owner);
    if (value != first && value != second)
      refuse(owner, fmt::format("\"{}\" is '{}', but must be '{}' or '{}'", key, value, first, second));
    return value == second;
  }
};

}  // namespace

void System::check_room_for(int ranks) const {
  if (ranks <= devices()) return;
  throw std::invalid_argument(
      fmt::format("there are {} ranks, but the system '{}' joins only {} devices", ranks, name, devices()));
}

int System::tier_between(int one, int other) const {
  for (int tier = 0; tier < std::ssize(tiers); ++tier) {
    if (one / tiers[tier].devices == other / tiers[tier].devices) return tier;
  }
  return static_cast<int>(tiers.size()) - 1;
}

int System::devices_before_slow_tier(const Speeds& speeds) const {
  const auto bandwidth = [&speeds](const Tier& tier) {
    const double links = tier.is_mesh ? tier.devices - 1 : 1;
    return tier.links ? links * tier.links->read_bandwidth
                      : std::min(links * speeds.link_read_bandwidth, speeds.port_bandwidth);
  };
  const auto last_fast = std::ranges::adjacent_find(
      tiers, [&](const Tier& inner, const Tier& outer) { return 2 * bandwidth(outer) < bandwidth(inner); });
  return last_fast != tiers.end() ? last_fast->devices : std::numeric_limits<int>::max();
}

System system_named(std::string_view name) { return SystemFile(name).read(); }

System system_of(const Chip& chip) {
  return system_named(chip.is_a5 ? "950" : chip.soc_name.starts_with("Ascend910_93") ? "910c" : "910b");
}

std::string file_text_of(const System& system) {
  Json file = {{"schema", kSystemSchema}, {"name", system.name}};
  for (const Tier& tier : system.tiers) {
    Json entry = {{"name", tier.name}, {"devices", tier.devices}, {"shape", tier.is_mesh ? "mesh" : "switch"}};
    if (tier.links) {
      entry.update({{"read_bandwidth", tier.links->read_bandwidth},
                    {"write_bandwidth", tier.links->write_bandwidth},
                    {"latency", tier.links->latency}});
    }
    if (tier.via) entry["via"] = system.tiers[*tier.via].name;
    if (tier.is_rdma_only) entry["carries"] = "rdma";
    if (!tier.source.empty()) entry["source"] = tier.source;
    file["tiers"].push_back(entry);
  }
  return file.dump(2) + "\n";
}

}  // namespace tilepod::chip
