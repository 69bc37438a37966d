// gemm M N K LAYOUT_A LAYOUT_B FAMILY POLICY L1_M L1_N L1_K L0_K OFFSET DIRECTION SPLIT_K CORES ADDS: one launch of the
// library's GEMM, from PROBE_IN to PROBE_OUT.
#include "tilepod/ops/gemm.hpp"

#include "probe.hpp"

#ifndef PROBE_IN
#define PROBE_IN half
#define PROBE_OUT half
#endif

int main(int argc, char** argv) {
  return run_probe(argc, argv, [](const Numbers& given, const ops::Stream& stream) {
    const auto at = [&given](int index) { return static_cast<int32_t>(given.at(index)); };
    const ops::GemmProblem problem{at(0), at(1), at(2), ops::MatrixLayout(at(3)), ops::MatrixLayout(at(4))};
    const ops::Gemm<PROBE_IN, PROBE_OUT> gemm(problem, {ops::GemmFamily(at(5)),
                                                        ops::GemmPolicy(at(6)),
                                                        {at(7), at(8), at(9)},
                                                        {at(7), at(8), at(10)},
                                                        {at(11), at(12)},
                                                        at(13),
                                                        at(14)});
    const ops::DeviceArray<PROBE_IN> a(problem.m * problem.k);
    const ops::DeviceArray<PROBE_IN> b(ops::stored_elements<PROBE_IN>(problem.layout_b, problem.k, problem.n));
    const ops::DeviceArray<PROBE_OUT> c(problem.m * problem.n);
    const ops::DeviceArray<PROBE_OUT> addend(at(15) != 0 ? c.size() : 0);
    gemm.launch(stream.get(), a.data(), b.data(), c.data(), {addend.data()});
    stream.synchronize();
  });
}
