#include "front/pto/vector/instructions.hpp"

#include "front/pto/vector/actions.hpp"

namespace tilepod::front {
namespace {

/// L1 is filled by the pipe that loads it, and TCI counts on the vector unit if it has a tile for scratch.
Pipe pipe_for(VectorCall given, const TileRef* tiles, Pipe usual) {
  if (tiles[0].format->space == Space::L1) return Pipe::Mte2;
  return given.op == VectorOp::TCI && (given.flags & kHasTmp) != 0 ? Pipe::V : usual;
}

/// The flags and the mask of the chip's sequence are the scalar unit's business, so only the work waits in the queue.
[[gnu::cold]] void queue_instruction(Core& core, Pipe pipe, VectorCall given, const TileRef* tiles, const void* scalar,
                                     const std::function<void(vector::Call&)>& action) {
  vector::Call issued(core, pipe, given, tiles, scalar);
  const auto is_empty = [](const TileRef& tile) { return tile.valid_rows <= 0 || tile.valid_cols <= 0; };
  const bool has_sequence = issued.has_sequence() && !std::all_of(tiles, tiles + issued.tiles(), is_empty);
  const vector::Sequence sequence = has_sequence ? sequence_of(issued) : vector::Sequence{};
  begin_sequence(issued, sequence);
  if (sequence.sync == vector::Sequence::Sync::ScalarLoopBetweenFlags) pipe = Pipe::S;
  const auto* bytes = static_cast<const std::byte*>(scalar);
  core.on_pipe(pipe, [=, &core, own_tiles = std::vector(tiles, tiles + given.tiles),
                      own_scalar = std::vector(bytes, bytes + given.scalar_bytes)] {
    vector::Call call(core, pipe, given, own_tiles.data(), own_scalar.empty() ? nullptr : own_scalar.data());
    call.skip_sequence();
    action(call);
    call.finish();
  });
  end_sequence(issued, sequence);
  if (given.op == VectorOp::TMRGSORT && issued.has(kStopsAtFirstEnd)) isa::order(core, Pipe::V, Pipe::S, 0);
}

template <typename Action>
void run_or_queue(Core& core, Pipe pipe, VectorCall given, const TileRef* tiles, const void* scalar, Action action) {
  if (core.holds_back(pipe)) [[unlikely]]
    return queue_instruction(core, pipe, given, tiles, scalar, action);
  vector::Call call(core, pipe, given, tiles, scalar);
  action(call);
  call.finish();
}

}  // namespace

void combine_tiles(Core& core, simd::BinaryOp op, const TileRef& dst, const TileRef& a, const TileRef& b) {
  const TileRef tiles[] = {dst, a, b};
  run_or_queue(core, Pipe::V, {VectorOp::TADD, 3, 0, 0}, tiles, nullptr,
               [op](vector::Call& call) { combine(call, op); });
}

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
  run_or_queue(Core::begin(row.name, TILEPOD_CALLER), pipe_for(given, tiles, row.pipe), given, tiles, scalar, row.run);
}

}  // namespace tilepod::front
