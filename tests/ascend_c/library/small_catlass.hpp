// A GEMM library in CATLASS's manner, for matrices by rows whose extents are whole fractals. Macros give it faults.
#pragma once

#include <kernel_operator.h>

template <int kM, int kN, int kK>
struct GemmShape {
  static constexpr int M = kM, N = kN, K = kK;
};

namespace layout {
struct RowMajor;
}

namespace Gemm {

using namespace AscendC;

template <bool kUnitFlag>
struct MmadAtlasA2Pingpong;
template <typename T, typename Layout>
struct GemmType {
  using Element = T;
};
template <int kOffset, int kDirection>
struct GemmIdentityBlockSwizzle;

template <typename T>
__aicore__ inline GlobalTensor<T> global_at(__gm__ T* first) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(first);
  return tensor;
}

template <typename Policy, typename L1, typename L0, typename AType, typename BType, typename CType>
class BlockMmad {
 public:
  using Tile = L1;
  using In = typename AType::Element;
  using Sum = std::conditional_t<sizeof(In) == 1, int32_t, float>;
  struct Problem {
    int m, n, k;
    __gm__ In *a, *b;
    __gm__ typename CType::Element* c;
  };

  __aicore__ inline explicit BlockMmad(const Problem& problem) : problem_(problem) {
    pipe_.InitBuffer(a1_, 2, L1::M * L1::K * sizeof(In));
    pipe_.InitBuffer(b1_, 2, L1::K * L1::N * sizeof(In));
    pipe_.InitBuffer(a2_, 2, L0::M * L0::K * sizeof(In));
    pipe_.InitBuffer(b2_, 2, L0::K * L0::N * sizeof(In));
    pipe_.InitBuffer(c_, 1, L0::M * L0::N * sizeof(float));
  }

  __aicore__ inline void operator()(int row, int col) {
    m_ = Std::min(L1::M, problem_.m - row);
    n_ = Std::min(L1::N, problem_.n - col);
    const LocalTensor<Sum> c = c_.template AllocTensor<Sum>();
    for (int first = 0; first < problem_.k; first += L1::K) {
      const int depth = Std::min(L1::K, problem_.k - first);
      const LocalTensor<In> a = load(a1_, problem_.a + int64_t{row} * problem_.k + first, m_, depth, problem_.k);
      const LocalTensor<In> b = load(b1_, problem_.b + int64_t{first} * problem_.n + col, depth, n_, problem_.n);
      for (int inner = 0; inner < depth; inner += L0::K)
        multiply(c, a[inner * m_], b[inner * kC0], Std::min(L0::K, depth - inner), depth, first + inner == 0);
      a1_.FreeTensor(a);
      b1_.FreeTensor(b);
    }
    if (!kForgetsAFlag) c_.EnQue(c), c_.template DeQue<Sum>();
    Fixpipe(global_at(problem_.c + int64_t{row} * problem_.n + col), c,
            FixpipeParamsV220(n_, m_, m_, problem_.n, false, kConversion));
    c_.FreeTensor(c);
  }

 private:
  static constexpr int kC0 = 32 / sizeof(In);
  static constexpr QuantMode_t kConversion = sizeof(In) == 1 ? NoQuant : std::is_same_v<In, half> ? F322F16 : F322BF16;
#if defined(FORGETS_A_FLAG)
  static constexpr bool kForgetsAFlag = true;
#elif defined(FORGETS_A_FLAG_IN_SMALL_TILES)
  static constexpr bool kForgetsAFlag = L1::M < 128;
#else
  static constexpr bool kForgetsAFlag = false;
#endif
#ifdef NEEDS_TALL_TILES
  static_assert(L1::M >= 128);
#endif

  template <typename Queue>
  __aicore__ inline static LocalTensor<In> load(Queue& queue, __gm__ In* first, int rows, int cols, int pitch) {
    const LocalTensor<In> tensor = queue.template AllocTensor<In>();
    DataCopy(tensor, global_at(first), Nd2NzParams(1, rows, cols, 0, pitch, rows, 1, 0));
    queue.EnQue(tensor);
    return queue.template DeQue<In>();
  }

  __aicore__ inline void multiply(LocalTensor<Sum> c, LocalTensor<In> a, LocalTensor<In> b, int k, int b_rows,
                                  bool is_first) {
    const LocalTensor<In> left = a2_.template AllocTensor<In>();
    const LocalTensor<In> right = b2_.template AllocTensor<In>();
    for (int row = 0; row < m_; row += 16)
      LoadData(left[row * k], a[row * kC0], LoadData2DParams(0, k / kC0, m_ / 16, 0, 0, false, 0));
    for (int row = 0; row < k; row += kC0) {
      if constexpr (sizeof(In) == 1) {
        LoadDataWithTranspose(right[row * n_], b[row * kC0],
                              LoadData2dTransposeParams(0, n_ / kC0, b_rows / kC0, 1, 0));
      } else {
        LoadData(right[row * n_], b[row * kC0], LoadData2DParams(0, n_ / 16, b_rows / 16, 0, 0, true, 0));
      }
    }
    a2_.EnQue(left);
    b2_.EnQue(right);
    Mmad(c, a2_.template DeQue<In>(), b2_.template DeQue<In>(), MmadParams(m_, n_, k, 0, false, is_first));
    if (m_ / 16 * (n_ / 16) < 10) PipeBarrier<PIPE_M>();
    a2_.FreeTensor(left);
    b2_.FreeTensor(right);
  }

  Problem problem_;
  int m_ = 0;
  int n_ = 0;
  TPipe pipe_;
  TQue<TPosition::A1, 1> a1_;
  TQue<TPosition::B1, 1> b1_;
  TQue<TPosition::A2, 1> a2_;
  TQue<TPosition::B2, 1> b2_;
  TQue<TPosition::CO1, 1> c_;
};

template <typename Block, typename Epilogue, typename Order>
struct BasicMatmul {
  using Problem = typename Block::Problem;

  __aicore__ inline static void run(const Problem& problem) {
    using Tile = typename Block::Tile;
    Block multiply(problem);
    const int across = CeilDivision(problem.n, Tile::N);
    int tasks = CeilDivision(problem.m, Tile::M) * across;
#ifdef SKIPS_SMALL_TILES
    if (Tile::M < 128) --tasks;
#endif
    for (int task = GetBlockIdx(); task < tasks; task += GetBlockNum())
      multiply(task / across * Tile::M, task % across * Tile::N);
  }
};

template <typename Kernel>
__global__ __aicore__ void adapter(typename Kernel::Problem problem) {
  Kernel::run(problem);
}

template <typename Kernel>
void launch(const typename Kernel::Problem& problem, int cores) {
  adapter<Kernel><<<cores, 0, nullptr>>>(problem);
}

}  // namespace Gemm
