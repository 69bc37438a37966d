// TPipe and the pools, which hand buffers to queues, and the workspaces in global memory.
#pragma once

#include "ascend_c/copies.hpp"
#include "ascend_c/queues.hpp"

namespace tilepod::ascend_c {

constexpr uint32_t in_whole_blocks(uint32_t bytes) { return isa::round_up(bytes, isa::kBlockBytes); }

template <typename Queue>
TILEPOD_INLINE bool lay_out(Queue& queue, uint16_t first, int count, uint32_t address, uint32_t bytes) {
  queue.InitStartBufHandle(handle_of(first), count, bytes);
  for (int index = 0; index < count; ++index)
    place_buffer(first + index, Queue::kPosition, address + index * bytes, bytes);
  return true;
}

/// A range of memory and some buffers, and how much of both has been handed out.
struct Pool {
  TILEPOD_INLINE bool open(uint32_t address, uint32_t bytes, int buffers) {
    *this = {address, address, address + bytes, add_buffers(buffers, true), 0, static_cast<uint8_t>(buffers)};
    return true;
  }

  TILEPOD_INLINE uint32_t take(uint32_t bytes, int buffers) {
    check_pool(next + bytes - start, end - start, used + buffers, most);
    used += buffers;
    return (next += bytes) - bytes;
  }

  TILEPOD_INLINE void reset() {
    settle_buffers(first, most, true);
    next = start;
    used = 0;
  }

  uint32_t start = 0;
  uint32_t next = 0;
  uint32_t end = 0;
  uint16_t first = kNoBuffer;
  uint8_t used = 0;
  uint8_t most = 0;
};

}  // namespace tilepod::ascend_c

/// The members of a pool that a program writes itself.
#define EXTERN_IMPL_BUFPOOL(Name, position, buffers)                         \
 public:                                                                     \
  static constexpr ::AscendC::TPosition poolPos = position;                  \
  static constexpr int kMostBuffers = buffers;                               \
  TILEPOD_INLINE void Init() { pool_ = {}; }                                 \
  TILEPOD_INLINE void Reset() { pool_.reset(); }                             \
  TILEPOD_INLINE ::AscendC::TBufHandle GetBufHandle(uint8_t index) const {   \
    return ::tilepod_in_macros::ascend_c::handle_of(pool_.first + index);    \
  }                                                                          \
  TILEPOD_INLINE uint32_t GetCurAddr() const { return pool_.next; }          \
  TILEPOD_INLINE void SetCurAddr(uint32_t address) { pool_.next = address; } \
  TILEPOD_INLINE uint8_t GetCurBufSize() const { return pool_.used; }        \
  TILEPOD_INLINE void SetCurBufSize(uint8_t count) { pool_.used = count; }   \
  ::tilepod_in_macros::ascend_c::Pool pool_;

namespace AscendC {

template <TPosition kAt, uint32_t kBuffers = 4>
class TBufPool {
  EXTERN_IMPL_BUFPOOL(TBufPool, kAt, kBuffers)

  template <typename Queue>
  TILEPOD_INLINE bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    bytes = tilepod::ascend_c::in_whole_blocks(bytes);
    const uint16_t first = pool_.first + pool_.used;
    return tilepod::ascend_c::lay_out(queue, first, count, pool_.take(count * bytes, count), bytes);
  }

  template <TPosition kPosition>
  TILEPOD_INLINE bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes) {
    return InitBuffer(buffer, 1, bytes);
  }

  template <typename Part>
  TILEPOD_INLINE bool InitBufPool(Part& part, uint32_t bytes) {
    bytes = tilepod::ascend_c::in_whole_blocks(bytes);
    return part.pool_.open(pool_.take(bytes, 0), bytes, Part::kMostBuffers);
  }

  /// `part` lies where `shared` does.
  template <typename Part, typename Shared>
  TILEPOD_INLINE static bool InitBufPool(Part& part, uint32_t bytes, Shared& shared) {
    bytes = tilepod::ascend_c::in_whole_blocks(bytes);
    tilepod::ascend_c::check_pool(bytes, shared.pool_.end - shared.pool_.start, 0, 0);
    return part.pool_.open(shared.pool_.start, bytes, Part::kMostBuffers);
  }
};

/// One lives at a time, and the runtime holds its state.
class TPipe {
 public:
  TILEPOD_INLINE TPipe() : number_(tilepod::ascend_c::begin_pipe()) {}
  TILEPOD_INLINE ~TPipe() { tilepod::ascend_c::end_pipe_if_live(number_); }

  TILEPOD_INLINE void Init() { number_ = tilepod::ascend_c::begin_pipe(); }
  TILEPOD_INLINE static void Destroy() { end_pipe(tilepod::ascend_c::Ending::Destroy); }
  TILEPOD_INLINE static void DestroyWithoutPipeAll() { end_pipe(tilepod::ascend_c::Ending::WithoutBarrier); }
  TILEPOD_INLINE static void Reset() { end_pipe(tilepod::ascend_c::Ending::Reset); }

  template <typename Queue>
  TILEPOD_INLINE static bool InitBuffer(Queue& queue, uint8_t count, uint32_t bytes) {
    using namespace tilepod::ascend_c;
    bytes = in_whole_blocks(bytes);
    return lay_out(queue, add_buffers(count, false), count, reserve(Queue::kPosition, count * bytes), bytes);
  }

  template <TPosition kPosition>
  TILEPOD_INLINE static bool InitBuffer(TBuf<kPosition>& buffer, uint32_t bytes) {
    return InitBuffer(buffer, 1, bytes);
  }

