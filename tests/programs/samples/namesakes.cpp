// Kernels that share a name or a signature. Each says what it is.
#include <acl/acl.h>
#include <kernel_operator.h>

#define SAY(what) printf("%s on %s\n", what, ASCEND_IS_AIC ? "cube" : "vector")

namespace first {
__global__ __cube__ void work(int);
__global__ void work(int /*unused*/) { SAY("first"); }
}  // namespace first

namespace second {
__global__ __cube__ void work(const float* data);
__global__ void work(int /*unused*/) { SAY("second of int"); }
}  // namespace second
__global__ void second::work(float const* /*data*/) { SAY("second of float"); }

template <typename Body>
__global__ __vector__ void apply(Body body) {
  body();
}

template <auto kValue>
__global__ __vector__ void typed() {
  SAY(std::is_signed_v<decltype(kValue)> ? "signed" : "unsigned");
}

int main() {
  aclrtSetDevice(0);
  first::work<<<1>>>(0);
  second::work<<<1>>>(0);
  second::work<<<1>>>(nullptr);
  apply<<<1>>>([] { SAY("one lambda"); });
  apply<<<1>>>([] { SAY("another lambda"); });
  typed<1><<<1>>>();
  typed<1U><<<1>>>();
  return aclrtSynchronizeDevice();
}
