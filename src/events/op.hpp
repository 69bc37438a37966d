// What a core does, as the timing model sees it: amounts and dependences, and no times. So it serves for any speeds.
#pragma once

#include <cstdint>

#include "tilepod/isa/units.hpp"

namespace tilepod::events {

/// The pipes, in the order of isa::Pipe, and the core's DMA engine.
enum Lane : std::uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFix, kDma, kLanes, kAllPipes = kDma };

constexpr Lane lane_of(isa::Pipe pipe) {
  return pipe == isa::Pipe::Fix ? kFix : pipe == isa::Pipe::All ? kAllPipes : static_cast<Lane>(pipe);
}

enum class OpKind : std::uint8_t {
  Nothing,   // only carries the scalar work that comes before it
  Scalar,    // the same, but the work is charged to a source line
  End,       // of a block
  Multiply,  // `amount` multiply-adds of `detail` bytes
  Compute,   // `amount` repeats or elements of the Cost `detail`
  Move,      // `amount` bytes between tile buffers
  SetFlag,   // from `lane` to `detail`, with the id `amount`
  WaitFlag,  // the same
  Barrier,
  CleanCache,
  Clock,
  // From here on, ops have a place: their amount, buffer and post differ each time, and are kept apart from the form.
  Skipped,  // by a replay
  Begin,    // of a block, at `amount` nanoseconds or later
  Load,
  Store,
  Read,        // of a word in global memory, after `post`
  FailedPoll,  // a read whose value was of no use
  Write,       // of a word, past the cache; it makes `post`
  Send,        // makes `post` once `lane` is done
  Receive,     // holds `lane` until `post`
  DmaSource,   // of the DmaCopy that follows
  DmaCopy,     // on `detail` queues
  DmaWait,     // for the core's copy number `amount`
};

/// What a step's time goes by, beyond its pipe and its bytes. The last two count elements, and the others repeats.
enum class Cost : std::uint8_t { Plain, Addition, Exponential, Division, Reduction, Sorting, Gathering };

/// Traits that never apply to the same kind of op share a bit.
enum OpTrait : std::uint8_t {
  kToL1 = 1,
  kToL0A = 1,
  kIsAtomic = 1,
  kIsWait = 1,  // a Read that TWAIT repeats
  kBypassesL2 = 2,
  kIsCached = 2,       // a Read from a line that the core holds, and must fetch again if it came too early
  kIsPlainLoad = 4,    // a Read through a pointer
  kReusesTile = 4,     // a Load into the tile that the last Store emptied
  kRowByRow = 8,       // a Load that stands for one instruction for each row
  kRefillsTile = 16,   // a Load into the tile that the same line loaded last
  kByRdma = 32,        // a DmaSource or a DmaCopy
  kMayHoldFlags = 64,  // a Store of a few integers, or the Send that stands for it
};

/// A flag with this id is the cube's unit flag.
inline constexpr int kUnitFlagId = 8;

/// What UB's banks cost the vector unit in every kRepeats repeats.
struct BankConflicts {
  static constexpr int kRepeats = 256;

  std::uint16_t extra_beats = 0;        // since reads, or writes, meet in a group of banks
  std::uint16_t reads_with_writes = 0;  // the other repeats in which a read and a write meet in a bank

  bool operator==(const BankConflicts&) const = default;
};

struct Op {
  OpKind kind;
  std::uint8_t lane = kScalar;
  std::uint8_t detail = 0;
  std::uint8_t traits = 0;
  std::uint32_t site = 0;
  // For global memory: `rows` of `row_bytes`, `pitch` apart, from the offset `amount` in `buffer`.
  std::uint64_t amount = 0;
  std::uint32_t buffer = 0;
  std::uint32_t row_bytes = 0;
  std::uint32_t rows = 0;
  std::uint32_t pitch = 0;
  std::uint32_t post = 0;
  BankConflicts conflicts{};

  bool operator==(const Op&) const = default;
  bool has(OpTrait trait) const { return (traits & trait) != 0; }
  bool has_place() const { return kind >= OpKind::Skipped; }
  bool is_transfer() const {
    return kind == OpKind::Load || kind == OpKind::Store || kind == OpKind::DmaSource || kind == OpKind::DmaCopy;
  }
  bool is_synchronisation() const { return kind >= OpKind::SetFlag && kind <= OpKind::Barrier; }
  bool reads() const { return kind == OpKind::Load || kind == OpKind::DmaSource; }
  bool makes_post() const { return kind == OpKind::Write || kind == OpKind::Send; }
  Cost cost() const { return static_cast<Cost>(detail); }
  std::uint64_t bytes() const { return std::uint64_t{row_bytes} * rows; }
  std::uint64_t end() const { return amount + std::uint64_t{rows - 1} * pitch + row_bytes; }
};

/// Of the kernel's own C++ code: the stretches without a jump that it has run, and its loads and stores within the
/// core.
struct ScalarWork {
  static constexpr std::uint64_t kMost = UINT16_MAX;

  std::uint16_t branches = 0;
  std::uint16_t accesses = 0;
};

/// Loops repeat a few hundred forms of ops, so an op is told and kept by its form's number.
struct OpEntry {
  std::uint32_t form;
  ScalarWork before;
};

}  // namespace tilepod::events
