#include "front/pto/vector/instructions.hpp"

#include "front/pto/vector/actions.hpp"

namespace tilepod::front {

void combine_tiles(Core& core, simd::BinaryOp op, const TileRef& dst, const TileRef& a, const TileRef& b) {
  const TileRef tiles[] = {dst, a, b};
  vector::Call call(core, Pipe::V, {VectorOp::TADD, 3, 0, 0}, tiles, nullptr);
  combine(call, op);
  call.finish();
}

}  // namespace tilepod::front

namespace tilepod::front {

void run_vector_instruction(VectorCall given, const TileRef* tiles, const void* scalar) {
  using namespace vector;
  using enum simd::UnaryOp;
  using enum simd::BinaryOp;
  using enum simd::TernaryOp;
  using enum simd::Comparison;
  struct Row {
    const char* name;
    Pipe pipe;
    void (*run)(Call&);
  };
#define TILEPOD_ROW(name, pipe, form, a3, a5, action) {#name, Pipe::pipe, [](Call& call) { action; }},
  static constexpr Row kRows[] = {TILEPOD_VECTOR_INSTRUCTIONS(TILEPOD_ROW)};
#undef TILEPOD_ROW
  const Row& row = kRows[static_cast<int>(given.op)];
  Call call(Core::begin(row.name, TILEPOD_CALLER), row.pipe, given, tiles, scalar);
  row.run(call);
  call.finish();
}

}  // namespace tilepod::front
