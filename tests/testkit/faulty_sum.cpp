// faulty_sum FAULT: an AllReduce of the files in golden/, with one fault or with "none".
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <tilepod/ops/mpi_world.hpp>
#include <tilepod/ops/parts.hpp>

using namespace tilepod::ops;

enum Fault {
  kNone,
  kSignalsItself,
  kWrongAddress,
  kReadsUnwritten,
  kDropsTail,
  kScalesUp,
  kRoundsCoarsely,
  kKeepsSignal,
  kKeepsLine,
  kSkipsPeer
};
const std::vector<std::string> kFaults = {"none",       "signals_itself", "wrong_address",   "reads_unwritten",
                                          "drops_tail", "scales_up",      "rounds_coarsely", "keeps_signal",
                                          "keeps_line", "skips_peer"};
constexpr int kTile = 256;

struct Work {
  Peers peers;
  Fault fault;
  int launch;
  int64_t count;
  float* input;
  float* inboxes;
  float* output;
  int32_t* arrived;
  int32_t* counts;
};

/// As a kernel would that keeps its sums in half, scaled by `scale`.
AICORE void pass_through_half(float* values, int64_t count, float scale) {
  finish_transfers();
  for (int64_t at = 0; at < count; ++at) values[at] = static_cast<float>(half(values[at] * scale)) / scale;
}

__global__ __vector__ AICORE void sum(Work work) {
  const Peers& peers = work.peers;
  const int32_t stale_count = work.fault == kKeepsLine ? *work.counts : 0;
  for (int peer = 0; peer < peers.ranks; ++peer) {
    if (work.fault != kReadsUnwritten)
      copy_elements(on_peer(peers, work.inboxes, peer) + peers.rank * work.count, work.input, work.count);
    if (peers.rank == 0) st_dev(static_cast<int32_t>(work.count), on_peer(peers, work.counts, peer), 0);
    finish_transfers();
    add_to_signal(on_peer(peers, work.arrived, work.fault == kSignalsItself ? 0 : peer), 1);
  }
  await_signal(work.arrived, WaitCmp::GE, (work.fault == kKeepsSignal ? 1 : work.launch) * peers.ranks);
  if (work.fault != kKeepsLine) dcci(work.counts, SINGLE_CACHE_LINE);
  const int64_t count = larger(*static_cast<volatile int32_t*>(work.counts), stale_count);

  Places<float> terms;
  for (int peer = work.fault == kSkipsPeer ? 1 : 0; peer < peers.ranks; ++peer) terms.add(work.inboxes + peer * count);
  float* target = work.fault == kWrongAddress ? work.inboxes + peers.ranks * count : work.output;
  Reducer<float> reducer(ReduceOp::Sum);
  reducer.reduce(Places<float>(target), terms, work.fault == kDropsTail ? count / kTile * kTile : count);
  reducer.finish();
  if (work.fault == kScalesUp || work.fault == kRoundsCoarsely)
    pass_through_half(target, count, work.fault == kScalesUp ? 0x1p16F : 1);
}

int main(int argc, char** argv) {
  return run_in_world(argc, argv, [&](Team& team) {
    const std::string stem = "golden/rank" + std::to_string(team.rank());
    std::vector<float> values(std::filesystem::file_size(stem + "_input.bin") / sizeof(float));
    const auto count = static_cast<int64_t>(values.size());
    const auto bytes = static_cast<std::streamsize>(count * sizeof(float));
    std::ifstream(stem + "_input.bin").read(reinterpret_cast<char*>(values.data()), bytes);
    const DeviceArray<float> input(values);
    const DeviceArray<float> output(std::vector<float>(count, 0));
    const DeviceArray<float> fresh((team.size() + 1) * count);
    const auto fault = static_cast<Fault>(std::find(kFaults.begin(), kFaults.end(), argv[1]) - kFaults.begin());
    auto* inboxes = team.allocate<float>(fresh.size());
    Work work{team.peers(),
              fault,
              1,
              count,
              input.data(),
              fault == kReadsUnwritten ? fresh.data() : inboxes,
              output.data(),
              team.allocate_signals(kSignalWords),
              team.allocate_signals(kSignalWords)};
    for (; work.launch <= 2; ++work.launch) {
      sum<<<1, nullptr, team.stream()>>>(work);
      team.barrier();
    }
    std::ofstream(stem + "_output.bin").write(reinterpret_cast<const char*>(output.read().data()), bytes);
    return 0;
  });
}
