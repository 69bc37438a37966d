// What the benchmark programs share: start-up, buffers, timing and the count of wrong elements.
#pragma once

#include <algorithm>
#include <functional>
#include <pto/pto-inst.hpp>

#include "table.hpp"
#include "tilepod/ops/mpi_world.hpp"

#ifndef BENCH_ELEMENT
#define BENCH_ELEMENT half
#endif

namespace tilepod::bench {

using Element = BENCH_ELEMENT;

/// Whole numbers from -3 to 3, whose sum over 64 ranks is exact in every type. They repeat after a prime count.
constexpr int64_t kPeriod = 1021;
inline int pattern(int64_t stream, int64_t index) {
  return static_cast<int>((static_cast<uint64_t>(stream * kPeriod + index % kPeriod + 1) * 0x9e3779b97f4a7c15U >> 40) %
                          7) -
         3;
}

/// From 0 to 4, so that some shares are empty and some are twice the mean.
inline int64_t uneven_weight(int64_t stream, int64_t index) { return (pattern(stream, index * 37) + 3) * 2 / 3; }

template <typename T>
T element_of(int value) {
  return static_cast<T>(static_cast<float>(value));
}

/// `value` is asked for one period.
template <typename T>
std::vector<T> repeating(int64_t count, const std::function<int(int64_t)>& value) {
  std::vector<T> values(count);
  for (int64_t index = 0; index < count; ++index) {
    values[index] = index < kPeriod ? element_of<T>(value(index)) : values[index - kPeriod];
  }
  return values;
}

template <typename T>
int64_t count_wrong(const T* device, const std::vector<T>& expected) {
  const std::vector<T> actual = ops::download(device, expected.size());
  int64_t wrong = 0;
  for (size_t index = 0; index < actual.size(); ++index) {
    wrong += static_cast<float>(actual[index]) != static_cast<float>(expected[index]) ? 1 : 0;
  }
  return wrong;
}

/// Gives NaN or -1, so that a result that was never written is wrong.
template <typename T>
void spoil(T* device, int64_t count) {
  if (count > 0) ops::check(aclrtMemset(device, count * sizeof(T), 0xff, count * sizeof(T)), "aclrtMemset");
}

struct TestRun {
  int64_t bytes;
  double bus_factor;
  /// Sets the inputs and spoils the outputs.
  std::function<void()> prepare;
  std::function<void()> launch;
  /// On this rank. Empty where the result is partial.
  std::function<int64_t()> count_wrong;
};

/// The time is the ranks' average. The check is a launch of its own, since in place each launch changes the input.
inline Measurement measure(const Request& request, const ops::Team& team, const TestRun& trial) {
  const auto prepare = [&] {
    team.barrier();
    trial.prepare();
    team.barrier();
  };
  const auto launch = [&](int times) {
    for (int time = 0; time < times; ++time) {
      trial.launch();
      if (request.is_blocking) team.synchronize();
    }
    team.synchronize();
  };
  prepare();
  launch(request.warm_ups);
  team.barrier();
  const double start = MPI_Wtime();
  launch(request.iterations);
  double seconds = (MPI_Wtime() - start) / std::max(request.iterations, 1) / team.size();
  team.barrier();
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);

  int64_t wrong = -1;
  if (request.checks && trial.count_wrong) {
    prepare();
    trial.launch();
    team.barrier();
    wrong = trial.count_wrong();
    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
  }
  const double bandwidth = static_cast<double>(trial.bytes) / seconds / 1e9;
  return {seconds * 1e6, bandwidth, bandwidth * trial.bus_factor, wrong};
}

inline int64_t largest_size(const Request& request) { return request.sizes[request.size_count - 1]; }

template <typename Benchmark>
int sweep(const Request& request, ops::Team& team, const std::string& rows_file) {
  constexpr int kWrongResult = 1;
  const bool prints = team.rank() == 0;
  try {
    Benchmark benchmark(request, team);
    std::optional<Table> table;
    for (int index = 0; index < request.size_count; ++index) {
      const Row row = benchmark.row_of(request.sizes[index]);
      if (request.only_checks) return row.out_of_place.wrong == 0 ? 0 : kWrongResult;
      if (prints) (table ? *table : table.emplace(request, rows_file.c_str())).add(row);
    }
    return !prints || table->finish() ? 0 : kWrongResult;
  } catch (const ops::Error& error) {
    // Every rank has the same arguments, and so the same complaint.
    if (prints) std::ofstream(rows_file + ".refusal") << error.what();
    return 0;
  }
}

/// A program's main. `Benchmark` is made from the request and the team, and gives the row of a size.
template <typename Benchmark>
int run(int argc, char** argv) {
  constexpr int kRefused = 2;
  static Request request;
  if (argc != 3 || !std::ifstream(argv[1], std::ios::binary).read(reinterpret_cast<char*>(&request), sizeof request)) {
    std::fprintf(stderr, "%s is for `tilepod bench` to start\n", argv[0]);
    return kRefused;
  }
  return ops::run_in_world(argc, argv, [&](ops::Team& team) { return sweep<Benchmark>(request, team, argv[2]); });
}

}  // namespace tilepod::bench
