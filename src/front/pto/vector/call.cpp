#include "front/pto/vector/call.hpp"

#include <cstring>

#include "front/pto/tiles.hpp"
#include "machine/value_checks.hpp"

namespace tilepod::front::vector {
namespace {

constexpr std::int64_t kReserveBytes = 8192;

bool accumulates(VectorOp op) {
  using enum VectorOp;
  return op == TADD || op == TADDS || op == TAXPY || op == TROWSUM || op == TCOLSUM;
}

}  // namespace

Call::Call(Core& core, Pipe pipe, VectorCall call, const TileRef* tiles, const void* scalar)
    : core_(core),
      pipe_(pipe),
      call_(call),
      tiles_(tiles),
      scalar_(scalar),
      sums_finite_values_(core.is_checked() && accumulates(call.op)) {}

void Call::begin(Shape work, Cost cost, Flow flow) {
  for (int tile = 0; tile < tiles(); ++tile) {
    if (const auto [rows, cols] = valid(tile); rows < 0 || cols < 0) {
      core_.fail("the valid region of operand {} is {}x{}, which is negative", tile + 1, rows, cols);
    }
  }
  if (has_sequence() && !work.is_empty() && !skips_sequence_) {
    sequence_ = sequence_of(*this);
    begin_sequence(*this, sequence_);
    if (sequence_.sync == Sequence::Sync::ScalarLoopBetweenFlags) pipe_ = Pipe::S;
  }
  core_.step({pipe_, static_cast<std::uint64_t>(work.rows * work.cols), cost, flow});
}

void Call::wait_for_own_work() {
  report_writes();
  issue(core_, isa::Barrier{Pipe::V});
  core_.step({pipe_, 0});
}

void Call::report_writes() {
  for (const Region& region : unreported_writes_) report_access(core_, Use::Write, region);
  if (sums_finite_values_ && !unreported_writes_.empty()) report_overflow_in(core_, unreported_writes_.front());
  unreported_writes_.clear();
}

void Call::finish() {
  if (overrun_) report_aside(core_, events::Role::Overrun, *overrun_);
  report_writes();
  if (has_sequence()) check_operands_are_apart(*this);
  if (clobbered_.first_shared_with(footprints_[0]) == nullptr) {
    for (std::int64_t run = 0; run < clobbered_.runs; ++run)
      std::memset(clobbered_.run(run), runtime::kPoison, clobbered_.run_bytes);
  }
  end_sequence(*this, sequence_);
}

Region Call::region(int tile, Shape shape) const {
  const Region corner = tile_region(core_, tiles_[tile], shape.rows, shape.cols);
  footprints_[tile] = Footprint::of(corner);
  return corner;
}

Region Call::bytes(int tile, Shape shape, std::int64_t pitch) const {
  const auto rows = isa::Operand::plain(format(tile).space, ElementType::U8,
                                        shape.is_empty() ? 0 : address_of(core_, tiles_[tile]), pitch);
  const Region corner = resolve(core_, rows, shape.rows, shape.cols, Use::Read);
  footprints_[tile] = Footprint::of(corner);
  return corner;
}

Region Call::row_bytes(int tile, Shape shape) const {
  return bytes(tile, shape, format(tile).cols * static_cast<std::int64_t>(size_of(format(tile).element)));
}

Region Call::read(const Region& region) const {
  report_access(core_, Use::Read, region);
  sums_finite_values_ = sums_finite_values_ && is_finite(region);
  return region;
}

Region Call::write(const Region& region) const {
  if (!core_.is_observed()) [[likely]]
    return region;
  prepare_access(core_, Use::Write, region);
  unreported_writes_.push_back(region);
  return region;
}

void Call::clobber(const Region& region) { clobbered_ = Footprint::of(write(region)); }

void Call::clobber_tmp_rows(Shape bytes) {
  if (!uses_tmp() || bytes.is_empty()) return;
  const TileFormat& tmp = format(tiles());
  const std::int64_t pitch = (tmp.row_major ? tmp.cols : 1) * bytes_of(tmp.element);
  if (bytes.rows > 1 && pitch < bytes.cols) {
    return core_.violate({Fault::Misuse,
                          fmt::format("the 910 keeps {} bytes for each of {} rows in the tile for scratch, but that "
                                      "tile's rows lie {} bytes apart, so they overwrite each other",
                                      bytes.cols, bytes.rows, pitch),
                          "give it a row-major tile for scratch with the source's rows and columns"});
  }
  const Region used = this->bytes(tiles(), bytes, pitch);
  clobber(used);
  // Kernels pass a token tile at an address with room behind it, which is fine.
  const std::int64_t held = tmp.rows * tmp.cols * bytes_of(tmp.element);
  if (core_.is_checked()) {
    overrun_ = bytes.rows == 1 ? used.part(0, held, 1, bytes.cols - held)
                               : used.part(held / pitch, 0, bytes.rows - held / pitch, bytes.cols);
  }
}

void Call::clobber_tmp(std::int64_t count) { clobber_tmp_rows({1, count}); }

void Call::clobber_reserve(std::int64_t bytes) {
  if (is_a5()) return;
  std::byte* first = core_.buffer_base(Space::Ub) + core_.buffer_bytes(Space::Ub) - kReserveBytes;
  clobber({{first, {bytes}, {1}}, 1, bytes, ElementType::U8, Space::Ub});
}

Region Call::safe_from(const Region& dst, const Region& src) {
  const bool coincide = first_byte(dst) == first_byte(src) && dst.view.rows.stride == src.view.rows.stride &&
                        element_bytes(dst) == element_bytes(src) && dst.cols == src.cols;
  if (coincide || !dst.overlaps(src)) return src;
  check_source_is_read_first(*this, dst, src);
  return copy_of(src);
}

}  // namespace tilepod::front::vector
