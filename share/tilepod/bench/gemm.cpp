// The benchmark of the GEMM. Every rank multiplies by itself.
#include "tilepod/ops/gemm.hpp"

#include "products.hpp"

namespace tilepod::bench {
namespace {

class Gemms {
 public:
  Gemms(const Request& request, ops::Team& team) : request_(request), team_(team) {}

  Row row_of(int64_t size) const {
    const ops::GemmProblem problem = problem_of(request_, size);
    const ops::Gemm<Element> gemm(problem, request_.gemm);
    const int rank = team_.rank();
    const Operands operands(problem, 1);
    const ops::DeviceArray a(operands.a(rank, {0, problem.m}));
    const ops::DeviceArray b(operands.b(rank));
    const ops::DeviceArray<Product> c(problem.m * problem.n);
    const auto launch = [&] { gemm.launch(team_.stream(), a.data(), b.data(), c.data()); };
    const auto check = [&] { return count_wrong(c.data(), operands.product<Product>({{rank, rank}}, {0, problem.m})); };
    return product_row(request_, team_, problem,
                       {bytes_of_product(problem), 0, [&] { spoil(c.data(), problem.m * problem.n); }, launch, check});
  }

 private:
  const Request& request_;
  const ops::Team& team_;
};

}  // namespace
}  // namespace tilepod::bench

int main(int argc, char** argv) { return tilepod::bench::run<tilepod::bench::Gemms>(argc, argv); }
