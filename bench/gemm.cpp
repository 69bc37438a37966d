// gemm M N K: times and verifies the kernel.
#include "../examples/common/gemm_data.hpp"
#include "timing.hpp"

void launch_gemm(GemmShape shape, uint16_t* a, uint16_t* b, uint16_t* c);

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const GemmShape shape{std::atoll(argv[1]), std::atoll(argv[2]), std::atoll(argv[3])};
  CHECK(aclInit(nullptr));
  CHECK(aclrtSetDevice(0));
  const GemmData data(shape, 0);
  const DeviceArray<uint16_t> c(shape.m * shape.n);
  const auto run = [&] {
    launch_gemm(shape, data.a.data(), data.b.data(), c.data());
    CHECK(aclrtSynchronizeDevice());
  };
  print_seconds("tilepod", best_seconds(3, run));
  return data.count_wrong_rows(c.data()) == 0 ? 0 : 1;
}
