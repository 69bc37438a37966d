// The benchmark of the fused operators.
#include "tilepod/ops/fused.hpp"

#include "products.hpp"

namespace tilepod::bench {
namespace {

class FusedOperators {
 public:
  FusedOperators(const Request& request, ops::Team& team)
      : request_(request),
        world_(team),
        mode_(static_cast<ops::FusedMode>(request.mode)),
        config_{request.gemm, request.blocks, request.chunk} {}

  Row row_of(int64_t size) const {
    world_.barrier();
    ops::Team team(world_.comm(), world_.stream(), world_.unused_windows());  // so that each size has all the room
    const ops::GemmProblem problem = problem_of(request_, size);
    if (request_.subject == Subject::AllGatherGemm) return gather_row(team, problem);
    if (request_.subject == Subject::GemmAllReduce) {
      const ops::GemmAllReduce<Element> fused(team, problem, config_);
      return reduction_row(team, fused, team.allocate<Product>(problem.m * problem.n), {0, problem.m}, 2);
    }
    const ops::GemmReduceScatter<Element> fused(team, problem, config_);
    const ops::DeviceArray<Product> share(fused.own_rows().count * problem.n);
    return reduction_row(team, fused, share.data(), fused.own_rows(), 1);
  }

 private:
  template <typename Fused>
  Row reduction_row(const ops::Team& team, const Fused& fused, Product* result, ops::Range rows, int passes) const {
    const ops::GemmProblem& problem = fused.schedule().problem;
    const Operands operands(problem, team.size());
    const ops::DeviceArray a(operands.a(team.rank(), {0, problem.m}));
    const ops::DeviceArray b(operands.b(team.rank()));
    std::vector<std::pair<int, int>> terms(team.size());
    for (int rank = 0; rank < team.size(); ++rank) terms[rank] = {rank, rank};
    const auto prepare = [&] {
      spoil(result, rows.count * problem.n);
      if (!is_whole()) fused.launch(a.data(), b.data(), result);  // leaves the part that the mode does not make
    };
    return row(team, problem,
               {bytes_of_product(problem), passes * share_of_others(), prepare,
                [&] { fused.launch(a.data(), b.data(), result, mode_); },
                [&] { return count_wrong(result, operands.product<Product>(terms, rows)); }});
  }

  Row gather_row(ops::Team& team, const ops::GemmProblem& problem) const {
    ops::AllGatherGemm<Element> fused(team, problem, config_);
    const Operands operands(problem, 1);
    auto* shard = team.allocate<Element>(fused.shard_capacity());
    const ops::DeviceArray b(operands.b(team.rank()));
    const ops::DeviceArray<Product> c(problem.m * problem.n);
    const auto prepare = [&] {
      spoil(c.data(), problem.m * problem.n);
      // A launch on NaN leaves no gathered row that a later one could pass off as its own.
      spoil(shard, request_.checks ? fused.shard_capacity() : 0);
      if (request_.checks) fused.launch(shard, b.data(), c.data(), ops::FusedMode::CommunicationOnly), team.barrier();
      ops::upload(shard, operands.a(0, fused.own_rows()));
      if (!is_whole()) fused.launch(shard, b.data(), c.data());
    };
    const double gathered_per_byte =
        static_cast<double>(problem.k * sizeof(Element)) / static_cast<double>(problem.n * sizeof(Product));
    return row(team, problem,
               {bytes_of_product(problem), gathered_per_byte * share_of_others(), prepare,
                [&] { fused.launch(shard, b.data(), c.data(), mode_); },
                [&] {
                  return count_wrong(c.data(), operands.product<Product>({{0, team.rank()}}, {0, problem.m}));
                }});
  }

  Row row(const ops::Team& team, const ops::GemmProblem& problem, TestRun trial) const {
    if (!is_whole()) trial.count_wrong = nullptr;
    if (mode_ == ops::FusedMode::ComputeOnly) trial.bus_factor = 0;
    Row row = product_row(request_, team, problem, trial);
    if (mode_ == ops::FusedMode::CommunicationOnly) row.gflops = 0;
    return row;
  }

  bool is_whole() const { return mode_ >= ops::FusedMode::Sequential; }
  double share_of_others() const { return (world_.size() - 1.0) / world_.size(); }

  const Request& request_;
  const ops::Team& world_;
  ops::FusedMode mode_;
  ops::FusedConfig config_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::FusedOperators>(argc, argv); }
