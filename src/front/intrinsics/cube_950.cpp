#include "tilepod/intrinsics/cube_950.hpp"

#include "front/intrinsics/lowering.hpp"

namespace tilepod::intrinsics {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TILEPOD_ROW(name, to)                                                                                         \
  TILEPOD_SCALE_LOAD(name) {                                                                                          \
    const Call call = TILEPOD_THIS_INTRINSIC;                                                                         \
    const auto fractals = [&](Space space, isa::Address address, RawField pitch) {                                    \
      return isa::Operand::plain(space, ElementType::U8, address,                                                     \
                                 call.field("a pitch", pitch, 16) * isa::kBlockBytes);                                \
    };                                                                                                                \
    issue(                                                                                                            \
        call.core,                                                                                                    \
        isa::Copy{fractals(Space::to, dst % (isa::scales_beside(~isa::Address{0}) + 1), dst_pitch),                   \
                  fractals(Space::L1, isa::address_of(src), src_pitch).from(first_row, first_col * isa::kBlockBytes), \
                  call.field("the rows", rows, 8), call.field("the columns", cols, 8) * isa::kBlockBytes});           \
  }
TILEPOD_ROW(load_cbuf_to_ca_mx, ScalesA)
TILEPOD_ROW(load_cbuf_to_cb_mx, ScalesB)
#undef TILEPOD_ROW
// NOLINTEND(bugprone-macro-parentheses)

void multiply_mx(ElementType a_type, ElementType b_type, float* c, const void* a, const void* b, RawField m, RawField k,
                 RawField n, RawField unit_flag, bool disables_gemv, bool from_bias, bool from_zero) {
  const Call call("mad_mx", TILEPOD_CALLER);
  const auto scales_of = [](const void* matrix) { return isa::scales_beside(isa::address_of(matrix)); };
  call.issue(isa::Multiply{.input = a_type,
                           .c = isa::address_of(c),
                           .a = isa::address_of(a),
                           .b = isa::address_of(b),
                           .m = call.field("m", m, 12),
                           .k = call.field("k", k, 12),
                           .n = call.field("n", n, 12),
                           .start = start_of_product(from_zero, from_bias),
                           .bias = isa::address_of(c) >> 32,
                           .unit_flag = isa::UnitFlag(call.field("the unit flag", unit_flag, 2)),
                           .a_is_vector = m == 1 && !disables_gemv,
                           .input_of_b = b_type,
                           .is_scaled = true,
                           .a_scales = scales_of(a),
                           .b_scales = scales_of(b)});
}

}  // namespace tilepod::intrinsics
