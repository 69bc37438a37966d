// A put and an AllReduce of 16 MiB, timed as their peers time themselves: by the mean of many.
#include "tilepod/ops/collectives.hpp"
#include "tilepod/ops/mpi_world.hpp"
#include "timing.hpp"

namespace ops = tilepod::ops;

constexpr int64_t kCount = 4 << 20;
constexpr int kLaunches = 20;

__global__ __vector__ AICORE void put(__gm__ float* dst, __gm__ float* src) { ops::copy_elements(dst, src, kCount); }

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    auto* ones = team.allocate<float>(kCount);
    auto* sums = team.allocate<float>(kCount);
    ops::upload(ones, std::vector<float>(kCount, 1));
    const auto time = [&team](const char* name, auto launch) {
      const auto run = [&](int times) {
        for (; times > 0; --times) launch(), team.synchronize();
      };
      run(2);
      team.barrier();
      const double seconds = seconds_of([&] { run(kLaunches); }) / kLaunches;
      if (team.rank() == 0) print_seconds(name, seconds);
      team.barrier();
    };
    time("put", [&] {
      if (team.rank() == 0) put<<<1, nullptr, team.stream()>>>(ops::on_peer(team.peers(), sums, team.size() - 1), ones);
    });
    time("allreduce", [&] { ops::all_reduce(team, ones, sums, kCount); });
    return ops::download(sums, kCount) == std::vector<float>(kCount, team.size()) ? 0 : 1;
  });
}
