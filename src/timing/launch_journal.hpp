// Keeps what the engine does with each launch: the costs of its lines, its use of shared paths, its critical path, and
// spans for a timeline.
#pragma once

#include <boost/container/deque.hpp>

#include "timing/launch.hpp"

namespace tilepod::timing {

/// Every track that it is told of is a CoreTrack.
class LaunchJournal : public Journal {
 public:
  explicit LaunchJournal(const Catalogue& catalogue) : catalogue_(catalogue) {}

  std::uint64_t note_work(Track& track, const Op& op, Lane lane, const Moment& start, double end) override;
  std::uint64_t note_cause(const Op& op, const Moment& start) override;
  void note_transfer(Track& track, const Op& op, const MemorySystem::Transfer& transfer) override;
  void note_word(Track& track, const Op& op, const MemorySystem::WordAccess& access) override;
  void note_post(Track& track, const Op& op, double at) override;
  void note_wait(Track& track, const Op& op, double needed, double posted) override;
  void note_stall(Track& track, const Op& op, double duration) override;

  std::uint64_t next_cause() const { return next_cause_; }
  void forget_causes_before(std::uint64_t cause);
  void note_start(Launch& launch) { running_[{launch.device, launch.site}] = &launch; }
  void note_end(Launch& launch);

  bool keeps_timelines = false;

 private:
  struct Cause {
    double start;
    std::uint32_t site;
    std::uint32_t steps_back;  // to its own cause; 0 for none
  };

  void note_route(Launch& launch, const Op& op, const Route& route) const;
  void find_critical_path(Launch& launch) const;

  const Catalogue& catalogue_;
  std::map<std::pair<int, std::uint32_t>, Launch*> running_;  // by device and site
  /// Boost's, since std::deque would allocate for every 32 entries.
  boost::container::deque<Cause, void, boost::container::deque_options_t<boost::container::block_size<4096>>> causes_;
  std::uint64_t first_cause_ = 1;
  std::uint64_t next_cause_ = 1;
  std::vector<report::Mark> posts_;
};

}  // namespace tilepod::timing
