// Calls the kernel of examples/10_pytorch without PyTorch, for deletions.py.
#include "../examples/10_pytorch/square.cpp"

#include <numeric>
#include <tilepod/ops/mpi_world.hpp>

int main(int argc, char** argv) {
  namespace ops = tilepod::ops;
  return ops::run_in_world(argc, argv, [](ops::Team& team) {
    constexpr int kRows = 40;
    std::vector<float> values(kRows * 256);
    std::iota(values.begin(), values.end(), 0.0F);
    const ops::DeviceArray<float> x(values);
    const ops::DeviceArray<float> y(values.size());
    launch_square(kRows, team.stream(), y.data(), x.data());
    team.synchronize();
    for (float& value : values) value *= value;
    return ops::download(y.data(), values.size()) == values ? 0 : 1;
  });
}
