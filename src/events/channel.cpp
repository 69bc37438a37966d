#include "events/channel.hpp"

#include <algorithm>
#include <mutex>

namespace tilepod::events {
namespace {

/// Another process may end the round and open the next meanwhile. So this holds only if `current` has not moved since.
TurnBoard::Grant glance_at(const TurnBoard& turns, std::uint64_t turn) {
  const std::uint64_t place = turn - turns.round_start;
  const TurnBoard::Grant grant = turns.grants[place < turns.grants.size() ? place : 0];
  std::atomic_thread_fence(std::memory_order_acquire);
  return grant;
}

}  // namespace

std::vector<Event> text_events(std::string_view text) {
  std::vector<Event> pieces;
  for (Text piece{}; !text.empty(); text.remove_prefix(piece.size)) {
    piece.size = static_cast<std::uint8_t>(text.copy(piece.bytes.data(), piece.bytes.size()));
    pieces.emplace_back(piece);
  }
  return pieces;
}

void EventRing::write(ActorId actor, std::span<const Event> batch, fabric::Doorbell& reader) {
  // The reader shares the CPUs with ranks that wait for each other, so its bursts are kept short.
  constexpr std::size_t kShareThatWakesReader = 32;
  const auto fills = [&](std::size_t share) {
    return events_written_ + batch.size() - events_read_ > kEvents / share ||
           batches_written_ + 1 - batches_read_ > kBatches / share;
  };
  std::unique_lock lock(writer_lock_);
  for (std::uint32_t seen = drained_.rings(); fills(1); seen = drained_.rings()) {
    lock.unlock();
    reader.ring();
    drained_.sleep_briefly(seen);
    lock.lock();
  }
  const bool wants_reader = fills(kShareThatWakesReader);
  const std::uint64_t number = batches_written_ + 1;
  Batch& entry = batches_[batches_written_ % kBatches];
  entry.actor = actor;
  entry.first = events_written_;
  entry.count = batch.size();
  events_written_ += batch.size();
  batches_written_ = number;
  // A writer that lost its CPU in the copy would hold up all others.
  lock.unlock();
  std::ranges::copy(batch, &events_[entry.first % kEvents]);
  entry.number = number;
  if (wants_reader || awaited_batch_ == number) reader.ring();
}

void EventRing::write_all(ActorId actor, std::span<const Event> events, fabric::Doorbell& reader) {
  for (std::size_t done = 0; done < events.size(); done += kMaxBatch)
    write(actor, events.subspan(done, std::min(events.size() - done, kMaxBatch)), reader);
}

void EventRing::drain(Listener& listener, bool have_writers_ended) {
  for (const std::uint64_t end = batches_written_; batches_read_ < end; ++batches_read_) {
    const Batch& batch = batches_[batches_read_ % kBatches];
    const std::uint64_t number = batches_read_ + 1;
    if (batch.number != number) awaited_batch_ = number;
    if (batch.number == number) {
      listener.receive(batch.actor, {&events_[batch.first % kEvents], batch.count});
    } else if (!have_writers_ended) {
      break;
    }
    // The writers go on while the rest is read.
    const std::uint64_t read = batch.first + batch.count;
    if (events_read_.exchange(read) / (kEvents / 4) != read / (kEvents / 4)) drained_.ring();
  }
  drained_.ring();
}

std::optional<TurnBoard::Turn> TurnBoard::open_turn() const {
  for (std::uint64_t turn = current; turn < granted; turn = current) {
    const Grant grant = glance_at(*this, turn);
    if (turn == current) return Turn{turn, grant};
  }
  return std::nullopt;
}

void TurnBoard::pass(std::uint64_t turn, const fabric::Job& job) {
  const bool is_last = turn + 1 == granted;
  const int next = is_last ? -1 : glance_at(*this, turn + 1).slot;
  if (!current.compare_exchange_strong(turn, turn + 1)) return;
  if (is_last) {
    job.wake_busy_members();
  } else {
    job.wake(next);
  }
}

}  // namespace tilepod::events
