// Writing signals, and waiting for them.
#include "machine/signals.hpp"

#include <numeric>

#include "machine/operands.hpp"
#include "machine/scalar_unit.hpp"
#include "runtime/addresses.hpp"
#include "runtime/remote_wait.hpp"
#include "runtime/scheduler.hpp"

namespace tilepod::machine {
namespace {

using namespace std::chrono_literals;
using isa::Comparison;

/// Longer than a peer on another CPU takes to answer, and about what going to sleep and waking would cost.
constexpr auto kSpinBeforeParking = 20us;

void check_alignment(Core& core, const void* signal) {
  if (reinterpret_cast<std::uintptr_t>(signal) % sizeof(std::int32_t) == 0) [[likely]]
    return;
  core.fail(Fault::Misaligned, "the signal at {} is not aligned to 4 bytes",
            runtime::describe_address(core.memory(), signal));
}

/// A comparison of every word of a tensor with one value.
class Sweep {
 public:
  struct Reading {
    const std::int32_t* word;
    std::int32_t value;
    bool passes;
  };

  Sweep(Core& core, const isa::TestSignals& signals)
      : core_(core), signals_(signals), expected_(signals.value), comparison_(signals.comparison) {
    if (comparison_ > Comparison::Le) core.fail("{} is no WaitCmp", static_cast<int>(comparison_));
    if (is_empty()) return;
    check_alignment(core, signals.signals);
    auto* first = reinterpret_cast<std::byte*>(const_cast<std::int32_t*>(signals.signals));
    span_ = {first, first + sizeof(std::int32_t)};
    for (int dimension = 0; dimension < 5; ++dimension) {
      const std::int64_t reach =
          (signals.shape[dimension] - 1) * signals.stride[dimension] * std::int64_t{sizeof(std::int32_t)};
      (reach < 0 ? span_.begin : span_.end) += reach;
    }
    buffer_ = check_global(core, span_, Use::Read);
  }

  bool is_empty() const { return std::ranges::min(signals_.shape) == 0; }

  /// In modelled time, signals change only in turns. A wait that is over already then needs none.
  bool is_settled() const {
    return core_.is_timed() && !core_.has_turn() && buffer_ != nullptr && !buffer_->control->changes_between_turns &&
           run().passes;
  }

  bool is_remote() const { return fabric::is_remote(buffer_); }

  /// The first word that fails, or else the last.
  Reading run(bool reports = false) const {
    if (span_.end - span_.begin == sizeof(std::int32_t)) return read(0, reports);
    Reading reading{nullptr, 0, true};
    const std::int64_t words =
        std::reduce(signals_.shape.begin(), signals_.shape.end(), std::int64_t{1}, std::multiplies());
    for (std::int64_t index = 0; index < words && reading.passes; ++index) {
      std::int64_t offset = 0;
      for (std::int64_t dimension = 4, rest = index; rest != 0; rest /= signals_.shape[dimension--])
        offset += rest % signals_.shape[dimension] * signals_.stride[dimension];
      reading = read(offset, reports);
    }
    return reading;
  }

  void report_start_of_wait() const {
    const Reading reading = run();
    core_.emit(events::Signal{events::SignalOp::Awaited, id_of(buffer_), offset_in(buffer_, reading.word), expected_,
                              reading.value, reading.value, comparison_});
  }

  void watch() const {
    if (buffer_ != nullptr) buffer_->watch(span_.begin, span_.end - span_.begin, core_.scheduler().slot());
  }

  /// Whether the core had to pause, because it keeps reading the same.
  bool note_poll(const Reading& reading) const {
    return core_.polls.note_poll(reading.word, sizeof reading.value, static_cast<std::uint32_t>(reading.value),
                                 {{comparison_, expected_, core_.instruction()}});
  }

  std::string describe() const {
    if (signals_.awaited_rank >= 0)
      return fmt::format("waits in {} for rank {}", core_.instruction(), signals_.awaited_rank);
    const Reading reading = run();
    return std::string("waits in ") + core_.instruction() + ": " +
           runtime::describe_signal(core_.memory(), reading.word, comparison_, expected_, reading.value);
  }

 private:
  Reading read(std::int64_t offset, bool reports) const {
    const std::int32_t* word = signals_.signals + offset;
    std::int32_t value = 0;
    if (is_remote()) [[unlikely]] {
      runtime::access_remote(core_, *buffer_, fabric::Verb::Read, word, &value, sizeof value);
    } else {
      value = __atomic_load_n(word, __ATOMIC_ACQUIRE);
    }
    const bool passes = isa::compares(value, comparison_, expected_);
    if (reports) {
      clean_line(core_, word);
      core_.emit(events::Signal{passes ? events::SignalOp::Satisfied : events::SignalOp::Unsatisfied, id_of(buffer_),
                                offset_in(buffer_, word), expected_, value, value, comparison_, signals_.waits});
    }
    return {word, value, passes};
  }

