// Kernels for signals, flags, events and the scalar unit's built-in functions.
#include "tilepod/isa/registers.hpp"
#include "typed.hpp"

namespace {

using comm::NotifyOp;
using comm::Signal;
using comm::WaitCmp;

__global__ AICORE void notify(int32_t* word, int32_t value, NotifyOp op, int repeats) {
  for (int repeat = 0; repeat < repeats; ++repeat) comm::TNOTIFY(Signal(word), value, op);
}

__global__ AICORE void check(View signals, int32_t value, WaitCmp compare, bool waits, int32_t* passed) {
  if (waits) comm::TWAIT(tensor_of<int32_t>(signals), value, compare);
  *passed = waits || comm::TTEST(tensor_of<int32_t>(signals), value, compare);
}

__global__ AICORE void grid_test(int32_t* words, int row_stride, int32_t* passed) {
  using Grid = comm::Signal2D<2, 3>;
  *passed = comm::TTEST(row_stride == 3 ? Grid(words) : Grid(words, row_stride), 1, WaitCmp::EQ);
}

__global__ AICORE void ring(int32_t* own, int32_t* next, bool is_first, int laps) {
  using Payload = Matrix<int32_t, 1, 8>;
  Tile<TileType::Vec, int32_t, 1, 8> tile;
  TASSIGN(tile, 0);
  for (int lap = 0; lap < laps; ++lap) {
    comm::TWAIT(Signal(own), is_first ? lap : lap + 1, WaitCmp::GE);
    dcci(own + 16, SINGLE_CACHE_LINE);
    own[16] += 1;
    dcci(own + 16, SINGLE_CACHE_LINE);
    dsb(DSB_DDR);
    Event<Op::TSTORE_VEC, Op::SCALAR> stored = comm::TPUT(Payload(next + 16), Payload(own + 16), tile);
    comm::TNOTIFY(Signal(next), 1, NotifyOp::AtomicAdd, stored);
  }
}

__global__ AICORE void flags(FlagScript script, float* sixty_four) {
  Tile<TileType::Vec, float, 1, 64> tile;
  TASSIGN(tile, 0);
  for (const FlagStep& step : script.steps) {
    const auto source = static_cast<pipe_t>(step.source);
    const auto destination = static_cast<pipe_t>(step.destination);
    if (step.kind == FlagStep::Set) set_flag(source, destination, step.id);
    if (step.kind == FlagStep::Wait) wait_flag(source, destination, step.id);
    if (step.kind == FlagStep::Barrier) pipe_barrier(source);
    if (step.kind == FlagStep::Load) TLOAD(tile, Matrix<float, 1, 64>(sixty_four));
  }
}

__global__ AICORE void event_copy(float* dst, float* src, bool records) {
  Tile<TileType::Vec, float, 1, 64> loaded, moved;
  TASSIGN(loaded, 0);
  TASSIGN(moved, 256);
  for (int id = 0; id < 9; ++id) {  // automatic ids count up, and start again after 7
    Event<Op::TLOAD, Op::SCALAR> automatic;
    automatic.Init();
    wait_flag(PIPE_MTE2, PIPE_S, id % 8);
  }
  Event<Op::TLOAD, Op::TMOV_V2V, false, EVENT_ID5> after_load;
  Event<Op::TMOV_V2V, Op::TSTORE_VEC> after_move;
  Event<Op::TSTORE_VEC, Op::TSTORE_MAT> on_one_pipe;
  TLOAD(loaded, Matrix<float, 1, 64>(src));
  if (records) set_flag(PIPE_MTE2, PIPE_V, EVENT_ID5);
  after_move = TMOV(moved, loaded, after_load);
  on_one_pipe = TSTORE(Matrix<float, 1, 64>(dst), moved, after_move);
  TSYNC(on_one_pipe);
  TSYNC<Op::TSTORE_VEC>();
  PtoSetWaitFlag<PIPE_MTE3, PIPE_S>();
}

__global__ AICORE void publication(int32_t* words, bool uncached) {
  if (get_block_idx() == 1 && uncached) {
    st_dev(-42, words, 64);
    st_dev(1, words, 0);
  } else if (get_block_idx() == 1) {
    words[16] = -42;
    dcci(words + 16, cache_line_t::SINGLE_CACHE_LINE, dcci_dst_t::CACHELINE_OUT);
    dsb(DSB_DDR);
    words[0] = 1;
    dcci(nullptr, ENTIRE_DATA_CACHE);
  } else if (uncached) {
    while (ld_dev(words, 0) == 0) {
    }
    words[32] = ld_dev(words, 64);
  } else {
    while (words[0] == 0) dcci(words, SINGLE_CACHE_LINE);
    dcci(words + 16, SINGLE_CACHE_LINE);
    words[32] = words[16];
  }
}

template <typename T>
__global__ AICORE void scalar_adds(T* counter, int repeats) {
  set_st_atomic_cfg(static_cast<atomic_type_t>(tilepod::isa::atomic_type_of(tilepod::element_of<T>())), ATOMIC_SUM);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    st_atomic<T>(1, counter);
    dcci(counter, SINGLE_CACHE_LINE);
  }
}

