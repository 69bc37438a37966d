// The forms of SHMEM's calls that take Ascend C's tensors.
#pragma once

#include "shmem/calls/engines.hpp"
#include "shmem/calls/transfers.hpp"

namespace tilepod::shmem {

template <typename T>
TILEPOD_INLINE auto* data_of(const AscendC::GlobalTensor<T>& tensor) {
  return tensor.GetPhyAddr(0);
}

template <typename T>
TILEPOD_INLINE auto* data_of(const AscendC::LocalTensor<T>& tensor) {
  return reinterpret_cast<AscendC::PrimT<T>*>(intrinsics::get_imm(tensor.GetPhyAddr()));
}

template <typename T>
TILEPOD_INLINE AscendC::GlobalTensor<T> global_at(T* data) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(data);
  return tensor;
}

template <typename T>
TILEPOD_INLINE AscendC::LocalTensor<T> local_at(T* data) {
  AscendC::LocalTensor<T> tensor;
  tensor.SetAddr(
      {0, static_cast<uint32_t>(reinterpret_cast<uint64_t>(data)), static_cast<uint8_t>(AscendC::TPosition::VECIN)});
  return tensor;
}

template <typename T>
TILEPOD_INLINE Scratch scratch_of(const AscendC::LocalTensor<T>& tensor, uint32_t sync_id) {
  return {data_of(tensor), tensor.GetLength(), sync_id, tensor.address_.buffer};
}

}  // namespace tilepod::shmem

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TILEPOD_ROW(by_mte, by_sdma, direction, Dst, Src, own)                                                      \
  template <typename T>                                                                                             \
  TILEPOD_INLINE void by_mte(AscendC::GlobalTensor<T> dst, AscendC::GlobalTensor<T> src,                            \
                             AscendC::LocalTensor<T> staging, tilepod::shmem::Shape count_or_rows, int pe,          \
                             uint32_t sync_id) {                                                                    \
    using namespace tilepod::shmem;                                                                                 \
    on_vector::transfer_by_mte(#by_mte,                                                                             \
                               transfer_of(Direction::direction, data_of(dst), data_of(src), count_or_rows, pe),    \
                               scratch_of(staging, sync_id));                                                       \
  }                                                                                                                 \
  template <typename T>                                                                                             \
  TILEPOD_INLINE void by_mte(AscendC::Dst<T> dst, AscendC::Src<T> src, tilepod::shmem::Shape count_or_rows, int pe, \
                             uint32_t sync_id) {                                                                    \
    using namespace tilepod::shmem;                                                                                 \
    on_vector::transfer_by_mte(#by_mte,                                                                             \
                               transfer_of(Direction::direction, data_of(dst), data_of(src), count_or_rows, pe),    \
                               scratch_of(own, sync_id));                                                           \
  }                                                                                                                 \
  template <typename T>                                                                                             \
  TILEPOD_INLINE void by_sdma(AscendC::GlobalTensor<T> dst, AscendC::GlobalTensor<T> src,                           \
                              AscendC::LocalTensor<T> scratch, uint32_t count, int pe, uint32_t sync_id) {          \
    by_sdma(tilepod::shmem::data_of(dst), tilepod::shmem::data_of(src), tilepod::shmem::data_of(scratch),           \
            scratch.GetLength(), count, pe, sync_id);                                                               \
  }
TILEPOD_ROW(aclshmemx_mte_put_nbi, aclshmemx_sdma_put_nbi, Put, GlobalTensor, LocalTensor, src)
TILEPOD_ROW(aclshmemx_mte_get_nbi, aclshmemx_sdma_get_nbi, Get, LocalTensor, GlobalTensor, dst)
#undef TILEPOD_ROW

#define TILEPOD_ROW(name)                                                       \
  template <typename T>                                                         \
  TILEPOD_INLINE void name(AscendC::LocalTensor<T> scratch, uint32_t sync_id) { \
    name(tilepod::shmem::data_of(scratch), scratch.GetLength(), sync_id);       \
  }
