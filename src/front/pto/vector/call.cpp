#include "front/pto/vector/call.hpp"

#include <cstring>

#include "machine/value_checks.hpp"

namespace tilepod::front::vector {
namespace {

bool accumulates(VectorOp op) {
  using enum VectorOp;
  return op == TADD || op == TADDS || op == TAXPY || op == TROWSUM || op == TCOLSUM;
}

/// Nothing for an instruction that cannot turn finite values into others.
std::optional<machine::NonFiniteWatch::Kind> arithmetic_of(VectorOp op) {
  using enum VectorOp;
  static constexpr std::array kWithPole = {TDIV, TDIVS, TRECIP, TRSQRT, TLOG, TROWEXPANDDIV, TCOLEXPANDDIV};
  static constexpr std::array kOthers = {TADD,
                                         TADDS,
                                         TSUB,
                                         TSUBS,
                                         TMUL,
                                         TMULS,
                                         TAXPY,
                                         TEXP,
                                         TSQRT,
                                         TPOW,
                                         TPOWS,
                                         TCVT,
                                         TREM,
                                         TREMS,
                                         TFMOD,
                                         TFMODS,
                                         TLRELU,
                                         TPRELU,
                                         TFUSEDMULADD,
                                         TFUSEDMULADDRELU,
                                         TMULADDDST,
                                         TROWSUM,
                                         TROWPROD,
                                         TCOLSUM,
                                         TCOLPROD,
                                         TPARTADD,
                                         TPARTMUL,
                                         TROWEXPANDADD,
                                         TROWEXPANDSUB,
                                         TROWEXPANDMUL,
                                         TROWEXPANDEXPDIF,
                                         TCOLEXPANDADD,
                                         TCOLEXPANDSUB,
                                         TCOLEXPANDMUL,
                                         TCOLEXPANDEXPDIF,
                                         TDEQUANT};
  if (std::ranges::count(kWithPole, op) > 0) return machine::NonFiniteWatch::Kind::WithPole;
  return std::ranges::count(kOthers, op) > 0 ? std::optional(machine::NonFiniteWatch::Kind::Arithmetic) : std::nullopt;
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
  if (core_.is_checked()) watch_values();
}

void Call::watch_values() const {
  const std::optional<machine::NonFiniteWatch::Kind> kind = arithmetic_of(op());
  const ElementType element = format(tiles() - 1).element;
  if (is_byte_float(element)) return;  // whose codes for NaN are not looked for
  const bool has_scalar = scalar_ != nullptr && call_.scalar_bytes == size_of(element);
  if (kind && (!has_scalar || machine::is_finite_scalar(element, scalar_))) core_.non_finite.arm(*kind);
}

void Call::wait_for_own_work() {
  report_writes();
  issue(core_, isa::Barrier{Pipe::V});
  core_.step({pipe_, 0});
}

void Call::report_writes() {
  for (const Region& result : std::exchange(results_, {})) {
    for (const Region& source : sources_) {
      const bool is_turned = *reach_ == Reach::Row && source.rows != result.rows;
      machine::report_flow(core_, result, is_turned ? source.transposed() : source,
                           shape_of(source) == shape_of(result) ? Reach::SamePlace : *reach_);
    }
  }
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
  return bytes(tile, shape, format(tile).cols * bytes_of(format(tile).element));
}

Region Call::read(const Region& region) const {
  report_access(core_, Use::Read, region);
  if (reach_) sources_.push_back(region);
  sums_finite_values_ = sums_finite_values_ && is_finite(region);
  return region;
}

Region Call::write(const Region& region) const {
  if (reach_) results_.push_back(region);
  note_write(region);
  return region;
}

void Call::note_write(const Region& region) const {
  if (!core_.is_observed()) [[likely]]
    return;
  prepare_access(core_, Use::Write, region);
  unreported_writes_.push_back(region);
}

void Call::clobber(const Region& region) {
  note_write(region);
  clobbered_ = Footprint::of(region);
}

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
