// One cube or vector core, for as long as it runs its part of one block.
#pragma once

#include <fmt/core.h>

#include <csetjmp>

#include "device/dma_queue.hpp"
#include "device/flags.hpp"
#include "device/kernel.hpp"
#include "device/poll_set.hpp"
#include "fabric/memory.hpp"
#include "simd/lookahead.hpp"
#include "tilepod/entry/core.hpp"

/// The user's line, in a function that the inlined instructions call.
#define TILEPOD_CALLER __builtin_return_address(0)

namespace tilepod::device {

using entry::Pipe;
using entry::Space;
using events::Use;

/// Holds its cores until all of them have returned.
struct Block {
  Block(Device& on, std::shared_ptr<Launch> of, std::int64_t number, CoreClaim claim)
      : device(on), launch(std::move(of)), index(number), cores(std::move(claim)) {}

  Device& device;
  std::shared_ptr<Launch> launch;
  std::int64_t index;
  CoreClaim cores;
  std::atomic<std::size_t> cores_finished = 0;
};

class Core : public Fiber {
 public:
  /// Each tile buffer starts a span of this size, so that running off one does not land in the next.
  static constexpr std::size_t kSpanPerBuffer = 1 << 20;
  static constexpr std::size_t kTileMemoryBytes = chip::kTileBuffers * kSpanPerBuffer;

  Core(std::shared_ptr<Block> block, entry::CoreKind kind, int number, int sub_block);

  /// Null on a host thread. Streams run no code of the program, so any fiber that asks is a core.
  static Core* current() { return static_cast<Core*>(Fiber::current()); }
  /// The core that calls `name`. Stops the job if a host does.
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
  static Core& issue(const char* name, const void* site) {
    Core& core = calling(name, site);
    core.spend(kCostOfInstruction);
    core.emit_call(name, site);
    return core;
  }

  int rank() const override { return block_->device.rank(); }
  std::string name() const override;
  events::ActorId stream() const override { return launch().stream; }
  const chip::Chip& chip() const { return block_->device.chip(); }
  const Launch& launch() const { return *block_->launch; }
  const entry::BlockPlace& place() const { return place_; }
  entry::CoreKind kind() const { return kind_; }
  const char* instruction() const { return instruction_; }
  const void* last_site() const override { return site_; }
  Scheduler& scheduler() const { return scheduler_; }
  const fabric::Memory& memory() const { return memory_; }

  std::byte* buffer_base(Space space) const { return tile_memory_ + static_cast<int>(space) * kSpanPerBuffer; }
  std::size_t buffer_bytes(Space space) const { return chip().buffer_bytes[static_cast<int>(space)]; }
  bool has_buffer(Space space) const { return (buffers_ >> static_cast<int>(space) & 1) != 0; }

  Flags& flags() { return flags_; }
  CrossCoreFlags& cross_core_flags() { return block_->launch->cross_core_flags; }
  PollSet& polls() { return polls_; }
  simd::Lookahead& lookahead() { return lookahead_; }
  DmaQueue& dma() { return dma_; }

  /// Kernels print the cause and then trap.
  std::string& last_printed() { return last_printed_; }

  /// Names the pipe for a fault in the operands, which are checked before the step.
  void aim_at(Pipe pipe) { last_pipe_ = pipe; }
  /// Queues work on a pipe.
  void step(Pipe pipe, std::uint64_t amount, std::uint8_t operand_bytes = 0) {
    end_turn();
    if (is_timed()) forget_stores();
    flags_.note_work(pipe);
    last_pipe_ = pipe;
    polls_.clear();
    has_worked_ |= pipe != Pipe::Mte2;  // a loop that only loads may be a poll
    emit(events::Step{pipe, amount, operand_bytes});
  }
  /// In nanoseconds: modelled time in a timed job, and else this machine's.
  std::int64_t read_clock();
  /// The scalar unit did something other than repeat itself.
  void note_scalar_work() {
    polls_.clear();
    has_worked_ = true;
  }
  /// Counts towards the next chance for other blocks to run.
  void spend(int cost) {
    if ((allowance_ -= cost) <= 0) [[unlikely]]
      make_way();
  }
  void spend_at(const void* site) {
    if (--allowance_ > 0) [[likely]]
      return;
    site_ = site;
    make_way();
  }

  /// Reports an error in the current instruction, and stops the job or abandons the trial.
  template <typename... Values>
  [[noreturn]] void fail(fmt::format_string<Values...> format, Values&&... values) const {
    fail_with(fmt::format(format, std::forward<Values>(values)...));
  }
  [[noreturn]] void fail_with(const std::string& cause) const;
  /// A fault that the program survives here. Only the checker tells of it.
  void report(events::Fault kind, const std::string& text, events::Gravity gravity = events::Gravity::Error);
  /// Prints once for each line of the program. `gravity` is what the checker makes of it.
  void warn(const std::string& cause, events::Gravity gravity = events::Gravity::Warning);

 protected:
  void take_tile_memory();
  void give_back_tile_memory();

 private:
  static constexpr int kCostOfInstruction = 256;  // a load or store costs 1
  static constexpr int kAllowance = 1 << 16;

  static Core& standing_in_on_host(const char* name, const void* site);
  void body() override;
  void on_resume() override { slice_start_ = {}; }
  std::string describe_running() const override;
  bool makes_progress() const override { return !polls_.is_stalled(); }
  void give_up() override;
  void run_kernel();
  void make_way();
  void finish();

  std::shared_ptr<Block> block_;
  const fabric::Memory& memory_;
  entry::CoreKind kind_;
  entry::BlockPlace place_;
  unsigned buffers_;  // a bit for each Space
  std::byte* tile_memory_ = nullptr;
  const char* instruction_ = "";
  const void* site_ = nullptr;
  Pipe last_pipe_ = Pipe::S;  // of the current instruction
  std::string last_printed_;
  /// While the kernel runs. An exception could not pass a signal handler, nor code built without exceptions.
  sigjmp_buf* way_out_ = nullptr;

  int allowance_ = kAllowance;
  bool has_worked_ = false;  // since the allowance was renewed
  std::uint32_t renewals_ = 0;
  std::chrono::nanoseconds slice_start_{};

  Flags flags_{*this};
  PollSet polls_{*this};
  DmaQueue dma_{*this};
  simd::Lookahead lookahead_;
};

}  // namespace tilepod::device
