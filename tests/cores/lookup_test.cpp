// What the device compiler accepts beyond C++17, and what its headers bring along. There is no `using namespace` here.
#include <kernel_operator.h>

static_assert(std::is_class_v<std::vector<int>>);

#include <pto/pto-inst.hpp>

#include "support.hpp"

namespace {

__global__ __vector__ void double_in_place(__gm__ float* data) {
  using Row = pto::GlobalTensor<float, pto::Shape<1, 1, 1, 1, 8>, pto::Stride<1, 1, 1, 8, 1>>;
  using Values = pto::Tile<pto::TileType::Vec, float, 1, 8>;
  Values tile;
  TASSIGN<0>(tile);
  TLOAD(tile, Row(data));
  pipe_barrier(PIPE_ALL);
  TSTORE_IMPL<Values, Row, pto::AtomicType::AtomicAdd>(Row(data), tile);
}

using Lookup = OnDevice;

TEST_F(Lookup, InstructionsWithTemplateArgumentsAreFoundByTheirOperands) {
  const DeviceArray<float> data(std::vector<float>(8, 1.5));
  double_in_place<<<1>>>(data.data());
  finish();
  EXPECT_EQ(data.read(), std::vector<float>(8, 3));
}

}  // namespace
