// What `tilepod bench` and the programs that it builds tell each other, through files of these records.
#pragma once

#include <cstdint>

#include "tilepod/ops/gemm/config.hpp"
#include "tilepod/ops/moe/plan.hpp"

namespace tilepod::bench {

enum class Subject : uint8_t {
  AllReduce,
  ReduceScatter,
  AllGather,
  AllToAll,
  Broadcast,
  Reduce,
  Put,
  Get,
  AllToAllV,
  MoeDispatch,
  MoeCombine,
  Gemm,
  GroupedGemm,
  GemmAllReduce,
  GemmReduceScatter,
  AllGatherGemm
};

enum class Method : uint8_t { SingleTile, PingPong, Async };

struct Request {
  static constexpr int kMostSizes = 4096;

  Subject subject;
  char type_name[16];
  char reduction_name[8];
  int warm_ups;
  int iterations;
  bool checks;
  bool only_checks;  // nothing is timed or printed
  bool is_blocking;  // the stream is synchronised after each launch
  bool is_in_window;
  int root;
  int blocks;
  int chunk;
  int ranks_per_server;
  int groups;
  // The values of ops::ReduceOp, ops::Algorithm and ops::FusedMode, whose headers are for kernel files.
  int reduction;
  int algorithm;
  int mode;
  Method method;
  ops::GemmProblem problem;  // m is 0 where the size decides it
  ops::GemmConfig gemm;
  ops::MoeProblem moe;
  ops::MoeForm form;
  int size_count;
  int64_t sizes[kMostSizes];
};

struct Measurement {
  double microseconds;
  double algorithm_bandwidth;  // GB/s
  double bus_bandwidth;
  int64_t wrong;  // negative if nothing was checked
};

struct Row {
  int64_t bytes;
  int64_t count;
  Measurement out_of_place;
  Measurement in_place;  // of a collective
  double gflops;         // of a product, on all ranks together
};

constexpr bool is_collective(Subject subject) { return subject <= Subject::Reduce; }
constexpr bool is_moe(Subject subject) { return subject == Subject::MoeDispatch || subject == Subject::MoeCombine; }
constexpr bool is_fused(Subject subject) { return subject >= Subject::GemmAllReduce; }
constexpr bool is_product(Subject subject) { return subject >= Subject::Gemm; }

}  // namespace tilepod::bench
