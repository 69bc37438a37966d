// An actor with its own stack, which worker threads run.
#pragma once

#include <boost/context/fiber.hpp>

#include "runtime/actor.hpp"

namespace tilepod::runtime {

/// What share/tilepod/gdb/tilepod.py reads, so that it needs no debug information of the runtime.
struct BlockForDebugger {
  std::int64_t rank;
  std::int64_t block;
  std::int64_t core;  // 0 for the cube, and 1 more than a vector core's sub-block
  std::byte* const* buffers;
  const void* deferred_loads;
};

/// Null outside blocks.
extern "C" [[gnu::visibility("default")]] thread_local constinit const BlockForDebugger* tilepod_running_block;

class Fiber : public Actor {
 public:
  static constexpr std::size_t kStackBytes = 1 << 20;

  using Actor::Actor;

  enum class State : std::uint8_t { Runnable, Parked, Finished };

  /// Runs on the calling thread until the fiber parks, yields or finishes.
  State run();
  /// The fiber that this thread is running, if any. A fiber may move to another thread whenever it waits.
  static Fiber* current() { return current_; }

  bool overflows_stack(const void* address) const;
  /// The stream whose work this is.
  virtual events::ActorId stream() const = 0;
  /// Streams go ahead of blocks: their work is short, and hosts wait for it.
  virtual bool is_urgent() const { return false; }
  /// Completes a sentence about a fiber that is not parked. Empty if it is not worth listing.
  virtual std::string describe_running() const { return {}; }
  virtual const void* last_site() const { return nullptr; }
  /// False while it only repeats a poll.
  virtual bool makes_progress() const { return true; }
  /// Finishes what it has put off, since others may be waiting for that.
  virtual void before_waiting() {}

 protected:
  virtual void body() = 0;
  virtual void on_resume() {}
  /// Lets the other runnable fibers go first.
  virtual void yield();
  void suspend() override;

 private:
  void resume() override;
  void leave(State state);

  /// This model is the fastest, but puts all the library's thread-local variables in a space that dlopen has little of.
  static inline thread_local Fiber* current_ __attribute__((tls_model("initial-exec"))) = nullptr;

  boost::context::fiber own_context_;
  boost::context::fiber worker_context_;
  std::byte* stack_ = nullptr;
  // For AddressSanitizer, which must be told of each change of stack.
  const void* worker_stack_ = nullptr;
  std::size_t worker_stack_bytes_ = 0;
  State state_ = State::Runnable;
};

}  // namespace tilepod::runtime
