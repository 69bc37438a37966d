// One cube or vector core, for as long as it runs its part of one block: its state, and how it tells of mistakes.
#pragma once

#include <fmt/format.h>

#include <csetjmp>

#include "events/spelling.hpp"
#include "machine/cross_core_flags.hpp"
#include "machine/cube_buffers.hpp"
#include "machine/deferred_loads.hpp"
#include "machine/dma_queue.hpp"
#include "machine/non_finite.hpp"
#include "machine/op_reporter.hpp"
#include "machine/pipe_queues.hpp"
#include "machine/region.hpp"
#include "machine/registers.hpp"
#include "machine/reordering.hpp"
#include "runtime/launch.hpp"
#include "runtime/pod.hpp"
#include "runtime/poll_set.hpp"
#include "simd/lookahead.hpp"
#include "tilepod/isa/operations.hpp"

namespace tilepod::machine {

using events::Fault;
using events::Severity;
using events::Use;
using events::Violation;
using isa::Pipe;
using isa::Register;
using isa::Space;

/// A launch as it runs: what its blocks share.
struct Grid {
  runtime::Launch launch;
  events::ActorId stream{};
  std::uint64_t task = 0;
  std::atomic<std::int64_t> blocks_finished = 0;
  CrossCoreFlags flags;
  std::atomic<bool> has_left_flags = false;  // from earlier kernels
  fabric::Clock::time_point started{};
  std::atomic<fabric::Clock::time_point> last_met{};  // when a core last came to a barrier, in a kernel with SHMEM
};

std::size_t bytes_on_chip(const chip::Chip& chip, Space space);

enum class Language : std::uint8_t { AscendC, PtoPipes, PtoAutomatic, PtoPlacement, Shmem };

/// What a language keeps for each core. In an observed job it hears of each step before the listeners do.
class LanguageState {
 public:
  virtual ~LanguageState() = default;
  virtual void note_step(Pipe /*pipe*/) {}
  virtual void note_access(Use /*use*/, const Region& /*region*/) {}
};

class Core : public runtime::Fiber {
 public:
  static constexpr std::uint64_t kBranchesPerSample = 64;

  /// `grid` must outlive the core.
  Core(runtime::Device& device, Grid& grid, const isa::Place& place);

  /// Null on a host thread. Streams run no code of the program, so any fiber that asks is a core.
  static Core* current() { return static_cast<Core*>(Fiber::current()); }

  /// The core that calls `name`. Stops the job if a host does, unless hosts have a stand-in.
  static Core& calling(const char* name, const void* site) {
    Core* core = current();
    if (core == nullptr) [[unlikely]]
      core = &standing_in_on_host(name, site);
    core->instruction_ = name;
    core->site_ = site;
    core->last_pipe_ = Pipe::S;
    return *core;
  }

  /// The same, for an instruction: it is reported, and other blocks may run first.
  static Core& begin(const char* name, const void* site) {
    Core& core = calling(name, site);
    ++core.instructions_;
    core.spend(kCostOfInstruction);
    core.emit_call(name, site);
    return core;
  }

  static inline std::atomic<Core& (*)()> stand_in_for_hosts = nullptr;

  int rank() const override { return device_.rank(); }
  std::string name() const override;
  events::ActorId stream() const override { return grid_.stream; }
  const void* last_site() const override { return site_; }
  const void* script_site() const override {
    return launch().script_calls.empty() ? nullptr : launch().script_calls.front();
  }
  void before_waiting() override {
    if (queues) [[unlikely]]
      queues->publish();
    deferred.settle_all();
    dma.finish_all();
  }

  const chip::Chip& chip() const { return device_.chip(); }
  Grid& grid() const { return grid_; }
  const runtime::Launch& launch() const { return grid_.launch; }
  events::Spelling spelling() const { return {launch().kernel.is_ascend_c, launch().has_shmem()}; }
  const isa::Place& place() const { return place_; }
  const char* instruction() const { return instruction_; }
  std::uint64_t instructions_begun() const { return instructions_; }
  const fabric::Memory& memory() const { return memory_; }

  std::byte* buffer_base(Space space) const {
    has_used_buffers_ = true;
    return buffers_ + static_cast<int>(space) * runtime::kSpanPerBuffer;
  }
  /// The same for an Operand's core. Stops the job if the block has none such.
  std::byte* buffer_base(Space space, std::int8_t core) {
    has_used_buffers_ = true;
    return (core == isa::kOwnCore ? buffers_ : buffers_of(core)) + static_cast<int>(space) * runtime::kSpanPerBuffer;
  }
  /// Unsigned, so an address before UB gives a huge distance.
  std::size_t distance_from_ub(const void* address) const {
    return static_cast<const std::byte*>(address) - (buffers_ + static_cast<int>(Space::Ub) * runtime::kSpanPerBuffer);
  }
  /// After a wait, trades buffers that it has not touched for the pool's latest, which are likely in the CPU's cache.
  void swap_unused_buffers();
  /// How far operands may reach. That is more than the chip has where tilepod places the tiles.
  std::size_t buffer_bytes(Space space) const { return buffer_bytes_[static_cast<int>(space)]; }
  bool has_buffer(Space space) const { return (spaces_ >> static_cast<int>(space) & 1) != 0; }

