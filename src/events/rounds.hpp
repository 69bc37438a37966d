// Which actors get a turn next, and in what order.
#pragma once

#include "events/pacer.hpp"

namespace tilepod::events {

/// Opens a round for the requests of a job that was quiet in `epoch`. Their order depends only on the program and the
/// seed, or on the pacer. Returns false if nobody has asked for a turn, and the job is still quiet.
bool open_round(TurnBoard& turns, const fabric::Job& job, std::uint64_t epoch, Pacer* pacer = nullptr);

}  // namespace tilepod::events
