// Arithmetic and conversions on the vector unit.
#include <bit>

#include "front/ascend_c/masks.hpp"
#include "front/ascend_c/regions.hpp"
#include "machine/vector/repeats.hpp"
#include "tilepod/intrinsics/vector_910.hpp"

namespace tilepod::ascend_c {
namespace {

using isa::Arithmetic;

struct Recipe {
  const char* name;
  Arithmetic op;
  bool rectifies;
  Types types;
};

constexpr Recipe kRecipes[] = {
#define TILEPOD_ROW(name, op, rectifies, types) {#name, Arithmetic::op, rectifies, types},
    TILEPOD_CALCULATIONS(TILEPOD_ROW)
#undef TILEPOD_ROW
};

constexpr int kInt4 = static_cast<int>(ElementType::F32) + 1;
using ModeTable = std::array<std::array<std::uint8_t, kInt4 + 1>, kInt4 + 1>;

template <typename T>
constexpr int index_of_type() {
  return std::is_void_v<T> ? kInt4 : static_cast<int>(intrinsics::element_behind<T>());
}

/// A bit for each RoundMode that the chip has an instruction for, by source and destination. The name of the one for
/// CAST_NONE ends in the digits of its type.
constexpr ModeTable kCastModes = [] {
  ModeTable modes{};
  const auto bit_of = [](std::string_view name) {
    const std::size_t letter = std::string_view("rfcazo").find(name.back());
    return 1U << (letter == std::string_view::npos ? 0 : letter + 1);
  };
#define TILEPOD_ROW(From, signature, name, To, rounding) \
  modes[index_of_type<From>()][index_of_type<To>()] |= bit_of(#name);
  TILEPOD_CONVERSIONS(TILEPOD_ROW)
#undef TILEPOD_ROW
  return modes;
}();

void check_cast(const Call& call, const Tensor& dst, const Tensor& src, AscendC::RoundMode mode) {
  const auto index_of = [](const Tensor& tensor) { return tensor.is_int4 ? kInt4 : static_cast<int>(tensor.element); };
  const unsigned modes = kCastModes[index_of(src)][index_of(dst)];
  if ((modes >> static_cast<int>(mode) & 1) != 0) [[likely]]
    return;
  if (modes == 0) {
    call.core.fail("the {} does not cast {} to {}; go through half or float", call.core.chip().name, type_of(src),
                   type_of(dst));
  }
  static constexpr std::array kNames = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                        "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};
  std::vector<const char*> names;
  for (std::size_t bit = 0; bit < kNames.size(); ++bit) {
    if ((modes >> bit & 1) != 0) names.push_back(kNames[bit]);
  }
  call.core.fail("the {} has no {} from {} to {}, only {}", call.core.chip().name, kNames.at(static_cast<int>(mode)),
                 type_of(src), type_of(dst), fmt::join(names, ", "));
}

/// `word` packs a scale, an offset and whether the result is signed, as `scale_word` does.
std::byte requantised(std::int16_t value, std::uint64_t word) {
  const float scaled =
      std::nearbyint(static_cast<float>(value) * std::bit_cast<float>(static_cast<std::uint32_t>(word & 0xffffe000U)));
  const std::int64_t shifted =
      static_cast<int>(std::fmin(std::fmax(scaled, -256.0F), 255.0F)) + (isa::bits_of(word, 37, 9) ^ 256) - 256;
  const bool is_signed = isa::bits_of(word, 46, 1) != 0;
  return static_cast<std::byte>(
      std::clamp<std::int64_t>(shifted, is_signed ? INT8_MIN : 0, is_signed ? INT8_MAX : UINT8_MAX));
}

/// Each block of 16-bit integers goes into one half of a block.
void requantise(Core& core, std::int64_t given_repeats, const isa::VectorOperand& to, const isa::VectorOperand& from,
                bool has_table, bool to_high_half) {
  constexpr std::int64_t kInBlock = AscendC::VDEQ_TENSOR_SIZE;
  const machine::Repeats repeats(core, given_repeats, machine::Masking::Obeyed, {from});
  if (repeats.is_empty()) return;
  repeats.step();
  machine::Scratch scratch;
  const Region values = repeats.read_all(from, 0, scratch);
  std::array<std::uint64_t, kInBlock> words{};
  words.fill(core.registers[Register::DeqScale]);
  if (has_table) {
    const Region table = machine::resolve_bytes(core, words[0] * kBlockBytes, sizeof words);
    machine::report_access(core, Use::Read, table);
    std::memcpy(words.data(), table.view.data, sizeof words);
  }
  for (const machine::Piece& piece : repeats.pieces()) {
    for (std::int64_t first = piece.first, end = 0; first < piece.first + piece.count; first = end) {
      end = std::min(piece.first + piece.count, isa::round_up(first + 1, kInBlock));
      const auto blocks =
          Operand::plain(Space::Ub, ElementType::U8, to.address + first / kInBlock * to.block_pitch * kBlockBytes,
                         to.repeat_pitch * kBlockBytes);
      const Region bytes =
          machine::resolve(core, blocks.from(piece.first_repeat, first % kInBlock + (to_high_half ? kInBlock : 0)),
                           piece.repeats, end - first, Use::Write);
      machine::report_access(core, Use::Write, bytes);
      for (std::int64_t row = 0; row < bytes.rows; ++row) {
        for (std::int64_t col = first; col < end; ++col) {
          *bytes.view.at(row, col - first) =
              requantised(static_cast<std::int16_t>(machine::read_integer(values, piece.first_repeat + row, col)),
                          words[col % kInBlock]);
        }
      }
    }
  }
}

}  // namespace

void on_vector::calculate(Calculation calculation, Tensor dst, Tensor a, Tensor b, uint64_t scalar, Extent extent,
                          Pitches pitches) {
  const Recipe& recipe = kRecipes[static_cast<int>(calculation)];
  TILEPOD_BEGIN_ON_VECTOR(recipe.name, dst, a, b);
  const bool has_a = recipe.op != Arithmetic::Duplicate;
  const bool has_scalar = !has_a || calculation >= Calculation::Adds;
  const bool has_b = recipe.op >= Arithmetic::Add && !has_scalar;
  const Masked masked(call, extent, pitches, has_a ? wider_of(dst, a) : dst);
  const isa::Elementwise elementwise{recipe.op,
                                     masked.repeats(),
                                     masked.dst(dst),
                                     has_a ? masked.a(a) : isa::VectorOperand{},
                                     has_b ? masked.b(b) : isa::VectorOperand{},
                                     has_scalar ? std::optional(scalar) : std::nullopt,
                                     recipe.rectifies};
  expect_type(call, has_a ? a : dst, recipe.types);
  call.issue(elementwise);
}

void on_vector::cast(Tensor dst, Tensor src, AscendC::RoundMode rounding, Extent extent, Pitches pitches) {
  TILEPOD_BEGIN_ON_VECTOR("Cast", dst, src);
  const bool dequantises = src.element == ElementType::I32 && dst.element == ElementType::F16;
  if (!dequantises) check_cast(call, dst, src, rounding);
  const Masked masked(call, extent, pitches, wider_of(dst, src));
  call.issue(isa::Elementwise{dequantises ? Arithmetic::Dequantise : Arithmetic::Convert,
                              masked.repeats(),
                              masked.dst(dst),
                              masked.a(src),
                              {},
                              {},
                              false,
                              rounding_of(rounding)});
}

void on_vector::add_and_dequantise(Tensor dst, Tensor a, Tensor b, Extent extent, Pitches pitches) {
  TILEPOD_BEGIN_ON_VECTOR("AddDeqRelu", dst, a, b);
  expect_type(call, dst, kHalf);
  expect_type(call, a, kInt);
  const Masked masked(call, extent, pitches, a);
  call.issue(isa::Elementwise{Arithmetic::Add,
                              masked.repeats(),
                              masked.dst(dst),
                              masked.a(a),
                              masked.b(b),
                              {},
                              true,
                              Rounding::NearestEven,
                              true});
}

void on_vector::dequantise(Tensor dst, Tensor src, bool has_table, bool to_high_half, Extent extent, Pitches pitches) {
  TILEPOD_BEGIN_ON_VECTOR("CastDequant", dst, src);
  expect_type(call, src, kShort | kInt);
  expect_type(call, dst, src.element == ElementType::I32 ? kHalf : kBytes);
  const Masked masked(call, extent, pitches, src);
  if (src.element == ElementType::I32)
    return call.issue(isa::Elementwise{Arithmetic::Dequantise, masked.repeats(), masked.dst(dst), masked.a(src)});
  dst.element = src.element;
  call.core.on_pipe(Pipe::V, [=, repeats = masked.repeats(), to = masked.dst(dst), from = masked.a(src)] {
    requantise(call.core, repeats, to, from, has_table, to_high_half);
  });
}

void on_vector::number_elements(Tensor dst, double first, Extent extent, Pitches pitches) {
  TILEPOD_BEGIN_ON_VECTOR("CreateVecIndex", dst);
  expect_type(call, dst, kSigned);
  const Masked masked(call, extent, pitches, dst);
  call.core.on_pipe(Pipe::V, [=, given_repeats = masked.repeats(), to = masked.dst(dst)] {
    const machine::Repeats repeats(call.core, given_repeats, machine::Masking::Obeyed, {to});
    if (repeats.is_empty()) return;
    repeats.step();
    for (const machine::Piece& piece : repeats.pieces()) {
      const Region part = repeats.region(to, piece);
      machine::report_access(call.core, Use::Write, part);
      for (std::int64_t row = 0; row < part.rows; ++row) {
        const std::int64_t index = (piece.first_repeat + row) * repeats.elements_in_repeat() + piece.first;
        write_progression(part.part(row, 0, 1, part.cols), first + static_cast<double>(index), 1);
      }
    }
  });
}

}  // namespace tilepod::ascend_c
