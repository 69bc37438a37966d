// Flags and barriers between the cores of one kernel.
#pragma once

#include "machine/core.hpp"

namespace tilepod::machine {

/// Stands for the chip's register, to which a store sends a flag. Only its address matters.
inline std::uint64_t flag_register = 0;
void store_to_flag_register(Core& core, std::uint64_t message);

CrossCoreFlags::Place place_in_launch(const Core& core);
/// "block 3 (vector 1)".
std::string name_of_place(const runtime::Launch& launch, CrossCoreFlags::Place place);
/// The core of the chip that a place stands for, from launch to launch.
std::int64_t seat_of(const runtime::Launch& launch, const chip::Chip& chip, CrossCoreFlags::Place place);

void inherit_flags(Core& core, const runtime::LeftFlags& left);
/// Keeps the counts that nobody has taken for the next kernel.
void leave_flags(Grid& grid, runtime::Device& device, runtime::Actor& runner);

}  // namespace tilepod::machine
