// LocalTensor and GlobalTensor: views that own nothing.
#pragma once

#include "ascend_c/entries/buffers.hpp"
#include "ascend_c/entries/vector.hpp"
#include "ascend_c/layouts.hpp"

namespace tilepod::ascend_c {

/// Copies take any type, and go by its size.
template <typename T>
constexpr ElementType element_in() {
  using Element = AscendC::PrimT<T>;
  constexpr bool kIsNumber = std::is_integral_v<Element> || kIsOneOf<Element, Half, BFloat16, float>;
  if (kIsOneOf<Element, Int4Pair>) return ElementType::I8;
  return element_of<std::conditional_t<kIsNumber, Element, BitsOf<Element>>>();
}

template <typename T>
inline constexpr bool kIsInt4 = kIsOneOf<AscendC::PrimT<T>, Int4Pair>;

template <typename T>
constexpr uint64_t bytes_in(uint64_t elements) {
  return kIsInt4<T> ? elements / 2 : elements * sizeof(AscendC::PrimT<T>);
}

/// `a + b` and its kin, until it is assigned to a tensor.
template <typename Operator>
struct Expression {
  Operator op;
  Tensor a;
  Tensor b;
};

/// What only a tensor of a TensorTrait has.
template <typename T, bool kHasTrait = AscendC::is_tensorTrait_v<T>>
class TraitHolder {};

template <typename T>
class TraitHolder<T, true> {
 public:
  T& GetTensorTrait() { return trait_; }
  const T& GetTensorTrait() const { return trait_; }
  void SetTensorTrait(const T& trait) { trait_ = trait; }

 private:
  T trait_;
};

}  // namespace tilepod::ascend_c

namespace AscendC {

using TTagType = int32_t;
using TBufHandle = uint8_t*;

/// Programs assign the first three.
struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
  uint16_t buffer = tilepod::ascend_c::kNoBuffer;
  uint16_t shape = 0;
};

TILEPOD_INLINE int GetShapeSize(const ShapeInfo& shape) {
  int size = shape.shapeDim > 0 ? 1 : 0;
  for (int dim = 0; dim < shape.shapeDim; ++dim) size *= static_cast<int>(shape.shape[dim]);
  return size;
}

template <typename T>
class LocalTensor : public tilepod::ascend_c::TraitHolder<T> {
  using Tensor = tilepod::ascend_c::Tensor;

 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  TILEPOD_INLINE LocalTensor(TPosition position, uint32_t address, uint32_t size)
      : address_{bytes_in(size), address, static_cast<uint8_t>(position), tilepod::ascend_c::kSizedByHand} {}
  /// Only for a TensorTrait, which has the position and the size.
  template <typename Trait = T, typename Layout = typename Trait::LiteLayoutType>
  TILEPOD_INLINE explicit LocalTensor(uint32_t address) : LocalTensor(Trait::tPos, address, Layout().GetSize()) {}
  TILEPOD_INLINE LocalTensor(TPosition position, Tensor whole)
      : address_{whole.bytes, static_cast<uint32_t>(whole.address), static_cast<uint8_t>(position), whole.buffer} {}

  TILEPOD_INLINE operator Tensor() const {
    return {address_.bufferAddr,
            address_.dataLen,
            TPosition(address_.logicPos),
            tilepod::ascend_c::element_in<T>(),
            tilepod::ascend_c::kIsInt4<T>,
            false,
            address_.buffer};
  }

  TILEPOD_INLINE LocalTensor operator[](uint32_t offset) const {
    LocalTensor rest = *this;
    const uint32_t bytes = bytes_in(offset);
    rest.address_.bufferAddr += bytes;
    rest.address_.dataLen -= bytes < address_.dataLen ? bytes : address_.dataLen;
    return rest;
  }

  template <typename Other>
  TILEPOD_INLINE LocalTensor<Other> ReinterpretCast() const {
    LocalTensor<Other> same;
    same.address_ = address_;
    return same;
  }

  TILEPOD_INLINE PrimType& operator()(uint32_t index) const { return element(index, true); }

  TILEPOD_INLINE PrimType GetValue(uint32_t index) const {
    if constexpr (tilepod::ascend_c::kIsInt4<T>)
      return {static_cast<uint8_t>(element(index, false).bits >> index % 2 * 4 & 15)};
    return element(index, false);
  }

  template <typename Value>
  TILEPOD_INLINE void SetValue(uint32_t index, Value value) const {
    PrimType& held = element(index, true);
    if constexpr (tilepod::ascend_c::kIsInt4<T>) {
      held.bits = (held.bits & 0xf0 >> index % 2 * 4) | (__builtin_bit_cast(tilepod::BitsOf<Value>, value) & 15)
                                                            << index % 2 * 4;
    } else {
      held = static_cast<PrimType>(value);
    }
  }

