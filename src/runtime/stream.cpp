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
      if (scheduler_.abandons_blocks()) {
        const std::lock_guard guard(stream_->mutex_);
        stream_->cut_short_.insert(number);
      }
      if (is_checked()) stream_->device_.pod().page_guards().end_task();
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
  if (host.is_checked()) device_.pod().page_guards().begin_task();
  const std::lock_guard guard(mutex_);
  tasks_.push_back(std::move(task));
  host.emit(events::Task{events::TaskPhase::Queued, id_, ++queued_});
  if (!std::exchange(has_runner_, true)) device_.pod().scheduler().spawn(std::make_unique<Runner>(shared_from_this()));
  return queued_;
}

void Stream::note_task_of_host(Actor& host, std::vector<events::Event> work) {
  std::unique_lock lock(mutex_);
  if (has_runner_) {
    lock.unlock();
    enqueue(host, [work = std::move(work)](Actor& runner, std::uint64_t) {
      for (const events::Event& event : work) runner.emit(event);
    });
    return;
  }
  // At once, since whoever has the next turn may already see what was written.
  finished_ = ++queued_;
  host.emit(events::Task{events::TaskPhase::Queued, id_, queued_});
  host.flush_events();
  work.insert(work.begin(), events::Task{events::TaskPhase::Started, id_, queued_});
  work.emplace_back(events::Task{events::TaskPhase::Finished, id_, queued_});
  host.scheduler().channel()->ring.write_all(id_, work, host.scheduler().job()->launcher_bell);
}

bool Stream::was_cut_short(std::uint64_t task) {
  const std::lock_guard guard(mutex_);
  return cut_short_.contains(task);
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
