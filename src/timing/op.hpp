// What a core does, as the model sees it: amounts and dependences, and no times. So a trace serves for any chip.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "tilepod/isa/units.hpp"

namespace tilepod::timing {

/// The pipes, in the order of isa::Pipe, and the core's DMA engine.
enum Lane : std::uint8_t { kScalar, kVector, kCube, kMte1, kMte2, kMte3, kFix, kDma, kLanes, kAllPipes = kDma };

constexpr Lane lane_of(isa::Pipe pipe) {
  return pipe == isa::Pipe::Fix ? kFix : pipe == isa::Pipe::All ? kAllPipes : static_cast<Lane>(pipe);
}

enum class OpKind : std::uint8_t {
  Begin,     // of a block, at `amount` nanoseconds or later
  End,       // of a block
  Scalar,    // `amount` accesses that stay within the core
  Multiply,  // `amount` multiply-adds of `detail` bytes
  Compute,   // `amount` repeats of the VectorWork `detail`
  Move,      // `amount` bytes between tile buffers
  Load,
  Store,
  SetFlag,   // from `lane` to `detail`, with the id `amount`
  WaitFlag,  // the same
  Barrier,
  CleanCache,
  Read,        // of a word in global memory, after `post`
  FailedPoll,  // a read whose value was of no use
  Write,       // of a word, past the cache; it makes `post`
  Send,        // makes `post` once `lane` is done
  Receive,     // holds `lane` until `post`
  DmaSource,   // of the DmaCopy that follows
  DmaCopy,     // on `detail` queues
  DmaWait,     // for the core's copy number `amount`
  Clock,
};

enum VectorWork : std::uint8_t { kOneOperand, kTwoOperands, kAddition, kExponential, kDivision };

enum OpTrait : std::uint8_t {
  kToL1 = 1,
  kToL0A = 1,
  kIsAtomic = 1,
  kIsWait = 1,  // a Read that TWAIT repeats
  kBypassesL2 = 2,
  kIsCached = 2,     // a Read from a line that the core holds, and must fetch again if it came too early
  kIsPlainLoad = 4,  // a Read through a pointer
  kReusesTile = 4,   // a Load into the tile that the last Store emptied
  kRowByRow = 8,     // a Load that stands for one instruction for each row
};

/// A flag with this id is the cube's unit flag.
inline constexpr int kUnitFlagId = 8;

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

  bool has(OpTrait trait) const { return (traits & trait) != 0; }
  bool is_transfer() const {
    return kind == OpKind::Load || kind == OpKind::Store || kind == OpKind::DmaSource || kind == OpKind::DmaCopy;
  }
  bool reads() const { return kind == OpKind::Load || kind == OpKind::DmaSource; }
  bool makes_post() const { return kind == OpKind::Write || kind == OpKind::Send; }
  std::uint64_t bytes() const { return std::uint64_t{row_bytes} * rows; }
  std::uint64_t end() const { return amount + std::uint64_t{rows - 1} * pitch + row_bytes; }
};

/// What the ops of all cores refer to. Entry 0 of each list stands for none.
struct Catalogue {
  static constexpr int kEveryDevice = -1;

  std::vector<int> buffer_devices{kEveryDevice};
  /// A post is a write to a word, or a message. Whoever comes after one also comes after those before it, to the same
  /// word or with the same key.
  std::vector<std::uint32_t> earlier_posts{0};

  std::uint32_t add_buffer(int device) {
    buffer_devices.push_back(device);
    return buffer_devices.size() - 1;
  }
  std::uint32_t add_post(std::uint32_t earlier) {
    earlier_posts.push_back(earlier);
    return earlier_posts.size() - 1;
  }
  bool is_remote(const Op& op, int device) const {
    return buffer_devices[op.buffer] != device && buffer_devices[op.buffer] != kEveryDevice;
  }
};

}  // namespace tilepod::timing