  TILEPOD_INLINE uint64_t GetPhyAddr(uint32_t offset = 0) const { return address_.bufferAddr + bytes_in(offset); }
  TILEPOD_INLINE int32_t GetPosition() const { return address_.logicPos; }
  TILEPOD_INLINE uint32_t GetLength() const { return address_.dataLen; }
  TILEPOD_INLINE uint32_t GetSize() const { return uint64_t{address_.dataLen} * 8 / SizeOfBits<PrimType>::value; }
  TILEPOD_INLINE void SetSize(uint32_t size) { SetBufferLen(bytes_in(size)); }
  TILEPOD_INLINE void SetAddr(const TBuffAddr& address) { address_ = address; }

  /// The new length is a hint to the compiler, and bounds nothing.
  TILEPOD_INLINE void SetBufferLen(uint32_t bytes) {
    address_.dataLen = bytes;
    if (address_.buffer == tilepod::ascend_c::kSizedByHand) address_.buffer = tilepod::ascend_c::kNoBuffer;
  }

  template <typename Other>
  TILEPOD_INLINE void SetAddrWithOffset(const LocalTensor<Other>& other, uint32_t offset) {
    address_ = other[offset].address_;
  }

  TILEPOD_INLINE void SetUserTag(TTagType tag) { tilepod::ascend_c::tag_of(address_.buffer) = tag; }
  TILEPOD_INLINE TTagType GetUserTag() const { return tilepod::ascend_c::tag_of(address_.buffer); }
  TILEPOD_INLINE void SetShapeInfo(const ShapeInfo& shape) { address_.shape = tilepod::ascend_c::keep_shape(shape); }
  TILEPOD_INLINE ShapeInfo GetShapeInfo() const { return tilepod::ascend_c::shape_numbered(address_.shape); }

#define TILEPOD_ROW(symbol, Kind, name)                                                                \
  TILEPOD_INLINE tilepod::ascend_c::Expression<Kind> operator symbol(const LocalTensor& other) const { \
    return {Kind::name, *this, other};                                                                 \
  }
  TILEPOD_ROW(+, tilepod::ascend_c::Calculation, Add)
  TILEPOD_ROW(-, tilepod::ascend_c::Calculation, Sub)
  TILEPOD_ROW(*, tilepod::ascend_c::Calculation, Mul)
  TILEPOD_ROW(/, tilepod::ascend_c::Calculation, Div)
  TILEPOD_ROW(&, tilepod::ascend_c::Calculation, And)
  TILEPOD_ROW(|, tilepod::ascend_c::Calculation, Or)
  TILEPOD_ROW(<, CMPMODE, LT)
  TILEPOD_ROW(>, CMPMODE, GT)
  TILEPOD_ROW(<=, CMPMODE, LE)
  TILEPOD_ROW(>=, CMPMODE, GE)
  TILEPOD_ROW(==, CMPMODE, EQ)
  TILEPOD_ROW(!=, CMPMODE, NE)
#undef TILEPOD_ROW

  template <typename Operator>
  TILEPOD_INLINE LocalTensor& operator=(const tilepod::ascend_c::Expression<Operator>& whole) {
    using namespace tilepod::ascend_c;
    if constexpr (std::is_same_v<Operator, CMPMODE>) {
      on_vector::compare(*this, whole.a, whole.b, 0, whole.op, counted(whole.a.bytes / size_of(whole.a.element)), {});
    } else {
      on_vector::calculate(whole.op, *this, whole.a, whole.b, 0, counted(GetSize()), {});
    }
    return *this;
  }

  TBuffAddr address_;

 private:
  static constexpr uint32_t bytes_in(uint32_t elements) { return tilepod::ascend_c::bytes_in<T>(elements); }

  TILEPOD_INLINE PrimType& element(uint32_t index, bool may_write) const {
    tilepod::ascend_c::note_work_at(TPosition::VECCALC);
    return *static_cast<PrimType*>(tilepod::ascend_c::reach_element((*this)[index], sizeof(PrimType), may_write));
  }
};

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

template <typename T>
class GlobalTensor : public tilepod::ascend_c::TraitHolder<T> {
 public:
  using PrimType = PrimT<T>;

  TILEPOD_INLINE void SetGlobalBuffer(PrimType* data, uint64_t size = 0) {
    address_ = data;
    bufferSize_ = size;
  }

