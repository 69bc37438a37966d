// The tilepod process's end of an observed job.
#pragma once

#include "events/pacer.hpp"

namespace tilepod::events {

/// Feeds a listener. With a pacer it also opens the rounds of turns.
class Observer : private Listener {
 public:
  /// Marks the job as observed, so make it before any member starts.
  Observer(fabric::Job& job, Listener& listener, std::uint64_t seed, Pacer* pacer = nullptr);

  /// Call whenever the job's launcher bell rings, and now and then.
  void serve();
  /// Call once no member is left.
  void finish();
  const SiteTable& sites() const { return channel_->sites; }

 private:
  void receive(ActorId actor, std::span<const Event> batch) override;

  fabric::Job& job_;
  Listener& listener_;
  Pacer* pacer_;
  std::uint64_t served_epoch_ = 0;
  std::uint64_t all_looked_at_ = 0;
  fabric::Shared<Channel> channel_{"tilepod-events"};
};

}  // namespace tilepod::events
