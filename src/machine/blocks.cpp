#include "machine/blocks.hpp"

#include "machine/cross_core.hpp"
#include "runtime/host_thread.hpp"

namespace tilepod::machine {
namespace {

/// Holds its cores until all of them have returned.
struct Block {
  Block(std::shared_ptr<Grid> of, runtime::CoreClaim claim) : grid(std::move(of)), cores(std::move(claim)) {}

  std::shared_ptr<Grid> grid;
  runtime::CoreClaim cores;
  std::atomic<std::size_t> cores_finished = 0;
  std::mutex mutex;
  /// By isa::Operand::core, where the cores reach each other's. They are taken at first use.
  std::array<std::byte*, CrossCoreFlags::kPlacesInBlock> shared_buffers{};
};

class BlockCore : public Core {
 public:
  BlockCore(runtime::Device& device, std::shared_ptr<Block> block, const isa::Place& place)
      : Core(device, *block->grid, place), block_(std::move(block)) {
    if (!block_->cores.cube.empty() && !block_->cores.vector.empty()) team_ = block_.get();
  }

 private:
  void body() override {
    let_round_end();
    emit_edge(true);
    if (is_timed()) ops = std::make_unique<OpReporter>(*this);
    sigjmp_buf way_out;
    if (!scheduler_.abandons_blocks() && sigsetjmp(way_out, 0) == 0) {
      way_out_ = &way_out;
      run_kernel();
    }
    way_out_ = nullptr;
    leave_turn();
    if (ops) emit(ops->buffer_use());
    emit_edge(false);
    if (is_timed()) take_turn();  // the core comes free only when the model gets here
    flush_events();
    finish();
  }

  bool shares_buffers() const { return chip().is_a5 && !block_->cores.cube.empty() && !block_->cores.vector.empty(); }

  std::byte* buffers_of(std::int8_t core) override {
    if (!launch().kernel.kind_is_stated || launch().is_plain_call) return buffers_;
    if (!shares_buffers() || core > launch().kernel.vector_cores) {
      fail("it reaches into the block's {}, which {} does not have; make it a mixed kernel for the 950",
           core == isa::kCubeCore ? "cube core" : fmt::format("vector core {}", core - 1), launch().name());
    }
    const std::lock_guard guard(block_->mutex);
    std::byte*& buffers = block_->shared_buffers[core];
    return buffers != nullptr ? buffers : buffers = take_buffers();
  }

  void emit_edge(bool is_start) {
    emit(events::Block{is_start, grid().stream, grid().task, static_cast<std::int32_t>(place().block),
                       static_cast<std::int32_t>(place().sub_block)});
  }

  void start_reordering() {
    reordering = std::make_unique<Reordering>(*this);
    // Where the compiler places the tiles, it orders their uses too.
    if (!launch().kernel.places_tiles && !launch().is_plain_call)
      queues = std::make_unique<PipeQueues>(*this, &reordering->pace);
    keeps_turns_ = true;
    take_turn();  // so that the core can start late
  }

  void run_kernel() {
    const std::int64_t seat = seat_of(launch(), chip(), place_in_launch(*this));
    if (auto left = device_.left_registers().take(seat)) registers.inherit(std::move(*left));
    if (const auto left = device_.left_flags().take(seat)) inherit_flags(*this, *left);
    if (is_reordered()) start_reordering();
    if ((scheduler_.job()->traced_blocks >> place().block % 64 & 1) != 0) report_callers();
    std::optional<std::string> exception;
    try {
      buffers_ =
          shares_buffers() ? buffers_of(place_in_launch(*this) % CrossCoreFlags::kPlacesInBlock) : take_buffers();
      has_used_buffers_ = shares_buffers();
      // Without hooks its own stores go unseen.
      if (has_buffer(Space::L1) && !reordering && !launch().kernel.lacks_hooks && !launch().is_plain_call &&
          !scheduler_.job()->skips_data)
        deferred.start();
      (place().is_cube ? launch().cube_body : launch().vector_body)(grid().launch.arguments.data());
    } catch (const std::exception& error) {
      exception = error.what();
    }
    if (exception) fail("an exception left the kernel: {}", *exception);
    if (queues) queues->drain(Pipe::All, "the end of the kernel");
    dma.finish_all();
    if (reordering) reordering->cache.clean_all();
    if (auto left = registers.leftover()) {
      if (left->kernel.empty()) left->kernel = launch().name();
      device_.left_registers().leave(seat, std::move(*left));
    }
  }

