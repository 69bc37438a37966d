// Sums whose last bits depend on the order of their terms, by the operator and by HCCL; and HCCL's messages.
#include <string_view>
#include <tilepod/ops/collectives.hpp>

#include "modes.hpp"

int print_sums(tilepod::ops::Team& team) {
  using namespace tilepod::ops;
  constexpr int kCount = 1'500'001;
  std::vector<float> terms(kCount);
  for (int index = 0; index < kCount; ++index) terms[index] = 1.0F / (1 + index % 1000 + 7 * team.rank());
  auto* in_window = team.allocate<float>(kCount);
  upload(in_window, terms);
  const DeviceArray<float> plain(terms);
  all_reduce(team, in_window, in_window, kCount);
  check(HcclAllReduce(plain.data(), plain.data(), kCount, HCCL_DATA_TYPE_FP32, HCCL_REDUCE_SUM, team.comm(),
                      team.stream()),
        "HcclAllReduce");
  team.synchronize();
  const std::vector<float> sums = download(in_window, kCount);
  const std::string_view bytes(reinterpret_cast<const char*>(sums.data()), kCount * sizeof(float));
  say("%d %zu\n", team.topology().ranks_per_host, std::hash<std::string_view>()(bytes));
  return sums == plain.read() ? 0 : 1;
}

int pass_messages(tilepod::ops::Team& team) {
  using namespace tilepod::ops;
  constexpr int kCount = 1'500'001;
  const int before = (team.rank() + team.size() - 1) % team.size();
  const DeviceArray<int32_t> own(std::vector<int32_t>(kCount, team.rank()));
  const DeviceArray<int32_t> got(kCount);
  for (const bool sends : {team.rank() % 2 == 0, team.rank() % 2 != 0}) {
    check(sends ? HcclSend(own.data(), kCount, HCCL_DATA_TYPE_INT32, (team.rank() + 1) % team.size(), team.comm(),
                           team.stream())
                : HcclRecv(got.data(), kCount, HCCL_DATA_TYPE_INT32, before, team.comm(), team.stream()),
          "HcclSend or HcclRecv");
  }
  team.synchronize();
  return got.read() == std::vector<int32_t>(kCount, before) ? 0 : 1;
}
