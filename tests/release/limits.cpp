// Programs at and beyond the limits. The first argument names one.
#include <fstream>
#include <string>
#include <thread>

#include "tilepod/ops/collectives.hpp"
#include "tilepod/ops/mpi_world.hpp"

namespace ops = tilepod::ops;

namespace {

AICORE __attribute__((noinline)) int descend(int depth) {
  volatile char frame[4096];
  frame[depth % sizeof frame] = 1;
  return depth == 0 ? 0 : descend(depth - 1) + frame[depth % sizeof frame];
}

__global__ __vector__ AICORE void recurse(int depth) { descend(depth); }

__global__ __vector__ AICORE void hold_an_array(int index) {
  volatile char table[64 << 20];
  table[index] = 1;
  table[0] = table[index];
}

int sum_on_all_blocks(ops::Team& team) {
  constexpr int kCount = 64 * 48 * 128;
  auto* values = team.allocate<float>(kCount);
  ops::upload(values, std::vector<float>(kCount, team.rank()));
  ops::all_reduce(team, values, values, kCount, ops::ReduceOp::Sum, {ops::Algorithm::Auto, 48});
  team.synchronize();
  return ops::download(values, kCount) == std::vector<float>(kCount, team.size() * (team.size() - 1) / 2.0F) ? 0 : 1;
}

void print_peak_kilobytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  status >> word;
  std::fputs((word + "\n").c_str(), stdout);  // in one write, beside those of other ranks
}

}  // namespace

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [&](ops::Team& team) {
    const std::string mode = argv[1];
    if (mode == "recursion") recurse<<<1, nullptr, team.stream()>>>(std::stoi(argv[2]));
    if (mode == "array") hold_an_array<<<1, nullptr, team.stream()>>>(argc);
    if (mode == "blocks") recurse<<<std::stoi(argv[2]), nullptr, team.stream()>>>(0);
    for (int made = 0; mode == "streams" && made < std::stoi(argv[2]); ++made)
      recurse<<<1, nullptr, ops::Stream().get()>>>(0);
    for (int made = 0; mode == "threads" && made < std::stoi(argv[2]); ++made)
      std::thread([] { aclrtSetDevice(0), ops::DeviceArray<float>(64).read(); }).join();
    const int status = mode == "sum" || mode == "memory" ? sum_on_all_blocks(team) : 0;
    if (mode == "memory" || mode == "threads") print_peak_kilobytes();
    return status;
  });
}
