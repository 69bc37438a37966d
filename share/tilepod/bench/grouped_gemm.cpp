// The benchmark of the grouped GEMM. Every rank multiplies by itself, and the groups share M unevenly.
#include "tilepod/ops/grouped_gemm.hpp"

#include "products.hpp"

namespace tilepod::bench {
namespace {

class GroupedGemms {
 public:
  GroupedGemms(const Request& request, ops::Team& team) : request_(request), team_(team) {}

  Row row_of(int64_t size) const {
    const ops::GemmProblem problem = problem_of(request_, size);
    const ops::GroupedGemm<Element> gemm({request_.groups, problem.m, problem.n, problem.k, problem.layout_b},
                                         request_.gemm);
    const Operands operands(problem, 1);
    const std::vector<int32_t> counts = counts_for(problem.m);
    const int64_t each = ops::stored_elements<Element>(problem.layout_b, problem.k, problem.n);
    const ops::DeviceArray a(operands.a(0, {0, problem.m}));
    const ops::DeviceArray<Element> b(request_.groups * each);
    for (int group = 0; group < request_.groups; ++group) ops::upload(b.data() + group * each, operands.b(group));
    const ops::DeviceArray device_counts(counts);
    const ops::DeviceArray<Product> c(problem.m * problem.n);
    const auto launch = [&] { gemm.launch(team_.stream(), a.data(), b.data(), device_counts.data(), c.data()); };
    const auto check = [&] {
      int64_t wrong = 0;
      ops::Range rows{0, 0};
      for (int group = 0; group < request_.groups; ++group) {
        rows = {rows.end(), counts[group]};
        wrong += count_wrong(c.data() + rows.first * problem.n, operands.product<Product>({{0, group}}, rows));
      }
      return wrong;
    };
    return product_row(request_, team_, problem,
                       {bytes_of_product(problem), 0, [&] { spoil(c.data(), problem.m * problem.n); }, launch, check});
  }

 private:
  /// The last group always has some.
  std::vector<int32_t> counts_for(int64_t rows) const {
    std::vector<int64_t> ends(request_.groups + 1);
    for (int group = 0; group < request_.groups; ++group) ends[group + 1] = ends[group] + uneven_weight(0, group);
    ++ends.back();
    std::vector<int32_t> counts(request_.groups);
    for (int group = 0; group < request_.groups; ++group)
      counts[group] = static_cast<int32_t>(rows * ends[group + 1] / ends.back() - rows * ends[group] / ends.back());
    return counts;
  }

  const Request& request_;
  const ops::Team& team_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::GroupedGemms>(argc, argv); }
