// ACL's element types and tensor descriptions.
#include "host/handles.hpp"
#include "tilepod/half.hpp"

namespace tilepod::host {
namespace {

/// No call takes a tensor, so only its life is tracked.
struct Tensor {};

Handles<Tensor>& tensors() {
  static auto& table = Handles<Tensor>::make("tensor");
  return table;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

float aclFloat16ToFloat(aclFloat16 value) { return HalfFormat::decode(value); }

aclFloat16 aclFloatToFloat16(float value) { return HalfFormat::encode(value); }

size_t aclDataTypeSize(aclDataType type) {
  switch (type) {
    case ACL_INT8:
    case ACL_UINT8:
    case ACL_BOOL:
    case ACL_HIFLOAT8:
    case ACL_FLOAT8_E5M2:
    case ACL_FLOAT8_E4M3FN:
    case ACL_FLOAT8_E8M0:
      return 1;
    case ACL_FLOAT16:
    case ACL_BF16:
    case ACL_INT16:
    case ACL_UINT16:
      return 2;
    case ACL_FLOAT:
    case ACL_INT32:
    case ACL_UINT32:
    case ACL_COMPLEX32:
      return 4;
    case ACL_INT64:
    case ACL_UINT64:
    case ACL_DOUBLE:
    case ACL_COMPLEX64:
      return 8;
    case ACL_COMPLEX128:
      return 16;
    default:
      return 0;
  }
}

void* aclCreateTensor(const int64_t* /*view_shape*/, uint64_t /*view_rank*/, aclDataType /*type*/,
                      const int64_t* /*strides*/, int64_t /*offset*/, aclFormat /*format*/,
                      const int64_t* /*storage_shape*/, uint64_t /*storage_rank*/, void* /*data*/) {
  return tensors().add(std::make_shared<Tensor>());
}

int32_t aclDestroyTensor(const void* tensor) {
  return acl_call(TILEPOD_THIS_CALL, [&](Call&) { tensors().take(tensor); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
