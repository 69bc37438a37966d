// Writes into a core's buffers that later instructions do not see yet: those of the vector and cube units until a
// barrier, and those of the scalar unit until a flag.
#pragma once

#include <deque>
#include <vector>

#include "events/event.hpp"

namespace tilepod::machine {

class Core;

/// The writes are made at once. An operation that meets one gets the old bytes back for as long as it runs.
class LateWrites {
 public:
  explicit LateWrites(Core& core) : core_(core) {}

  /// Around a queued operation, with its number among those that the core has issued.
  void begin(isa::Pipe pipe, std::uint64_t number, std::uint64_t instruction);
  void end();
  /// Call it before the operation makes the access.
  void note_access(const events::Access& access);
  void note_scalar_store(std::int64_t offset, std::int64_t bytes);

  void note_flag(const events::Flag& flag);
  /// A pipe or the scalar unit has waited, and may have learnt of any write that a flag follows.
  void note_wait(isa::Pipe waiter);
  /// The writes of this pipe have landed, or those of all.
  void land(isa::Pipe pipe);

 private:
  struct Bytes {
    events::Access place;
    std::vector<std::byte> values;
  };
  struct Write {
    Bytes before;
    isa::Pipe pipe;
    std::uint64_t number;
    std::uint64_t instruction;
    /// A flag follows it, so that whoever passes a wait may know that it has landed.
    bool is_flagged = false;
    bool is_undone = false;
  };
  struct Operation {
    isa::Pipe pipe = isa::Pipe::All;
    std::uint64_t number = 0;
    std::uint64_t instruction = 0;
  };

  Bytes saved(const events::Access& place) const;
  void restore(const Bytes& bytes) const;
  bool overlaps_itself(isa::Pipe pipe, const events::Access& access) const;
  bool is_unseen(const Write& write, const events::Access& access) const;
  void keep(Write write);

  Core& core_;
  std::deque<Write> writes_;
  Operation operation_;
  std::vector<events::Access> own_writes_;
  std::vector<Bytes> undone_;
  bool is_overwritten_by_scalar_unit_ = false;
};

}  // namespace tilepod::machine
