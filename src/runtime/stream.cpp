#include "runtime/stream.hpp"

#include <fmt/core.h>

#include "runtime/pod.hpp"

namespace tilepod::runtime {

/// Lives only while the stream has tasks.
class Stream::Runner : public Fiber {
 public:
  explicit Runner(std::shared_ptr<Stream> stream)
      : Fiber(stream->device_.pod().scheduler(), stream->id_), stream_(std::move(stream)) {}

  int rank() const override { return stream_->device_.rank(); }
  std::string name() const override { return fmt::format("stream {}", id_.index); }
  events::ActorId stream() const override { return id_; }
  bool is_urgent() const override { return true; }

 private:
  void body() override {
    take_turn();
    while (const Task task = next_task()) {
      const std::uint64_t number = stream_->finished_ + 1;
      emit(events::Task{events::TaskPhase::Started, id_, number});
      task(*this, number);
      if (!has_turn()) take_turn();
      emit(events::Task{events::TaskPhase::Finished, id_, number});
      stream_->finished_ = number;
      scheduler_.note_progress();
      scheduler_.poke();
    }
  }

  Task next_task() {
    const std::lock_guard guard(stream_->mutex_);
    stream_->has_runner_ = !stream_->tasks_.empty();
    if (!stream_->has_runner_) return {};
    Task task = std::move(stream_->tasks_.front());
    stream_->tasks_.pop_front();
    return task;
  }

  std::shared_ptr<Stream> stream_;
};

std::uint64_t Stream::enqueue(Actor& host, Task task) {
  const std::lock_guard guard(mutex_);
  tasks_.push_back(std::move(task));
  host.emit(events::Task{events::TaskPhase::Queued, id_, ++queued_});
  if (!std::exchange(has_runner_, true)) device_.pod().scheduler().spawn(std::make_unique<Runner>(shared_from_this()));
  return queued_;
}

bool Stream::retain() {
  int holders = holders_;
  while (holders > 0 && !holders_.compare_exchange_weak(holders, holders + 1)) continue;
  return holders > 0;
}

void Stream::release(Actor& actor) {
  if (--holders_ == 0) actor.emit(events::ActorEnd{id_});
}

void Stream::note_awaited(Actor& actor, std::uint64_t task) const {
  if (holders_ > 0) actor.emit(events::Task{events::TaskPhase::Awaited, id_, task});
}

}  // namespace tilepod::runtime
