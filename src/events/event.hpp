// What a running pod reports. Each actor's events are in its program order.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>
#include <variant>

#include "events/fault.hpp"
#include "events/op.hpp"
#include "fabric/buffer.hpp"
#include "tilepod/isa/synchronisation.hpp"

namespace tilepod::events {

using isa::Origin;
using isa::Pipe;
using isa::Space;

enum class ActorKind : std::uint8_t { Host, Stream, Cube, Vector };

constexpr bool is_core(ActorKind kind) { return kind == ActorKind::Cube || kind == ActorKind::Vector; }

/// A host thread, a stream or a core. It is the same from run to run.
struct ActorId {
  std::uint16_t rank;  // of its process; for one that no launcher started, a number that may differ between runs
  std::uint8_t device;
  ActorKind kind;
  std::uint32_t index;

  auto operator<=>(const ActorId&) const = default;
};

/// What tells the checker which rules and cures go with a call.
enum class Purpose : std::uint8_t {
  Other,
  Shmem,
  ShmemStaged,           // it passes through a buffer in UB that the kernel has given
  ShmemStagedByDefault,  // or through the one that the library takes
  ShmemBarrier,
};

/// An instruction or a host call begins. The events up to the next Call are its internal steps.
struct Call {
  std::uintptr_t site;  // a return address, which listeners get as a site of the job's SiteTable
  std::array<char, 39> name;
  Purpose purpose = Purpose::Other;

  Call(std::string_view called, const void* from) : site(reinterpret_cast<std::uintptr_t>(from)), name{} {
    called.copy(name.data(), name.size() - 1);
  }

  bool is_of_shmem() const { return purpose != Purpose::Other; }
};

/// How what a step reads gets into what it writes.
enum class Flow : std::uint8_t {
  Mixing,       // every operand has a part in each result
  Elementwise,  // and only by its element at the same place
  Rearranging,  // each result comes from one of the reads
};

/// Work is queued on a pipe. The Accesses that follow are its operands.
struct Step {
  Pipe pipe;
  std::uint64_t amount;  // bytes moved, elements computed, or multiply-adds in whole fractals
  Cost cost = Cost::Plain;
  Flow flow = Flow::Mixing;
  std::uint8_t operand_bytes = 0;  // of a multiply-add
  std::uint32_t repeats = 0;       // of the vector unit, if more than the operands' bytes show
};

enum class Use : std::uint8_t { Read, Write, AtomicAdd };

enum class Role : std::uint8_t {
  Operand,
  Padding,    // a constant beside the step's result
  MayPoll,    // the source of a load whose words the scalar unit may read at once
  Overrun,    // no access, but a note ahead of the writes: these bytes lie past the end of a scratch tile
  Borrowed,   // the same, for bytes that a library uses unasked
  Download,   // the source of a copy to the host's memory
  ByPointer,  // a host's own load or store
  Copied,     // the source of a copy within device memory; its write follows
};

/// `runs` stretches of `run_bytes`, `pitch` apart, in a tile buffer or in an allocation of global memory.
struct Access {
  Use use;
  Space space;
  /// The allocation's id, or 0 if tilepod did not make it. For a core's buffer, 1 more than isa::Operand::core.
  std::uint32_t buffer;
  std::int64_t offset;
  std::int64_t run_bytes;
  std::int64_t runs;
  std::int64_t pitch;
  /// A hash of the values that a checked job writes to global memory. For an atomic add it is a packed Addends.
  std::uint64_t digest = 0;
  Role role = Role::Operand;
  /// Whether such a write repeats one word from end to end, as one does that clears flags. An optional would not fit.
  bool is_fill = false;
  std::int32_t fill_word = 0;

