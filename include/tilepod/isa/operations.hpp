// All that a front end sees of the machine: it begins an instruction, and issues that instruction's operations.
#pragma once

#include <string>

#include "tilepod/isa/cube.hpp"
#include "tilepod/isa/moves.hpp"
#include "tilepod/isa/registers.hpp"
#include "tilepod/isa/scalar.hpp"
#include "tilepod/isa/synchronisation.hpp"
#include "tilepod/isa/vector.hpp"

/// The user's line, in a function that kernels call.
#define TILEPOD_CALLER __builtin_return_address(0)

namespace tilepod::machine {
class Core;
}

namespace tilepod::isa {

using machine::Core;

/// The calling core. `name` is only a label for people. Other blocks may run first.
Core& begin_instruction(const char* name, const void* site);
/// The same, for a question about the core, which takes no time.
Core& calling_core(const char* name, const void* site);

// Each checks its operands, tells the listeners its footprint, and takes effect.
void issue(Core& core, const Copy& copy);
void issue(Core& core, const TurnPairs& turn);
void issue(Core& core, const Fill& fill);
void issue(Core& core, const LoadFractals& load);
void issue(Core& core, const Unfold& unfold);
void issue(Core& core, const LoadIndices& load);
void issue(Core& core, const Multiply& multiply);
void issue(Core& core, const Fixpipe& fixpipe);
void issue(Core& core, const Elementwise& elementwise);
void issue(Core& core, const Reduce& reduce);
void issue(Core& core, const Compare& compare);
void issue(Core& core, const Select& select);
void issue(Core& core, const MoveCompareBits& move);
void issue(Core& core, const Broadcast& broadcast);
void issue(Core& core, const Gather& gather);
void issue(Core& core, const Compress& compress);
void issue(Core& core, const Sort& sort);
void issue(Core& core, const Merge& merge);
void issue(Core& core, const Transpose& transpose);
void issue(Core& core, const SetRegister& set);
std::uint64_t issue(Core& core, const GetRegister& get);
void issue(Core& core, const SetFlag& set);
void issue(Core& core, const WaitFlag& wait);
void issue(Core& core, const Barrier& barrier);
void issue(Core& core, const SetCrossCoreFlag& set);
void issue(Core& core, const WaitCrossCoreFlag& wait);
void issue(Core& core, const CoreBarrier& barrier);
void issue(Core& core, const CleanCache& clean);
void issue(Core& core, const Fence& fence);
std::uint64_t issue(Core& core, const LoadWord& load);
void issue(Core& core, const StoreWord& store);
std::uint64_t issue(Core& core, const AddToWord& add);
void issue(Core& core, const Notify& notify);
bool issue(Core& core, const TestSignals& test);
void issue(Core& core, const PostDma& post);
bool issue(Core& core, const AwaitDma& await);
void issue(Core& core, const SetCachePolicy& policy);

/// A set and its wait: later work of `destination` comes after earlier work of `source`.
inline void order(Core& core, Pipe source, Pipe destination, int id) {
  issue(core, SetFlag{source, destination, id});
  issue(core, WaitFlag{source, destination, id});
}

struct Place {
  std::int64_t block;
  std::int64_t blocks;
  std::int64_t sub_block;
  std::int64_t sub_blocks;
  std::int64_t physical_core;
  bool is_cube;
  std::int64_t physical_cube = 0;  // of its block

  /// Among the launch's cores of its kind.
  constexpr std::int64_t index() const { return block * sub_blocks + sub_block; }
  constexpr std::int64_t cores() const { return blocks * sub_blocks; }
};

const Place& place_of(const Core& core);
/// In ticks of the chip's counter.
std::int64_t read_counter(Core& core);
/// The next automatic id of a pair of pipes.
int draw_flag_id(Core& core, Pipe source, Pipe destination);
/// Where the scalar unit finds a byte of the calling core's UB. Off a core it is `address` itself.
void* pointer_into_ub(Address address);

/// Stops the job.
[[noreturn]] void refuse(Core& core, const std::string& cause);
/// The same, with what the kernel has printed last.
[[noreturn]] void trap(Core& core, const char* cause);
/// Tells of a mistake whose result is the same here as on the chip. The job goes on.
void complain(Core& core, const std::string& cause, const std::string& cure);

}  // namespace tilepod::isa
