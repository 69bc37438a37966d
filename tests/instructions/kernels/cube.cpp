// Kernels for the cube core.
#include "typed.hpp"

namespace {

template <typename T, int kRows, int kCols, int kValidRows = kRows, int kValidCols = kCols>
using NzMat = Tile<TileType::Mat, T, kRows, kCols, BLayout::ColMajor, kValidRows, kValidCols, SLayout::RowMajor>;
template <typename T>
using ZnMat = Tile<TileType::Mat, T, kMaxK, kMaxN, BLayout::RowMajor, DYNAMIC, DYNAMIC, SLayout::ColMajor>;

constexpr int kSliceK = 32;

template <typename Dst, typename Acc>
AICORE void store_result(Dst dst, Acc& acc, const Product& p) {
  constexpr auto kRelu = ReluPreMode::NormalRelu;
  if (p.atomic_add && p.relu) TSTORE<Acc, Dst, AtomicType::AtomicAdd, kRelu>(dst, acc);
  if (p.atomic_add && !p.relu) TSTORE_IMPL<Acc, Dst, AtomicType::AtomicAdd>(dst, acc);
  if (!p.atomic_add && p.relu) TSTORE<Acc, Dst, AtomicType::AtomicNone, kRelu>(dst, acc);
  if (!p.atomic_add && !p.relu) TSTORE(dst, acc);
}

/// The three slices of k use TMATMUL, and both forms of TMATMUL_ACC.
template <typename In, typename Out, Layout kLayoutOfB>
__global__ AICORE void product(Product p) {
  using Sum = std::conditional_t<std::is_integral_v<In>, int32_t, float>;
  NzMat<In, kMaxM, kMaxK, DYNAMIC, DYNAMIC> a(p.m, p.k);
  std::conditional_t<kLayoutOfB == Layout::DN, ZnMat<In>, NzMat<In, kMaxK, kMaxN, DYNAMIC, DYNAMIC>> b(p.k, p.n);
  TileAccCompact<Sum, kMaxM, kMaxN, DYNAMIC, DYNAMIC> result(p.m, p.n);
  TASSIGN(a, 0);
  TASSIGN(b, 0x10000);
  TASSIGN(result, 0);
  TLOAD(a, tensor_of<In>(p.a));
  TLOAD(b, tensor_of<In, kLayoutOfB>(p.b));
  for (int done = 0; done < p.k; done += kSliceK) {
    const int k = p.k - done < kSliceK ? p.k - done : kSliceK;
    TileLeftCompact<In, kMaxM, kSliceK, DYNAMIC, DYNAMIC> left(p.m, k);
    TileRightCompact<In, kSliceK, kMaxN, DYNAMIC, DYNAMIC> right(k, p.n);
    left.SetKAligned(kLayoutOfB == Layout::DN && std::is_same_v<In, float>);
    TASSIGN(left, 0);
    TASSIGN(right, 0);
    pipe_barrier(PIPE_ALL);
    TEXTRACT(left, a, 0, done);
    Event<Op::TEXTRACT_M2LR, Op::TMATMUL> extracted = TEXTRACT(right, b, done, 0);
    if (done == 0) TMATMUL(result, left, right, extracted);
    if (done == kSliceK) TMATMUL_ACC<AccPhase::Unspecified>(result, left, right, extracted);
    if (done == 2 * kSliceK) TMATMUL_ACC(result, result, left, right, extracted);
  }
  pipe_barrier(PIPE_ALL);
  if (p.c_is_nz) store_result(tensor_of<Out, Layout::NZ>(p.c), result, p);
  if (!p.c_is_nz) store_result(tensor_of<Out>(p.c), result, p);
}

template <int kSize>
AICORE NzMat<half, kSize, kSize> load_square(void* data, uint64_t offset) {
  NzMat<half, kSize, kSize> mat;
  TASSIGN(mat, offset);
  TLOAD(mat, Matrix<half, kSize, kSize>(static_cast<half*>(data)));
  pipe_barrier(PIPE_ALL);
  return mat;
}

template <int kSize>
AICORE TileAcc<float, kSize, kSize> multiply_square(float* c, uint64_t offset_of_left, void* b) {
  TileLeft<half, kSize, kSize> left;
  TileRight<half, kSize, kSize> right;
  TileAcc<float, kSize, kSize> acc;
  TASSIGN(left, offset_of_left);
  TASSIGN(right, 0);
  TASSIGN(acc, 0);
  TMOV(right, load_square<kSize>(b, 0x10000));
  pipe_barrier(PIPE_ALL);
  TMATMUL<AccPhase::Final>(acc, left, right);
  TSTORE<STPhase::Final>(Matrix<float, kSize, kSize>(c), acc);
  return acc;
}

__global__ AICORE void chained_product(float* c, void* a, void* b) {
  auto mat = load_square<32>(a, 0);
  TileLeft<half, 32, 32> left;
  TASSIGN(left, 0);
  TMOV(left, mat);
  auto acc = multiply_square<32>(c, 0, b);
  TMOV<decltype(mat), decltype(acc), ReluPreMode::NormalRelu>(mat, acc);
  pipe_barrier(PIPE_ALL);
  TMOV(left, mat);
  multiply_square<32>(c, 0, b);
}

__global__ AICORE void second_fractal_product(float* c, void* a, void* b) {
  TileLeft<half, 32, 32> left;
  TASSIGN(left, 0);
  TMOV(left, load_square<32>(a, 0));
  multiply_square<16>(c, 512, b);
}

__global__ AICORE void compact_product(float* c, void* a, void* b) {
  TileLeftCompact<half, 256, 256, DYNAMIC, DYNAMIC> left(32, 32);
  constexpr uint64_t kOffset = (64 << 10) - 2048;
  TASSIGN(left, kOffset);
  TEXTRACT(left, load_square<32>(a, 0));
  multiply_square<16>(c, kOffset + 1024, b);
}

__global__ AICORE void window_product(float* c, void* a, void* b, Extents corner) {
  TileLeft<half, 16, 16> left;
  TASSIGN(left, 0);
  TEXTRACT(left, load_square<32>(a, 0), corner.rows, corner.cols);
  multiply_square<16>(c, 0, b);
}

__global__ AICORE void mat_copy([[maybe_unused]] float* dst, float* src) {
  Tile<TileType::Mat, float, 16, 16> mat;
  TASSIGN(mat, 0);
  TLOAD(mat, Matrix<float, 16, 16>(src));
  pipe_barrier(PIPE_ALL);
#ifdef PTO_NPU_ARCH_A2A3
  TSTORE(Matrix<float, 16, 16>(dst), mat);
#endif
}

template <typename Dst, typename Src>
AICORE void move_to(uint64_t offset) {
  Dst dst;
  Src src;
  TASSIGN(dst, offset);
  TASSIGN(src, 0);
  TMOV(dst, src);
}

template <TileType kLoc>
AICORE void load_to(uint64_t offset, void* kilobyte) {
  Tile<kLoc, float, 16, 16> tile;
  TASSIGN(tile, offset);
  TLOAD(tile, Matrix<float, 16, 16>(static_cast<float*>(kilobyte)));
}

__global__ AICORE void buffer_write(Buffer buffer, uint64_t offset, void* kilobyte) {
  if (buffer == Buffer::Ub) load_to<TileType::Vec>(offset, kilobyte);
  if (buffer == Buffer::L1) load_to<TileType::Mat>(offset, kilobyte);
  if (buffer == Buffer::L0A) move_to<TileLeft<float, 16, 16>, NzMat<float, 16, 16>>(offset);
  if (buffer == Buffer::L0B) move_to<TileRight<float, 16, 16>, NzMat<float, 16, 16>>(offset);
  if (buffer == Buffer::Bias) move_to<Tile<TileType::Bias, float, 1, 256>, Tile<TileType::Mat, half, 1, 256>>(offset);
  if (buffer == Buffer::Scaling) {
    move_to<Tile<TileType::Scaling, uint64_t, 1, 128>, Tile<TileType::Mat, uint64_t, 1, 128>>(offset);
  }
  if (buffer == Buffer::L0C) {
    TileLeft<half, 16, 16> left;
    TileRight<half, 16, 16> right;
    TileAcc<float, 16, 16> acc;
    TASSIGN(left, 0);
    TASSIGN(right, 0);
    TASSIGN(acc, offset);
    TMATMUL(acc, left, right);
  }
}

template <typename In, typename Out>
void launch_typed(const Product& p) {
  if (p.b_is_dn) product<In, Out, Layout::DN><<<1, nullptr, nullptr>>>(p);
  if (!p.b_is_dn) product<In, Out, Layout::ND><<<1, nullptr, nullptr>>>(p);
}

}  // namespace

void launch_product(const Product& p) {
  if (p.input == ElementType::I8) return launch_typed<int8_t, int32_t>(p);
  with_one_of<half, bfloat16_t, float>(p.input, [&](auto value) {
    using In = decltype(value);
    p.output == p.input ? launch_typed<In, In>(p) : launch_typed<In, float>(p);
  });
}

void launch_chained_product(float* c, void* a, void* b) { chained_product<<<1, nullptr, nullptr>>>(c, a, b); }
void launch_second_fractal_product(float* c, void* a, void* b) {
  second_fractal_product<<<1, nullptr, nullptr>>>(c, a, b);
}
void launch_compact_product(float* c, void* a, void* b) { compact_product<<<1, nullptr, nullptr>>>(c, a, b); }
void launch_window_product(float* c, void* a, void* b, Extents corner) {
  window_product<<<1, nullptr, nullptr>>>(c, a, b, corner);
}
void launch_mat_copy(float* dst, float* src) { mat_copy<<<1, nullptr, nullptr>>>(dst, src); }
void launch_buffer_write(Buffer buffer, uint64_t offset, void* kilobyte) {
  buffer_write<<<1, nullptr, nullptr>>>(buffer, offset, kilobyte);
}
