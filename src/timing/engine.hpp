// Gives times to the ops of many cores. A core's pipes follow from recurrences; only what cores share is taken in the
// order of time, in nanoseconds.
#pragma once

#include <limits>
#include <optional>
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
    if (other.at > at) take(other);
  }
  /// Copies member by member, for speed: one wide load would stall behind the store that has just changed `at`.
  void take(const Moment& other) { at = other.at, cause = other.cause; }
};

/// The ops of one core in one launch, and what came of them.
struct Track {
  int device = 0;
  std::uint64_t order = 0;  // settles ties, the same in every run
  OpList ops;
  std::vector<L2Cache::Traffic> traffic;  // of each transfer, if a journal has kept it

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
  /// The same for time that is no work of its own.
  virtual std::uint64_t note_cause(const Op& op, const Moment& start) = 0;
  virtual void note_transfer(Track& track, const Op& op, const MemorySystem::Transfer& transfer) = 0;
  virtual void note_word(Track& track, const Op& op, const MemorySystem::WordAccess& access) = 0;
  virtual void note_post(Track& track, const Op& op, double at) = 0;
  /// The core needs a post at `needed`, and has it at `posted`, which may be earlier.
  virtual void note_wait(Track& track, const Op& op, double needed, double posted) = 0;
  /// A flag or a barrier holds a pipe that has nothing else to do, or UB's banks hold the vector unit.
  virtual void note_stall(Track& track, const Op& op, double duration) = 0;
};

/// What the transfers of a replay find in L2.
enum class L2Contents : std::uint8_t { Simulated, AsRecorded, Everything };

class Engine {
 public:
  class Core {
   public:
    Track& track() const { return *track_; }
    const Moment& clock() const { return scalar_; }
    bool is_drained() const { return next_ == source_->ops.entries.size(); }
    void forget_ops() {
      track_->ops.entries.clear();
      track_->ops.places.clear();
      track_->traffic.clear();
      next_ = next_place_ = 0;
    }

   private:
    friend class Engine;
    static constexpr int kMostQueued = 64;

    struct Pipe {
      Moment free;  // for its next work to start
      Moment done;
      double last_duration = 0;
      int next_start = 0;
    };

    Track* track_ = nullptr;
    const Track* source_ = nullptr;  // of its ops
    std::optional<double> start_;    // of a replay
    MemorySystem::Device* device_ = nullptr;
    std::size_t next_ = 0;
    std::size_t next_place_ = 0;
    std::size_t next_transfer_ = 0;
    bool has_reached_op_ = false;  // through the scalar work before it
    bool is_listed_ = false;       // as due, or as waiting for a post
    Moment scalar_;
    double block_start_ = 0;
    Moment issuing_since_;
    double last_read_start_ = 0;
    double last_read_end_ = -kNever;
    int reads_in_sweep_ = 0;
    int idle_clock_reads_ = 0;
    MemorySystem::Sharing last_load_;
    std::array<Pipe, kLanes> pipes_;
    std::array<Moment, kAllPipes * kAllPipes*(kUnitFlagId + 1)> flags_;
    std::array<std::array<double, kMostQueued>, kLanes> starts_{};  // of the work in each pipe's queue
    Op dma_source_{};
    std::vector<Moment> copies_done_;
  };

  Engine(const chip::Chip& chip, const Catalogue& catalogue, Journal* journal = nullptr)
      : Engine(chip, catalogue, catalogue.forms, L2Contents::Simulated) {
    journal_ = journal;
  }
  /// For a replay.
  Engine(const chip::Chip& chip, const Catalogue& catalogue, const Forms& forms, L2Contents l2);

  /// The track must outlive the core.
  std::unique_ptr<Core> make_core(Track& track);
  /// For a replay: the core does the ops of `recorded`, from `start` on.
  std::unique_ptr<Core> make_core(Track& track, const Track& recorded, double start);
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

  /// The times of an op that stays within its core, which depend on its form alone.
  struct Times {
    double duration = 0;
    double stalled = 0;  // of that, by bank conflicts
    double latency = 0;  // after which its result is there, while the pipe goes on
  };

  Post& post(std::uint32_t number);
  std::uint32_t first_pending(std::uint32_t number);
  void make_post(std::uint32_t number, const Moment& visible);

  static void prefetch(const Core& core);
  void list(Core& core, double at);
  double shared_start(const Core& core, const Op& op);
  void do_scalar_work(Core& core, const Op& op, ScalarWork work);
  void note_issuing(Core& core, const Op& op);
  void execute_in_core(Core& core, const Op& op, const Times& times);
  void execute_at_place(Core& core, const Op& op);
  void spend_on_issue(Core& core) const;
  void hold(Core& core, const Op& op, Moment& held, const Moment& until);
  MemorySystem::Transfer pass_through_memory(Core& core, const Op& op, const Requests& requests);
  Moment issue(Core& core, Lane lane);
  Moment note(Core& core, const Op& op, Lane lane, const Moment& start, double duration);
  Times times_of(const Op& op) const;
  void work(Core& core, const Op& op, const Times& times);
  void barrier(Core& core, const Op& op);
  void transfer(Core& core, const Op& op);
  void copy(Core& core, const Op& op);
  void flag(Core& core, const Op& op);
  void await(Core& core, const Op& op, Moment& held);
  void access_word(Core& core, const Op& op);
  void read_clock(Core& core);
  static Moment drained(const Core& core);

  const chip::Speeds& speeds_;
  double cycle_;
  double issue_time_;
  const Catalogue& catalogue_;
  const Forms& forms_;
  std::vector<Times> times_;  // by form
  L2Contents l2_;
  Journal* journal_ = nullptr;
  MemorySystem memory_;
  double now_ = 0;
  std::priority_queue<Due> due_;
  std::vector<Post> posts_;
  std::unordered_multimap<std::uint32_t, Core*> waiters_;
};

inline double cube_rate(const chip::Speeds& speeds, int operand_bytes) {
  return operand_bytes == 1   ? speeds.cube_rate_int8
         : operand_bytes == 2 ? speeds.cube_rate_half
                              : speeds.cube_rate_float;
}

/// What a launch on this many AI Cores takes before its first instruction.
inline double start_time(const chip::Speeds& speeds, std::int64_t ai_cores, bool is_mixed) {
  return speeds.kernel_start + static_cast<double>(ai_cores) * speeds.core_start + (is_mixed ? speeds.mixed_start : 0);
}

}  // namespace tilepod::timing
