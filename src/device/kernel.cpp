#include "device/kernel.hpp"

#include <fmt/core.h>

#include <map>

#include "device/core.hpp"
#include "device/pod.hpp"
#include "events/binaries.hpp"

namespace tilepod::device {
namespace {

/// So that a launch copies no strings.
struct ByViews {
  using is_transparent = void;
  using Key = std::tuple<std::string_view, std::string_view, entry::CoreKind>;
  bool operator()(const Key& one, const Key& other) const { return one < other; }
};

struct Registry {
  std::mutex mutex;
  std::map<std::tuple<std::string, std::string, entry::CoreKind>, entry::KernelBody, ByViews> bodies;
};

Registry& registry() {
  static Registry& instance = *new Registry;  // never destroyed: static destructors may launch
  return instance;
}

void start_block(Device& device, const std::shared_ptr<Launch>& launch, std::int64_t index, CoreClaim claim) {
  const auto block = std::make_shared<Block>(device, launch, index, std::move(claim));
  Scheduler& scheduler = device.pod().scheduler();
  for (const int core : block->cores.cube)
    scheduler.spawn(std::make_unique<Core>(block, entry::CoreKind::Cube, core, 0));
  for (int sub_block = 0; const int core : block->cores.vector) {
    scheduler.spawn(std::make_unique<Core>(block, entry::CoreKind::Vector, core, sub_block++));
  }
}

}  // namespace

std::string Launch::name() const {
  std::string_view text = kernel.signature;
  for (const std::string_view anonymous : {"(anonymous namespace)::", "{anonymous}::"}) {
    if (const auto at = text.find(anonymous); at <= text.find('('))
      text.remove_prefix(at == text.npos ? 0 : at + anonymous.size());
  }
  text = text.substr(0, text.find('('));
  return std::string(text.substr(text.rfind(' ') + 1));
}

void register_kernel(const char* unit, const char* signature, entry::CoreKind kind, entry::KernelBody body) {
  events::hold_binary_at(unit);
  const std::lock_guard guard(registry().mutex);
  registry().bodies[{unit, signature, kind}] = body;
}

entry::KernelBody find_kernel(const entry::KernelInfo& kernel, entry::CoreKind kind) {
  const std::lock_guard guard(registry().mutex);
  const auto found =
      registry().bodies.find(std::tuple(std::string_view(kernel.unit), std::string_view(kernel.signature), kind));
  return found != registry().bodies.end() ? found->second : nullptr;
}

Stream::Task kernel_task(Device& device, std::shared_ptr<Launch> launch) {
  ++device.pod().scheduler().member().unfinished_kernels;
  return [&device, launch = std::move(launch)](Actor& runner, std::uint64_t number) {
    launch->stream = runner.id();
    launch->task = number;
    const int cubes = launch->kernel.cube_cores;
    const int vectors = launch->kernel.vector_cores;
    runner.emit_text(runner.is_observed() ? launch->name() : "");
    runner.emit(events::Launch{device.rank(), cubes > 0 && vectors > 0, launch->kernel.kind_is_stated,
                               launch->is_plain_call, device.chip().is_a5, launch->kernel.cleans_cache,
                               launch->kernel.lacks_hooks});
    runner.flush_events();
    for (std::int64_t next = 0; next < launch->blocks;) {
      if (std::optional<CoreClaim> claim = device.claim_cores(cubes, vectors)) {
        start_block(device, launch, next++, std::move(*claim));
        continue;
      }
      const auto describe = [&] {
        return fmt::format("blocks {} to {} of {} wait for a free core; the {} has {} cube and {} vector cores", next,
                           launch->blocks - 1, launch->name(), device.chip().name, device.chip().cube_cores,
                           device.chip().vector_cores);
      };
      runner.await({[&] { return device.has_free_cores(cubes, vectors); }, describe, launch->site});
    }
    runner.await({[&launch] { return launch->blocks_finished == launch->blocks; }});
    --device.pod().scheduler().member().unfinished_kernels;
  };
}

}  // namespace tilepod::device
