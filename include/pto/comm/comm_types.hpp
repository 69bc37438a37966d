// Signals, groups and the enumerations of the communication instructions.
#pragma once

#include "pto/instructions/strict_moves.hpp"

namespace pto::comm {

enum class NotifyOp : std::uint8_t { AtomicAdd, Set };
enum class WaitCmp : std::uint8_t { EQ, NE, GT, GE, LT, LE };
enum class ReduceOp : std::uint8_t { Sum, Max, Min };
enum class DmaEngine : std::uint8_t { SDMA, URMA, RDMA };
enum class CollEngine : std::uint8_t { AIV, CCU };

using Signal = GlobalTensor<std::int32_t, Shape<1, 1, 1, 1, 1>, Stride<1, 1, 1, 1, 1>>;

/// A grid of signals, or with a row stride a part of a wider grid.
template <int kRows, int kCols>
struct Signal2D : GlobalTensor<std::int32_t, Shape<1, 1, 1, kRows, kCols>, Stride<1, 1, 1, DYNAMIC, 1>> {
  Signal2D(std::int32_t* data, std::int64_t row_stride = kCols) : Signal2D::GlobalTensor(data, {}, row_stride) {}
};

/// One tensor for each rank of a collective. The array is borrowed.
template <typename GlobalData>
struct ParallelGroup {
  using value_type = GlobalData;

  GlobalData* tensors = nullptr;
  int nranks = 0;
  int rootIdx = -1;

  constexpr ParallelGroup() = default;
  constexpr ParallelGroup(GlobalData* array, int size, int root) : tensors(array), nranks(size), rootIdx(root) {}
  static constexpr ParallelGroup Create(GlobalData* array, int size, int root) { return {array, size, root}; }

  constexpr int GetSize() const { return nranks; }
  constexpr int GetRootIdx() const { return rootIdx; }
  constexpr bool empty() const { return nranks == 0; }
  constexpr GlobalData& operator[](int rank) const { return tensors[rank]; }
};

}  // namespace pto::comm
