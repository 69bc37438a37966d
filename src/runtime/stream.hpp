// A queue of tasks that run in order, while the host goes on.
#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "runtime/device.hpp"
#include "runtime/fiber.hpp"

namespace tilepod::runtime {

class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// Runs on the stream's fiber, which it may make wait. It starts with the turn.
  using Task = std::function<void(Actor& runner, std::uint64_t number)>;

  explicit Stream(Device& device) : device_(device), id_(device.next_actor(events::ActorKind::Stream)) {}

  Device& device() const { return device_; }
  events::ActorId id() const { return id_; }

  /// Returns the task's number; the first is 1.
  std::uint64_t enqueue(Actor& host, Task task);
  /// Tells listeners of a task that the host has done itself, in its last turn. `work` is its events.
  void note_task_of_host(Actor& host, std::vector<events::Event> work);
  /// Whether the task ended while blocks were abandoned.
  bool was_cut_short(std::uint64_t task);
  std::uint64_t tasks_queued() const { return queued_; }
  bool has_finished(std::uint64_t task) const { return finished_ >= task; }

  /// Listeners remember a stream for as long as it has holders: its handle, and each wait that another stream has
  /// queued for it. `retain` adds one, and fails once there is none. `release` and `note_awaited` need the turn.
  bool retain();
  void release(Actor& actor);
  void note_awaited(Actor& actor, std::uint64_t task) const;

 private:
  class Runner;

  Device& device_;
  events::ActorId id_;
  std::mutex mutex_;
  std::deque<Task> tasks_;
  std::set<std::uint64_t> cut_short_;
  bool has_runner_ = false;
  std::atomic<int> holders_ = 1;
  std::atomic<std::uint64_t> queued_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
};

}  // namespace tilepod::runtime
