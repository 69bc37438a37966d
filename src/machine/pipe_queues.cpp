#include "machine/pipe_queues.hpp"

#include "machine/flags.hpp"
#include "machine/reordering.hpp"
#include "report/source_lines.hpp"

namespace tilepod::machine {
namespace {

constexpr std::array kQueuedPipes = {Pipe::V, Pipe::M, Pipe::Mte1, Pipe::Mte2, Pipe::Mte3, Pipe::Fix};

/// A pipe runs its oldest entry when it has more.
constexpr std::size_t kQueueDepth = 64;
/// With this many behind a wait, the scalar unit cannot issue any more, on any chip.
constexpr std::size_t kFullQueue = 1024;

}  // namespace

PipeQueues::Entry PipeQueues::flag_entry(const events::Flag& flag) {
  return {flag.is_set ? Kind::Set : Kind::Wait,
          [this, flag] { note_flag_passed(core_, flag); },
          {flag.source, flag.destination, flag.id}};
}

void PipeQueues::push_barrier(const events::Barrier& barrier) {
  push(barrier.pipe, {Kind::Barrier, [this, barrier] { note_barrier_passed(core_, barrier); }});
}

void PipeQueues::push_set(const events::Flag& set, int count) {
  Entry entry = flag_entry(set);
  Queue& waits = queue_of(set.destination);
  const auto wait = std::ranges::find_if(count < 0 ? waits.begin() : waits.end(), waits.end(), [&](const Entry& one) {
    return one.kind == Kind::Wait && one.flag == entry.flag && !one.is_paired;
  });
  const bool ends_wait = wait != waits.end();
  if (ends_wait) {
    entry.is_paired = wait->is_paired = true;
    wait->set_number = issued_ + 1;
  }
  push(set.source, std::move(entry));
  if (ends_wait && pace_ == nullptr) catch_up();
}

void PipeQueues::push_wait(const events::Flag& wait, int count) {
  Entry entry = flag_entry(wait);
  entry.is_paired = count > 0;
  Queue& sets = queue_of(wait.source);
  const auto is_free = [&](const Entry& one) {
    return one.kind == Kind::Set && one.flag == entry.flag && !one.is_paired;
  };
  // The earliest set may have left the queue.
  if (count > 0 && std::ranges::count_if(sets, is_free) >= count) {
    Entry& set = *std::ranges::find_if(sets, is_free);
    set.is_paired = true;
    entry.set_number = set.number;
  }
  push(wait.destination, std::move(entry));
}

void PipeQueues::push(Pipe pipe, Entry entry) {
  Queue& queue = queue_of(pipe);
  const bool is_work = entry.kind == Kind::Work;
  entry.number = ++issued_;
  entry.issue = core_.current_issue();
  queue.push_back(std::move(entry));
  if (pipe == Pipe::S) return drain(pipe, core_.spelling().either("a wait_flag to PIPE_S", "a WaitFlag to PIPE_S"));
  if (pace_ != nullptr && is_work && pace_->runs_early(pipe)) {
    finish(pipe, queue.size() - 1);
  } else if (pace_ == nullptr || queue.size() > kQueueDepth) {
    finish(pipe, 0);
  }
  tidy();
  if (queue.size() > kFullQueue) stall("a full queue");
}

bool PipeQueues::finish(Pipe pipe, std::size_t index) {
  Entry& entry = queue_of(pipe)[index];
  if (entry.state != State::Queued) return entry.state == State::Done;
  entry.state = State::Visited;
  const bool is_ready = finish_earlier(pipe, index) && (entry.kind != Kind::Wait || finish_set_of(entry));
  if (is_ready) run(pipe, entry);
  entry.state = is_ready ? State::Done : State::Queued;
  return is_ready;
}

bool PipeQueues::finish_earlier(Pipe pipe, std::size_t index) {
  Queue& queue = queue_of(pipe);
  const Entry& entry = queue[index];
  const bool overtakes = pace_ != nullptr && pace_->lets_transfers_overtake(pipe);
  const bool follows_all = entry.kind != Kind::Work && entry.kind != Kind::Wait;
  for (std::size_t earlier = index; overtakes && follows_all && earlier-- > 0;) {
    if (queue[earlier].kind == Kind::Work && !finish(pipe, earlier)) return false;
  }
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    const Entry& other = queue[earlier];
    const bool holds_up = other.kind == Kind::Wait || other.kind == Kind::Barrier ||
                          other.issue.instruction_number == entry.issue.instruction_number;
    if (other.state != State::Done && (!overtakes || follows_all || holds_up) && !finish(pipe, earlier)) return false;
  }
  return true;
}

bool PipeQueues::finish_set_of(const Entry& wait) {
  const Queue& sets = queue_of(wait.flag.source);
  const auto set = std::ranges::lower_bound(sets, wait.set_number, {}, &Entry::number);
  const bool has_left = set == sets.end() || set->number != wait.set_number;
  return wait.is_paired && (has_left || finish(wait.flag.source, set - sets.begin()));
}

bool PipeQueues::finish_up_to(Pipe pipe, std::uint64_t number) {
  const Queue& queue = queue_of(pipe);
  const std::size_t count = std::ranges::upper_bound(queue, number, {}, &Entry::number) - queue.begin();
  // The latest goes first, so that it gets ahead of all that it does not depend on.
  if (pace_ != nullptr && count > 0) finish(pipe, count - 1);
  for (std::size_t index = 0; index < count; ++index) {
    if (!finish(pipe, index)) return false;
  }
  return true;
}

