#include "tilepod/ops/grouped_gemm.hpp"

#include "session.hpp"

namespace ops = tilepod::ops;
using Element = OPERATOR_ELEMENT;

extern "C" const char* grouped_gemm(aclrtStream stream, int64_t groups, int64_t m, int64_t n, int64_t k,
                                    ops::MatrixLayout layout_b, const Element* a, const Element* b,
                                    const int32_t* counts, ops::ProductOf<Element>* c) {
  return tilepod::from_python::refusal_of([&] {
    ops::GroupedGemm<Element>({groups, m, n, k, layout_b}).launch(stream, a, b, counts, c);
  });
}
