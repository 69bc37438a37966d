// The runtime's side of automatic mode. `tilepod cc` knows such a file by this header.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

/// Room in a buffer, which copies and views of a tile share.
struct Room;

Room* take_room(Space space, std::int64_t bytes);
void* address_of_room(const Room* room);
void share_room(Room* room);
void leave_room(Room* room);
/// An instruction has the tile as an operand.
void use_room(Room* room);

class RoomShare {
 public:
  [[gnu::always_inline]] RoomShare(Space space, std::int64_t bytes) : room_(take_room(space, bytes)) {}
  RoomShare(const RoomShare& other) : room_(other.room_) { share_room(room_); }
  RoomShare& operator=(const RoomShare& other) {
    if (this == &other) return *this;
    share_room(other.room_);
    leave_room(room_);
    room_ = other.room_;
    return *this;
  }
  ~RoomShare() { leave_room(room_); }

  Room* get() const { return room_; }

 private:
  Room* room_;
};

}  // namespace tilepod::front
#pragma GCC visibility pop
