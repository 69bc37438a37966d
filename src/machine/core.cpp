#include "machine/core.hpp"

#include <cstring>
#include <set>
#include "machine/cross_core.hpp"
#include "report/source_lines.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::machine {
namespace {

using namespace std::chrono_literals;

/// Switching costs cache and keeps more tile buffers alive, so a block that works keeps its thread for long.
constexpr auto kSliceWhileWorking = 200ms;
constexpr auto kSliceWhileReading = 1ms;
constexpr std::uint32_t kRenewalsPerTurnWhileWorking = 1024;
/// The model keeps what a core reports until its next turn.
constexpr std::uint32_t kRenewalsPerTurnWhileTimed = 256;

constexpr unsigned kVectorBuffers = 1U << static_cast<int>(Space::Ub);

unsigned spaces_of(const runtime::Launch& launch, bool is_cube) {
  if (launch.is_plain_call || !launch.kernel.kind_is_stated) return ~0U;
  return is_cube ? ~kVectorBuffers : kVectorBuffers;
}

std::chrono::nanoseconds thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

std::size_t bytes_on_chip(const chip::Chip& chip, Space space) {
  if (space < Space::ScalesA) return chip.buffer_bytes[static_cast<int>(space)];
  return chip.is_a5 ? bytes_on_chip(chip, space == Space::ScalesA ? Space::L0A : Space::L0B) / isa::kBytesPerScale : 0;
}

Core::Core(runtime::Device& device, Grid& grid, const isa::Place& place)
    : Fiber(device.pod().scheduler(),
            device.actor(place.is_cube ? events::ActorKind::Cube : events::ActorKind::Vector, place.physical_core)),
      polls(*this, device.pod().memory()),
      device_(device),
      grid_(grid),
      memory_(device.pod().memory()),
      place_(place),
      spaces_(spaces_of(grid.launch, place.is_cube)),
      allowance_(grid.launch.host_pointers.empty() ? kAllowance : 0) {
  for (int index = 0; std::uint32_t & bytes : buffer_bytes_) {
    bytes =
        grid.launch.kernel.places_tiles ? runtime::kSpanPerBuffer : bytes_on_chip(chip(), static_cast<Space>(index++));
  }
}

std::string Core::name() const {
  return fmt::format("{} of {}", name_of_place(launch(), place_in_launch(*this)), launch().name());
}

std::string Core::describe_running() const {
  if (buffers_ == nullptr) return "is about to start";
  return polls.is_stalled() ? polls.describe() : "is running";
}

std::int64_t Core::read_clock() {
  if (!is_timed()) {
    if (!has_turn()) take_turn();
    return std::chrono::nanoseconds(fabric::Clock::now().time_since_epoch()).count();
  }
  emit(events::ClockRead{});
  take_turn();
  return scheduler_.channel()->turns.open_turn().value().grant.nanoseconds;
}

void Core::print(std::string text) {
  fmt::print("[{} Block {}/{}] {}", place_.is_cube ? "AIC" : "AIV", place_.block, place_.blocks, text);
  last_printed = std::move(text);
}

void Core::give_up() {
  if (way_out_ != nullptr) siglongjmp(*way_out_, 1);
}

std::byte* Core::take_buffers() const {
  std::byte* const buffers = device_.pod().core_memory().take();
  for (int index = 0; device_.pod().settings().poisons && index < std::ssize(buffer_bytes_); ++index) {
    std::memset(buffers + index * runtime::kSpanPerBuffer, runtime::kPoison,
                bytes_on_chip(chip(), static_cast<Space>(index)));
  }
  return buffers;
}

void Core::swap_unused_buffers() {
  if (!has_used_buffers_) device_.pod().core_memory().give_back(std::exchange(buffers_, take_buffers()));
}

void Core::resume_issue(const Issue& issue, bool tells_listeners) {
  instruction_ = issue.instruction;
  site_ = issue.site;
  registers.take(issue.settings);
  if (tells_listeners) emit_call(issue.instruction, issue.site);
  note_purpose(issue.purpose, tells_listeners);
}

void Core::note_free_store(const fabric::Buffer* buffer) {
  if (!is_timed() || buffer == nullptr || buffer->control->changes_between_turns) return;
  take_turn();
  buffer->control->changes_between_turns = true;
  end_turn();
}

void Core::release_partners() {
  if (team() == nullptr || is_observed() || scheduler_.has_free_worker()) return scheduler_.poke();
  has_released_partners_ = true;
}

void Core::make_way() {
  if (scheduler_.abandons_blocks()) give_up();
  // With a pointer to the host among the arguments, every access comes this way to be looked at.
  const bool sees_every_access = !launch().host_pointers.empty();
  if (sees_every_access && (spent_ -= std::exchange(allowance_, 0)) < kAllowance) return;
  spent_ = 0;
  allowance_ = sees_every_access ? 0 : kAllowance;
  const bool has_worked = std::exchange(has_worked_, false);
  if (has_worked) scheduler_.note_progress();
  if (queues) queues->run_old_entries();
  if (!has_worked) dma.finish_all();
  if (is_observed()) {
    // Turns come only when nothing runs, so a loop that waits in a way we do not recognise must stop now and then.
    const std::uint32_t period = is_timed() ? kRenewalsPerTurnWhileTimed : kRenewalsPerTurnWhileWorking;
    if (!has_turn() && (!has_worked || ++renewals_ % period == 0)) take_turn();
    leave_turn();
    return;
  }
  if (!scheduler_.has_runnable_fibers() && !has_released_partners_) return;
  const std::chrono::nanoseconds now = thread_cpu_time();
  if (slice_start_ == 0ns) slice_start_ = now;
  if (now - slice_start_ < (has_worked ? kSliceWhileWorking : kSliceWhileReading)) return;
  dma.finish_all();
  yield();
}

void Core::report(const Violation& violation, Severity severity) {
  if (is_checked())
    emit_problem({*instruction_ != '\0' ? instruction_ : "scalar code", site_}, violation, severity, last_pipe_);
}

std::string Core::text_of(const Violation& violation) const {
  const auto line =
      site_ != nullptr ? tilepod::report::line_with_callers(site_, launch().stack) : tilepod::report::SourceLine();
  const std::string place = site_ != nullptr ? line.text() + ": " : "";
  const std::string what = *instruction_ != '\0' ? fmt::format("{}: ", instruction_) : "";
  std::string text = fmt::format("{}{}{}\n{}  in rank {}, {}\n", place, what, violation.text(), line.text_of_callers(),
                                 rank(), name());
  for (const void* call : launch().script_calls)
    text += fmt::format("    launched from {}\n", tilepod::report::line_of_call(call));
  return text;
}

void Core::fail(const Violation& violation) const {
  Core& self = const_cast<Core&>(*this);
  if (scheduler_.abandons_blocks()) self.give_up();
  self.report(violation, Severity::Fatal);
  if (runtime::TestRun& test_run = device_.pod().test_run(); test_run.takes_faults() && way_out_ != nullptr) {
    test_run.abandon(text_of(violation));
    self.give_up();
  }
  runtime::stop_job(fabric::kFoundError, is_checked() ? "" : "tilepod: error: " + text_of(violation));
}

void Core::violate(const Violation& violation) { is_checked() ? report(violation) : fail(violation); }

void Core::warn(const Violation& violation, Severity severity) {
  if (is_checked()) return report(violation, severity);
  static std::mutex mutex;
  static auto& warned = *new std::set<const void*>;
  const std::lock_guard guard(mutex);
  if (warned.insert(site_).second) runtime::print_to_stderr("tilepod: warning: " + text_of(violation));
}

Core& Core::standing_in_on_host(const char* name, const void* site) {
  if (const auto stand_in = stand_in_for_hosts.load()) return stand_in();
  runtime::stop_job(fabric::kFoundError,
                    fmt::format("tilepod: error: {}: {} was called outside a __global__ function\n",
                                tilepod::report::line_of_call(site), name));
}

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

Core& begin_instruction(const char* name, const void* site) { return Core::begin(name, site); }

Core& calling_core(const char* name, const void* site) {
  return Core::current() != nullptr ? *Core::current() : Core::calling(name, site);
}

const Place& place_of(const Core& core) { return core.place(); }

std::int64_t read_counter(Core& core) { return core.read_clock() / core.chip().counter_tick_ns; }

void* pointer_into_ub(Address address) {
  const Core* core = Core::current();
  if (core == nullptr || address >= runtime::kCoreMemoryBytes) return reinterpret_cast<void*>(address);
  return core->buffer_base(Space::Ub) + address;
}

void refuse(Core& core, const std::string& cause) { core.fail(Violation{Fault::Misuse, cause}); }

void trap(Core& core, const char* cause) {
  const std::string& printed = core.last_printed;
  if (printed.empty()) refuse(core, cause);
  core.fail({Fault::Misuse,
             fmt::format("{} after printing: {}", cause, printed.substr(0, printed.find_last_not_of('\n') + 1)),
             core.is_checked() ? "mend what the kernel has printed" : ""});
}

void complain(Core& core, const std::string& cause, const std::string& cure) {
  core.warn({Fault::Misuse, cause, cure}, Severity::Error);
}

void issue(Core& core, const SetRegister& set) {
  const bool is_of_vector_unit = set.name >= Register::CompareLow && set.name < Register::BlockAddresses;
  if (is_of_vector_unit && core.defers(Pipe::V, set)) return;
  core.registers.set(set.name, set.value, set.bits);
  if (set.name != Register::FixpipeTables || bits_of(set.value, 63, 1) == 0) return;
  if (core.queues) core.queues->catch_up();
  core.cube.unit_flags.reset();
}

std::uint64_t issue(Core& core, const GetRegister& get) {
  const bool is_result = get.name >= Register::KeptCount && get.name < Register::BlockAddresses;
  if (is_result) core.emit_detail(events::ResultRead{});
  if (is_result && core.registers.has_result_in_flight) {
    core.report({Fault::PipeHazard,
                 fmt::format("{} reads a result that the vector unit may not have written yet", core.instruction()),
                 core.spelling().either("put set_flag(PIPE_V, PIPE_S, id) and wait_flag(PIPE_V, PIPE_S, id) before it",
                                        "put SetFlag<HardEvent::V_S>(id) and WaitFlag<HardEvent::V_S>(id) before it")});
  }
  return core.registers[get.name];
}

void issue(Core& core, const SetCachePolicy& policy) {
  if (core.ops) core.ops->bypasses_l2 = policy.bypasses_l2;
}

}  // namespace tilepod::isa
