// Automatic mode's places for tiles. The vendor's compiler lets tiles share bytes if their uses do not interleave,
// which a running kernel cannot foresee. So each tile has room of its own while it exists, in buffers that are larger
// than the chip's, and what must fit the chip is the tiles that are in use across any one instruction.
#include "tilepod/front/placement.hpp"

#include <list>

#include "front/pto/automatic_flags.hpp"
#include "front/pto/tiles.hpp"

namespace tilepod::front {

class Placement;

struct Room {
  Placement* placement;
  Space space;
  std::int64_t offset;
  std::int64_t bytes;
  int shares = 1;
  std::uint64_t last_use = 0;  // the number of an instruction, from 1
};

class Placement : public machine::LanguageState {
 public:
  explicit Placement(Core& core) : core_(core) {
    if (core.is_observed()) AutomaticFlags::of(core);
  }

  Room& take(Space space, std::int64_t bytes) {
    const std::int64_t unit = space == Space::Ub || space == Space::L1 || space >= Space::ScalesA ? kBlockBytes
                              : space >= Space::Bias                                              ? 128
                                                     : 2 * isa::kFractalBytes;
    Buffer& buffer = buffer_of(space);
    std::int64_t offset = 0;
    auto next = buffer.rooms.begin();
    for (; next != buffer.rooms.end() && offset + bytes > next->offset; ++next)
      offset = round_up(next->offset + next->bytes, unit);
    if (const std::int64_t most = static_cast<std::int64_t>(core_.buffer_bytes(space)) - kReserveBytes;
        offset + bytes > most) {
      core_.fail(
          Fault::OutOfBounds,
          "with this one of {} bytes, the tiles in {} that exist at once need {} bytes, and tilepod places at most {}",
          bytes, name_of(space), offset + bytes, most);
    }
    return *buffer.rooms.insert(next, {this, space, offset, bytes});
  }

  std::byte* address_of(const Room& room) const { return core_.buffer_base(room.space) + room.offset; }

  void give_back(const Room& room) {
    Buffer& buffer = buffer_of(room.space);
    if (room.last_use != 0) buffer.used_bytes -= room.bytes;
    buffer.rooms.remove_if([&](const Room& other) { return &other == &room; });
  }

  void use(Room& room, const void* site) {
    constexpr std::size_t kMostCrowds = 64;
    Buffer& buffer = buffer_of(room.space);
    const auto capacity = static_cast<std::int64_t>(machine::bytes_on_chip(core_.chip(), room.space));
    const std::uint64_t now = core_.instructions_begun() + 1;
    const std::uint64_t before = std::exchange(room.last_use, now);
    if (std::exchange(buffer.last_use, now) != now) buffer.operand_bytes = 0;
    if (before != now && (buffer.operand_bytes += room.bytes) > capacity) {
      return Core::calling("automatic mode", site)
          .violate({Fault::OutOfBounds, crowded(room.space, "that one instruction uses", buffer.operand_bytes),
                    "make the tiles smaller"});
    }
    if (before == 0 && (buffer.used_bytes += room.bytes) > capacity) {
      if (buffer.crowds.size() == kMostCrowds) buffer.crowds.erase(buffer.crowds.begin());
      buffer.crowds.push_back({now});
    }
    for (Crowd& crowd : buffer.crowds) {
      if (before == 0 || before > crowd.instruction || now <= crowd.instruction ||
          (crowd.live_bytes += room.bytes) <= capacity)
        continue;
      // It fits only if the compiler sees that some of them hold nothing of use in between.
      Core::calling("automatic mode", site)
          .warn({Fault::Misuse, crowded(room.space, "whose uses interleave", crowd.live_bytes),
                 "the vendor's compiler may refuse that, so finish with some tiles before the first use of others"});
      return buffer.crowds.clear();
    }
  }

 private:
  /// An instruction after which the tiles that have been used so far do not all fit.
  struct Crowd {
    std::uint64_t instruction;
    std::int64_t live_bytes = 0;  // of those that have been used again since
  };

  struct Buffer {
    std::list<Room> rooms;  // by offset
    std::int64_t used_bytes = 0;
    std::uint64_t last_use = 0;
    std::int64_t operand_bytes = 0;  // of that instruction
    std::vector<Crowd> crowds;
  };

  std::string crowded(Space space, const char* which, std::int64_t bytes) const {
    return fmt::format("the tiles {} take {} bytes, but {} holds {} on the {}", which, bytes, name_of(space),
                       machine::bytes_on_chip(core_.chip(), space), core_.chip().name);
  }

  Buffer& buffer_of(Space space) { return buffers_[static_cast<int>(space)]; }

  Core& core_;
  std::array<Buffer, static_cast<int>(Space::Global)> buffers_;
};

Room* take_room(Space space, std::int64_t bytes) {
  Core& core = Core::calling("a tile's constructor", TILEPOD_CALLER);
  return &core.state_of<Placement>(machine::Language::PtoPlacement).take(space, bytes);
}

void* address_of_room(const Room* room) { return room->placement->address_of(*room); }

void share_room(Room* room) { ++room->shares; }

void leave_room(Room* room) {
  if (--room->shares == 0) room->placement->give_back(*room);
}

void use_room(Room* room) { room->placement->use(*room, TILEPOD_CALLER); }

}  // namespace tilepod::front
