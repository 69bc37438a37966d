// Times one launch by every clock that a program has, and prints each result in microseconds.
#include <sys/time.h>

#include <chrono>
#include <thread>
#include <tilepod/ops/mpi_world.hpp>
#include <tilepod/ops/parts.hpp>

#include "utils/debug/asc_time.h"

namespace ops = tilepod::ops;

constexpr int64_t kCount = 1 << 22;

__global__ __vector__ AICORE void put(float* dst, float* src, int64_t* ticks) {
  const int64_t start = get_sys_cnt();
  ops::copy_elements(dst, src, kCount);
  ops::finish_transfers();
  st_dev(static_cast<int64_t>(get_sys_cnt()) - start, ticks, 0);
}

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    constexpr double kMicrosecondsInTick = 0.02;
    auto* data = team.allocate<float>(2 * kCount);
    const ops::DeviceArray<int64_t> ticks(1);
    aclrtEvent events[2];
    for (aclrtEvent& event : events) aclrtCreateEvent(&event);
    team.barrier();

    const auto start = std::chrono::steady_clock::now();
    const double mpi_start = MPI_Wtime();
    const clock_t clock_start = clock();
    aclrtRecordEvent(events[0], team.stream());
    put<<<1, nullptr, team.stream()>>>(ops::on_peer(team.peers(), data + kCount, 1 - team.rank()), data, ticks.data());
    aclrtRecordEvent(events[1], team.stream());
    team.synchronize();
    const auto since_start = [start] {
      return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    };
    const double by_chrono = since_start();
    const double by_mpi = (MPI_Wtime() - mpi_start) * 1e6;
    const double by_clock = static_cast<double>(clock() - clock_start) * 1e6 / CLOCKS_PER_SEC;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const double slept = since_start() - by_chrono;
    float by_events = 0;
    aclrtEventElapsedTime(&by_events, events[0], events[1]);
    if (team.rank() == 0) {
      std::printf("chrono %.3f\nMPI_Wtime %.3f\nclock %.3f\nevents %.3f\ncounter %.3f\nsleep %.3f\n", by_chrono, by_mpi,
                  by_clock, by_events * 1e3, static_cast<double>(ticks.read()[0]) * kMicrosecondsInTick, slept);
    }
    return 0;
  });
}
