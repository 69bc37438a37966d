#include "tilepod/ops/moe.hpp"

#include "session.hpp"

namespace ops = tilepod::ops;
using tilepod::from_python::refusal_of;
using tilepod::from_python::Session;
using Element = OPERATOR_ELEMENT;
using Exchange = ops::MoeExchange<Element>;

namespace {

template <typename T>
void dispatch_as(ops::MoeExchange<T>& moe, const ops::MoeRouting& routing, bool is_int8, const void* x,
                 const float* x_scales, void* rows, float* scales, int32_t* counts) {
  if (is_int8)
    return moe.dispatch(routing, static_cast<const int8_t*>(x), x_scales, static_cast<int8_t*>(rows), scales, counts);
  if constexpr (sizeof(T) == 2) {
    if (scales != nullptr)
      return moe.dispatch(routing, static_cast<const T*>(x), static_cast<int8_t*>(rows), scales, counts);
  }
  moe.dispatch(routing, static_cast<const T*>(x), static_cast<T*>(rows), counts);
}

}  // namespace

/// It fills in the capacity.
extern "C" const char* make_exchange(Session* session, aclrtStream stream, ops::MoeProblem* problem, ops::MoeForm form,
                                     Exchange** moe) {
  return refusal_of([&] {
    *moe = new Exchange(session->team_to_allocate_from(stream), *problem, {form});
    problem->capacity = (*moe)->capacity();
  });
}

extern "C" const char* destroy_exchange(Exchange* moe) {
  delete moe;
  return nullptr;
}

extern "C" const char* dispatch(Session* session, aclrtStream stream, Exchange* moe, const int32_t* expert_ids,
                                const float* weights, int64_t tokens, bool is_int8, const void* x,
                                const float* x_scales, void* rows, float* scales, int32_t* counts) {
  session->team_on(stream);
  return refusal_of([&] {
    dispatch_as(*moe, {expert_ids, weights, tokens}, is_int8, x, x_scales, rows, scales, counts);
  });
}

extern "C" const char* combine(Session* session, aclrtStream stream, Exchange* moe, const Element* rows, Element* y) {
  session->team_on(stream);
  return refusal_of([&] { moe->combine(rows, y); });
}
