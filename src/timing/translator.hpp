// Turns the events of one core in one launch into ops.
#pragma once

#include <optional>
#include <unordered_set>

#include "timing/launch.hpp"
#include "timing/names.hpp"

namespace tilepod::timing {

class Translator {
 public:
  Translator(Names& names, CoreTrack& track, LaunchStack stack)
      : names_(names), track_(track), stack_(std::move(stack)) {}

  void take(const events::Event& event);
  void begin_block(double start);
  void end_block();
  /// Call before the core's turn. Until then, its last step may lack operands.
  void finish_step();

 private:
  struct PendingStep {
    events::Step step;
    std::optional<events::Access> global{};
    events::Access read{};
    events::Access written{};
    std::int64_t widest = 0;
    int operands = 0;
    bool is_transfer = false;
  };

  Op& add(OpKind kind, std::uint8_t lane = kScalar, std::uint64_t amount = 0);
  Op& add_transfer(OpKind kind, std::uint8_t lane, const events::Access& access);
  Op& add_word(OpKind kind, std::uint32_t buffer, std::int64_t offset);
  void add_tile_transfer(const PendingStep& pending, Lane lane);

  void on(const events::Call& call);
  void on(const events::Step& step);
  void on(const events::Access& access);
  void on(const events::ScalarAccess& access);
  void on(const events::LoadedWord& word);
  void on(const events::Flag& flag);
  void on(const events::Barrier& barrier);
  void on(const events::CacheClean& clean);
  void on(const events::Signal& signal);
  void on(const events::Dma& dma);
  void on(const events::Message& message);
  void on(const events::ClockRead& read);
  void on(const events::CachePolicy& policy) { bypasses_l2_ = policy.bypasses_l2; }
  /// The other events take no time of a core's.
  template <typename Other>
  void on(const Other& /*event*/) {}

  Names& names_;
  CoreTrack& track_;
  LaunchStack stack_;
  std::uint32_t site_ = 0;
  std::optional<PendingStep> step_;
  std::uint64_t local_accesses_ = 0;
  std::unordered_set<std::uint64_t> cached_lines_;
  std::optional<events::ScalarAccess> last_store_;
  std::int64_t emptied_tile_ = -1;
  bool bypasses_l2_ = false;

  std::optional<events::Dma> posted_;
  events::Access dma_source_{};
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> copies_;  // numbers, by queue and handle
  std::uint64_t copies_posted_ = 0;
};

}  // namespace tilepod::timing
