// Uses that must not compile, each beside its correct twin. A comment gives the rule that the next line breaks.
#include "typed.hpp"

#ifdef WRONG
#define PICK(wrong, right) wrong
#else
#define PICK(wrong, right) right
#endif

template <typename T>
using Vec = Tile<TileType::Vec, T, 32, 32>;
template <typename T, int kRows = 32>
using Mat = Tile<TileType::Mat, T, kRows, 32, BLayout::ColMajor, kRows, 32, SLayout::RowMajor>;
template <typename T>
using Left = TileLeft<T, 32, 32>;
template <typename T>
using Right = TileRight<T, 32, 32>;
template <typename T>
using Acc = TileAcc<T, 32, 32>;
template <typename T>
using Dn = Tensor<T, Layout::DN>;
template <typename T>
using Group = comm::ParallelGroup<Tensor<T>>;
using ZzLeft = Tile<TileType::Left, half, 32, 32, BLayout::RowMajor, 32, 32, SLayout::RowMajor>;
using comm::CollEngine;
using comm::DmaEngine;

template <typename T>
T instance;
template <typename T>
T& a() {
  return instance<T>;
}

AICORE void types() {
  // both: must be a multiple of 32 bytes
  [[maybe_unused]] Tile<TileType::Vec, float, 4, PICK(7, 8)> ragged;
  // both: valid region must lie inside the tile
  [[maybe_unused]] Tile<TileType::Vec, float, 4, 8, BLayout::RowMajor, PICK(5, 4), 8> overfull;
  // both: must consist of whole fractals
  [[maybe_unused]] TileLeft<half, PICK(24, 32), 16> broken_fractal;
  // both: either all five values or one for each DYNAMIC entry
  [[maybe_unused]] Shape<1, 1, 1, PICK(1, DYNAMIC), DYNAMIC> shape(2, 3);
  // both: SetValidRow needs a tile whose valid rows are DYNAMIC
  a<PICK(Vec<float>, VecTile<float>)>().SetValidRow(1);
}

AICORE void memory() {
  // both: the offset must be a multiple of 32 bytes
  TASSIGN<PICK(16, 32)>(a<Vec<float>>());
  // dav-c220: runs past the end of its buffer
  TASSIGN<PICK(189, 188) * 1024>(a<Vec<float>>());
#ifdef PTO_NPU_ARCH_A5
  // dav-c310: runs past the end of its buffer
  TASSIGN<PICK(253, 252) * 1024>(a<Acc<float>>());
#endif
  // both: takes a pointer to its own element type
  TASSIGN(a<Tensor<float>>(), a<PICK(int, float)*>());
  // both: TLOAD: the tile and the tensor must have elements of the same size
  TLOAD(a<Vec<float>>(), a<Tensor<PICK(half, int32_t)>>());
  // both: the destination must be a Vec or Mat tile
  TLOAD(a<PICK(Left<half>, Mat<half>)>(), a<Tensor<half>>());
  // both: TLOAD: the tile must have the tensor
  TLOAD(a<Vec<half>>(), a<PICK(Dn<half>, Tensor<half>)>());
  // both: a float accumulator is stored as float, half or bfloat16_t
  TSTORE(a<Tensor<PICK(int32_t, half)>>(), a<Acc<float>>());
  using Counter = PICK(uint32_t, int32_t);
  // both: TSTORE: an atomic add needs
  TSTORE<Vec<Counter>, Tensor<Counter>, AtomicType::AtomicAdd>(a<Tensor<Counter>>(), a<Vec<Counter>>());
  // dav-c310: before the 950 a Mat tile
  TSTORE(a<Tensor<float, Layout::NZ>>(), a<PICK(Mat<float>, Acc<float>)>());
  // both: With scales, an accumulator becomes
  TSTORE(a<Tensor<PICK(int64_t, int8_t)>>(), a<Acc<float>>(), 1);
  // both: TMOV moves Mat to Left
  TMOV(a<Left<half>>(), a<PICK(Vec<half>, Mat<half>)>());
  // both: TEXTRACT copies a part
  TMOV(a<Left<half>>(), a<Mat<half, PICK(64, 32)>>());
  // both: A move keeps the element type
  TEXTRACT(a<Left<half>>(), a<Mat<PICK(float, half)>>(), 0, 0);
}