  void finish() {
    runtime::PagePool& pool = device_.pod().core_memory();
    if (buffers_ != nullptr && !shares_buffers()) pool.give_back(buffers_);
    polls.publish_stores();
    scheduler_.note_progress();
    if (++block_->cores_finished < block_->cores.cube.size() + block_->cores.vector.size()) return;
    for (std::byte* buffers : block_->shared_buffers) {
      if (buffers != nullptr) pool.give_back(buffers);
    }
    device_.release_cores(block_->cores);
    if (++grid().blocks_finished == place().blocks) scheduler_.poke();
  }

  std::shared_ptr<Block> block_;
};

void start_block(runtime::Device& device, const std::shared_ptr<Grid>& grid, std::int64_t index,
                 runtime::CoreClaim claim) {
  const auto block = std::make_shared<Block>(grid, std::move(claim));
  const std::int64_t blocks = grid->launch.blocks;
  const auto start = [&](const isa::Place& place) {
    device.pod().scheduler().spawn(std::make_unique<BlockCore>(device, block, place));
  };
  for (const int core : block->cores.cube) start({index, blocks, 0, 1, core, true, core});
  const int cube = block->cores.cube.empty() ? 0 : block->cores.cube.front();
  for (int sub_block = 0; const int core : block->cores.vector)
    start({index, blocks, sub_block++, grid->launch.kernel.vector_cores, core, false, cube});
}

std::uint64_t identity_of(const runtime::Launch& launch) {
  const std::hash<std::string_view> hash;
  // A kernel in a header is one kernel, whichever files include it. g++ and clang mark the others in these ways.
  const bool is_local = std::string_view(launch.identity).find("_GLOBAL__N") != std::string_view::npos ||
                        std::string_view(launch.identity).starts_with("ZL");
  return hash(launch.identity) ^ (is_local ? hash(launch.kernel.unit) : 0);
}

std::uint8_t ai_cores_of(const runtime::Launch& launch, const chip::Chip& chip) {
  const std::int64_t wanted =
      launch.kernel.cube_cores > 0 ? launch.blocks : isa::divide_up(launch.blocks * launch.kernel.vector_cores, 2);
  return std::min<std::int64_t>(wanted, chip.cube_cores);
}

void start_blocks(runtime::Device& device, const std::shared_ptr<Grid>& grid, runtime::Actor& runner) {
  const runtime::Launch& launch = grid->launch;
  const int cubes = launch.kernel.cube_cores;
  const int vectors = launch.kernel.vector_cores;
  for (std::int64_t next = 0; next < launch.blocks;) {
    if (std::optional<runtime::CoreClaim> claim = device.claim_cores(cubes, vectors)) {
      start_block(device, grid, next++, std::move(*claim));
      continue;
    }
    const auto describe = [&] {
      return fmt::format("blocks {} to {} of {} {}; the {} has {} cube and {} vector cores", next, launch.blocks - 1,
                         launch.name(), events::kWaitsForCore, device.chip().name, device.chip().cube_cores,
                         device.chip().vector_cores);
    };
    runner.await({[&] { return device.has_free_cores(cubes, vectors); }, describe, launch.site});
  }
}

}  // namespace

runtime::Stream::Task kernel_task(runtime::Device& device, std::shared_ptr<Grid> grid) {
  ++device.pod().scheduler().member().unfinished_kernels;
  return [&device, grid = std::move(grid)](runtime::Actor& runner, std::uint64_t number) {
    const runtime::Launch& launch = grid->launch;
    const entry::KernelInfo& kernel = launch.kernel;
    grid->stream = runner.id();
    grid->task = number;
    if (launch.has_shmem()) grid->started = fabric::Clock::now();
    for (const void* site : launch.stack) runner.emit(events::LaunchSite{isa::address_of(site)});
    for (const void* site : launch.script_calls) runner.emit(events::LaunchSite{isa::address_of(site), true});
    runner.emit_text(runner.is_observed() ? launch.name() : "");
    runner.emit(events::Launch{
        device.rank(), kernel.cube_cores > 0 && kernel.vector_cores > 0, kernel.kind_is_stated, launch.is_plain_call,
        device.chip().is_a5, kernel.cleans_cache, kernel.lacks_hooks, kernel.keeps_cache_at_end, kernel.is_ascend_c,
        kernel.places_tiles, static_cast<std::uint8_t>(kernel.cube_cores + kernel.vector_cores),
        runner.is_timed() ? identity_of(launch) : 0, launch.has_shmem(), ai_cores_of(launch, device.chip())});
    runner.flush_events();
    start_blocks(device, grid, runner);
    runner.await({[&] { return grid->blocks_finished == launch.blocks; }});
    if (!runner.scheduler().abandons_blocks()) leave_flags(*grid, device, runner);
    --device.pod().scheduler().member().unfinished_kernels;
  };
}

}  // namespace tilepod::machine
