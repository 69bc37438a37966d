// A running job in modelled time: it listens to the job's events, and grants turns as their times come.
#pragma once

#include <functional>

#include "events/pacer.hpp"
#include "timing/hosts.hpp"
#include "timing/launch_journal.hpp"
#include "timing/translator.hpp"

namespace tilepod::timing {

/// Without a chip, the first launch chooses one as the runtime does. Without a system, it is the chip's.
struct Target {
  const chip::Chip* chip = nullptr;
  std::optional<chip::System> system{};
};

class PodModel : public events::Listener, public events::Pacer {
 public:
  using LaunchPtr = std::shared_ptr<Launch>;

  /// `on_end` is told of each launch that ends.
  PodModel(const Target& target, std::function<void(const LaunchPtr&)> on_end);

  void receive(events::ActorId actor, std::span<const events::Event> batch) override;
  std::size_t choose(std::span<events::TurnBoard::Grant> requests) override;
  std::int64_t clock_of(events::ActorId actor) override { return static_cast<std::int64_t>(hosts_.clock_of(actor)); }

  const chip::Chip& chip() const { return chip_ != nullptr ? *chip_ : chip::chip_named(chip::kChipNames.front()); }
  const Names& names() const { return names_; }
  const Hosts& hosts() const { return hosts_; }
  void keep_timelines() { journal_.keeps_timelines = true; }

 private:
  struct RunningCore {
    Translator translator;
    std::unique_ptr<Engine::Core> timed;
  };
  struct RunningLaunch {
    LaunchPtr launch;
    LaunchStack stack;
    std::map<events::ActorId, RunningCore> cores;
  };

  void receive_from_core(events::ActorId actor, std::span<const events::Event> batch);
  void receive_from_host(events::ActorId actor, const events::Event& event);
  RunningCore& begin_block(events::ActorId actor, const events::Block& block);
  void begin_launch(events::ActorId stream, const events::Launch& facts);
  void end_launch(events::ActorId stream);
  void note_drained(Engine::Core& core);

  const chip::Chip* chip_;
  const chip::Speeds* speeds_ = &chip().speeds;
  std::function<void(const LaunchPtr&)> on_end_;
  Names names_;
  Hosts hosts_{names_};
  LaunchJournal journal_{names_.catalogue()};
  std::optional<Engine> engine_;
  double now_ = 0;
  std::uint32_t program_ = 0;
  std::map<events::ActorId, std::string> texts_;
  std::map<events::ActorId, std::vector<std::uint64_t>> launch_sites_;
  std::vector<std::uint32_t> freed_buffers_;               // since the last round
  std::map<events::ActorId, RunningLaunch> launches_;      // by stream
  std::vector<RunningLaunch> abandoned_;                   // by a program that ended while they ran
  std::unordered_map<std::uint64_t, RunningCore*> cores_;  // by their tracks' `order`
  std::unordered_map<std::uint64_t, double> cores_free_;
  std::map<int, int> launches_on_device_;
  std::map<std::string, std::vector<std::uint64_t>> identities_;      // of the kernels that share a name
  std::map<std::pair<std::string, int>, std::uint32_t> first_sites_;  // by kernel and device
};

}  // namespace tilepod::timing
