// Which repeats of a vector operation meet in the banks of UB.
#pragma once

#include <span>

#include "events/op.hpp"

namespace tilepod::machine {

/// Where an operand's blocks lie in each repeat, in bytes. The repeats go along a row, and then on to the next.
struct BlockWalk {
  std::int64_t address;
  std::int64_t block_pitch;
  std::int64_t blocks;  // in a repeat
  std::int64_t repeat_pitch;
  std::int64_t repeats_in_row;
  std::int64_t row_pitch;
};

/// The first operand is written, and up to three others are read.
events::BankConflicts bank_conflicts_of(std::span<const BlockWalk> operands, std::int64_t repeats, bool is_a5);

}  // namespace tilepod::machine
