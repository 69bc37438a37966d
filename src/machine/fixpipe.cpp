// Moves out of the accumulator.
#include <cstring>
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"
#include "machine/operands.hpp"
#include "machine/pitches.hpp"
#include "machine/stores.hpp"
#include "machine/unit_flags.hpp"

namespace tilepod::machine {
namespace {

using simd::BinaryOp;

/// The word of each column, from the register or from the table that a register names.
std::vector<std::uint64_t> scale_words(Core& core, const isa::Fixpipe& fixpipe, const Region& dst) {
  std::vector<std::uint64_t> words(fixpipe.cols, core.registers[Register::QuantScale]);
  if (!fixpipe.is_by_column) return words;
  const isa::Address address = isa::bits_of(core.registers[Register::FixpipeTables], 8, 8) * isa::kScaleTableUnit;
  const Region table =
      resolve(core, isa::Operand::plain(Space::Scaling, ElementType::U64, address, 0).from(0, fixpipe.first_word), 1,
              fixpipe.cols, Use::Read);
  report_access(core, Use::Read, table);
  // The last columns may only fill a fractal.
  report_flow(core, dst, table.part(0, 0, 1, std::max<std::int64_t>(table.cols - isa::kFractalRows + 1, 1)),
              Reach::Column);
  std::memcpy(words.data(), first_byte(table), table.bytes());
  return words;
}

class Quantiser {
 public:
  Quantiser(std::vector<std::uint64_t> words, Scratch& scratch) : words_(std::move(words)), scratch_(scratch) {}

  Region apply(const isa::Fixpipe& fixpipe, const Region& src) {
    const Region sums = scratch_.copy_of(src);
    if (fixpipe.rectifies) compute(simd::UnaryOp::Relu, sums, in(sums));
    const bool only_shifts = fixpipe.quantisation == isa::Fixpipe::Quantisation::Shift;
    if (sums.element == ElementType::I32) shift(sums, only_shifts);
    if (only_shifts) return scratch_.converted(sums, ElementType::I16);
    const Region scaled = scratch_.converted(sums, ElementType::F32);
    // The chip ignores the low 13 bits of a scale.
    compute(BinaryOp::Mul, scaled, in(scaled), by_column([](std::uint64_t word) { return word & 0xffffe000U; }));
    const ElementType to = fixpipe.dst.element;
    if (!is_byte_float(to)) return size_of(to) == 1 ? to_bytes(scaled) : scratch_.converted(scaled, to);
    const Region codes = scratch_.rows(scaled.rows, scaled.cols, to);
    convert_rows(codes, scaled, own_rounding_of(to));
    return codes;
  }

 private:
  template <typename Field>
  simd::Input by_column(Field field) {
    const Region row = scratch_.rows(1, std::ssize(words_), ElementType::I32);
    for (std::int64_t col = 0; col < row.cols; ++col) write_integer(row, 0, col, field(words_[col]));
    return down(row);
  }

  template <typename Least, typename Most>
  void clamp(const Region& integers, Least least, Most most) {
    compute(BinaryOp::Max, integers, in(integers), by_column(least));
    compute(BinaryOp::Min, integers, in(integers), by_column(most));
  }

  /// What is shifted also saturates to 16 bits.
  void shift(const Region& sums, bool always) {
    const auto shifts = [always](std::uint64_t word) { return always || isa::bits_of(word, 36, 1) != 0; };
    if (std::ranges::none_of(words_, shifts)) return;
    compute(BinaryOp::Shr, sums, in(sums),
            by_column([&](std::uint64_t word) { return shifts(word) ? isa::bits_of(word, 32, 4) + 1 : 0; }));
    clamp(
        sums, [&](std::uint64_t word) { return shifts(word) ? INT16_MIN : INT32_MIN; },
        [&](std::uint64_t word) { return shifts(word) ? INT16_MAX : INT32_MAX; });
  }

  Region to_bytes(const Region& scaled) {
    const auto is_signed = [](std::uint64_t word) { return isa::bits_of(word, 46, 1) != 0; };
    const Region whole = scratch_.converted(scaled, ElementType::I32);
    clamp(
        whole, [](std::uint64_t) { return -256; }, [](std::uint64_t) { return 255; });
    compute(BinaryOp::Add, whole, in(whole),
            by_column([](std::uint64_t word) { return (isa::bits_of(word, 37, 9) ^ 256) - 256; }));
    clamp(
        whole, [&](std::uint64_t word) { return is_signed(word) ? INT8_MIN : 0; },
        [&](std::uint64_t word) { return is_signed(word) ? INT8_MAX : UINT8_MAX; });
    const Region bytes = scratch_.rows(whole.rows, whole.cols, ElementType::I8);
    convert_rows(bytes, whole, Rounding::NearestEven, false);
    return bytes;
  }

  std::vector<std::uint64_t> words_;
  Scratch& scratch_;
};

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Fixpipe& fixpipe) {
  if (fixpipe.rows <= 0 || fixpipe.cols <= 0) return;
  if (core.holds_back(Pipe::M) || core.holds_back(Pipe::Fix)) await_unit_flag(core, Pipe::Fix, fixpipe.unit_flag);
  if (core.defers(Pipe::Fix, fixpipe)) return;
  core.aim_at(Pipe::Fix);
  const Region src = resolve(core, fixpipe.src, fixpipe.rows, fixpipe.cols, Use::Read);
  const Region dst = resolve(core, fixpipe.dst, fixpipe.rows, fixpipe.cols, use_of_store(core, fixpipe.dst.space));
  check_pitch(core, src);
  pass_unit_flag(core, Pipe::Fix, fixpipe.unit_flag, src);

  core.step({Pipe::Fix, dst.bytes()});
  report_access(core, Use::Read, src);
  report_flow(core, dst, src);
  const bool saturates = dst.element == ElementType::F16 && !core.registers.has(kHalfKeepsInfinity);
  const bool quantises = fixpipe.quantisation != Fixpipe::Quantisation::None;
  if (!quantises && !saturates) [[likely]]
    return store(core, dst, src, fixpipe.rectifies);

  Scratch scratch;
  const Region result = quantises ? Quantiser(scale_words(core, fixpipe, dst), scratch).apply(fixpipe, src)
                                  : scratch.rows(dst.rows, dst.cols, dst.element);
  if (!quantises) convert_region(result, src, fixpipe.rectifies);
  if (saturates) saturate_halves(result);
  store(core, dst, result);
}

}  // namespace tilepod::isa
