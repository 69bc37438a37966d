// Operations that order the pipes of a core, and the cores of a kernel. Nothing else does.
#pragma once

#include "tilepod/isa/operand.hpp"

namespace tilepod::isa {

/// The kernel's own, or a step inside a larger instruction.
enum class Origin : std::uint8_t { Program, Instruction };

/// Raises the bit once the earlier work of `source` is done. It holds nothing up.
struct SetFlag {
  Pipe source;
  Pipe destination;
  int id;
  Origin origin = Origin::Instruction;
};

/// Holds the later work of `destination` until the bit is up, and lowers it.
struct WaitFlag {
  Pipe source;
  Pipe destination;
  int id;
  Origin origin = Origin::Instruction;
};

/// Holds a pipe's later work until its earlier work is done. Pipe::All holds the scalar unit too.
struct Barrier {
  Pipe pipe;
  Origin origin = Origin::Instruction;
};

/// Signals other cores once the earlier work of `pipe` is done.
struct SetCrossCoreFlag {
  enum class Mode : std::uint8_t { AllOfAKind, VectorPair, CubeAndVectors, OnePartner = 4 };

  Pipe pipe;
  Mode mode;
  std::int64_t id;  // a cube core knows its second partner by id + 16
};

/// Takes one count of a flag. It holds the whole core on the 910, and `pipe` on the 950.
struct WaitCrossCoreFlag {
  Pipe pipe;
  std::int64_t id;
  bool is_from_one_partner = false;
  const char* meaning = nullptr;  // of the flag, for the report of a deadlock
};

/// Drains this core's pipes and waits for the others of the set. It cleans no cache.
struct CoreBarrier {
  CoreSet set;
  std::int32_t* counter = nullptr;  // in global memory; without one the cross-core flags 11 to 14 serve
  std::int32_t cores = 0;           // that take part; 0 for all of the set
  bool is_polled = false;           // the chip polls private words, and leaves those flags alone
  bool drains = true;
};

}  // namespace tilepod::isa
