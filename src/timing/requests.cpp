#include "timing/requests.hpp"

#include <bit>

namespace tilepod::timing {
namespace {

constexpr std::uint64_t kBlockBytes = isa::kBlockBytes;
/// Of the offsets within a line at which rows can start, this many are tried.
constexpr std::uint64_t kMostPlacesSampled = 16;

/// How many requests the blocks from `first` to `end` take, with at most `most` blocks in each.
std::uint64_t pieces_of(std::uint64_t first, std::uint64_t end, std::uint64_t most) {
  const std::uint64_t first_whole = (first + most - 1) & -most;
  const std::uint64_t end_whole = end & -most;
  if (first_whole <= end_whole) {
    return std::popcount(first_whole - first) + ((end_whole - first_whole) >> std::countr_zero(most)) +
           std::popcount(end - end_whole);
  }
  const std::uint64_t middle = end & -std::bit_floor(first ^ end);
  return std::popcount(middle - first) + std::popcount(end - middle);
}

}  // namespace

Op joined_rows(Op op) {
  if (op.rows > 1 && op.pitch == op.row_bytes && op.bytes() <= UINT32_MAX) {
    op.row_bytes *= op.rows;
    op.rows = 1;
  }
  return op;
}

Requests requests_of(const chip::Speeds& speeds, const Op& given) {
  const Op op = joined_rows(given);
  const auto unit = static_cast<std::uint64_t>(speeds.alignment);
  const auto rounded_up = [](std::uint64_t bytes, std::uint64_t to) {
    return (bytes + to - 1) >> std::countr_zero(to);
  };
  const auto lines = static_cast<double>(rounded_up(op.row_bytes, static_cast<std::uint64_t>(speeds.l2_line)));
  const std::uint64_t pitch = op.rows > 1 ? op.pitch : 0;
  if (((op.amount | pitch | op.row_bytes) & (unit - 1)) == 0 || op.bytes() == 0) return {lines * op.rows, 0};

  const std::uint64_t step = (pitch | unit) & -(pitch | unit);  // the rows start at every multiple of this in a unit
  const std::uint64_t places = std::min(unit / step, kMostPlacesSampled);
  const std::uint64_t samples = std::min<std::uint64_t>(places, op.rows);
  const std::uint64_t stride = op.rows < unit / step ? pitch : std::max(step, unit / places + step % kBlockBytes);
  std::uint64_t pieces = 0;
  std::uint64_t units = 0;
  for (std::uint64_t sample = 0; sample < samples; ++sample) {
    const std::uint64_t first = (op.amount + sample * stride) & (unit - 1);
    pieces += pieces_of(first / kBlockBytes, rounded_up(first + op.row_bytes, kBlockBytes), unit / kBlockBytes);
    units += rounded_up(first + op.row_bytes, unit);
  }
  const auto least = static_cast<double>(rounded_up(op.row_bytes, unit));
  const auto excess = [&](std::uint64_t sum) {
    return (static_cast<double>(sum) / static_cast<double>(samples) - least) * op.rows * speeds.misalignment_cost;
  };
  return {lines * op.rows + excess(pieces), excess(units) * speeds.alignment};
}

double port_cycles(const chip::Speeds& speeds, const Op& op, double requests) {
  const auto bytes = static_cast<double>(op.bytes());
  const double rate = op.kind == OpKind::Load ? speeds.ub_load_rate
                      : op.lane == kFix       ? speeds.fixpipe_rate
                                              : speeds.store_rate;
  // On the way into L1 the rows are also cut into fractals.
  const double moving = op.kind == OpKind::Load && op.has(kToL1)
                            ? bytes / speeds.l1_load_rate + requests * speeds.l1_row
                            : std::max(bytes / rate, requests * speeds.ub_row);
  return std::max((op.has(kRowByRow) ? op.rows : 1) * speeds.transfer_issue, moving);
}

}  // namespace tilepod::timing
