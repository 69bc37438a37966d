// TPipe, and the memory and buffers that it hands out.
#include "front/ascend_c/events.hpp"
#include "front/ascend_c/masks.hpp"

namespace tilepod::ascend_c {
namespace {

/// A cube core's pipe holds these from its start to its end.
constexpr int kHeldIds = 3;
constexpr int kMostBuffers = 64;

void settle_range(Core& core, std::size_t first, std::size_t end) {
  std::vector<Buffer>& buffers = State::of(core).buffers;
  for (std::size_t index = first; index < std::min(end, buffers.size()); ++index)
    settle_event(core, buffers[index].emptied);
}

void start_anew(Core& core, State& state) {
  constexpr std::size_t kMostKept = 1024;
  if (state.buffers.size() > kMostKept) state.buffers.clear();
  state.pipe.first_buffer = state.buffers.size();
  state.pipe.counted_buffers = 0;
  state.pipe.reserved = {};
  state.pipe.taken_ids = {};
  if (core.place().is_cube) state.pipe.taken_ids[static_cast<int>(HardEvent::M_MTE1)] = (1U << kHeldIds) - 1;
  rest_mask(core);
  core.registers.set(Register::AtomicType, 0);
  core.registers.set(Register::AtomicOperation, 0);
}

void end(Core& core, Ending ending) {
  State& state = State::of(core);
  settle_range(core, state.pipe.first_buffer, state.buffers.size());
  if (ending == Ending::Reset) return start_anew(core, state);
  const bool was_live = std::exchange(state.pipe.is_live, false);
  for (int id = 0; was_live && core.place().is_cube && id < kHeldIds; ++id)
    issue(core, isa::WaitFlag{Pipe::M, Pipe::Mte1, id, isa::Origin::Program});
  if (ending == Ending::Destroy) drain(core, isa::Origin::Instruction);
}

}  // namespace

uint32_t begin_pipe() {
  Core& core = Core::begin("TPipe", TILEPOD_CALLER);
  State& state = State::of(core);
  if (state.pipe.is_live) {
    core.warn({Fault::Misuse,
               "another TPipe is still alive, and this one hands out the same memory and event ids again",
               "call Destroy on the first, or pass it on"});
  }
  for (int id = 0; !state.pipe.is_live && core.place().is_cube && id < kHeldIds; ++id)
    issue(core, isa::SetFlag{Pipe::M, Pipe::Mte1, id, isa::Origin::Program});
  start_anew(core, state);
  state.pipe.is_live = true;
  return ++state.pipe.number;
}

void end_pipe(Ending ending) {
  end(Core::begin(ending == Ending::Reset ? "Reset" : "Destroy", TILEPOD_CALLER), ending);
}

void end_pipe_if_live(uint32_t number) {
  const PipeState& pipe = State::of(isa::calling_core("~TPipe", TILEPOD_CALLER)).pipe;
  if (pipe.is_live && pipe.number == number) end(Core::begin("~TPipe", TILEPOD_CALLER), Ending::Destroy);
}

uint32_t* latest_pipe() {
  PipeState& pipe = State::of(isa::calling_core("GetTPipePtr", TILEPOD_CALLER)).pipe;
  return pipe.number != 0 ? &pipe.number : nullptr;
}

uint32_t reserve(TPosition position, uint32_t bytes) {
  std::uint32_t& reserved =
      State::of(isa::calling_core("InitBuffer", TILEPOD_CALLER)).pipe.reserved[static_cast<int>(space_of(position))];
  return std::exchange(reserved, reserved + bytes);
}

Tensor unreserved(TPosition position) {
  Core& core = isa::calling_core("PopStackBuffer", TILEPOD_CALLER);
  const Space space = space_of(position);
  const std::uint32_t first = State::of(core).pipe.reserved[static_cast<int>(space)];
  std::size_t end = space == Space::Global ? 0 : core.buffer_bytes(space);
  if (space == Space::Ub && !core.chip().is_a5 && first < isa::kStartOfReserve) end = isa::kStartOfReserve;
  return Tensor{first,    static_cast<std::uint32_t>(end - std::min<std::size_t>(first, end)),
                position, ElementType::U8,
                false,    false,
                kNoBuffer};
}

uint16_t add_buffers(int count, bool are_of_pool) {
  Core& core = Core::calling("InitBuffer", TILEPOD_CALLER);
  State& state = State::of(core);
  const std::size_t first = state.buffers.size();
  if (count < 1) core.fail("it is asked for {} buffers", count);
  if (kFirstBuffer + first + count > UINT16_MAX)
    core.fail("tilepod holds {} buffers between two resets of a TPipe", UINT16_MAX - kFirstBuffer);
  if (!are_of_pool && (state.pipe.counted_buffers += count) > kMostBuffers) {
    core.violate(
        {Fault::Misuse,
         fmt::format("the TPipe has {} buffers with these, but holds {}", state.pipe.counted_buffers, kMostBuffers),
         "cut several tensors from one TBuf, or use a TBufPool"});
  }
  state.buffers.resize(first + count);
  return kFirstBuffer + first;
}

void check_pool(uint32_t bytes, uint32_t most_bytes, int buffers, int most_buffers) {
  Core& core = Core::calling("TBufPool", TILEPOD_CALLER);
  if (buffers > most_buffers)
    core.fail("the pool is to hand out {} buffers, but its type allows {}", buffers, most_buffers);
  if (bytes > most_bytes) {
    core.violate({Fault::OutOfBounds, fmt::format("the pool is to hand out {} bytes, but has {}", bytes, most_bytes),
                  "give InitBufPool more bytes, or Reset the pool first"});
  }
}

void settle_buffers(uint16_t first, int count, bool drains) {
  Core& core = Core::begin(drains ? "Reset" : "FreeAllEvent", TILEPOD_CALLER);
  if (first >= kFirstBuffer) settle_range(core, first - kFirstBuffer, first - kFirstBuffer + count);
  if (drains) drain(core, isa::Origin::Instruction);
}

}  // namespace tilepod::ascend_c
