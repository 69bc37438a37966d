// Tensors lie outside the window, so what the fused operators want there is copied.
#include "tilepod/ops/fused.hpp"

#include "session.hpp"

namespace ops = tilepod::ops;
using tilepod::from_python::refusal_of;
using tilepod::from_python::Session;
using Element = OPERATOR_ELEMENT;
using Product = ops::ProductOf<Element>;

namespace {

/// An operator and its matrix in the window.
template <typename Operator, typename T>
struct WithRoom {
  WithRoom(ops::Team& team, const ops::GemmProblem& problem, int64_t count)
      : fused(team, problem), room(team.allocate<T>(count)) {}

  Operator fused;
  T* room;
};

template <typename Operator, typename T>
WithRoom<Operator, T>& cached(Session& session, aclrtStream stream, ops::internal::Fusion fusion,
                              const ops::GemmProblem& problem, int64_t count, int64_t own_count) {
  const std::vector<int64_t> key = {
      static_cast<int64_t>(fusion),          ops::internal::type_code<Element>(), problem.m, problem.n, problem.k,
      static_cast<int64_t>(problem.layout_b)};
  return session.cached<WithRoom<Operator, T>>(stream, key, (count + own_count) * sizeof(T), [&](ops::Team& team) {
    return std::make_shared<WithRoom<Operator, T>>(team, problem, count);
  });
}

template <typename T>
void copy(T* dst, const T* src, int64_t count, aclrtStream stream) {
  const size_t bytes = count * sizeof(T);
  if (bytes == 0) return;
  ops::check(aclrtMemcpyAsync(dst, bytes, src, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE, stream), "aclrtMemcpyAsync");
}

}  // namespace

extern "C" const char* launch_fused(Session* session, aclrtStream stream, ops::internal::Fusion fusion, int64_t m,
                                    int64_t n, int64_t k, ops::MatrixLayout layout_b, const Element* a,
                                    const Element* b, Product* c) {
  using ops::internal::Fusion;
  const ops::GemmProblem problem{m, n, k, ops::MatrixLayout::RowMajor, layout_b};
  return refusal_of([&] {
    if (fusion == Fusion::AllReduce) {
      auto& [fused, sum] = cached<ops::GemmAllReduce<Element>, Product>(*session, stream, fusion, problem, m * n, 0);
      fused.launch(a, b, sum);
      copy(c, sum, m * n, stream);
    } else if (fusion == Fusion::ReduceScatter) {
      cached<ops::GemmReduceScatter<Element>, Product>(*session, stream, fusion, problem, 0, m * n)
          .fused.launch(a, b, c);
    } else {
      const int64_t most = ops::ceil_div(m, session->team_on(stream).size()) * k;
      auto& [fused, shard] = cached<ops::AllGatherGemm<Element>, Element>(*session, stream, fusion, problem, most, 0);
      copy(shard, a, fused.own_rows().count * k, stream);
      fused.launch(shard, b, c);
    }
  });
}