TILEPOD_ROW(aclshmemx_sdma_quiet)
TILEPOD_ROW(aclshmemx_sdma_notify_record)
#undef TILEPOD_ROW

template <typename T>
TILEPOD_INLINE void aclshmemx_cmo_nbi(AscendC::GlobalTensor<T> data, uint32_t count, ACLSHMEMCMOTYPE operation,
                                      AscendC::LocalTensor<T> scratch, uint32_t sync_id) {
  aclshmemx_cmo_nbi(tilepod::shmem::data_of(data), count, operation, tilepod::shmem::data_of(scratch),
                    scratch.GetLength(), sync_id);
}

#define TILEPOD_SHMEM_ON_TENSORS(name, T, Dst, Src)                                                       \
  template <typename... Rest>                                                                             \
  TILEPOD_INLINE void name(AscendC::Dst<T> dst, AscendC::Src<T> src, tilepod::shmem::Shape count_or_rows, \
                           Rest... rest) {                                                                \
    name(tilepod::shmem::data_of(dst), tilepod::shmem::data_of(src), count_or_rows, rest...);             \
  }
#define TILEPOD_ROW(name, T)                                                            \
  TILEPOD_SHMEM_ON_TENSORS(aclshmem_##name##_put_nbi, T, GlobalTensor, GlobalTensor)    \
  TILEPOD_SHMEM_ON_TENSORS(aclshmem_##name##_put_nbi, T, GlobalTensor, LocalTensor)     \
  TILEPOD_SHMEM_ON_TENSORS(aclshmem_##name##_get_nbi, T, GlobalTensor, GlobalTensor)    \
  TILEPOD_SHMEM_ON_TENSORS(aclshmem_##name##_get_nbi, T, LocalTensor, GlobalTensor)     \
  TILEPOD_SHMEM_ON_TENSORS(aclshmem_##name##_put_signal, T, GlobalTensor, GlobalTensor) \
  TILEPOD_SHMEM_ON_TENSORS(aclshmem_##name##_put_signal_nbi, T, GlobalTensor, GlobalTensor)
TILEPOD_SHMEM_FOR_TYPES(TILEPOD_ROW)
#undef TILEPOD_ROW
// NOLINTEND(bugprone-macro-parentheses)

// The library's own padded copies, which programs use too.
template <typename T>
TILEPOD_INLINE void aclshmemi_copy_gm2ub(AscendC::LocalTensor<T> dst, AscendC::GlobalTensor<T> src,
                                         const AscendC::DataCopyExtParams& pieces) {
  AscendC::DataCopyPad(dst, src, pieces, AscendC::DataCopyPadExtParams<T>{});
}

template <typename T>
TILEPOD_INLINE void aclshmemi_copy_ub2gm(AscendC::GlobalTensor<T> dst, AscendC::LocalTensor<T> src,
                                         const AscendC::DataCopyExtParams& pieces) {
  AscendC::DataCopyPad(dst, src, pieces);
}

#define TILEPOD_ROW(name, dst_at, src_at)                                              \
  template <typename T>                                                                \
  TILEPOD_INLINE void name(T* dst, T* src, const AscendC::DataCopyExtParams& pieces) { \
    name(tilepod::shmem::dst_at(dst), tilepod::shmem::src_at(src), pieces);            \
  }                                                                                    \
  template <typename To, typename From>                                                \
  TILEPOD_INLINE void name(To dst, From src, uint32_t bytes) {                         \
    name(dst, src, AscendC::DataCopyExtParams(1, bytes, 0, 0, 0));                     \
  }
TILEPOD_ROW(aclshmemi_copy_gm2ub, local_at, global_at)
TILEPOD_ROW(aclshmemi_copy_ub2gm, global_at, local_at)
#undef TILEPOD_ROW
