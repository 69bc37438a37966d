// A list of tensors in global memory: the offset of its pointers, each tensor's rank and shape, and the pointers.
#pragma once

#include "ascend_c/tensors.hpp"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  TILEPOD_INLINE void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  TILEPOD_INLINE uint64_t GetDim() const { return rank_; }
  TILEPOD_INLINE uint64_t GetIndex() const { return index_; }
  TILEPOD_INLINE uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  TILEPOD_INLINE T* GetDataPtr() const { return data_; }

  TILEPOD_INLINE GlobalTensor<T> GetDataObj() const {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* shape_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  TILEPOD_INLINE ListTensorDesc(void* list, uint32_t /*bytes*/ = UINT32_MAX, uint32_t /*tensors*/ = UINT32_MAX) {
    Init(list);
  }

  TILEPOD_INLINE void Init(void* list, uint32_t /*bytes*/ = UINT32_MAX, uint32_t /*tensors*/ = UINT32_MAX) {
    words_ = static_cast<uint64_t*>(list);
  }

  TILEPOD_INLINE uint32_t GetSize() const { return (words_[0] / sizeof(uint64_t) - 1) / words_of_tensor(); }

  template <typename T>
  TILEPOD_INLINE T* GetDataPtr(uint32_t index) const {
    return reinterpret_cast<T*>(words_[words_[0] / sizeof(uint64_t) + index]);
  }

  template <typename T>
  TILEPOD_INLINE void GetDesc(TensorDesc<T>& tensor, uint32_t index) const {
    const uint64_t* const own = words_ + 1 + uint64_t{index} * words_of_tensor();
    tensor.rank_ = static_cast<uint32_t>(own[0]);
    tensor.index_ = own[0] >> 32;
    tensor.data_ = GetDataPtr<T>(index);
    for (uint32_t axis = 0; axis < tensor.rank_; ++axis) tensor.shape_[axis] = own[1 + axis];
  }

 private:
  /// All have the rank of the first, and room for one extent at least.
  TILEPOD_INLINE uint32_t words_of_tensor() const { return 1 + Std::max(static_cast<uint32_t>(words_[1]), 1U); }

  uint64_t* words_ = nullptr;
};

}  // namespace AscendC
