// TQue and its kin. The runtime holds their buffers, and knows a queue by its first.
#pragma once

#include "ascend_c/tensors.hpp"

namespace tilepod::ascend_c {

/// Where the data of a TQue at `position` comes from, and where it goes.
constexpr TPosition before(TPosition position) {
  if (position == TPosition::VECCALC) return TPosition::MAX;
  if (position == TPosition::VECOUT || space_of(position) == isa::Space::L0C) return position;
  return space_of(position) <= isa::Space::L1 ? TPosition::GM : TPosition::A1;
}

constexpr TPosition after(TPosition position) { return before(position) == position ? TPosition::GM : position; }

/// For the pools that programs write, a buffer's number passes as a pointer.
TILEPOD_INLINE AscendC::TBufHandle handle_of(uint16_t buffer) {
  return reinterpret_cast<AscendC::TBufHandle>(uintptr_t{buffer});
}

TILEPOD_INLINE uint16_t buffer_behind(AscendC::TBufHandle handle) { return reinterpret_cast<uintptr_t>(handle); }

}  // namespace tilepod::ascend_c

namespace AscendC {

/// Only hints to the vendor's compiler, and settings of other chips.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig = 0>
class TQueBind {
  static constexpr HardEvent kEvent = tilepod::ascend_c::event_of_queue(kFrom, kTo);

 public:
  // NOLINTNEXTLINE(bugprone-branch-clone): the two are equal only for some queues
  static constexpr TPosition kPosition = tilepod::ascend_c::space_of(kTo) == tilepod::isa::Space::Global ? kFrom : kTo;

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> AllocTensor() {
    static_assert(kDepth != 0, "A queue of depth 0 takes its tensor by reference");
    return allocate<T>();
  }

  template <typename T>
  TILEPOD_INLINE void AllocTensor(LocalTensor<T>& tensor) {
    static_assert(kDepth == 0, "Only a queue of depth 0 takes its tensor by reference");
    tensor = allocate<T>();
  }

  template <typename T>
  TILEPOD_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<kFrom, kTo>(tensor);
  }

  template <TPosition kSource, TPosition kDestination, typename T>
  TILEPOD_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    tilepod::ascend_c::enqueue(first_, tensor, tilepod::ascend_c::event_of_queue(kSource, kDestination), kDepth);
    return true;
  }

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> DeQue() {
    static_assert(kDepth != 0, "A queue of depth 0 takes its tensor by reference");
    return {kPosition, tilepod::ascend_c::dequeue(first_, tilepod::ascend_c::kNoBuffer)};
  }

  template <TPosition kSource, TPosition kDestination, typename T>
  TILEPOD_INLINE LocalTensor<T> DeQue() {
    return DeQue<T>();
  }

  template <typename T>
  TILEPOD_INLINE void DeQue(LocalTensor<T>& tensor) {
    static_assert(kDepth == 0, "Only a queue of depth 0 takes its tensor by reference");
    tilepod::ascend_c::dequeue(first_, tensor.address_.buffer);
  }

  template <typename T>
  TILEPOD_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    tilepod::ascend_c::free_tensor(tensor, kEvent);
  }

  TILEPOD_INLINE void FreeAllEvent() { tilepod::ascend_c::settle_buffers(first_, counts().buffers, false); }
  TILEPOD_INLINE int32_t GetTensorCountInQue() const { return counts().queued; }
  TILEPOD_INLINE bool HasTensorInQue() const { return counts().queued > 0; }
  TILEPOD_INLINE bool VacantInQue() const { return counts().queued < kDepth; }
  TILEPOD_INLINE bool HasIdleBuffer() const { return counts().idle > 0; }

  TILEPOD_INLINE void InitStartBufHandle(TBufHandle first, uint8_t count, uint32_t /*bytes*/) {
    first_ = tilepod::ascend_c::buffer_behind(first);
    tilepod::ascend_c::make_queue(first_, count);
  }

  template <typename Pool>
  TILEPOD_INLINE void InitBufHandle(Pool* /*pool*/, uint32_t /*index*/, TBufHandle buffer, uint32_t address,
                                    uint32_t bytes) {
    tilepod::ascend_c::place_buffer(tilepod::ascend_c::buffer_behind(buffer), kPosition, address, bytes);
  }

 protected:
  uint16_t first_ = tilepod::ascend_c::kNoBuffer;

 private:
  template <typename T>
  TILEPOD_INLINE LocalTensor<T> allocate() {
    tilepod::ascend_c::note_work_at(kPosition);
    return {kPosition, tilepod::ascend_c::allocate_tensor(first_)};
  }

  TILEPOD_INLINE tilepod::ascend_c::QueueCounts counts() const { return tilepod::ascend_c::counts_of(first_); }
};

template <TPosition kAt, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<tilepod::ascend_c::before(kAt), tilepod::ascend_c::after(kAt), kDepth, kConfig> {};

template <TPosition kFrom, int32_t kDepth, auto kConfig = 0>
using TSCM = TQueBind<kFrom, TPosition::TSCM, kDepth, kConfig>;

/// One buffer, with no events.
template <TPosition kAt = TPosition::LCM>
class TBuf : public TQueBind<kAt, kAt, 1> {
 public:
  template <typename T>
  TILEPOD_INLINE LocalTensor<T> Get() const {
    return {kAt, tilepod::ascend_c::whole_buffer(this->first_)};
  }

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> Get(uint32_t size) const {
    return GetWithOffset<T>(size, 0);
  }

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> GetWithOffset(uint32_t size, uint32_t byte) const {
    LocalTensor<T> tensor = Get<uint8_t>()[byte].template ReinterpretCast<T>();
    tensor.SetSize(size);
    return tensor;
  }

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }

  // So that it can stand in for a queue.
  template <typename T>
  TILEPOD_INLINE void EnQue(const LocalTensor<T>& /*tensor*/) const {}

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> DeQue() const {
    return Get<T>();
  }

  template <typename T>
  TILEPOD_INLINE void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}

  TILEPOD_INLINE void InitStartBufHandle(TBufHandle buffer, uint8_t /*count*/, uint32_t /*bytes*/) {
    this->first_ = tilepod::ascend_c::buffer_behind(buffer);
  }
};

}  // namespace AscendC
