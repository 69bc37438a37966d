#include "session.hpp"
#include "tilepod/ops/collectives.hpp"

namespace ops = tilepod::ops;
using tilepod::from_python::refusal_of;
using tilepod::from_python::Session;
using Element = OPERATOR_ELEMENT;

extern "C" const char* reduce(Session* session, aclrtStream stream, bool scatters, const Element* src, Element* dst,
                              int64_t count, ops::ReduceOp reduction, ops::Algorithm algorithm, int ranks_per_server) {
  const auto collective = scatters ? ops::reduce_scatter<Element> : ops::all_reduce<Element>;
  return refusal_of([&] {
    collective(session->team_on(stream), src, dst, count, reduction, {algorithm, 0, ranks_per_server});
  });
}
