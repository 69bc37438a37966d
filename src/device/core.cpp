#include "device/core.hpp"

#include <cstring>
#include <set>

#include "device/host_core.hpp"
#include "device/pod.hpp"
#include "device/stop.hpp"
#include "report/source_lines.hpp"

namespace tilepod::device {
namespace {

using namespace std::chrono_literals;

/// Switching costs cache and keeps more tile buffers alive, so a block that works keeps its thread for long.
constexpr auto kSliceWhileWorking = 200ms;
constexpr auto kSliceWhileReading = 1ms;
constexpr std::uint32_t kRenewalsPerTurnWhileWorking = 1024;
/// The model keeps what a core reports until its next turn.
constexpr std::uint32_t kRenewalsPerTurnWhileTimed = 256;

constexpr unsigned kVectorBuffers = 1U << static_cast<int>(Space::Ub);

unsigned buffers_of(const Launch& launch, entry::CoreKind kind) {
  if (launch.is_plain_call || !launch.kernel.kind_is_stated) return ~0U;
  return kind == entry::CoreKind::Vector ? kVectorBuffers : ~kVectorBuffers;
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Core::Core(std::shared_ptr<Block> block, entry::CoreKind kind, int number, int sub_block)
    : Fiber(block->device.pod().scheduler(),
            block->device.actor(kind == entry::CoreKind::Cube ? events::ActorKind::Cube : events::ActorKind::Vector,
                                number)),
      block_(std::move(block)),
      memory_(block_->device.pod().memory()),
      kind_(kind),
      place_{block_->index, launch().blocks, sub_block,
             kind == entry::CoreKind::Cube ? 1 : launch().kernel.vector_cores},
      buffers_(buffers_of(launch(), kind)) {}

std::string Core::name() const {
  const bool is_mixed = block_->cores.cube.size() + block_->cores.vector.size() > 1;
  std::string part;
  if (is_mixed) part = kind_ == entry::CoreKind::Cube ? " (cube)" : fmt::format(" (vector {})", place_.sub_block);
  return fmt::format("block {}{} of {}", place_.block, part, launch().name());
}

std::string Core::describe_running() const {
  if (tile_memory_ == nullptr) return "is about to start";
  return polls_.is_stalled() ? polls_.describe() : "is running";
}

void Core::body() {
  let_round_end();
  const auto index = static_cast<std::int32_t>(place_.block);
  const auto sub_block = static_cast<std::int32_t>(place_.sub_block);
  emit(events::Block{true, launch().stream, launch().task, index, sub_block});
  sigjmp_buf way_out;
  if (!scheduler_.abandons_blocks() && sigsetjmp(way_out, 0) == 0) {
    way_out_ = &way_out;
    run_kernel();
  }
  way_out_ = nullptr;
  end_turn();
  emit(events::Block{false, launch().stream, launch().task, index, sub_block});
  if (is_timed()) take_turn();  // the core comes free only when the model gets here
  flush_events();
  finish();
}

std::int64_t Core::read_clock() {
  if (!is_timed()) {
    if (!has_turn()) take_turn();
    return std::chrono::nanoseconds(fabric::Clock::now().time_since_epoch()).count();
  }
  emit(events::ClockRead{});
  take_turn();
  const events::TurnBoard& turns = scheduler_.channel()->turns;
  return turns.grant(turns.current).nanoseconds;
}

void Core::run_kernel() {
  std::optional<std::string> exception;
  try {
    take_tile_memory();
    (kind_ == entry::CoreKind::Cube ? launch().cube_body : launch().vector_body)(block_->launch->arguments.data());
  } catch (const std::exception& error) {
    exception = error.what();
  }
  if (exception) fail("an exception left the kernel: {}", *exception);
  flags_.drain_pipes("the end of the kernel");
  dma_.finish_all();
}

void Core::give_up() {
  if (way_out_ != nullptr) siglongjmp(*way_out_, 1);
}

void Core::take_tile_memory() {
  Pod& pod = block_->device.pod();
  tile_memory_ = pod.tile_memory().take();
  for (int index = 0; pod.settings().poisons && index < chip::kTileBuffers; ++index) {
    const auto space = static_cast<Space>(index);
    if (has_buffer(space)) std::memset(buffer_base(space), kPoison, buffer_bytes(space));
  }
}

void Core::give_back_tile_memory() { block_->device.pod().tile_memory().give_back(tile_memory_); }

void Core::finish() {
  Device& device = block_->device;
  if (tile_memory_ != nullptr) give_back_tile_memory();
  polls_.publish_stores();
  scheduler_.note_progress();
  if (++block_->cores_finished < block_->cores.cube.size() + block_->cores.vector.size()) return;
  device.release_cores(block_->cores);
  if (++block_->launch->blocks_finished == place_.blocks) scheduler_.poke();
}

void Core::make_way() {
  if (scheduler_.abandons_blocks()) give_up();
  allowance_ = kAllowance;
  const bool has_worked = std::exchange(has_worked_, false);
  if (has_worked) scheduler_.note_progress();
  if (!has_worked) dma_.finish_all();
  if (is_observed()) {
    // Turns come only when nothing runs, so a loop that waits in a way we do not recognise must stop now and then.
    const std::uint32_t period = is_timed() ? kRenewalsPerTurnWhileTimed : kRenewalsPerTurnWhileWorking;
    if (!has_turn() && (!has_worked || ++renewals_ % period == 0)) take_turn();
    end_turn();
    return;
  }
  if (!scheduler_.has_runnable_fibers()) return;
  const std::chrono::nanoseconds now = thread_cpu_time();
  if (slice_start_ == 0ns) slice_start_ = now;
  if (now - slice_start_ < (has_worked ? kSliceWhileWorking : kSliceWhileReading)) return;
  dma_.finish_all();
  yield();
}

void Core::report(events::Fault kind, const std::string& text, events::Gravity gravity) {
  if (!is_checked()) return;
  emit_text(text);
  emit(events::Problem{{*instruction_ != '\0' ? instruction_ : "scalar code", site_}, kind, gravity, last_pipe_});
  if (gravity == events::Gravity::Fatal) flush_events();
}

void Core::fail_with(const std::string& cause) const {
  Core& self = const_cast<Core&>(*this);
  if (scheduler_.abandons_blocks()) self.give_up();
  if (is_checked()) {
    self.report(fault_of(cause), cause, events::Gravity::Fatal);
    stop_job(fabric::kFoundError, "");
  }
  const std::string place = site_ != nullptr ? tilepod::report::line_of_call(site_) + ": " : "";
  const std::string what = *instruction_ != '\0' ? fmt::format("{}: ", instruction_) : "";
  const std::string text = fmt::format("{}{}{}\n  in rank {}, {}\n", place, what, cause, rank(), name());
  if (Trial& trial = block_->device.pod().trial(); trial.takes_faults() && way_out_ != nullptr) {
    trial.abandon(text);
    self.give_up();
  }
  stop_job(fabric::kFoundError, "tilepod: error: " + text);
}

void Core::warn(const std::string& cause, events::Gravity gravity) {
  if (is_checked()) return report(events::Fault::Misuse, cause, gravity);
  static std::mutex mutex;
  static auto& warned = *new std::set<const void*>;
  const std::lock_guard guard(mutex);
  if (!warned.insert(site_).second) return;
  print_to_stderr(fmt::format("tilepod: warning: {}: {}: {}\n  in rank {}, {}\n", tilepod::report::line_of_call(site_),
                              instruction_, cause, rank(), name()));
}

Core& Core::standing_in_on_host(const char* name, const void* site) {
  if (Core* core = core_of_host_thread()) return *core;
  stop_job(fabric::kFoundError, fmt::format("tilepod: error: {}: {} was called outside a __global__ function\n",
                                            tilepod::report::line_of_call(site), name));
}

}  // namespace tilepod::device
