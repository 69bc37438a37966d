// What a golden folder holds, as its config.json says.
#pragma once

#include <filesystem>

#include "testkit/npy.hpp"

namespace tilepod::testkit {

enum class Operation : std::uint8_t {
  AllReduce,
  ReduceScatter,
  AllGather,
  AllToAll,
  Broadcast,
  Reduce,
  GemmAllReduce,
  GemmReduceScatter,
  AllGatherGemm,
  GroupedGemm,
  AllToAllV,
  MoeDispatch,
  MoeCombine
};
enum class Reduction : std::uint8_t { Sum, Max, Min };
enum class Pattern : std::uint8_t { Zeros, Ones, Random, Extreme };
enum class Layout : std::uint8_t { Row, Column, Nz };
enum class Format : std::uint8_t { Raw, Npy };

// Each in the order of its enumeration.
inline const std::vector<std::string> kOperationNames = {
    "allreduce",          "reducescatter",  "allgather",    "alltoall",  "broadcast",    "reduce",     "gemm_allreduce",
    "gemm_reducescatter", "allgather_gemm", "grouped_gemm", "alltoallv", "moe_dispatch", "moe_combine"};
inline const std::vector<std::string> kReductionNames = {"sum", "max", "min"};
inline const std::vector<std::string> kPatternNames = {"zeros", "ones", "random", "extreme"};
inline const std::vector<std::string> kLayoutNames = {"row", "col", "nz"};
inline const std::vector<std::string> kFormatNames = {"bin", "npy"};

inline constexpr const char* kRecipeFile = "config.json";

struct Rows {
  std::int64_t first;
  std::int64_t count;
};

struct Recipe {
  Operation operation{};
  int ranks = 8;
  Type type = Type::F32;
  std::int64_t count = 0;  // as the collective takes it
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t groups = 0;
  std::int64_t tokens = 0;
  std::int64_t hidden = 0;
  std::int64_t topk = 0;
  std::int64_t experts = 0;
  Layout layout_a{};
  Layout layout_b{};
  Reduction reduction{};
  int root = 0;
  Pattern pattern = Pattern::Random;
  std::uint64_t seed = 0;
  Format format{};

  bool is_fused() const { return operation >= Operation::GemmAllReduce && operation <= Operation::AllGatherGemm; }
  bool is_product() const { return is_fused() || operation == Operation::GroupedGemm; }
  bool is_moe() const { return operation >= Operation::MoeDispatch; }
  /// Whether the sizes of its parts are drawn too.
  bool is_uneven() const { return operation >= Operation::GroupedGemm; }
  bool has_root() const { return operation == Operation::Broadcast || operation == Operation::Reduce; }
  bool takes_reduction() const { return operation <= Operation::ReduceScatter || operation == Operation::Reduce; }
  /// Whether every rank has a share in each element of a result.
  bool combines() const { return takes_reduction() || (is_fused() && operation != Operation::AllGatherGemm); }
  /// Whether nothing rounds, in any order: data is only moved or chosen, or only zeros or ones are added.
  bool is_exact() const;
  bool has_result(int rank) const { return operation != Operation::Reduce || rank == root; }
  Type input_type() const { return is_moe() && type == Type::I8 ? Type::Bf16 : type; }
  Type result_type() const { return is_product() && type == Type::I8 ? Type::I32 : type; }

  /// The rank's part of M, where that is shared out.
  Rows rows_of(int rank) const;
  Shape input_shape(int rank) const;
  /// Of one matrix, as it is stored.
  Shape b_shape() const;
  Shape result_shape(int rank) const;
  std::string file_name(int rank, const char* role) const;
  /// All of the folder, with the recipe's own last.
  std::vector<std::string> file_names() const;

  /// Throws std::invalid_argument.
  void check() const;
  std::string json() const;
  static Recipe read(const std::filesystem::path& file);
};

}  // namespace tilepod::testkit