  TILEPOD_INLINE operator tilepod::ascend_c::Tensor() const {
    return {reinterpret_cast<uint64_t>(address_),
            0,
            TPosition::GM,
            tilepod::ascend_c::element_in<T>(),
            tilepod::ascend_c::kIsInt4<T>,
            bypasses_l2_,
            tilepod::ascend_c::kNoBuffer};
  }

  TILEPOD_INLINE GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.address_ = GetPhyAddr(offset);
    rest.bufferSize_ -= offset < bufferSize_ ? offset : bufferSize_;
    return rest;
  }

  template <typename Other>
  TILEPOD_INLINE GlobalTensor<Other> ReinterpretCast() const {
    GlobalTensor<Other> same;
    same.SetGlobalBuffer(reinterpret_cast<PrimT<Other>*>(address_),
                         bufferSize_ * SizeOfBits<PrimType>::value / SizeOfBits<PrimT<Other>>::value);
    same.SetL2CacheHint(bypasses_l2_ ? CacheMode::CACHE_MODE_DISABLE : CacheMode::CACHE_MODE_NORMAL);
    return same;
  }

  TILEPOD_INLINE const PrimType* GetPhyAddr() const { return address_; }
  TILEPOD_INLINE PrimType* GetPhyAddr(uint64_t offset) const {
    return reinterpret_cast<PrimType*>(reinterpret_cast<uint64_t>(address_) + tilepod::ascend_c::bytes_in<T>(offset));
  }

  // These go through the core's data cache. The compiler synchronises the first two.
  TILEPOD_INLINE PrimType& operator()(uint64_t index) const { return element(index, true); }
  TILEPOD_INLINE PrimType GetValue(uint64_t index) const { return element(index, false); }
  TILEPOD_INLINE void SetValue(uint64_t index, PrimType value) const { *GetPhyAddr(index) = value; }

  TILEPOD_INLINE uint64_t GetSize() const { return bufferSize_; }
  TILEPOD_INLINE void SetShapeInfo(const ShapeInfo& shape) { shape_ = tilepod::ascend_c::keep_shape(shape); }
  TILEPOD_INLINE ShapeInfo GetShapeInfo() const { return tilepod::ascend_c::shape_numbered(shape_); }

  template <CacheRwMode kDirection = CacheRwMode::RW>
  TILEPOD_INLINE void SetL2CacheHint(CacheMode mode) {
    bypasses_l2_ = mode == CacheMode::CACHE_MODE_DISABLE;
  }

  // Programs read these two.
  PrimType* address_ = nullptr;
  uint64_t bufferSize_ = 0;

 private:
  TILEPOD_INLINE PrimType& element(uint64_t index, bool may_write) const {
    return *static_cast<PrimType*>(tilepod::ascend_c::reach_element((*this)[index], sizeof(PrimType), may_write));
  }

  uint16_t shape_ = 0;
  bool bypasses_l2_ = false;
};

/// Hands out ranges one after the other, and synchronises nothing.
template <Hardware kBuffer = Hardware::UB>
class LocalMemAllocator {
  static constexpr TPosition kPositions[8] = {TPosition::GM, TPosition::VECCALC, TPosition::A1, TPosition::A2,
                                              TPosition::B2, TPosition::CO1,     TPosition::C2, TPosition::C2PIPE2GM};
  static constexpr TPosition kUsual = kPositions[static_cast<int>(kBuffer)];

 public:
  TILEPOD_INLINE uint32_t GetCurAddr() const { return next_; }

  template <TPosition kPosition, typename T>
  TILEPOD_INLINE LocalTensor<T> Alloc(uint32_t size) {
    static_assert(tilepod::ascend_c::space_of(kPosition) == tilepod::ascend_c::space_of(kUsual),
                  "The position does not lie in this allocator's buffer");
    const LocalTensor<T> tensor(kPosition, next_, size);
    next_ += tilepod::isa::round_up(tensor.GetLength(), ONE_BLK_SIZE);
    return tensor;
  }

  template <TPosition kPosition, typename T, uint32_t kSize>
  TILEPOD_INLINE LocalTensor<T> Alloc() {
    return Alloc<kPosition, T>(kSize);
  }

  template <typename T, uint32_t kSize>
  TILEPOD_INLINE LocalTensor<T> Alloc() {
    return Alloc<kUsual, T>(kSize);
  }

  template <typename T>
  TILEPOD_INLINE LocalTensor<T> Alloc(uint32_t size) {
    return Alloc<kUsual, T>(size);
  }

  template <typename Trait>
  TILEPOD_INLINE LocalTensor<Trait> Alloc() {
    return Alloc<Trait::tPos, Trait>(typename Trait::LiteLayoutType().GetSize());
  }

 private:
  uint32_t next_ = 0;
};

}  // namespace AscendC
