// TMATMUL and its kin.
#include "front/pto/tiles.hpp"

namespace tilepod::front {
namespace {

using Start = isa::Multiply::Start;

/// The cube is not told where the scales are.
isa::Address checked_scales(Core& core, const TileRef& scales, const TileRef& matrix) {
  const Space space = scales.format->space;
  const std::int64_t given = core.offset_in(space, address_of(core, scales));
  if (core.launch().kernel.places_tiles) return given;
  const std::int64_t taken = static_cast<std::int64_t>(isa::scales_beside(address_of(core, matrix)));
  if (given != taken) {
    core.violate({Fault::Misuse,
                  fmt::format("a tile lies at offset {} of {}, but the cube reads that matrix's scales at offset {}",
                              given, name_of(space), taken),
                  "place it with TASSIGN(scales, GetScaleAddr(matrix.data()))"});
  }
  return taken;
}

const char* instruction_of(const Product& product, Start start) {
  constexpr const char* kNames[2][4] = {{"TMATMUL", "TMATMUL_ACC", "TMATMUL_BIAS", "TMATMUL_MX"},
                                        {"TGEMV", "TGEMV_ACC", "TGEMV_BIAS", "TGEMV_MX"}};
  return kNames[product.is_by_vector ? 1 : 0][product.scales != nullptr ? 3 : static_cast<int>(start)];
}

bool is_repeat(Core& core, const Product& product) {
  const auto& [dst, a, b, addend, scales, unit_flag, is_by_vector] = product;
  return scales == nullptr && unit_flag == isa::UnitFlag::Ignore &&
         core.ops->repeats(Pipe::M, {type_and_place(dst), type_and_place(a), type_and_place(b),
                                     addend != nullptr ? type_and_place(*addend) : 0, valid_extents(a),
                                     valid_extents(b), machine::word_of(a.is_k_aligned, is_by_vector)});
}

}  // namespace

void matmul(Product product) {
  const auto& [dst, a, b, addend, scales, unit_flag, is_by_vector] = product;
  const Start start = addend == nullptr                      ? Start::Zero
                      : addend->format->space == Space::Bias ? Start::Bias
                                                             : Start::Accumulator;
  Core& core = Core::begin(instruction_of(product, start), TILEPOD_CALLER);
  if (core.ops && is_repeat(core, product)) return;
  if (start == Start::Accumulator && addend->data != dst.data) {
    core.violate({Fault::Misuse,
                  fmt::format("its input lies at offset {} of L0C and its output at {}, but the chip never reads the "
                              "input: it adds to what the output holds",
                              core.offset_in(Space::L0C, address_of(core, *addend)),
                              core.offset_in(Space::L0C, address_of(core, dst))),
                  "pass the same accumulator as both"});
  }
  const std::int64_t k = (is_by_vector ? b.valid_rows : a.valid_cols) * (is_pair(a.format->element) ? 2 : 1);
  issue(core, isa::Multiply{.input = a.format->element,
                            .c = address_of(core, dst),
                            .a = address_of(core, a),
                            .b = address_of(core, b),
                            .m = is_by_vector ? 1 : a.valid_rows,
                            .k = k,
                            .n = b.valid_cols,
                            .start = start,
                            .bias = start == Start::Bias ? address_of(core, *addend) : 0,
                            .unit_flag = unit_flag,
                            .aligns_k = a.is_k_aligned,
                            .a_is_vector = is_by_vector || a.format->rows == 1,
                            .input_of_b = b.format->element,
                            .is_scaled = scales != nullptr,
                            .a_scales = scales != nullptr ? checked_scales(core, scales[0], a) : 0,
                            .b_scales = scales != nullptr ? checked_scales(core, scales[1], b) : 0});
}

}  // namespace tilepod::front
