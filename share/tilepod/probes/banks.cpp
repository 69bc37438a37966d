// banks SRC0 SRC1 DST REPEATS BLOCK_STRIDE REPEAT_STRIDE ROUNDS: adds floats in UB. The strides are the first source's.
#include "probe.hpp"

namespace {

struct Operands {
  uint64_t src0;
  uint64_t src1;
  uint64_t dst;
  int64_t repeats;
  int64_t block_stride;
  int64_t repeat_stride;
};

__global__ __vector__ AICORE void add(Operands given, int64_t rounds) {
  auto* dst = reinterpret_cast<__ubuf__ float*>(given.dst);
  auto* src0 = reinterpret_cast<__ubuf__ float*>(given.src0);
  auto* src1 = reinterpret_cast<__ubuf__ float*>(given.src1);
  get_sys_cnt();
  for (int64_t round = 0; round < rounds; ++round)
    vadd(dst, src0, src1, given.repeats, 1, given.block_stride, 1, 8, given.repeat_stride, 8);
  pipe_barrier(PIPE_ALL);
  get_sys_cnt();
}

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    const auto address = [&given](int index) { return static_cast<uint64_t>(given.at(index)); };
    add<<<1, nullptr, stream.get()>>>({address(0), address(1), address(2), given.at(3), given.at(4), given.at(5)},
                                      given.at(6));
    stream.synchronize();
  });
}
