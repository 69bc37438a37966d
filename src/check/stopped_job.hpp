// Words the faults that the runtime finds by itself.
#pragma once

#include "check/world.hpp"

namespace tilepod::check {

/// An actor's last call, and the signal that it wanted.
struct Stuck {
  ActionPtr call;
  std::optional<events::Signal> signal;
};

/// `waiters` is the runtime's list of who waits for what.
Wording word_deadlock(const std::string& waiters, const std::vector<Stuck>& stuck, World& world);

}  // namespace tilepod::check
