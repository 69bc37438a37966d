// Arithmetic and conversions, element by element.
#include <bitset>
#include "machine/value_checks.hpp"
#include "machine/vector/repeats.hpp"

namespace tilepod::machine {
namespace {

using isa::Arithmetic;
using simd::BinaryOp;
using simd::UnaryOp;

/// One piece of the three operands. A source that is not used is empty.
struct Operands {
  Region dst;
  Region a;
  Region b;
};

bool reads_destination(Arithmetic op) { return op == Arithmetic::AddProduct || op == Arithmetic::ScaleAndAdd; }

events::Cost cost_of(Arithmetic op) {
  if (op == Arithmetic::Div) return events::Cost::Division;
  if (op == Arithmetic::Exp || op == Arithmetic::Log || op == Arithmetic::Sqrt) return events::Cost::Exponential;
  return op == Arithmetic::Add ? events::Cost::Addition : events::Cost::Plain;
}

void watch_values(Core& core, const isa::Elementwise& given) {
  using enum Arithmetic;
  const Arithmetic op = given.op;
  const bool has_pole = op == Div || op == Reciprocal || op == Log || op == Rsqrt;
  const bool may_overflow =
      op == Convert || op == Dequantise || op == Exp || op == Sqrt || (op >= Add && op <= Mul) || op >= LeakyRelu;
  if ((has_pole || may_overflow) && (!given.scalar || is_finite_scalar(given.a.element, &*given.scalar)))
    core.non_finite.arm(has_pole ? NonFiniteWatch::Kind::WithPole : NonFiniteWatch::Kind::Arithmetic);
}

void report_walks(Core& core, const isa::Elementwise& given, const Repeats& repeats, bool has_a, bool has_b) {
  std::int64_t elements = 0;
  for (const Piece& piece : repeats.pieces()) elements = std::max(elements, piece.first + piece.count);
  const auto walk_of = [&](const isa::VectorOperand& operand) {
    return BlockWalk{core.offset_in(Space::Ub, operand.address),
                     operand.block_pitch * isa::kBlockBytes,
                     isa::divide_up(elements * bytes_of(operand.element), isa::kBlockBytes),
                     0,
                     1,
                     operand.repeat_pitch * isa::kBlockBytes};
  };
  boost::container::static_vector<BlockWalk, 4> walks{walk_of(given.dst)};
  if (has_a) walks.push_back(walk_of(given.a));
  if (has_b) walks.push_back(walk_of(given.b));
  if (reads_destination(given.op)) walks.push_back(walks.front());
  core.ops->note_walks({walks.data(), walks.size()});
}

/// An operation with the registers that it obeys.
class Effect {
 public:
  Effect(const isa::Elementwise& elementwise, const Registers& registers)
      : given_(elementwise),
        control_(registers[Register::Control]),
        scalar_(elementwise.op == Arithmetic::Dequantise || elementwise.dequantises ? registers[Register::DeqScale]
                                                                                    : elementwise.scalar.value_or(0)) {}

  void apply(const Operands& operands) {
    const auto& [dst, a, b] = operands;
    if (given_.op == Arithmetic::Duplicate) return fill(dst, scalar_);
    if (given_.op == Arithmetic::Copy) return compute(UnaryOp::Copy, dst, in(a));
    if (given_.op == Arithmetic::Convert) {
      convert(dst, a);
    } else if (const ElementType type = working_type(dst, a); type == dst.element) {
      calculate(dst, scratch_.converted(a, type), second(b, type));
    } else {
      const Region result = scratch_.rows(dst.rows, dst.cols, type);
      calculate(result, scratch_.converted(a, type), second(b, type));
      convert_rows(dst, result);
    }
    if (dst.element == ElementType::F16 && (control_ & isa::kHalfKeepsInfinity) == 0) saturate_halves(dst);
  }

 private:
  ElementType working_type(const Region& dst, const Region& a) const {
    if (dst.element != a.element) return ElementType::F32;
    const bool may_overflow =
        given_.op >= Arithmetic::Add && given_.op <= Arithmetic::Mul && dst.element < ElementType::I64;
    return may_overflow && (control_ & isa::kIntegersSaturate) != 0 ? ElementType::I64 : dst.element;
  }

  simd::Input second(const Region& b, ElementType type) {
    if (!b.is_empty()) return in(scratch_.converted(b, type));
    if (!given_.scalar || type == given_.a.element) return everywhere(&scalar_);
    simd::convert({type, given_.a.element}, &widened_, &scalar_, 1);
    return everywhere(&widened_);
  }

  void convert(const Region& dst, const Region& src) const {
    const bool saturates = (control_ & isa::kConversionsWrap) == 0;
    if (given_.dst.is_int4) return pack_int4(dst, src, given_.rounding, saturates);
    given_.a.is_int4 ? unpack_int4(dst, src) : convert_rows(dst, src, given_.rounding, saturates);
  }