  Core& core_;
  const isa::TestSignals& signals_;
  std::int32_t expected_;
  Comparison comparison_;
  Region::Span span_{};
  const fabric::Buffer* buffer_ = nullptr;
};

void park(Core& core, const std::function<bool()>& passes, const std::function<std::string()>& describe) {
  core.await({passes, describe, core.last_site(), true, false, fabric::kNever, events::Precedence::SignalWait});
  core.swap_unused_buffers();
}

/// Lets out whatever the core has held back. Gives whether the wait is over without parking.
template <typename Passes>
bool spin(Core& core, Passes passes) {
  core.before_waiting();
  core.polls.publish_stores();
  core.polls.clear();
  const runtime::Scheduler& scheduler = core.scheduler();
  bool has_passed = false;
  const auto stops_spinning = [&] { return (has_passed = passes()) || scheduler.has_other_work(); };
  if (!core.is_observed() && scheduler.may_spin()) fabric::spin_until(kSpinBeforeParking, stops_spinning);
  return has_passed;
}

void wait_for_signals(Core& core, const Sweep& sweep) {
  const auto passes = [&sweep] { return sweep.run().passes; };
  if (sweep.is_remote()) [[unlikely]] {  // each read waits for the network, and lets others run
    for (core.before_waiting(); !passes();) continue;
    return;
  }
  const auto watch_and_park = [&] {
    sweep.watch();
    park(core, passes, [&sweep] { return sweep.describe(); });
  };
  if (core.is_observed()) {
    if (core.reordering) sweep.run(true);  // which cleans the lines
    core.queues && !passes() ? core.before_waiting() : core.dma.finish_all();
    sweep.report_start_of_wait();
    if (!sweep.is_settled()) watch_and_park();
    sweep.note_poll(sweep.run(true));
  } else if (const Sweep::Reading reading = sweep.run(); reading.passes) {
    sweep.note_poll(reading);  // programs loop around a TWAIT that returns at once
  } else if (!spin(core, passes)) {
    watch_and_park();
  }
}

bool test_signals(Core& core, const Sweep& sweep) {
  if (!core.has_turn() && !sweep.is_settled()) core.take_turn(events::Precedence::SignalWait);
  const Sweep::Reading reading = sweep.run(core.is_observed());
  if (sweep.is_remote() || !sweep.note_poll(reading) || reading.passes) return reading.passes;
  return sweep.run(core.is_observed()).passes;
}

}  // namespace

void await_memory(Core& core, const std::function<bool()>& passes, const std::function<std::string()>& describe) {
  if (!spin(core, passes)) park(core, passes, describe);
}

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Notify& notify) {
  auto [signal, value, add, is_bare] = notify;
  if (add && !is_bare) core.registers.set(Register::ScalarAtomic, static_cast<int>(AtomicType::I32));
  check_alignment(core, signal);
  const fabric::Buffer* buffer = check_global(core, signal, sizeof value, Use::Write);
  if (core.reordering) core.reordering->cache.clean(signal);
  core.take_turn(events::Precedence::Write);
  const std::int32_t before = core.is_observed() ? *signal : 0;
  if (is_remote(buffer)) [[unlikely]] {
    runtime::access_remote(core, *buffer, add ? fabric::Verb::Add : fabric::Verb::Write, signal, &value, sizeof value,
                           ElementType::I32);
  } else if (add) {
    fabric::combine_atomically(buffer, Combination::Add, ElementType::I32, signal, &value, 1);
  } else {
    __atomic_store_n(signal, value, __ATOMIC_RELEASE);
  }
  if (buffer != nullptr) buffer->wake_watchers(signal, sizeof value, core.scheduler().job());
  core.note_scalar_work();
  if (core.is_observed()) {
    const events::CacheClean clean{false, id_of(buffer), offset_in(buffer, signal)};
    if (!is_bare) core.emit(clean);
    core.emit(events::Signal{add ? events::SignalOp::Add : events::SignalOp::Set, clean.buffer, clean.offset, value,
                             *signal, before});
    if (!is_bare || !add) core.emit(clean);
    if (!is_bare) core.emit(events::Fence{});
  }
  if (core.queues) core.queues->note_signal();
  if (!is_bare) issue(core, Barrier{Pipe::All});
  core.end_turn();
}

bool issue(Core& core, const TestSignals& test) {
  const Sweep sweep(core, test);
  if (sweep.is_empty()) return true;
  core.deferred.settle_all();
  core.note_wait();
  if (!test.waits) return test_signals(core, sweep);
  wait_for_signals(core, sweep);
  return true;
}

}  // namespace tilepod::isa
