// atomics CORES STRIDE ROUNDS RUNS: in each round every core adds 1 to its counter, and polls until all have. With a
// stride of 0 words they share one counter. If PROBE_RESULTS names a file, it gets an AtomicRun for each run.
#include <fstream>
#include <numeric>

#include "kernel_operator.h"
#include "probe.hpp"
#include "protocol.hpp"

namespace {

__global__ __vector__ AICORE void count(__gm__ uint32_t* counters, int64_t stride, int64_t rounds,
                                        __gm__ int64_t* ticks) {
  const int64_t cores = get_block_num();
  __gm__ uint32_t* own = counters + get_block_idx() * stride;
  int64_t spent = 0;
  for (int64_t round = 0; round < rounds; ++round) {
    AscendC::SyncAll();
    if (stride > 0 || get_block_idx() == 0) st_dev(0U, own, 0);
    AscendC::SyncAll();
    spent -= get_sys_cnt();
    AscendC::AtomicAdd(own, 1U);
    dsb(DSB_ALL);
    for (int64_t arrived = 0; arrived != cores;) {
      dcci(counters, ENTIRE_DATA_CACHE);
      arrived = 0;
      for (int64_t core = 0; core < (stride > 0 ? cores : 1); ++core) arrived += counters[core * stride];
    }
    spent += get_sys_cnt();
  }
  st_dev(spent, ticks + get_block_idx(), 0);
}

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    const int64_t cores = given.at(0);
    const int64_t stride = given.at(1);
    const int64_t rounds = given.at(2);
    std::vector<uint32_t> expected(ops::larger(cores * stride, 1));
    for (int64_t core = 0; core < cores; ++core) ++expected[core * stride];
    const char* path = std::getenv("PROBE_RESULTS");
    std::ofstream results(path != nullptr ? path : "/dev/null", std::ios::binary);
    for (int64_t run = 0; run < given.at(3); ++run) {
      const ops::DeviceArray<uint32_t> counters{std::vector<uint32_t>(expected.size())};
      const ops::DeviceArray<int64_t> ticks(cores);
      count<<<cores, nullptr, stream.get()>>>(counters.data(), stride, rounds, ticks.data());
      stream.synchronize();
      const std::vector<int64_t> spent = ticks.read();
      const tilepod::probes::AtomicRun result{
          std::accumulate(spent.begin(), spent.end(), 0.0) / static_cast<double>(cores * rounds),
          counters.read() == expected};
      results.write(reinterpret_cast<const char*>(&result), sizeof result);
    }
  });
}
