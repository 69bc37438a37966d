// One operator, chosen with its sizes, blocks and data by the seed in the only argument. It prints its choice, and
// fails if an element is wrong.
#include <numeric>

#include "matrices.hpp"
#include "tilepod/ops/collectives.hpp"
#include "tilepod/ops/fused.hpp"
#include "tilepod/ops/mpi_world.hpp"

namespace {

class RandomRun {
 public:
  RandomRun(ops::Team& team, uint32_t seed) : team_(team), seed_(seed), random_(seed) {}

  bool passes() {
    const int64_t kind = draw("operator", 9);
    if (kind >= kGemmAllReduce) return run_fused(kind);
    return draw("half", 2) == 1 ? run_collective<half>(kind) : run_collective<float>(kind);
  }

 private:
  enum Kind {
    kAllReduce,
    kReduce,
    kReduceScatter,
    kAllGather,
    kAllToAll,
    kBroadcast,
    kGemmAllReduce,
    kGemmReduceScatter
  };
  static constexpr int kLaunches = 3;

  /// All ranks draw the same.
  int64_t draw(const char* name, int64_t choices) {
    const auto value = static_cast<int64_t>(random_() % choices);
    if (team_.rank() == 0) std::printf("%s %ld\n", name, value), std::fflush(stdout);
    return value;
  }

  /// Small sizes are as likely as large ones.
  int64_t draw_size(const char* name, int most_bits) { return 1 + draw(name, 2 << random_() % most_bits); }

  template <typename T>
  bool is_right(const T* result, const std::vector<float>& expected) const {
    team_.synchronize();
    const testing::AssertionResult verdict = equals_rounded(ops::download(result, expected.size()), expected);
    if (!verdict) std::printf("rank %d: %s\n", team_.rank(), verdict.message());
    return verdict;
  }

  template <typename T>
  bool run_collective(int64_t kind) {
    const int ranks = team_.size();
    const int64_t count = draw_size("count", 18);
    const auto root = static_cast<int>(draw("root", ranks));
    const auto per_server = static_cast<int>(std::gcd(1 + draw("server", 4), ranks));
    const ops::CollectiveOptions options{ops::Algorithm(draw("algorithm", 8)), static_cast<int>(draw("blocks", 49)),
                                         per_server};
    const ops::DeviceArray<T> plain(2 * count * ranks);
    T* src = draw("window", 2) == 1 ? team_.allocate<T>(2 * count * ranks) : plain.data();
    T* dst = src + count * ranks;
    bool is_all_right = true;
    for (int launch = 0; launch < kLaunches; ++launch) {
      const int arrays = kind == kReduceScatter || kind == kAllToAll ? ranks : 1;
      const auto input_of = [&](int rank) { return Matrix(arrays, count, seed_ + launch * ranks + rank, 15); };
      ops::upload(src, converted<T>(input_of(team_.rank()).values));
      if (kind == kAllReduce) ops::all_reduce(team_, src, dst, count, ops::ReduceOp::Sum, options);
      if (kind == kReduce) ops::reduce(team_, src, dst, count, root, ops::ReduceOp::Sum, options);
      if (kind == kReduceScatter) ops::reduce_scatter(team_, src, dst, count, ops::ReduceOp::Sum, options);
      if (kind == kAllGather) ops::all_gather(team_, src, dst, count, options);
      if (kind == kAllToAll) ops::all_to_all(team_, src, dst, count, options);
      if (kind == kBroadcast) ops::broadcast(team_, src, dst, count, root, options);

      std::vector<float> expected(kind <= kReduceScatter ? count : 0);
      for (int peer = 0; peer < ranks; ++peer) {
        const std::vector<float> share = input_of(peer).rows_in({arrays > 1 ? team_.rank() : 0, 1});
        if (kind <= kReduceScatter) {
          std::transform(share.begin(), share.end(), expected.begin(), expected.begin(), std::plus());
        } else if (kind != kBroadcast || peer == root) {
          expected.insert(expected.end(), share.begin(), share.end());
        }
      }
      if (kind == kReduce && team_.rank() != root) expected.clear();
      is_all_right &= is_right(dst, expected);
    }
    return is_all_right;
  }

  bool run_fused(int64_t kind) {
    const ops::GemmProblem problem{draw_size("m", 9), draw_size("n", 9), draw_size("k", 7)};
    ops::FusedConfig config;
    config.gemm.l1 = {16 << draw("tile m", 4), 16 << draw("tile n", 4), 32};
    config.vector_blocks = 1 + static_cast<int>(draw("blocks", 48));
    config.chunk = static_cast<int>(draw("chunk", 5));
    const bool gathers = kind > kGemmReduceScatter;
    const auto a_of = [&](int rank) { return Matrix(problem.m, problem.k, seed_ + (gathers ? 0 : rank), 1); };
    const auto b_of = [&](int rank) { return Matrix(problem.k, problem.n, seed_ + 100 + rank, 1); };
    Matrix sum(problem.m, problem.n);
    for (int peer = 0; peer < team_.size(); ++peer) {
      if (!gathers || peer == team_.rank()) sum.add_product(a_of(peer), b_of(peer));
    }
    const ops::DeviceArray<half> a(a_of(team_.rank()).stored_as<half>());
    const ops::DeviceArray<half> b(b_of(team_.rank()).stored_as<half>());
    auto* c = team_.allocate<half>(problem.m * problem.n);
    const auto gives = [&](auto& fused, half* first_operand, const std::vector<float>& expected) {
      for (int launch = 0; launch < kLaunches; ++launch) fused.launch(first_operand, b.data(), c);
      return is_right(c, expected);
    };
    if (kind == kGemmAllReduce) {
      const ops::GemmAllReduce<half> fused(team_, problem, config);
      return gives(fused, a.data(), sum.values);
    }
    if (kind == kGemmReduceScatter) {
      const ops::GemmReduceScatter<half> fused(team_, problem, config);
      return gives(fused, a.data(), sum.rows_in(fused.own_rows()));
    }
    ops::AllGatherGemm<half> fused(team_, problem, config);
    auto* shard = team_.allocate<half>(fused.shard_capacity());
    ops::upload(shard, converted<half>(a_of(0).rows_in(fused.own_rows())));
    return gives(fused, shard, sum.values);
  }

  ops::Team& team_;
  uint32_t seed_;
  std::mt19937 random_;
};

}  // namespace

int main(int argc, char** argv) {
  return ops::run_in_world(argc, argv,
                           [&](ops::Team& team) { return RandomRun(team, std::stoi(argv[1])).passes() ? 0 : 1; });
}
