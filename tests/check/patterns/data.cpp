// Values that go wrong on their way to memory, and the host's own accesses.
#include <vector>

#include "pattern.hpp"

namespace {

constexpr int kSide = 16;

template <int kValidRows, int kValidCols, typename T = float>
struct Square : Tile<TileType::Vec, T, kSide, kSide, BLayout::RowMajor, kValidRows, kValidCols> {
  explicit Square(int offset) { TASSIGN(*this, offset); }
};

template <int kHeight, int kWidth>
using Block = GlobalTensor<float, Shape<1, 1, 1, kHeight, kWidth>, Stride<1, 1, 1, kSide, 1>>;

/// At 0, with nothing in the rest of the square.
template <int kHeight, int kWidth>
void load_corner(const Env& env) {
  Square<kHeight, kWidth> corner(0);
  TLOAD(corner, Block<kHeight, kWidth>(env.local));
  pipe_barrier(PIPE_ALL);
}

/// Stores the first rows of the square at `offset`, or else its first columns.
#define STORE_PART(height, width, offset) TSTORE(Block<height, width>(env.own()), Square<height, width>(offset))

}  // namespace

/// The twins compute on the same padding, and store only what it cannot reach.
PATTERN(padding_reaches_a_column_sum, 1, 1) {
  load_corner<kSide, 8>(env);
  Square<1, kSide> sums(2048);
  TCOLSUM(sums, Square<kSide, kSide>(0));
  ORDER(PIPE_V, PIPE_MTE3);
  if (env.mended) return void(STORE_PART(1, 8, 2048));
  STORE_PART(1, kSide, 2048);  // @padding_reaches_a_column_sum
}

PATTERN(padding_reaches_a_row_sum, 1, 1) {
  load_corner<8, kSide>(env);
  Square<kSide, 1> sums(2048);
  Square<kSide, kSide> scratch(4096);
  TROWSUM(sums, Square<kSide, kSide>(0), scratch);
  ORDER(PIPE_V, PIPE_MTE3);
  if (env.mended) return void(STORE_PART(8, 1, 2048));
  STORE_PART(kSide, 1, 2048);  // @padding_reaches_a_row_sum
}

PATTERN(padding_is_transposed, 1, 1) {
  load_corner<8, kSide>(env);
  Square<kSide, kSide> turned(2048);
  Square<kSide, kSide> scratch(4096);
  TTRANS(turned, Square<kSide, kSide>(0), scratch);
  ORDER(PIPE_V, PIPE_MTE3);
  if (env.mended) return void(STORE_PART(kSide, 8, 2048));
  STORE_PART(8, kSide, 2048);  // @padding_is_transposed
}

/// B has only half of its rows or columns. A lack along K spoils every result.
KERNEL_PATTERN(padding_is_multiplied, __cube__, 1, 1, 1) {
  constexpr int kWide = 2 * kSide;
  using Operand = Tile<TileType::Mat, half, kWide, kWide, BLayout::ColMajor, DYNAMIC, DYNAMIC, SLayout::RowMajor>;
  using Halves = GlobalTensor<half, Shape<1, 1, 1, DYNAMIC, DYNAMIC>, Stride<1, 1, 1, kWide, 1>>;
  const auto operand = [&env](int offset, int rows, int cols) {
    Operand part(rows, cols);
    Operand whole(kWide, kWide);
    TASSIGN(part, offset), TASSIGN(whole, offset);
    TLOAD(part, Halves(reinterpret_cast<half*>(env.local), {rows, cols}));
    ORDER(PIPE_MTE2, PIPE_MTE1);
    return whole;
  };
  TileLeft<half, kWide, kWide> left;
  TileRight<half, kWide, kWide> right;
  TileAcc<float, kWide, kWide> sum;
  TileAcc<float, kWide, kWide, kWide, kSide> stored;
  TASSIGN(left, 0), TASSIGN(right, 0), TASSIGN(sum, 0), TASSIGN(stored, 0);
  TMOV(left, operand(0, kWide, kWide));
  TMOV(right, env.mended ? operand(4096, kWide, kSide) : operand(4096, kSide, kWide));
  ORDER(PIPE_MTE1, PIPE_M);
  TMATMUL(sum, left, right);
  ORDER(PIPE_M, PIPE_FIX);
  TSTORE(Block<kWide, kSide>(env.own()), stored);  // @padding_is_multiplied
}

