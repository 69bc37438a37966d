// What a core knows of the contents of L0A, L0B and L0C.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <vector>
#include "tilepod/isa/units.hpp"

namespace tilepod::machine {

/// The buffers hold no shapes, so a reader that takes another pitch than the writer did gets other elements.
class CubeBuffers {
 public:
  struct Matrix {
    std::int64_t begin;
    std::int64_t end;
    std::int64_t pitch;  // in fractals, between its rows or columns of them; 0 if it has one, or is not known
    const void* site;

    bool operator==(const Matrix&) const = default;
  };

  void note_write(isa::Space space, const Matrix& written) {
    std::vector<Matrix>& matrices = matrices_[index_of(space)];
    if (std::ranges::find(matrices, written) != matrices.end()) return;
    changes_ +=
        std::erase_if(matrices, [&](const Matrix& old) { return old.begin < written.end && written.begin < old.end; });
    if (written.pitch == 0) return;
    matrices.push_back(written);
    ++changes_;
  }
  /// Grows whenever `matrix_at` may give another answer.
  std::uint64_t changes() const { return changes_; }

  const Matrix* matrix_at(isa::Space space, std::int64_t offset) const {
    for (const Matrix& matrix : matrices_[index_of(space)]) {
      if (matrix.begin <= offset && offset < matrix.end) return &matrix;
    }
    return nullptr;
  }

  /// A bit for each fractal of L0C.
  std::bitset<1024> unit_flags;
  /// Two bits for each byte of L0B. Empty until they are loaded.
  std::vector<std::uint8_t> sparse_indices;

 private:
  static int index_of(isa::Space space) { return static_cast<int>(space) - static_cast<int>(isa::Space::L0A); }

  std::array<std::vector<Matrix>, 3> matrices_;
  std::uint64_t changes_ = 0;
};

}  // namespace tilepod::machine
