// The tilepod process's end of an observed job.
#pragma once

#include "events/pacer.hpp"

namespace tilepod::events {

/// Feeds a listener, and grants turns in an order that depends only on the program and the seed, or the pacer.
class Observer : private Listener {
 public:
  /// Marks the job as observed, so make it before any member starts.
  Observer(fabric::Job& job, Listener& listener, std::uint64_t seed, Pacer* pacer = nullptr);

  /// Call whenever the job's launcher bell rings, and now and then.
  void serve();
  const SiteTable& sites() const { return channel_->sites; }

 private:
  void receive(ActorId actor, std::span<const Event> batch) override;
  bool open_round();
  std::size_t order_by_seed(std::span<TurnBoard::Grant> grants);
  std::size_t hold_back(std::span<TurnBoard::Grant> grants);
  std::size_t hold_back_slow_actors(std::span<TurnBoard::Grant> grants);

  fabric::Job& job_;
  Listener& listener_;
  std::uint64_t seed_;
  Pacer* pacer_;
  std::uint64_t served_epoch_ = 0;
  std::uint64_t all_looked_at_ = 0;
  int rounds_held_ = 0;
  fabric::Shared<Channel> channel_{"tilepod-events"};
};

}  // namespace tilepod::events