PATTERN(wait_is_on_fresh_memory, 1, 1) {
  const Signal word(reinterpret_cast<int32_t*>(env.mended ? env.local : env.fresh));
  TWAIT(word, 1, WaitCmp::NE);  // @wait_is_on_fresh_memory
}

__global__ __vector__ void store_rows(Env env) {
  RowTile tile = loaded_tile(env);
  for (int row = 0; row < 3; row += env.mended ? 1 : 2) TSTORE(Row(env.fresh + row * kRowFloats), tile);
}

HOST_PATTERN(download_has_a_hole, 1) {
  std::vector<float> rows(3 * kRowFloats);
  store_rows<<<1, nullptr, ranks->stream>>>(ranks->env);
  synchronize(ranks, 1);
  aclrtMemcpy(rows.data(), 768, ranks->env.fresh, 768, ACL_MEMCPY_DEVICE_TO_HOST);  // @download_has_a_hole
}

/// The twin's Inf becomes 0 before it is stored.
PATTERN(exponential_overflows, 1, 1) {
  RowTile tile(0);
  RowTile one(256);
  TEXPANDS(one, 1.0F), TEXPANDS(tile, 100.0F), pipe_barrier(PIPE_V);
  TEXP(tile, tile);  // @exponential_overflows
  pipe_barrier(PIPE_V);
  TDIV(tile, env.mended ? one : tile, tile);
  ORDER(PIPE_V, PIPE_MTE3);
  TSTORE(Row(env.own()), tile);
}

/// Whole numbers add up alike in any order.
PATTERN(atomic_sum_has_no_order, 1, 4) {
  RowTile tile(0);
  TEXPANDS(tile, (env.mended ? 1.0F : 0.1F) * float(1 + 1000 * get_block_idx()));
  ORDER(PIPE_V, PIPE_MTE3);
  TSTORE<RowTile, Row, AtomicType::AtomicAdd>(Row(env.own()), tile);  // @atomic_sum_has_no_order
}

PATTERN(polled_word_vouches_for_too_much, 2, 1) {
  using Words = Rows<1, int32_t>;
  const int first = env.mended ? 0 : 96;  // and so across a multiple of 512 bytes
  RowTileOf<int32_t> tile(0);
  if (env.rank == 0) {
    TEXPANDS(tile, 1);
    ORDER(PIPE_V, PIPE_MTE3);
    return void(TSTORE(Words(env.word(1) + first), tile));  // @polled_word_vouches_for_too_much
  }
  TWAIT(Signal(env.word(1) + first), 1, WaitCmp::EQ);
  TLOAD(tile, Words(env.word(1) + first));  // @polled_word_vouches_for_too_much
}

__global__ __vector__ void load_row(float* row) {
  RowTile tile(0);
  TLOAD(tile, Row(row));  // @kernel_gets_a_host_pointer
}

HOST_PATTERN(kernel_gets_a_host_pointer, 1) {
  std::vector<float> row(kRowFloats);
  load_row<<<1, nullptr, ranks->stream>>>(ranks->env.mended ? ranks->env.local : row.data());
  synchronize(ranks, 1);
}

HOST_PATTERN(host_reads_a_device_pointer, 1) {
  float copy = 0;
  load_row<<<1, nullptr, ranks->stream>>>(ranks->env.local);
  synchronize(ranks, 1);
  aclrtMemcpy(&copy, 4, ranks->env.local, 4, ACL_MEMCPY_DEVICE_TO_HOST);
  const volatile float* result = ranks->env.mended ? &copy : ranks->env.local;
  copy = *result;  // @host_reads_a_device_pointer
}

HOST_PATTERN(host_refills_pinned_memory, 1) {
  void* pinned = nullptr;
  aclrtMallocHost(&pinned, 256);
  float* row = ranks->env.local;
  aclrtMemcpyAsync(row, 256, pinned, 256, ACL_MEMCPY_HOST_TO_DEVICE, ranks->stream);  // @host_refills_pinned_memory
  load_row<<<1, nullptr, ranks->stream>>>(row);
  if (ranks->env.mended) synchronize(ranks, 1);
  *static_cast<volatile float*>(pinned) = 1;  // @host_refills_pinned_memory
}
