// tile SRC0 SRC1 DST ROUNDS: one vector instruction of PTO, on tiles at these addresses. PROBE_BINARY, PROBE_SCALAR or
// PROBE_UNARY names it.
#include "probe.hpp"

#ifndef PROBE_ELEMENT
#define PROBE_ELEMENT float
#define PROBE_ROWS 64
#define PROBE_COLS 64
#define PROBE_BINARY TADD
#endif

namespace {

__global__ __vector__ AICORE void repeat(int64_t src0, int64_t src1, int64_t dst, int64_t rounds) {
  using Tile = pto::Tile<pto::TileType::Vec, PROBE_ELEMENT, PROBE_ROWS, PROBE_COLS>;
  Tile first;
  Tile second;
  Tile result;
  pto::TASSIGN(first, src0);
  pto::TASSIGN(second, src1);
  pto::TASSIGN(result, dst);
  get_sys_cnt();
  for (int64_t round = 0; round < rounds; ++round) {
#if defined(PROBE_BINARY)
    pto::PROBE_BINARY(result, first, second);
#elif defined(PROBE_SCALAR)
    pto::PROBE_SCALAR(result, first, PROBE_ELEMENT(1));
#else
    pto::PROBE_UNARY(result, first);
#endif
  }
  pipe_barrier(PIPE_ALL);
  get_sys_cnt();
}

}  // namespace

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    repeat<<<1, nullptr, stream.get()>>>(given.at(0), given.at(1), given.at(2), given.at(3));
    stream.synchronize();
  });
}
