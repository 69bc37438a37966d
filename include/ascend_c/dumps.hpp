// Printing tensors and times, and stopping.
#pragma once

#include "ascend_c/entries/moves.hpp"
#include "ascend_c/tensors.hpp"
#include "utils/debug/asc_assert.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are templates.
namespace tilepod::ascend_c {

#if defined(ASCENDC_DUMP) && !ASCENDC_DUMP
inline constexpr bool kDumps = false;
#else
inline constexpr bool kDumps = true;
#endif

}  // namespace tilepod::ascend_c

namespace AscendC {

#define TILEPOD_ROW(Kind)                                                                                         \
  template <typename T>                                                                                           \
  TILEPOD_INLINE void DumpTensor(const Kind<T>& tensor, uint32_t label, uint32_t count) {                         \
    if (tilepod::ascend_c::kDumps) tilepod::ascend_c::dump(tensor, label, count, nullptr);                        \
  }                                                                                                               \
  template <typename T>                                                                                           \
  TILEPOD_INLINE void DumpTensor(const Kind<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape) { \
    if (tilepod::ascend_c::kDumps) tilepod::ascend_c::dump(tensor, label, count, &shape);                         \
  }                                                                                                               \
  template <typename T>                                                                                           \
  TILEPOD_INLINE void DumpAccChkPoint(const Kind<T>& tensor, uint32_t label, uint32_t first, uint32_t count) {    \
    DumpTensor(tensor[first], label, count);                                                                      \
  }
TILEPOD_ROW(LocalTensor)
TILEPOD_ROW(GlobalTensor)
#undef TILEPOD_ROW

template <typename... Values>
TILEPOD_INLINE void PRINTF(const char* format, Values... values) {
  AscendC::printf(format, values...);
}

TILEPOD_INLINE void PrintTimeStamp([[maybe_unused]] uint32_t label) {
#ifdef ASCENDC_TIME_STAMP_ON
  AscendC::printf("descId is %u, rsv is 0, timeStamp is %u\n", label, GetSystemCycle());
#endif
}

TILEPOD_INLINE void Trap() { trap(); }

// Marks for the vendor's profiler. `tilepod profile` sees all of a kernel anyway.
TILEPOD_INLINE void MetricsProfStart() {}
TILEPOD_INLINE void MetricsProfStop() {}

/// The range, in blocks, leaves out its first and holds its last.
struct CheckLocalMemoryIAParam {
  uint8_t enableBit = 0;
  uint32_t startAddr = 0;
  uint32_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
  uint32_t reserved = 0;
};

template <typename Watch = CheckLocalMemoryIAParam>
TILEPOD_INLINE void CheckLocalMemoryIA(const Watch& /*watch*/) {
  static_assert(sizeof(Watch) == 0,
                "tilepod does not support CheckLocalMemoryIA; tilepod check finds stray accesses to UB");
}

}  // namespace AscendC

#define TRACE_START(...) void()
#define TRACE_STOP(...) void()

TILEPOD_INLINE void asc_time_stamp(uint32_t label) { AscendC::PrintTimeStamp(label); }
TILEPOD_INLINE void asc_prof_start() {}
TILEPOD_INLINE void asc_prof_stop() {}

#define TILEPOD_ROW(name, position)                                                                           \
  template <typename T>                                                                                       \
  TILEPOD_INLINE void name(const T* data, uint32_t label, uint32_t count) {                                   \
    const auto address = static_cast<uint32_t>(reinterpret_cast<uint64_t>(data));                             \
    AscendC::DumpTensor(AscendC::LocalTensor<T>(AscendC::TPosition::position, address, count), label, count); \
  }
TILEPOD_ROW(asc_dump_ubuf, VECCALC)
TILEPOD_ROW(asc_dump_l1buf, A1)
TILEPOD_ROW(asc_dump_cbuf, CO1)
#undef TILEPOD_ROW

template <typename T>
TILEPOD_INLINE void asc_dump_gm(const T* data, uint32_t label, uint32_t count) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(const_cast<T*>(data));
  AscendC::DumpTensor(tensor, label, count);
}
// NOLINTEND(bugprone-macro-parentheses)