void PipeQueues::run(Pipe pipe, Entry& entry) {
  const bool is_work = entry.kind == Kind::Work;
  const bool reaches_out = pipe == Pipe::Mte2 || pipe == Pipe::Mte3 || pipe == Pipe::Fix || core_.chip().is_a5;
  if (is_work && reaches_out && pace_ != nullptr && entry.number <= issued_before_signal_) {
    issued_before_signal_ = 0;
    if (pace_->yields_after_signal()) core_.take_next_turn();
  }
  const Issue current = core_.current_issue();
  const std::uint64_t last_reported = reported_instruction_ != 0 ? reported_instruction_ : current.instruction_number;
  core_.resume_issue(entry.issue, last_reported != entry.issue.instruction_number);
  reported_instruction_ = entry.issue.instruction_number;
  running_ = &entry;
  LateWrites* const late_writes = is_work && pace_ != nullptr ? &core_.reordering->late_writes : nullptr;
  if (late_writes != nullptr) late_writes->begin(pipe, entry.number, entry.issue.instruction_number);
  entry.run();
  if (late_writes != nullptr) late_writes->end();
  running_ = nullptr;
  core_.resume_issue(current, false);
}

void PipeQueues::tidy() {
  for (Queue& queue : queues_) {
    while (!queue.empty() && queue.front().state == State::Done) queue.pop_front();
  }
  const std::uint64_t reported = std::exchange(reported_instruction_, 0);
  if (reported != 0 && reported != core_.instructions_begun()) core_.resume_issue(core_.current_issue(), true);
}

void PipeQueues::catch_up() {
  if (is_running()) return;
  std::array pipes = kQueuedPipes;
  const auto latest = [this](Pipe pipe) { return queue_of(pipe).empty() ? 0 : queue_of(pipe).back().number; };
  std::ranges::sort(pipes, std::greater(), latest);
  for (const Pipe pipe : pipes) finish_up_to(pipe, issued_);
  tidy();
}

void PipeQueues::drain(Pipe pipe, const char* at) {
  if (is_running()) return;
  pipe == Pipe::All ? catch_up() : (finish_up_to(pipe, issued_), tidy());
  const bool is_empty = pipe == Pipe::All ? std::ranges::all_of(queues_, &Queue::empty) : queue_of(pipe).empty();
  if (!is_empty) stall(at);
}

void PipeQueues::publish() {
  if (is_running()) return;
  for (const Pipe pipe : kQueuedPipes) {
    const bool reaches_out = pipe == Pipe::Mte3 || pipe == Pipe::Fix || (pipe == Pipe::V && core_.chip().is_a5);
    std::uint64_t last_seen = 0;
    for (const Entry& entry : queue_of(pipe)) {
      if (entry.kind == Kind::Signal || (entry.kind == Kind::Work && reaches_out)) last_seen = entry.number;
    }
    finish_up_to(pipe, last_seen);
  }
  tidy();
}

void PipeQueues::run_old_entries() {
  if (is_running()) return;
  for (const Pipe pipe : kQueuedPipes) finish_up_to(pipe, issued_long_ago_);
  issued_long_ago_ = issued_;
  tidy();
}

/// Of the waits that hold up a pipe, the earliest without a set, or else the earliest.
const PipeQueues::Entry* PipeQueues::first_wait() const {
  const Entry* first = nullptr;
  const auto order_of = [](const Entry& wait) { return std::pair(wait.is_paired, wait.number); };
  for (const Queue& queue : queues_) {
    for (const Entry& entry : queue) {
      const bool waits = entry.kind == Kind::Wait && entry.state != State::Done;
      if (waits && (first == nullptr || order_of(entry) < order_of(*first))) first = &entry;
      if (waits) break;
    }
  }
  return first;
}

std::string PipeQueues::describe_lone_wait() const {
  const Entry* wait = first_wait();
  if (has_stalled_ || wait == nullptr || wait->is_paired) return {};
  const events::Spelling spelling = core_.spelling();
  return fmt::format("; {} by the {}{} at {}, which has no {}", events::kPipeIsHeldUp, spelling.wait_flag(),
                     spelling.flag(wait->flag.source, wait->flag.destination, wait->flag.id),
                     report::line_of_call(wait->issue.site), spelling.set_flag());
}

void PipeQueues::stall(const char* at) {
  catch_up();
  has_stalled_ = true;
  const Entry* first = first_wait();
  const events::Spelling spelling = core_.spelling();
  std::string text = fmt::format(
      fmt::runtime(first->is_paired ? "{}{} holds up the work before its own {}, {} {}" : "{}{} has no {}, {} {}"),
      spelling.wait_flag(), spelling.flag(first->flag.source, first->flag.destination, first->flag.id),
      spelling.set_flag(), events::kHoldsTheCore, at);
  core_.dma.finish_all();
  core_.emit_call(spelling.wait_flag(), first->issue.site);
  for (;;) core_.await({[] { return false; }, [&text] { return text; }, first->issue.site});
}

}  // namespace tilepod::machine