  /// The chip takes 32 bits of an address. A pointer that was made for `space` also holds where that buffer starts.
  std::int64_t offset_in(Space space, isa::Address address) const {
    const auto low = static_cast<std::uint32_t>(address);
    const std::uint32_t from_start = low - static_cast<int>(space) * runtime::kSpanPerBuffer;
    return from_start < runtime::kSpanPerBuffer ? from_start : static_cast<std::int32_t>(low);
  }

  /// Made at first use.
  template <typename State>
  State& state_of(Language language) {
    std::unique_ptr<LanguageState>& state = languages[static_cast<int>(language)];
    if (!state) [[unlikely]] {
      state = std::make_unique<State>(*this);
      has_language_state_ = true;
    }
    return static_cast<State&>(*state);
  }
  bool has_language_state() const { return has_language_state_; }

  /// These hide Actor's functions, since in modelled time most of what a core does is told as ops.
  void emit_call(std::string_view name, const void* site) {
    if (!is_observed()) [[likely]]
      return;
    if (ops) ops->note_call(name, site);
    if (gives_details()) Actor::emit_call(name, site);
  }
  void emit(const events::Event& event) {
    if (ops) [[unlikely]]
      ops->catch_up(!std::holds_alternative<events::ScalarAccess>(event));
    Actor::emit(event);
  }
  /// For a Flag or a Barrier.
  template <typename Synchronisation>
  void emit_synchronisation(const Synchronisation& event) {
    if (!is_observed()) [[likely]]
      return;
    if (ops) ops->end_step(), ops->add(event);
    emit_detail(event);
  }
  template <typename Synchronisation>
  void emit_before_step(const Synchronisation& event) {
    if (ops) ops->add(event);
    if (gives_details()) Actor::emit_before_step(event);
  }
  /// Reports an event that only listeners other than the timing model need.
  template <typename Detail>
  void emit_detail(const Detail& event) {
    if (gives_details()) log(event);
  }
  bool gives_details() const { return is_observed() && (!ops || ops->gives_details()); }

  /// The kernel's own code has come to a stretch without a jump.
  void note_branch(const void* site) {
    if (++branches_ % kBranchesPerSample == 0) [[unlikely]]
      sampled_branch_ = site;
  }
  std::uint64_t branches() const { return branches_; }
  const void* sampled_branch() const { return sampled_branch_; }

  /// Before a store that takes no turn, of what may be a flag.
  void note_free_store(const fabric::Buffer* buffer);

  /// Names the pipe for a fault in the operands, which are checked before the step.
  void aim_at(Pipe pipe) { last_pipe_ = pipe; }

  /// Whether work that is issued to the pipe now has to wait in its queue.
  bool holds_back(Pipe pipe) const { return queues && queues->holds_back(pipe); }

  /// Calls `work` when the pipe gets to it, with the registers as they are now. It must own all that it uses.
  template <typename Work>
  void on_pipe(Pipe pipe, const Work& work) {
    if (!holds_back(pipe)) [[likely]]
      return work();
    queues->push_work(pipe, work);
  }

  /// True if the operation has gone into the pipe's queue, from where it will be issued again.
  template <typename Operation>
  bool defers(Pipe pipe, const Operation& operation) {
    if (!holds_back(pipe)) [[likely]]
      return false;
    defer(pipe, operation);
    return true;
  }

  Issue current_issue() const { return {instruction_, site_, purpose(), instructions_, registers.settings()}; }
  void resume_issue(const Issue& issue, bool tells_listeners);

  /// A pipe starts on some work.
  void step(const events::Step& work) {
    polls.clear();
    step_in_poll(work);
  }

  /// The same for a step that the model knows already.
  void note_work(Pipe pipe) {
    polls.clear();
    leave_turn();
    use_pipe(pipe);
  }

  /// The same for work that a loop repeats while it waits.
  void step_in_poll(const events::Step& work) {
    if (has_turn() && !(reordering && reordering->keeps_turn(work))) [[unlikely]]
      leave_turn();
    use_pipe(work.pipe);
    if (!is_observed()) [[likely]]
      return;
    non_finite.begin_step();
    for (const auto& language : languages) {
      if (language) language->note_step(work.pipe);
    }
    if (ops) ops->begin_step(work);
    emit_detail(work);
  }

  /// In nanoseconds: modelled time in a timed job, and else this machine's.
  std::int64_t read_clock();

  /// The scalar unit did something other than repeat itself.
  void note_scalar_work() {
    polls.clear();
    has_worked_ = true;
  }

  /// The core has looked at what other cores do, so they may have held it back.
  void note_wait() {
    signals_since_wait = {};
    has_waited_since_barrier = true;
    if (reordering) [[unlikely]]
      reordering->late_writes.note_wait(Pipe::S);
  }

  /// Other cores of its block can go on. Unless a thread is free, they do so when this one waits.
  void release_partners();

