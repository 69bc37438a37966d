// patterns NAME bug|mended
#include <hccl/hccl.h>

#include <array>
#include <map>
#include <pto/comm/async/sdma/sdma_workspace_manager.hpp>
#include <string>

#include "../../support/device.hpp"
#include "pattern.hpp"
#include "tilepod/ops/team.hpp"

namespace {

constexpr int kFloats = kRows * kRowFloats;

std::map<std::string, std::pair<int, Host>>& patterns() {
  static std::map<std::string, std::pair<int, Host>> all;
  return all;
}

float* allocate() {
  void* memory = nullptr;
  CHECK(aclrtMalloc(&memory, kFloats * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST));
  return static_cast<float*>(memory);
}

Rank set_up(int id, int count, HcclComm comm, sdma::SdmaWorkspaceManager& workspace) {
  CHECK(aclrtSetDevice(id));
  workspace.Init();
  Rank rank{{false, id, count, 1, allocate(), allocate(), workspace.GetWorkspaceAddr(), {}, {}}, nullptr, nullptr};
  CHECK(aclrtCreateStream(&rank.stream));
  CHECK(aclrtCreateStream(&rank.second_stream));
  const tilepod::ops::Peers peers = tilepod::ops::open_windows(comm, rank.stream);
  for (int peer = 0; peer < count; ++peer) {
    rank.env.windows[peer] = reinterpret_cast<float*>(peers.windows[peer]);
    rank.env.words[peer] = reinterpret_cast<int32_t*>(rank.env.windows[peer] + kFloats);
  }
  clear(rank.env.local, kFloats);
  clear(rank.env.own(), 2 * kFloats);
  return rank;
}

}  // namespace

bool add_pattern(const char* name, int ranks, Host host) { return patterns().try_emplace(name, ranks, host).second; }

void synchronize(Rank* ranks, int count) {
  for (Rank* rank = ranks; rank < ranks + count; ++rank) {
    CHECK(aclrtSynchronizeStream(rank->stream));
    CHECK(aclrtSynchronizeStream(rank->second_stream));
  }
}

int main(int argc, char** argv) try {
  if (argc != 3 || patterns().count(argv[1]) == 0) return 2;
  const auto [count, host] = patterns()[argv[1]];
  std::array<int32_t, kMaxRanks> devices{0, 1, 2, 3};
  std::array<HcclComm, kMaxRanks> comms{};
  std::array<sdma::SdmaWorkspaceManager, kMaxRanks> workspaces;
  std::array<Rank, kMaxRanks> ranks{};
  CHECK(HcclCommInitAll(count, devices.data(), comms.data()));
  for (int id = 0; id < count; ++id) {
    ranks[id] = set_up(id, count, comms[id], workspaces[id]);
    ranks[id].env.mended = std::string(argv[2]) == "mended";
  }
  host(ranks.data(), count);
  synchronize(ranks.data(), count);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