  void calculate(const Region& dst, const Region& a, simd::Input b) {
    static constexpr std::array kUnary = {UnaryOp::Not, UnaryOp::Abs, UnaryOp::Relu, UnaryOp::Recip,
                                          UnaryOp::Exp, UnaryOp::Log, UnaryOp::Sqrt, UnaryOp::Rsqrt};
    static constexpr std::array kBinary = {BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div,
                                           BinaryOp::Max, BinaryOp::Min, BinaryOp::And, BinaryOp::Or,
                                           BinaryOp::Shl, BinaryOp::Shr, BinaryOp::Shr, BinaryOp::LeakyRelu};
    const Arithmetic op = given_.op;
    const auto index_from = [op](Arithmetic first) { return static_cast<int>(op) - static_cast<int>(first); };
    if (op == Arithmetic::Dequantise) {
      compute(BinaryOp::Mul, dst, in(a), b);
    } else if (op < Arithmetic::Add) {
      compute(kUnary.at(index_from(Arithmetic::Not)), dst, in(a));
    } else if (op == Arithmetic::ShiftRightRounding && scalar_ != 0) {
      shift_and_round(dst, a);
    } else if (!reads_destination(op)) {
      compute(kBinary.at(index_from(Arithmetic::Add)), dst, in(a), b);
    } else if (!is_skipped(dst)) {
      const bool adds = op == Arithmetic::AddProduct;
      simd::ternary(simd::TernaryOp::MulAdd, dst.element, extent_of(dst), out(dst), in(a), adds ? b : in(dst),
                    adds ? in(dst) : b);
    }
    if (given_.dequantises) compute(BinaryOp::Mul, dst, in(dst), everywhere(&scalar_));
    if (given_.rectifies) compute(UnaryOp::Relu, dst, in(dst));
  }

  void shift_and_round(const Region& dst, const Region& a) {
    const std::uint64_t one = 1;
    const std::uint64_t one_less = scalar_ - 1;
    const Region last_lost = scratch_.rows(dst.rows, dst.cols, dst.element);
    compute(BinaryOp::Shr, last_lost, in(a), everywhere(&one_less));
    compute(BinaryOp::And, last_lost, in(last_lost), everywhere(&one));
    compute(BinaryOp::Shr, dst, in(a), everywhere(&scalar_));
    compute(BinaryOp::Add, dst, in(dst), in(last_lost));
  }

  const isa::Elementwise& given_;
  std::uint64_t control_;
  std::uint64_t scalar_;
  std::uint64_t widened_ = 0;
  Scratch scratch_;
};

using Parts = boost::container::small_vector<Operands, 8>;

Region::Span hull_of(const Parts& parts, Region Operands::*operand) {
  Region::Span hull = (parts.front().*operand).span();
  for (const Operands& part : parts)
    hull = {std::min(hull.begin, (part.*operand).span().begin), std::max(hull.end, (part.*operand).span().end)};
  return hull;
}

bool coincide(const isa::VectorOperand& one, const isa::VectorOperand& other) {
  return static_cast<std::uint32_t>(one.address ^ other.address) == 0 &&
         size_of(one.element) == size_of(other.element) && one.block_pitch == other.block_pitch &&
         one.repeat_pitch == other.repeat_pitch;
}

/// Whether the order of the repeats makes no difference.
bool are_independent(const isa::Elementwise& elementwise, const Repeats& repeats, const Parts& parts) {
  const Region::Span written = hull_of(parts, &Operands::dst);
  const std::int64_t pitch = elementwise.dst.repeat_pitch * isa::kBlockBytes;
  if (repeats.count() > 1 && written.end - written.begin > repeats.count() * pitch) return false;
  const auto is_safe = [&](const isa::VectorOperand& source, Region Operands::*operand) {
    return (parts.front().*operand).is_empty() || coincide(source, elementwise.dst) ||
           !hull_of(parts, operand).overlaps(written);
  };
  return is_safe(elementwise.a, &Operands::a) && is_safe(elementwise.b, &Operands::b);
}

/// The blocks of UB that earlier repeats have changed. To read one that was written with what it held is harmless.
class ChangedBlocks {
 public:
  explicit ChangedBlocks(const Core& core) : base_(core.buffer_base(Space::Ub)) {}

  void add_changes(const Region& row, const Region& before) {
    for (std::int64_t byte = 0; byte < static_cast<std::int64_t>(row.bytes()); ++byte) {
      if (first_byte(row)[byte] != before.view.data[byte])
        blocks_[(first_byte(row) + byte - base_) / isa::kBlockBytes] = true;
    }
  }

  bool meet(const Region& row) const {
    for (std::int64_t block = first_of(row); !row.is_empty() && block <= last_of(row); ++block) {
      if (blocks_[block]) return true;
    }
    return false;
  }

 private:
  std::int64_t first_of(const Region& row) const { return (row.span().begin - base_) / isa::kBlockBytes; }
  std::int64_t last_of(const Region& row) const { return (row.span().end - 1 - base_) / isa::kBlockBytes; }

