// A listener that only counts.
#pragma once

#include <string>

#include "events/channel.hpp"

namespace tilepod::events {

class Counter : public Listener {
 public:
  void receive(ActorId actor, std::span<const Event> batch) override;

  /// One line for each kind of event, and a digest of who had which turn.
  std::string summary() const;

 private:
  std::array<std::uint64_t, std::variant_size_v<Event>> counts_{};
  std::uint64_t turn_digest_ = 0;
};

}  // namespace tilepod::events
