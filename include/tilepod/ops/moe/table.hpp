// Arrays of integers in UB, for the scalar unit and the pipes alike.
#pragma once

#include "tilepod/ops/parts/split.hpp"
#include "tilepod/ops/parts/views.hpp"

namespace tilepod::ops::internal {

/// Such integers steer a kernel, so they move and add in pieces of 512 bytes, which `profile --no-data` carries out.
template <typename T>
class Table {
  static constexpr int kPiece = 512 / sizeof(T);
  using Piece = VecTile<T, 1, kPiece>;

 public:
  AICORE explicit Table(uint32_t ub_offset) : ub_offset_(ub_offset) {}

  /// The table that starts at element `first`.
  AICORE Table from(int64_t first) const { return Table(ub_offset_ + first * sizeof(T)); }
  AICORE __ubuf__ T& operator[](int64_t index) const {
    return reinterpret_cast<__ubuf__ T*>(uint64_t{ub_offset_})[index];
  }

  AICORE void clear(int64_t count) const {
    for_each_piece(count, [](Piece& own, int64_t /*first*/) { pto::TEXPANDS(own, T{0}); });
  }
  AICORE void load(__gm__ T* source, int64_t count) const {
    for_each_piece(count, [&](Piece& own, int64_t first) {
      Rows<T> tensor = row_at(source + first, own.GetValidCol());
      pto::TLOAD(own, tensor);
    });
  }
  AICORE void store(__gm__ T* target, int64_t count) const {
    for_each_piece(count, [&](Piece& own, int64_t first) {
      Rows<T> tensor = row_at(target + first, own.GetValidCol());
      pto::TSTORE(tensor, own);
    });
  }
  AICORE void take_sum(Table one, Table other, int64_t count) const {
    for_each_piece(count, [&](Piece& own, int64_t first) {
      Piece left = one.piece(first, own.GetValidCol());
      Piece right = other.piece(first, own.GetValidCol());
      pto::TADD(own, left, right);
    });
    pipe_barrier(PIPE_V);
  }

 private:
  AICORE Piece piece(int64_t first, int64_t count) const {
    Piece tile(1, count);
    pto::TASSIGN(tile, ub_offset_ + first * sizeof(T));
    return tile;
  }

  template <typename Visit>
  AICORE void for_each_piece(int64_t count, const Visit& visit) const {
    for (int64_t first = 0; first < count; first += kPiece) {
      Piece own = piece(first, smaller(kPiece, count - first));
      visit(own, first);
    }
  }

  uint32_t ub_offset_;
};

}  // namespace tilepod::ops::internal
