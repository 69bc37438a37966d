#include "tune/problem.hpp"

#include <fmt/core.h>

namespace tilepod::tune {

std::string Problem::shape_text() const { return fmt::format("{}x{}x{}", m, n, k); }

ops::CubeChip Problem::cube() const {
  const auto& bytes = chip->buffer_bytes;
  return {chip->cube_cores, bytes[4], bytes[1], bytes[2], bytes[3]};
}

void Problem::check() const {
  constexpr double kMostMultiplyAdds = 0x1p44;
  ops::internal::check_problem(*this);
  const std::int64_t bytes = k * (m + n) * in_bytes() + m * n * out_bytes();
  if (static_cast<std::uint64_t>(bytes) > chip->memory_bytes) {
    throw ops::Error(fmt::format("the matrices of {} take {} bytes, but the {} has {}", shape_text(), bytes, chip->name,
                                 chip->memory_bytes));
  }
  // A thin matrix still takes whole tiles.
  const auto in_tiles = [](std::int64_t extent) { return static_cast<double>(ops::round_up(extent, 128)); };
  if (in_tiles(m) * in_tiles(n) * in_tiles(k) > kMostMultiplyAdds) {
    throw ops::Error(fmt::format(
        "{} is too large to tune: with each extent rounded up to 128, M x N x K may be up to 2^44", shape_text()));
  }
}

}  // namespace tilepod::tune
