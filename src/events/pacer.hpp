// What a listener adds when the job runs in modelled time.
#pragma once

#include "events/channel.hpp"

namespace tilepod::events {

class Pacer {
 public:
  virtual ~Pacer() = default;
  /// Moves the requests whose time has come to the front, in their order and with their times. Returns their number.
  virtual std::size_t choose(std::span<TurnBoard::Grant> requests) = 0;
  /// The clock of a host or a stream, in nanoseconds, after all that it has reported.
  virtual std::int64_t clock_of(ActorId actor) = 0;
};

}  // namespace tilepod::events
