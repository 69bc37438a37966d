// Kernel launches.
#include <execinfo.h>

#include "host/acl/streams.hpp"
#include "host/python/frames.hpp"
#include "machine/blocks.hpp"
#include "runtime/addresses.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::entry {
namespace {

thread_local LaunchConfig* innermost_config = nullptr;

void choose_code(runtime::Launch& launch) {
  KernelInfo& kernel = launch.kernel;
  const auto code_for = [&](CoreKind kind, int cores) {
    return cores > 0 ? runtime::find_kernel(kernel.unit, launch.identity, kind) : runtime::KernelCode{};
  };
  const runtime::KernelCode cube = code_for(CoreKind::Cube, kernel.cube_cores);
  const runtime::KernelCode vector = code_for(CoreKind::Vector, kernel.vector_cores);
  launch.cube_body = cube.body;
  launch.vector_body = vector.body;
  if (!kernel.is_ascend_c || kernel.kind_is_stated) return;
  kernel.cube_cores = cube.is_busy ? 1 : 0;
  kernel.vector_cores = !cube.is_busy ? 1 : vector.is_busy ? 2 : 0;
  kernel.kind_is_stated = cube.is_busy || vector.is_busy;
}

/// `site` and the calls that have led to the function that holds it.
std::vector<const void*> stack_from(const void* site, const void* return_to_stub) {
  constexpr int kMostFrames = 12;
  std::array<void*, kMostFrames> frames{};
  const std::span found(frames.data(), backtrace(frames.data(), kMostFrames));
  std::vector<const void*> stack{site};
  const auto stub = std::ranges::find(found, return_to_stub);
  if (stub != found.end()) stack.insert(stack.end(), stub + 1, found.end());
  return stack;
}

void check_launch(const runtime::Launch& launch, const chip::Chip& chip) {
  if (launch.blocks < 1 || launch.blocks > runtime::kMaxBlocks) {
    throw host::CallError(ACL_ERROR_INVALID_PARAM, "{} is given {} blocks, but a launch takes 1 to {}", launch.name(),
                          launch.blocks, runtime::kMaxBlocks);
  }
  const bool lacks_cube_code = launch.kernel.cube_cores > 0 && launch.cube_body == nullptr;
  if (lacks_cube_code || (launch.kernel.vector_cores > 0 && launch.vector_body == nullptr)) {
    throw host::CallError(ACL_ERROR_INVALID_PARAM,
                          "{} has no code for {} cores: the device's view of its file does not instantiate it",
                          launch.name(), lacks_cube_code ? "cube" : "vector");
  }
  if (launch.kernel.architecture == Architecture::A5 && !chip.is_a5) {
    throw host::CallError(ACL_ERROR_INVALID_PARAM, "{} was built for the 950, but the chip is the {}{}", launch.name(),
                          chip.name,
                          host::python::is_running() ? "; choose it with --chip 950 or TILEPOD_CHIP=950" : "");
  }
}

void run_in_place(machine::Core& core, const KernelInfo& kernel, const char* identity,
                  std::vector<std::byte> arguments) {
  const KernelBody body =
      runtime::find_kernel(kernel.unit, identity, core.place().is_cube ? CoreKind::Cube : CoreKind::Vector).body;
  if (body == nullptr) core.fail("a kernel calls {}, which has no code for its kind of core", kernel.signature);
  body(arguments.data());
}

}  // namespace

bool note_architecture(Architecture architecture) {
  if (architecture == Architecture::A5) runtime::Pod::prefer_a5();
  return true;
}

void register_kernel(const char* unit, const char* identity, CoreKind kind, KernelBody body, unsigned busy_cores) {
  const bool is_busy = (busy_cores & (kind == CoreKind::Cube ? kBusyCube : kBusyVector)) != 0;
  runtime::register_kernel(unit, identity, kind, {body, is_busy});
}

LaunchConfig::LaunchConfig(std::int64_t block_count, const void* /*l2_control*/, void* on_stream)
    : blocks(block_count), stream(on_stream), site(TILEPOD_CALLER), outer(std::exchange(innermost_config, this)) {
  if (machine::Core::current() != nullptr)
    machine::Core::calling("<<<>>>", site).fail("a kernel cannot launch kernels");
}

LaunchConfig::~LaunchConfig() { innermost_config = outer; }

void launch(const KernelInfo& kernel, const char* identity, const void* arguments, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(arguments);
  if (machine::Core* core = machine::Core::current())
    return run_in_place(*core, kernel, identity, {first, first + bytes});

  const LaunchConfig* config = innermost_config;
  const host::Call call({"launch", config != nullptr ? config->site : TILEPOD_CALLER});
  const auto grid = std::make_shared<machine::Grid>();
  runtime::Launch* launch = &grid->launch;
  launch->kernel = kernel;
  launch->identity = identity;
  choose_code(*launch);
  launch->arguments.assign(first, first + bytes);
  launch->blocks = config != nullptr ? config->blocks : 1;
  launch->site = call.site();
  const bool is_traced = call.host().is_checked() || (kernel.is_ascend_c && call.host().is_observed());
  launch->stack = is_traced ? stack_from(call.site(), TILEPOD_CALLER) : std::vector{call.site()};
  if (call.outer() != nullptr) launch->stack = {call.outer()->site()};
  if (call.host().is_checked())
    launch->host_pointers = runtime::host_pointers_in(launch->arguments, call.pod().memory());
  if (host::python::is_running()) {
    launch->script_calls = host::python::calling_lines();
    runtime::reclaim_crashes();
  }
  launch->is_plain_call = config == nullptr;
  try {
    // Programs that call kernels as functions know nothing of devices.
    if (launch->is_plain_call && call.host().device() == nullptr) call.host().set_device(&call.pod().device(0));
    const auto stream = host::stream_of(call, config != nullptr ? config->stream : nullptr);
    launch->connections = stream->device().connections().get();
    check_launch(*launch, stream->device().chip());
    const std::uint64_t task = stream->enqueue(call.host(), machine::kernel_task(stream->device(), grid));
    if (launch->is_plain_call) host::await_point(call, {stream, task});
  } catch (const host::CallError& error) {
    call.report_fault({events::Fault::Misuse, error.what()});
  }
}

}  // namespace tilepod::entry