__global__ AICORE void tickets([[maybe_unused]] uint32_t* counter, [[maybe_unused]] uint32_t* marks) {
#ifdef PTO_NPU_ARCH_A5
  st_dev(1U, marks + atomicAdd(counter, 1), 0);
#endif
}

__global__ AICORE void places(int32_t* words) {
  int32_t* own = words + 16 * get_block_idx();
  own[0] = block_idx;
  own[1] = get_block_num();
  own[2] = get_subblockid();
  own[3] = get_subblockdim();
}

}  // namespace

void launch_notify(int32_t* signal, int32_t value, bool add, int repeats, void* stream, int blocks) {
  notify<<<blocks, nullptr, stream>>>(signal, value, add ? NotifyOp::AtomicAdd : NotifyOp::Set, repeats);
}
void launch_check(const View& signals, int32_t value, Compare compare, bool waits, int32_t* passed, void* stream) {
  constexpr WaitCmp kCompares[] = {WaitCmp::EQ, WaitCmp::NE, WaitCmp::GT, WaitCmp::GE, WaitCmp::LT, WaitCmp::LE};
  check<<<1, nullptr, stream>>>(signals, value, kCompares[static_cast<int>(compare)], waits, passed);
}
void launch_grid_test(int32_t* grid, int row_stride, int32_t* passed) {
  grid_test<<<1, nullptr, nullptr>>>(grid, row_stride, passed);
}
void launch_ring(int32_t* own, int32_t* next, bool is_first, int laps, void* stream) {
  ring<<<1, nullptr, stream>>>(own, next, is_first, laps);
}
void launch_flags(const FlagScript& script, float* sixty_four) { flags<<<1, nullptr, nullptr>>>(script, sixty_four); }
void launch_event_copy(float* dst, float* src, bool records) { event_copy<<<1, nullptr, nullptr>>>(dst, src, records); }
void launch_publication(int32_t* words, bool uncached) { publication<<<2, nullptr, nullptr>>>(words, uncached); }
void launch_scalar_adds(ElementType type, void* counter, int repeats, int blocks) {
  with_one_of<int8_t, int16_t, int32_t, half, bfloat16_t, float>(type, [&](auto value) {
    scalar_adds<<<blocks, nullptr, nullptr>>>(static_cast<decltype(value)*>(counter), repeats);
  });
}
void launch_tickets(uint32_t* counter, uint32_t* marks, int blocks) {
  tickets<<<blocks, nullptr, nullptr>>>(counter, marks);
}
void launch_places(int32_t* words, int blocks) { places<<<blocks, nullptr, nullptr>>>(words); }
