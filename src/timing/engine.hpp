// Gives times to the ops of many cores. A core's pipes follow from recurrences; only what cores share is taken in the
// order of time, in nanoseconds.
#pragma once

#include <limits>
#include <queue>
#include <utility>

#include "timing/memory_system.hpp"

namespace tilepod::timing {

inline constexpr double kNever = std::numeric_limits<double>::infinity();

/// A time, and the journal's entry for the work that led to it.
struct Moment {
  double at = 0;
  std::uint64_t cause = 0;

  void raise_to(const Moment& other) {
    if (other.at > at) *this = other;
  }
};

/// The ops of one core in one launch, and what came of them.
struct Track {
  int device = 0;
  std::uint64_t order = 0;  // settles ties, the same in every run
  std::vector<Op> ops;

  std::array<double, kLanes> busy{};
  std::array<double, kLanes> least_busy{};  // had it shared nothing
  double waited = 0;                        // for other cores
  double active = 0;                        // between its blocks' starts and ends
  std::vector<double> clock_reads;
};

/// Is told of all work, for the timeline and the critical path.
class Journal {
 public:
  virtual ~Journal() = default;
  /// Returns the cause for what follows from the work.
  virtual std::uint64_t note_work(Track& track, const Op& op, Lane lane, const Moment& start, double end) = 0;
  virtual void note_transfer(Track& track, const Op& op, const MemorySystem::Transfer& transfer) = 0;
  virtual void note_write(Track& track, const Op& op, double at, double falsely_shared) = 0;
  /// The core needs a post at `needed`, and has it at `posted`, which may be earlier.
  virtual void note_wait(Track& track, const Op& op, double needed, double posted) = 0;
};

class Engine {
 public:
  class Core {
   public:
    Track& track() const { return *track_; }
    const Moment& clock() const { return scalar_; }
    bool is_drained() const { return next_ == track_->ops.size(); }
    void forget_ops() {
      track_->ops.clear();
      next_ = 0;
    }

   private:
    friend class Engine;
    static constexpr int kMostQueued = 64;

    struct Pipe {
      Moment free;  // for its next work to start
      Moment done;
      double last_duration = 0;
      std::array<double, kMostQueued> starts{};
      int next_start = 0;
    };

    Track* track_ = nullptr;
    MemorySystem::Device* device_ = nullptr;
    std::size_t next_ = 0;
    bool is_listed_ = false;  // as due, or as waiting for a post
    Moment scalar_;
    double block_start_ = 0;
    double last_read_start_ = 0;
    double last_read_end_ = -1;
    int reads_in_sweep_ = 0;
    int idle_clock_reads_ = 0;
    std::array<Pipe, kLanes> pipes_;
    std::array<Moment, kAllPipes * kAllPipes*(kUnitFlagId + 1)> flags_;
    std::vector<Moment> copies_done_;
    MemorySystem::Sharing last_load_;
  };

  Engine(const chip::Chip& chip, const Catalogue& catalogue, Journal* journal = nullptr);

  /// The track must outlive the core.
  std::unique_ptr<Core> make_core(Track& track);
  /// Call when its track has grown.
  void wake(Core& core);
  /// For a post that no track will make.
  void grant_post(std::uint32_t post);

  double now() const { return now_; }
  double next_time() const { return due_.empty() ? kNever : due_.top().at; }
  /// Advances the earliest core as far as it may go before `limit`, and returns it.
  Core& advance(double limit = kNever);
  MemorySystem& memory() { return memory_; }

 private:
  struct Due {
    double at;
    std::uint64_t order;
    Core* core;

    bool operator<(const Due& other) const { return std::tie(at, order) > std::tie(other.at, other.order); }
  };
  struct Post {
    enum State : std::uint8_t { kPending, kMade, kMadeWithAllEarlier };
    Moment visible;
    State state = kPending;
  };

  Post& post(std::uint32_t number);
  std::uint32_t first_pending(std::uint32_t number);
  void make_post(std::uint32_t number, const Moment& visible);

  void list(Core& core, double at);
  double shared_start(const Core& core, const Op& op);
  void execute(Core& core, const Op& op);
  Moment issue(Core& core, Lane lane);
  Moment note(Core& core, const Op& op, Lane lane, const Moment& start, double duration);
  double cycles_of(const Op& op) const;
  void work(Core& core, const Op& op);
  void transfer(Core& core, const Op& op);
  void copy(Core& core, const Op& op);
  void flag(Core& core, const Op& op);
  void await(Core& core, const Op& op, Moment& held);
  void access_word(Core& core, const Op& op);
  void read_clock(Core& core);
  static void drain(Core& core);

  const chip::Speeds& speeds_;
  double cycle_;
  double issue_time_;
  const Catalogue& catalogue_;
  Journal* journal_;
  MemorySystem memory_;
  double now_ = 0;
  std::priority_queue<Due> due_;
  std::vector<Post> posts_;
  std::unordered_multimap<std::uint32_t, Core*> waiters_;
};

/// What a launch takes before its first instruction.
inline double start_time(const chip::Speeds& speeds, bool is_mixed) {
  return speeds.kernel_start + (is_mixed ? speeds.mixed_start : 0);
}

}  // namespace tilepod::timing