  std::optional<std::int32_t> fill() const { return is_fill ? std::optional(fill_word) : std::nullopt; }
};

inline std::optional<std::int32_t> fill_of(const std::byte* data, std::size_t bytes) {
  std::int32_t word = 0;
  if (bytes < sizeof word || std::memcmp(data, data + sizeof word, bytes - sizeof word) != 0) return std::nullopt;
  std::memcpy(&word, data, sizeof word);
  return word;
}

inline Op transfer_of(OpKind kind, Lane lane, const Access& access) {
  const auto narrowed = [](std::int64_t value) {
    return static_cast<std::uint32_t>(std::min<std::int64_t>(std::abs(value), UINT32_MAX));
  };
  return {
      .kind = kind,
      .lane = lane,
      .amount = static_cast<std::uint64_t>(access.offset + std::min<std::int64_t>(access.pitch, 0) * (access.runs - 1)),
      .buffer = access.buffer,
      .row_bytes = narrowed(access.run_bytes),
      .rows = narrowed(access.runs),
      .pitch = narrowed(access.pitch)};
}

/// In modelled time: a step, a flag or a barrier that the core calls by this number from now on. Its buffer is the
/// allocation's id.
struct OpForm {
  Op op;
  std::uintptr_t site;
  std::uint32_t number;  // from 1 on
};

/// In modelled time: what the core does next. Each word is an OpEntry, up to the first that is 0. An op with a place
/// has its amount in the word after it.
struct PackedOps {
  std::array<std::uint64_t, 7> words;
};

/// In modelled time: how many bytes of UB, L1, L0A, L0B and L0C a block's core has used.
struct BufferUse {
  std::array<std::uint32_t, 5> bytes;
};

/// The binary places that some floating addends take up. A sum that needs more than its type has is rounded.
struct Addends {
  std::int16_t lowest_place;
  std::int16_t highest_place;
  std::int32_t places_in_type;  // 0 for integers and zeros
};

/// What an element of a source has a part in.
enum class Reach : std::uint8_t { SamePlace, Row, Column, Everything };

/// An operand, element by element. These come in pairs, of a source and then its result.
struct Matrix {
  struct Axis {
    std::int32_t count;
    std::int32_t stride;
    std::int32_t fractal_stride;
    std::uint16_t fractal;  // 0 if it has none
    std::uint16_t first;

    std::int64_t offset(std::int64_t index) const {
      if (fractal == 0) return index * stride;
      return (first + index) / fractal * fractal_stride + (first + index) % fractal * stride;
    }
  };

  std::int64_t offset;
  Axis rows;
  Axis cols;
  std::uint32_t buffer;
  Space space;
  std::uint8_t element_bytes;
  Reach reach = Reach::SamePlace;
  std::uint8_t group = 0;  // of a source's columns that make one of the result's; 0 for the result
};

enum class ScalarPath : std::uint8_t { Plain, Volatile, Uncached };

/// A load or store of the scalar unit.
struct ScalarAccess {
  Use use;
  Space space;
  ScalarPath path;
  std::uint32_t buffer;
  std::int64_t offset;
  std::int64_t bytes;
  std::uintptr_t site;
  std::uint64_t digest = 0;  // of the value that is stored to global memory
};

/// The scalar unit reads a word that the core's latest step has loaded, and so sees what global memory holds there.
struct LoadedWord {
  std::uint32_t buffer;
  std::int64_t offset;
  std::int64_t bytes;
  bool is_repeat;  // the step before was the same load
};

/// The scalar unit reads a register that the vector unit writes.
struct ResultRead {};

struct Flag {
  bool is_set;  // else a wait
  Pipe source;
  Pipe destination;
  std::uint8_t id;
  Origin origin;
};

struct Barrier {
  Pipe pipe;
  Origin origin;
};

struct CacheClean {
  bool is_whole_cache;
  std::uint32_t buffer;
  std::int64_t offset;
  Origin origin = Origin::Instruction;
};

struct Fence {
  bool orders_global = true;
  bool orders_ub = false;
  Origin origin = Origin::Instruction;
};

enum class SignalOp : std::uint8_t { Set, Add, Awaited, Satisfied, Unsatisfied };

/// One word of a signal was written, or compared by a wait or a test. `Awaited` begins a wait. It is read outside a
/// turn, so its value may be from a store whose events are still to come.
struct Signal {
  SignalOp op;
  std::uint32_t buffer;
  std::int64_t offset;
  std::int32_t operand;
  std::int32_t value;  // afterwards
  std::int32_t before = 0;
  isa::Comparison comparison = {};
  bool is_in_wait = false;  // and not a single test