  /// Counts towards the next chance for other blocks to run.
  void spend(int cost) {
    if ((allowance_ -= cost) <= 0) [[unlikely]]
      make_way();
  }

  /// The same for a load or store. If it returns true, call `make_way_at`.
  bool spend_on_access() { return --allowance_ <= 0; }
  void make_way_at(const void* site) {
    site_ = site;
    make_way();
  }

  /// To the standard output, behind the core's name.
  void print(std::string text);

  /// The instruction cannot go on: this stops the job, or abandons the test run.
  [[noreturn]] void fail(const Violation& violation) const;

  template <typename... Values>
  [[noreturn]] void fail(Fault kind, fmt::format_string<Values...> format, Values&&... values) const {
    fail(Violation{kind, fmt::format(format, std::forward<Values>(values)...)});
  }

  template <typename... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
    fail(Fault::Misuse, format, std::forward<Values>(values)...);
  }

  /// The chip would hang, fault or compute garbage. A checked job goes on to find more, and any other fails.
  [[gnu::cold]] void violate(const Violation& violation);
  /// The result is the chip's, but hardly the one that was meant. Prints once for each line of the program.
  [[gnu::cold]] void warn(const Violation& violation, Severity severity = Severity::Warning);
  /// Only the checker tells of it.
  [[gnu::cold]] void report(const Violation& violation, Severity severity = Severity::Error);

  Registers registers;
  PipeFlags flags;
  std::unique_ptr<PipeQueues> queues;      // null while every operation has run at its issue
  std::unique_ptr<Reordering> reordering;  // null without --reorder
  std::unique_ptr<OpReporter> ops;         // null outside modelled time
  NonFiniteWatch non_finite{*this};
  CubeBuffers cube;
  DeferredLoads deferred;
  DmaQueue dma;
  runtime::PollSet polls;
  bool has_waited_since_barrier = false;
  simd::Lookahead lookahead;
  std::array<std::unique_ptr<LanguageState>, 5> languages;  // by Language; a kernel may mix them
  /// Where its last access to a window lay, and the next most likely will.
  const fabric::WindowPart* last_window_part = nullptr;
  /// How often it has sent each cross-core flag since its last wait.
  std::array<std::uint8_t, 32> signals_since_wait{};
  /// The kernel that has left counts in its cross-core flags.
  std::string source_of_left_flags;
  /// For the message of a trap, since kernels print its cause first.
  std::string last_printed;

 protected:
  /// Memory for the buffers of one core.
  std::byte* take_buffers() const;
  virtual std::byte* buffers_of(std::int8_t /*core*/) { return buffers_; }
  void give_up() override;

  runtime::Device& device_;
  std::byte* buffers_ = nullptr;
  mutable bool has_used_buffers_ = false;
  /// Where `give_up` jumps while the kernel runs. An exception could not pass a signal handler, nor code built
  /// without exceptions.
  sigjmp_buf* way_out_ = nullptr;

 private:
  friend class OpReporter;

  static constexpr int kCostOfInstruction = 256;  // a load or store costs 1
  static constexpr int kAllowance = 1 << 16;

  static Core& standing_in_on_host(const char* name, const void* site);

  template <typename Operation>
  [[gnu::cold, gnu::noinline]] void defer(Pipe pipe, const Operation& operation) {
    queues->push_work(pipe, [this, operation] { isa::issue(*this, operation); });
  }

  void use_pipe(Pipe pipe) {
    if (is_timed()) forget_stores();
    last_pipe_ = pipe;
    has_worked_ |= pipe != Pipe::Mte2;  // a loop that only loads may be a poll
  }

  void before_passing_turn() override {
    if (reordering) reordering->end_turn();
    before_parking();
  }
  void before_parking() override {
    if (ops) ops->catch_up(false);
  }
  void on_resume() override {
    runtime::tilepod_running_block = &for_debugger_;
    slice_start_ = {};
    has_released_partners_ = false;
  }
  std::string describe_running() const override;
  std::string describe_backlog() const override { return queues ? queues->describe_lone_wait() : ""; }
  bool makes_progress() const override { return !polls.is_stalled(); }
  void make_way();
  std::string text_of(const Violation& violation) const;

  Grid& grid_;
  const fabric::Memory& memory_;
  isa::Place place_;
  runtime::BlockForDebugger for_debugger_{device_.rank(), place_.block, place_.is_cube ? 0 : place_.sub_block + 1,
                                          &buffers_, deferred.table()};
  unsigned spaces_;  // a bit for each
  std::array<std::uint32_t, static_cast<int>(Space::Global)> buffer_bytes_{};

  bool has_language_state_ = false;
  bool has_released_partners_ = false;
  const char* instruction_ = "";
  const void* site_ = nullptr;
  Pipe last_pipe_ = Pipe::S;  // of the current instruction

  std::uint64_t instructions_ = 0;
  std::uint64_t branches_ = 0;
  const void* sampled_branch_ = nullptr;
  int allowance_;
  int spent_ = 0;
  bool has_worked_ = false;  // since the allowance was renewed
  std::uint32_t renewals_ = 0;
  std::chrono::nanoseconds slice_start_{};
};

}  // namespace tilepod::machine
