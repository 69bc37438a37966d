// Where a tile lies: where TASSIGN has put it, or in automatic mode where tilepod has.
#pragma once

#include "pto/common/type.hpp"
#include "tilepod/front/tiles.hpp"

#ifdef __PTO_AUTO__
#include "tilepod/front/placement.hpp"
// The tag keeps the tiles of the two modes apart in one program.
#define TILEPOD_TILE_TAG __attribute__((abi_tag("auto")))
#else
#define TILEPOD_TILE_TAG
#endif

namespace pto::pto_detail {

template <TileType kLoc, typename Element, std::int64_t kBytes>
class TILEPOD_TILE_TAG TileStorage {
 public:
  using DType = Element;
  using TileDType = Element*;

  static constexpr TileType Loc = kLoc;
  static constexpr std::int64_t kStoredBytes = kBytes;

  TileDType& data() { return data_; }
  TileDType data() const { return data_; }

  /// The tile becomes a view of `other`, from `offset` bytes on.
  template <typename Other>
  void alias(const Other& other, std::int64_t offset) {
    data_ = reinterpret_cast<TileDType>(reinterpret_cast<char*>(other.data()) + offset);
#ifdef __PTO_AUTO__
    room = other.room;
#endif
  }

#ifdef __PTO_AUTO__
  tilepod::front::RoomShare room{static_cast<tilepod::isa::Space>(kLoc), kBytes};

 protected:
  TILEPOD_INLINE TileDType as_operand() const {
    tilepod::front::use_room(room.get());
    return data_;
  }

 private:
  TileDType data_ = static_cast<TileDType>(tilepod::front::address_of_room(room.get()));
#else
  TileStorage() = default;
  TileStorage(const TileStorage&) = default;
  /// Kernels assign a new tile to a bound one to change its valid region. On the chip the new one's address is
  /// undefined, so the compiler leaves the old one.
  TileStorage& operator=(const TileStorage& other) {  // NOLINT(bugprone-unhandled-self-assignment): it owns nothing
    if (other.data_ != nullptr) data_ = other.data_;
    return *this;
  }

 protected:
  TILEPOD_INLINE TileDType as_operand() const { return data_; }

 private:
  TileDType data_ = nullptr;
#endif
};

}  // namespace pto::pto_detail