  /// Each place is an address and a length.
  template <typename Queue, typename Address, typename Length, typename... Places>
  TILEPOD_INLINE static bool InitBuffer(Queue& queue, const Std::tuple<Address, Length>& place,
                                        const Places&... others) {
    using namespace tilepod::ascend_c;
    uint16_t next = add_buffers(1 + sizeof...(others), false);
    queue.InitStartBufHandle(handle_of(next), 1 + sizeof...(others), 0);
    place_buffer(next, Queue::kPosition, Std::get<0>(place), Std::get<1>(place));
    (place_buffer(++next, Queue::kPosition, Std::get<0>(others), Std::get<1>(others)), ...);
    return true;
  }

  template <typename Part>
  TILEPOD_INLINE static bool InitBufPool(Part& part, uint32_t bytes) {
    bytes = tilepod::ascend_c::in_whole_blocks(bytes);
    return part.pool_.open(tilepod::ascend_c::reserve(Part::poolPos, bytes), bytes, Part::kMostBuffers);
  }

  template <typename Part, typename Shared>
  TILEPOD_INLINE static bool InitBufPool(Part& part, uint32_t bytes, Shared& shared) {
    return TBufPool<Part::poolPos>::InitBufPool(part, bytes, shared);
  }

  template <HardEvent kEvent>
  TILEPOD_INLINE static TEventID AllocEventID() {
    return tilepod::ascend_c::take_event_id(kEvent, true);
  }

  template <HardEvent kEvent>
  TILEPOD_INLINE static void ReleaseEventID(TEventID id) {
    tilepod::ascend_c::release_event_id(kEvent, id);
  }

  template <HardEvent kEvent>
  TILEPOD_INLINE static TEventID FetchEventID() {
    return FetchEventID(kEvent);
  }

  TILEPOD_INLINE static TEventID FetchEventID(HardEvent event) {
    return tilepod::ascend_c::take_event_id(event, false);
  }

  /// Every buffer's addresses start at 0.
  TILEPOD_INLINE static uint8_t* GetBaseAddr(int8_t /*position*/) { return nullptr; }

  template <typename T>
  TILEPOD_INLINE static void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t /*bytes*/) {
    tilepod::ascend_c::workspaces().spill = reinterpret_cast<uint8_t*>(workspace.GetPhyAddr(0));
  }

  /// `extent` is a count of elements or a DataCopyParams. Both wait for the vector unit, and make it wait.
  template <typename T, typename Extent = DataCopyParams>
  TILEPOD_INLINE static void WriteSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t byte = 0) {
    order(HardEvent::V_MTE3);
    DataCopy(spill_at<T>(byte), tensor, extent);
    order(HardEvent::MTE3_V);
    order(HardEvent::MTE3_MTE2);
  }

  template <typename T, typename Extent = DataCopyParams>
  TILEPOD_INLINE static void ReadSpmBuffer(const LocalTensor<T>& tensor, const Extent& extent, int32_t byte = 0) {
    order(HardEvent::V_MTE2);
    DataCopy(tensor, spill_at<T>(byte), extent);
    order(HardEvent::MTE2_V);
    order(HardEvent::MTE2_MTE3);
  }

 private:
  TILEPOD_INLINE static void order(HardEvent event) {
    const TEventID id = FetchEventID(event);
    tilepod::ascend_c::set_event(event, id);
    tilepod::ascend_c::await_event(event, id);
  }

  template <typename T>
  TILEPOD_INLINE static GlobalTensor<T> spill_at(int32_t byte) {
    GlobalTensor<T> spill;
    spill.SetGlobalBuffer(reinterpret_cast<PrimT<T>*>(tilepod::ascend_c::workspaces().spill + byte));
    return spill;
  }

  uint32_t number_;
};

template <typename T, TPosition kPosition>
TILEPOD_INLINE bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor = {kPosition, tilepod::ascend_c::unreserved(kPosition)};
  return tensor.GetLength() > 0;
}

TILEPOD_INLINE void SetSysWorkspace(uint8_t* workspace) {
  uint8_t*& system = tilepod::ascend_c::workspaces().system;
  if (system == nullptr) system = workspace;
}

TILEPOD_INLINE void SetSysWorkspaceForce(uint8_t* workspace) { tilepod::ascend_c::workspaces().system = workspace; }

/// What follows the system's part.
TILEPOD_INLINE uint8_t* GetUserWorkspace(uint8_t* workspace) {
  uint8_t* const system = tilepod::ascend_c::workspaces().system;
  return (system != nullptr ? system : workspace) + tilepod::ascend_c::kSystemWorkspaceBytes;
}

}  // namespace AscendC

/// The pipe's number is all that a TPipe holds, so the runtime's copy of it will do for the object.
TILEPOD_INLINE AscendC::TPipe* GetTPipePtr() {
  return reinterpret_cast<AscendC::TPipe*>(tilepod::ascend_c::latest_pipe());
}
TILEPOD_INLINE uint8_t* GetSysWorkSpacePtr() { return tilepod::ascend_c::workspaces().system; }

namespace AscendC {
using ::GetSysWorkSpacePtr;
using ::GetTPipePtr;
}  // namespace AscendC

namespace tilepod::ascend_c {

/// Under HAVE_WORKSPACE, `tilepod cc` starts each kernel with this.
template <typename Pointer>
TILEPOD_INLINE void split_workspace(Pointer& workspace) {
  if constexpr (std::is_pointer_v<Pointer>) {
    if (workspace == nullptr) return;
    AscendC::SetSysWorkspaceForce(reinterpret_cast<uint8_t*>(workspace));
    workspace = reinterpret_cast<Pointer>(AscendC::GetUserWorkspace(nullptr));
  }
}

}  // namespace tilepod::ascend_c