AICORE void cube() {
  // both: half, bfloat16_t and float accumulate in float, and int8_t in int32_t
  TMATMUL(a<Acc<PICK(float, int32_t)>>(), a<Left<int8_t>>(), a<Right<int8_t>>());
  // both: the Left and Right tiles must have the same element type
  TMATMUL_ACC(a<Acc<float>>(), a<Acc<float>>(), a<Left<half>>(), a<Right<PICK(float, half)>>());
  // both: takes an Acc, a Left and a Right tile
  TMATMUL(a<Acc<float>>(), a<PICK(Mat<half>, Left<half>)>(), a<Right<half>>());
  // dav-c310: the layouts of TileAcc, TileLeft and TileRight
  TMATMUL(a<Acc<float>>(), a<PICK(ZzLeft, Left<half>)>(), a<Right<half>>());
  // dav-c220: The 950 also takes floats of 8 bits
  TMATMUL(a<Acc<float>>(), a<Left<PICK(hifloat8_t, half)>>(), a<Right<PICK(hifloat8_t, half)>>());
  // dav-c310: the 950 has pipe barriers only for loads and stores
  TSYNC<Op::PICK(TMATMUL, TLOAD)>();
}

AICORE void communication(comm::AsyncSession& session) {
  // both: The source and destination of a transfer must have the same element type
  comm::TPUT(a<Tensor<PICK(int32_t, float)>>(), a<Tensor<float>>(), a<Vec<float>>());
  // both: The staging tile of a transfer must have the tensors
  comm::TGET(a<Tensor<half>>(), a<Tensor<half>>(), a<Vec<PICK(int16_t, half)>>());
  // both: The source and destination of a transfer must have the same layout
  comm::TGET(a<PICK(Dn<int8_t>, Tensor<int8_t>)>(), a<Tensor<int8_t>>(), a<Vec<int8_t>>());
  using Side = PICK(Dn<int16_t>, Tensor<int16_t>);
  // both: The staging tile of a transfer must have the layout
  comm::TGET(a<Side>(), a<Side>(), a<Vec<int16_t>>());
  // both: must be a Vec tile
  comm::TBROADCAST(a<Group<half>>(), a<Tensor<half>>(), a<PICK(Mat<half>, Vec<half>)>());
  using Wide = PICK(int64_t, int32_t);
  // both: TPUT: an atomic add needs
  comm::TPUT<AtomicType::AtomicAdd>(a<Tensor<Wide>>(), a<Tensor<Wide>>(), a<Vec<Wide>>());
  // both: TREDUCE takes
  comm::TREDUCE(a<Group<Wide>>(), a<Tensor<Wide>>(), a<Vec<Wide>>(), a<Vec<Wide>>(), comm::ReduceOp::Sum);
  // both: does not support the CCU engine
  comm::TGATHER<CollEngine::PICK(CCU, AIV)>(a<Group<float>>(), a<Tensor<float>>(), a<Vec<float>>());
  // both: element type must be int32_t
  comm::TWAIT(a<Tensor<PICK(uint32_t, int32_t)>>(), 1, comm::WaitCmp::EQ);
  // both: not a bare pointer
  comm::TNOTIFY(a<PICK(int32_t*, comm::Signal)>(), 1, comm::NotifyOp::Set);
  // both: The two sides of an async transfer must have the same element type
  comm::TPUT_ASYNC(a<Tensor<float>>(), a<Tensor<PICK(half, float)>>(), session);
  // dav-c220: Only the 950 has the URMA engine
  comm::TGET_ASYNC<DmaEngine::PICK(URMA, SDMA)>(a<Tensor<float>>(), a<Tensor<float>>(), session);
  // both: does not support the RDMA engine
  comm::TGET_ASYNC<DmaEngine::PICK(RDMA, SDMA)>(a<Tensor<float>>(), a<Tensor<float>>(), session);
}