  bool operator==(const Signal&) const = default;
};

enum class DmaPhase : std::uint8_t { Posted, Moved, Awaited };

/// `Posted` and `Moved` are followed by the engine's Accesses; those of `Posted` only in modelled time.
struct Dma {
  DmaPhase phase;
  std::uint64_t queue;
  std::uint64_t handle;
  bool is_rdma = false;
};

enum class TaskPhase : std::uint8_t { Queued, Started, Finished, Awaited };

/// A stream's task. A host queues or awaits it, and the stream starts and finishes it.
struct Task {
  TaskPhase phase;
  ActorId stream;
  std::uint64_t number;
};

/// A core starts or ends one block of a stream's task.
struct Block {
  bool is_start;
  ActorId stream;
  std::uint64_t task;
  std::int32_t index;
  std::int32_t sub_block;
};

/// A host makes or frees an allocation. A stream may free one too, behind its earlier tasks.
struct Allocation {
  bool is_release;
  std::uint32_t buffer;
  std::uint64_t bytes;
  fabric::BufferKind kind;
  int rank;
  int device;
  bool is_heap = false;
  bool is_of_script = false;  // whose interpreter frees it, or leaves it to the exit
};

/// The host's current call has made a buffer in a window, or has freed it.
struct WindowPart {
  std::uint32_t buffer;
  std::int64_t offset;
  std::int64_t bytes;
  bool is_release = false;
};

/// No later event names this host or stream.
struct ActorEnd {
  ActorId actor;
};

/// Actors order each other outside device memory: through MPI, a communicator or cross-core flags. A receive comes
/// after every earlier send with the same key.
struct Message {
  bool is_send;
  std::uint64_t key;
  Pipe pipe = Pipe::S;  // whose earlier work is sent, or whose later work waits
};

/// A piece of the text that belongs to the actor's next Launch or Problem.
struct Text {
  std::uint8_t size;
  std::array<char, 47> bytes;

  std::string_view view() const { return {bytes.data(), size}; }
};

/// One of the host's calls that have led to the stream's next Launch, the innermost first. In a traced job a core tells
/// the same of its next Call or ScalarAccess.
struct LaunchSite {
  std::uintptr_t site;
  bool is_in_script = false;
};

/// A stream is about to start the blocks of the kernel that its Text names.
struct Launch {
  int rank;
  bool is_mixed;
  bool kind_is_stated;
  bool is_plain_call;
  bool is_on_a5;
  bool cleans_cache_by_itself;
  bool lacks_hooks = false;
  bool keeps_cache_at_end = false;
  bool is_ascend_c = false;
  bool places_tiles = false;
  std::uint8_t cores_in_block = 1;
  std::uint64_t identity = 0;  // tells apart kernels of one name, and is the same on all ranks
  bool has_shmem = false;
  std::uint8_t ai_cores = 1;  // that its first blocks take, each a cube core with its two vector cores
};

enum class Severity : std::uint8_t { Warning, Error, Fatal };

/// A fault that the runtime has found in a checked job.
struct Problem {
  Call call;
  Fault kind;
  Severity severity;
  Pipe pipe = Pipe::S;
  std::uint32_t cure_bytes = 0;  // at the end of its text
};

/// A process has started. `program` differs between the programs that one command runs in a row.
struct ProcessStart {
  std::uint32_t program;
};

/// What reports call the process from now on.
struct ProcessRank {
  int rank;
};

/// A test has given up, so the process's blocks end wherever they are; or the last of them has ended.
struct Abandonment {
  bool begins;
};

/// The actor got the turn with this number in the job's order.
struct Turn {
  std::uint64_t number;
};

/// A clock is read, in modelled time. A host or a stream then waits for its answer.
struct ClockRead {
  int slot = -1;                     // where the answer goes; a core has it from its turn
  bool follows_other_hosts = false;  // the process's other host threads have ended, so their time has passed too
};

/// A host has slept, in modelled time.
struct Sleep {
  std::int64_t nanoseconds;
};

/// The host's current call was one of PyTorch's own operators, which ran on the CPU.
struct Operator {
  std::int64_t cast_bytes = 0;  // if it changed a tensor's format
  std::uint64_t cast_digest = 0;
};

/// A host waits for the text of the errors that the checker has found since the last such request.
struct FindingsRequest {
  int slot;
};

using Event = std::variant<Fence, Call, Step, Access, ScalarAccess, Flag, Barrier, CacheClean, Signal, Dma, Task, Block,
                           Allocation, Message, Text, Launch, Problem, ProcessStart, Abandonment, Turn, ClockRead,
                           Sleep, OpForm, PackedOps, BufferUse, WindowPart, ActorEnd, LaunchSite, LoadedWord, Operator,
                           FindingsRequest, ProcessRank, Matrix, ResultRead>;
static_assert(std::is_trivially_copyable_v<Event>, "events cross processes as bytes");
static_assert(sizeof(Event) <= 64, "an event takes one cache line");

}  // namespace tilepod::events