  const std::byte* base_;
  std::bitset<runtime::kSpanPerBuffer / isa::kBlockBytes> blocks_;
};

/// A repeat reads all its sources before it writes.
void apply_in_order(Core& core, const isa::Elementwise& elementwise, const Repeats& repeats, const Parts& parts,
                    Effect& effect) {
  // A destination that stays in place may be a source too, which is how a sum is kept.
  const bool may_read_results = elementwise.dst.repeat_pitch == 0;
  ChangedBlocks changed(core);
  std::optional<std::int64_t> early_reader;
  for (std::int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
    Scratch scratch;
    Parts rows;
    bool reads_early = false;
    for (std::size_t index = 0; index < parts.size(); ++index) {
      const std::int64_t row = repeat - repeats.pieces()[index].first_repeat;
      if (row < 0 || row >= parts[index].dst.rows) continue;
      const auto row_of = [row](const Region& region) { return region.part(row, 0, 1, region.cols); };
      const Operands one{row_of(parts[index].dst), row_of(parts[index].a), row_of(parts[index].b)};
      reads_early = reads_early || changed.meet(one.a) || changed.meet(one.b);
      rows.push_back({one.dst, scratch.copy_of(one.a), scratch.copy_of(one.b)});
    }
    for (const Operands& one : rows) {
      const Region before = scratch.copy_of(one.dst);
      reads_early ? fill(one.dst, ~std::uint64_t{0}) : effect.apply(one);
      if (!may_read_results) changed.add_changes(one.dst, before);
    }
    if (reads_early && !early_reader) early_reader = repeat;
  }
  if (!early_reader) return;
  // The vendor's own library does this in repeats whose results it never uses.
  core.warn(
      {Fault::Misuse,
       fmt::format(
           "repeat {} reads what an earlier repeat writes; the chip does not wait for that, so its result is garbage",
           *early_reader),
       "keep the destination apart from the sources, or let it coincide with one"});
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Elementwise& elementwise) {
  if (core.defers(Pipe::V, elementwise)) return;
  const bool has_a = elementwise.op != Arithmetic::Duplicate;
  const bool has_b = elementwise.op >= Arithmetic::Add && !elementwise.scalar;
  const VectorOperand& dst = elementwise.dst;
  const Repeats repeats(core, elementwise.repeats,
                        elementwise.op == Arithmetic::Copy ? Masking::CountsEachRepeat : Masking::Obeyed,
                        {dst, has_a ? elementwise.a : dst, has_b ? elementwise.b : dst});
  if (repeats.is_empty()) return;
  Parts parts;
  bool repeats_a_source = false;
  for (const Piece& piece : repeats.pieces()) {
    const Operands& part =
        parts.emplace_back(Operands{repeats.region(dst, piece), has_a ? repeats.region(elementwise.a, piece) : Region{},
                                    has_b ? repeats.region(elementwise.b, piece) : Region{}});
    for (const Region& region : {part.dst, part.a, part.b})
      repeats_a_source |= region.rows > 1 && region.view.rows.stride < region.cols * bytes_of(region.element);
  }

  const bool is_addition = elementwise.op == Arithmetic::Add || elementwise.op == Arithmetic::AddProduct;
  bool sums_finite_values = is_addition && core.is_checked() && dst.element == ElementType::F16;
  repeats.step(elementwise.scalar ? events::Cost::Plain : cost_of(elementwise.op),
               repeats_a_source ? events::Flow::Mixing : events::Flow::Elementwise);
  if (core.is_checked()) watch_values(core, elementwise);
  if (core.ops) report_walks(core, elementwise, repeats, has_a, has_b);
  for (const Operands& part : parts) {
    for (const Region& read : {part.a, part.b, reads_destination(elementwise.op) ? part.dst : Region{}}) {
      report_access(core, Use::Read, read);
      if (repeats_a_source) report_flow(core, part.dst, read);
      sums_finite_values = sums_finite_values && is_finite(read);
    }
    report_access(core, Use::Write, part.dst);
  }

  Effect effect(elementwise, core.registers);
  const bool widens = elementwise.op == Arithmetic::Convert &&
                      (elementwise.a.is_int4 || size_of(dst.element) > size_of(elementwise.a.element));
  const bool is_independent = are_independent(elementwise, repeats, parts);
  Scratch scratch;
  // The vendor's own library widens in place, which works only if the whole source is read first.
  for (Operands& part : parts) part.a = widens && !is_independent ? scratch.copy_of(part.a) : part.a;
  if (is_independent || widens) {
    for (const Operands& part : parts) effect.apply(part);
  } else {
    apply_in_order(core, elementwise, repeats, parts, effect);
  }
  for (const Operands& part : parts) {
    if (sums_finite_values) report_overflow_in(core, part.dst);
  }
}

}  // namespace tilepod::isa
