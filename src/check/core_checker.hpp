// Follows one core through its part of one block.
#pragma once

#include "check/overruns.hpp"
#include "check/pipe_flags.hpp"
#include "check/signals.hpp"
#include "check/world.hpp"

namespace tilepod::check {

class CoreChecker {
 public:
  CoreChecker(World& world, int device, std::shared_ptr<const Identity> who, const events::Launch& launch,
              const events::Block& block, const Past& start);
  CoreChecker(const CoreChecker&) = delete;
  CoreChecker& operator=(const CoreChecker&) = delete;

  void handle(const events::Event& event);
  void settle() { garbage_.settle(), cache_.settle(); }
  /// Follows an `Awaited` signal, once the job has come to rest and all stores up to then are known.
  void begin_wait(std::uint64_t order_at_last_turn);
  /// Returns what the end of the block tells its stream.
  Release finish();

  Timeline& timeline() { return core_; }
  /// Its latest call, or the load that it polls with.
  ActionPtr whereabouts() const { return core_.act_at(repeated_load_.value_or(place_), kScalar); }
  /// Whether the latest step computed on bytes that nobody wrote.
  bool has_garbage_in_step() const { return garbage_.is_in_step(); }
  /// The signal that it waits for or polls in vain, if any.
  const std::optional<events::Signal>& unmet_signal() const { return unmet_signal_; }

 private:
  struct DmaQueue {
    Timeline engine;
    std::map<std::uint64_t, ActionPtr> posts;  // by handle, until they are waited for
  };

  void on(const events::Call& call);
  void on(const events::Step& step);
  void on(const events::Access& access);
  void on(const events::ScalarAccess& access);
  void on(const events::Matrix& matrix);
  void on(const events::LoadedWord& word);
  void on(const events::Flag& flag) { flags_.flag(flag); }
  void on(const events::Barrier& barrier) { flags_.barrier(barrier); }
  void on(const events::CacheClean& clean);
  void on(const events::Fence& fence);
  void on(const events::Signal& signal);
  void on(const events::Dma& dma);
  void on(const events::Message& message);
  template <typename Other>
  void on(const Other& /*not_for_cores*/) {}

  Space shared_space() const { return own_core_ == isa::kCubeCore ? Space::L1 : Space::Ub; }
  void access_own_buffer(Space space, const Touch& touch);
  DmaQueue& dma_queue(std::uint64_t name);

  World& world_;
  int device_;
  bool is_plain_call_;
  bool keeps_cache_at_end_;
  std::uint64_t block_key_;
  int own_core_;  // as an isa::Operand names it
  int cores_in_block_;
  SharedBuffers* shared_;  // null unless the block's cores reach each other's
  Timeline core_;
  PipeFlags flags_;
  TileBuffers tiles_;
  Overruns overruns_;
  GarbageTracker garbage_{world_.findings};
  ScalarCache cache_;
  Signals signals_{{core_, world_.conflicts, garbage_, world_.findings}};
  std::map<std::uint64_t, DmaQueue> dma_queues_;
  events::Call place_{"", nullptr};     // the latest call or load, where a deadlock's report shows the core
  events::Call place_before_ = place_;  // restored after a dcci or a fence, so that a poll is shown at its load
  ActionPtr step_;
  events::Matrix source_{};  // of the result that comes next
  events::Call last_step_call_ = place_;
  PollingLoad polling_load_{};                 // the latest
  std::optional<events::Call> repeated_load_;  // set while the core does nothing but repeat this load
  ActionPtr ub_access_;                        // the latest plain one, which the next may share
  std::optional<events::Signal> unmet_signal_;
};

}  // namespace tilepod::check
