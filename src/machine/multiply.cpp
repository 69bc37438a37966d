// The matrix product.
#include <cstring>
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"
#include "machine/operands.hpp"
#include "machine/pitches.hpp"
#include "machine/unit_flags.hpp"
#include "simd/matmul.hpp"

namespace tilepod::machine {
namespace {

constexpr std::int64_t kMaxProductExtent = 4095;

/// Fractals of 16 rows and one block, which run down first. So lie A on the 950, and the transpose of B.
isa::Operand columns_of_fractals(Space space, ElementType element, isa::Address address, std::int64_t rows) {
  const std::int64_t size = bytes_of(element);
  return {space,
          element,
          address,
          {isa::kBlockBytes, isa::kFractalRows, isa::kFractalBytes},
          {size, isa::kBlockBytes / size, rows * isa::kBlockBytes}};
}

/// Zeros in that layout, outside the core's buffers. `rows` and `cols` are whole fractals.
Region zeroed_fractals(Scratch& scratch, std::int64_t rows, std::int64_t cols, ElementType element) {
  Region zeros = scratch.rows(rows, cols, element);
  fill(zeros, 0);
  const isa::Operand layout = columns_of_fractals(Space::Global, element, 0, rows);
  zeros.view = {zeros.view.data, layout.rows, layout.cols};
  return zeros;
}

/// `rows` and `cols` are whole fractals.
Region left_operand(Core& core, const isa::Multiply& multiply, std::int64_t rows, std::int64_t cols) {
  if (multiply.a_is_vector)
    return resolve(core, isa::Operand::plain(Space::L0A, multiply.input, multiply.a, 0), 1, cols, Use::Read);
  isa::Operand left = columns_of_fractals(Space::L0A, multiply.input, multiply.a, rows);
  if (!core.chip().is_a5) {
    const std::int64_t pitch = multiply.aligns_k && multiply.input == ElementType::F32 ? isa::round_up(cols, 16) : cols;
    left.rows.fractal_stride = pitch / left.cols.fractal * isa::kFractalBytes;
    left.cols.fractal_stride = isa::kFractalBytes;
  }
  return resolve_unsettled(core, left, rows, cols, Use::Read);
}

/// The 910's format has 11 bits of fraction, and the 950's, which is TF32, has 10.
void round_to_hf32(const Core& core, const Region& floats) {
  const int lost_bits = core.chip().is_a5 ? 13 : 12;
  const std::uint32_t lost = (1U << lost_bits) - 1;
  const std::uint32_t ties_go_away = core.registers.has(isa::kHf32TiesAway) ? 1 : 0;
  auto* const words = reinterpret_cast<std::uint32_t*>(floats.view.data);
  for (std::uint32_t& word : std::span(words, floats.rows * floats.cols)) {
    const std::uint32_t rounded = (word + lost / 2 + (ties_go_away | (word >> lost_bits & 1))) & ~lost;
    word = (word & 0x7f800000U) != 0x7f800000U ? rounded : word;
  }
}

/// The scales of `rows` rows of `a` or columns of `b`. Those of a vector follow each other.
Region scales_of(Core& core, const isa::Multiply& multiply, Space space, std::int64_t rows) {
  if (!multiply.is_scaled) return {};
  const std::int64_t groups = isa::round_up(isa::divide_up(multiply.k, isa::kScaledGroup), 2);
  const isa::Address address = space == Space::ScalesA ? multiply.a_scales : multiply.b_scales;
  const isa::Operand fractals{space,
                              ElementType::F8E8M0,
                              address,
                              {2, isa::kFractalRows, groups * isa::kFractalRows},
                              {1, 2, isa::kBlockBytes}};
  const bool is_vector = space == Space::ScalesA && multiply.a_is_vector;
  return resolve(core, is_vector ? isa::Operand::plain(space, ElementType::F8E8M0, address, 0) : fractals, rows, groups,
                 Use::Read);
}

/// An operand, with k along its columns, as the plain product takes it: in fractals of whole elements, rounded.
simd::Fractals as_plain_input(Core& core, const isa::Multiply& multiply, const Region& operand, const Region& scales,
                              Scratch& scratch) {
  const bool rounds = multiply.input == ElementType::F32 && core.registers.has(isa::kHf32);
  if (!rounds && !multiply.is_int4 && !is_byte_float(multiply.input) && operand.rows > 1) [[likely]]
    return core.deferred.fractals_of(operand);
  core.deferred.settle(operand);
  Region values = scratch.copy_of(operand);
  if (rounds) round_to_hf32(core, values);
  if (is_byte_float(multiply.input)) values = scratch.converted(values, ElementType::F32);
  if (multiply.is_scaled) {
    const Region groups = in_groups(values.part(0, 0, scales.rows, values.cols), isa::kScaledGroup);
    const Region factors = scratch.converted(
        scratch.copy_of(scales.part(0, 0, scales.rows, values.cols / isa::kScaledGroup)), ElementType::F32);
    compute(simd::BinaryOp::Mul, groups, in(groups), across(in_groups(factors, 1)));
  }
  if (multiply.is_int4) {
    const Region packed = std::exchange(values, scratch.rows(operand.rows, 2 * operand.cols, ElementType::I8));
    unpack_int4(values, packed);
  }
  const Region fractals =
      zeroed_fractals(scratch, isa::round_up(values.rows, isa::kFractalRows), values.cols, values.element);
  copy_region(fractals.part(0, 0, values.rows, values.cols), values);
  return simd::Fractals(fractals.view);
}

/// The transpose of a sparse `b`, with its zeros put back, in fractals.
simd::Fractals with_zeros(Core& core, const Region& b, std::int64_t depth, Scratch& scratch) {
  const std::vector<std::uint8_t>& indices = core.cube.sparse_indices;
  if (indices.empty()) core.fail("no indices have been loaded; bring the right matrix with LoadDataWithSparse");
  core.deferred.settle(b);
  const Region whole = zeroed_fractals(scratch, b.cols, 2 * b.rows, ElementType::I8);
  for (std::int64_t col = 0; col < b.cols; ++col) {
    for (std::int64_t row = 0; row < depth / 2; ++row) {
      const std::int64_t byte = b.view.at(row, col) - core.buffer_base(Space::L0B);
      // The second of a pair cannot be the first of its four, so its index counts from the next.
      const std::int64_t place = std::min<std::int64_t>(isa::bits_of(indices[byte / 4], byte % 4 * 2, 2) + row % 2, 3);
      *whole.view.at(col, row / 2 * 4 + place) |= *b.view.at(row, col);
    }
  }
  return simd::Fractals(whole.view);
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const LoadIndices& load) {
  if (core.defers(Pipe::Mte1, load)) return;
  constexpr std::int64_t kIndicesInByte = 4;
  const std::int64_t bytes = load.count * kFractalBytes;
  core.aim_at(Pipe::Mte1);
  const Region fractals =
      resolve(core, Operand::plain(Space::L0B, ElementType::U8, load.fractals, 0), 1, bytes, Use::Read);
  const Region src =
      resolve(core, Operand::plain(Space::L1, ElementType::U8, load.src, 0), 1, bytes / kIndicesInByte, Use::Read);
  if (src.is_empty()) return;
  core.step({Pipe::Mte1, src.bytes()});
  report_access(core, Use::Read, src);
  core.cube.sparse_indices.resize(core.buffer_bytes(Space::L0B) / kIndicesInByte);
  std::memcpy(&core.cube.sparse_indices[(fractals.view.data - core.buffer_base(Space::L0B)) / kIndicesInByte],
              src.view.data, src.bytes());
}

void issue(Core& core, const Multiply& multiply) {
  if (core.holds_back(Pipe::M) || core.holds_back(Pipe::Fix)) await_unit_flag(core, Pipe::M, multiply.unit_flag);
  if (core.defers(Pipe::M, multiply)) return;
  const auto [m, k, n] = std::tuple(multiply.m, multiply.k, multiply.n);
  if (std::min({m, k, n}) < 1 || std::max({m, k, n}) > kMaxProductExtent)
    core.fail("m, k and n are {}, {} and {}, but each must be from 1 to {}", m, k, n, kMaxProductExtent);
  core.aim_at(Pipe::M);
  const std::int64_t rows = round_up(m, kFractalRows);
  const std::int64_t cols = round_up(n, kFractalRows);
  const std::int64_t used_depth = multiply.is_int4 || is_pair(multiply.input) ? divide_up(k, 2) : k;
  const std::int64_t depth = round_up(used_depth, kBlockBytes / bytes_of(multiply.input));
  const ElementType sum = multiply.input == ElementType::I8 ? ElementType::I32 : ElementType::F32;
  const Region a = left_operand(core, multiply, rows, depth);
  const Region b =
      resolve_unsettled(core, columns_of_fractals(Space::L0B, multiply.input_of_b, multiply.b, cols).transposed(),
                        multiply.is_sparse ? round_up(depth / 2, kBlockBytes) : depth, cols, Use::Read);
  const Region c = resolve(core, accumulator(sum, multiply.c, rows), rows, cols, Use::Write);
  const bool has_bias = multiply.start == Multiply::Start::Bias;
  const Region bias = resolve(core, Operand::plain(Space::Bias, sum, multiply.bias, 0), has_bias ? m : 0, n, Use::Read);
  const Region a_scales = scales_of(core, multiply, Space::ScalesA, m);
  const Region b_scales = scales_of(core, multiply, Space::ScalesB, n);
  check_pitch(core, a);
  check_pitch(core, b);
  multiply.start == Multiply::Start::Accumulator ? check_pitch(core, c) : note_pitch(core, c);
  pass_unit_flag(core, Pipe::M, multiply.unit_flag, c);

  core.step({.pipe = Pipe::M,
             .amount = static_cast<std::uint64_t>(rows * b.rows * cols),
             .operand_bytes = static_cast<std::uint8_t>(size_of(multiply.input))});
  report_access(core, Use::Read, a);
  report_access(core, Use::Read, b);
  report_access(core, Use::Read, a_scales);
  report_access(core, Use::Read, b_scales);
  report_access(core, Use::Read, multiply.start == Multiply::Start::Accumulator ? c : bias);
  report_access(core, Use::Write, c);
  report_flow(core, c, a.part(0, 0, a.rows, used_depth), Reach::Row);
  report_flow(core, c, b.part(0, 0, multiply.is_sparse ? used_depth / 2 : used_depth, cols), Reach::Column);
  report_flow(core, c, multiply.start == Multiply::Start::Accumulator ? c : bias);
  report_flow(core, c, a_scales.part(0, 0, a_scales.rows, divide_up(k, kScaledGroup)), Reach::Row);
  report_flow(core, c, b_scales.part(0, 0, b_scales.rows, divide_up(k, kScaledGroup)).transposed(), Reach::Column);

  if (is_skipped(c)) return core.ops ? core.ops->note_skipped() : void();
  if (has_bias) copy_region(c.part(0, 0, m, n), bias);
  Scratch scratch;
  const simd::Fractals right = multiply.is_sparse ? with_zeros(core, b, depth, scratch)
                                                  : as_plain_input(core, multiply, b.transposed(), b_scales, scratch);
  simd::matmul(
      {is_byte_float(multiply.input) ? ElementType::F32 : multiply.input, c.view,
       as_plain_input(core, multiply, a, a_scales, scratch), right, m, k, n, multiply.start != Multiply::Start::Zero},
      core.lookahead);
}

}  // namespace tilepod::isa
