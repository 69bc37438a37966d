// The calls on data that hosts and kernels have under one name. As on the chip, a host's call is a small kernel.
#include "front/shmem/operations.hpp"
#include "host/acl/streams.hpp"
#include "host/shmem/session.hpp"
#include "machine/blocks.hpp"

namespace tilepod::shmem {
namespace {

/// `fill` is given the instance, and returns the kernel's arguments.
void launch_for_host(const Invocation& how, const void* site, entry::KernelBody body,
                     const std::function<std::vector<std::byte>(std::uint64_t instance)>& fill) {
  const host::Call call({how.name, site});
  try {
    const auto grid = std::make_shared<machine::Grid>();
    runtime::Launch& launch = grid->launch;
    launch.kernel = {.unit = "SHMEM",
                     .signature = how.name,
                     .cube_cores = 0,
                     .vector_cores = 1,
                     .kind_is_stated = true,
                     .architecture = entry::Architecture::A2A3,
                     .is_ascend_c = true};
    launch.identity = how.name;
    launch.vector_body = body;
    launch.blocks = 1;
    launch.site = call.site();
    std::unique_lock lock(host::Sessions::get().mutex);
    const host::Session& session = host::Sessions::get().require_current();
    launch.arguments = fill(session.instance().id);
    const auto stream = host::stream_of(call, how.has_stream ? how.stream : session.host_state().default_stream);
    lock.unlock();
    launch.connections = stream->device().connections().get();
    const std::uint64_t task = stream->enqueue(call.host(), machine::kernel_task(stream->device(), grid));
    if (how.waits) host::await_point(call, {stream, task});
  } catch (const host::CallError& error) {
    call.report_fault({Fault::Misuse, error.what()});  // these calls return no code
  }
}

/// Does `work` on the calling core, or else in a kernel. It may refer to the caller's variables only if the call waits.
template <typename Work>
void on_a_core(const Invocation& how, const void* site, const Work& work) {
  if (Core::current() != nullptr && !how.has_stream) return work();
  struct Arguments {
    Work work;
    std::uint64_t instance;
  };
  const auto body = [](void* bytes) {
    const auto& arguments = *static_cast<const Arguments*>(bytes);
    State::of(*Core::current()).choose(arguments.instance);
    arguments.work();
  };
  launch_for_host(how, site, body, [&work](std::uint64_t instance) {
    std::vector<std::byte> bytes(sizeof(Arguments));
    new (bytes.data()) Arguments{work, instance};
    return bytes;
  });
}

}  // namespace

void on_vector::transfer(Invocation how, const Transfer& data, const Signal* signal) {
  const void* site = TILEPOD_CALLER;
  on_a_core(how, site, [=, after = signal != nullptr ? std::optional(*signal) : std::nullopt] {
    transfer_on_core(how.name, site, data, how.waits, after ? &*after : nullptr);
  });
}

void on_vector::barrier(Invocation how, aclshmem_team_t team, bool has_cube_cores) {
  const void* site = TILEPOD_CALLER;
  on_a_core(how, site, [=] { shmem::barrier(Call(how.name, site, Purpose::ShmemBarrier), team, has_cube_cores); });
}

void quiet(Invocation how) {
  const void* site = TILEPOD_CALLER;
  if (Core::current() == nullptr && how.has_stream) {
    // The host's own puts run on the library's stream.
    host::shmem_call({how.name, site}, [&](const host::Call& call, host::Sessions& sessions) {
      const auto own = host::stream_of(call, sessions.require_current().host_state().default_stream);
      host::hold_stream(call, *host::stream_of(call, how.stream), host::StreamPoint::end_of(own), "the host's puts");
    });
    return;
  }
  on_a_core(how, site, [=] { quiet(Call(how.name, site)); });
}

void send_signal(Invocation how, Signal signal) {
  const void* site = TILEPOD_CALLER;
  on_a_core(how, site, [=] { send_signal(Call(how.name, site), signal); });
}

int32_t await_signal(Invocation how, const int32_t* word, int comparison, int32_t value) {
  const void* site = TILEPOD_CALLER;
  std::int32_t seen = 0;
  on_a_core(how, site, [=, result = how.waits ? &seen : nullptr] {
    const std::int32_t passed = await_signal(Call(how.name, site), word, comparison, value);
    if (result != nullptr) *result = passed;
  });
  return seen;
}

size_t compare(Invocation how, const Condition& condition) {
  const void* site = TILEPOD_CALLER;
  std::size_t result = 0;
  on_a_core({how.name, true}, site, [&] { result = compare(Call(how.name, site), condition, how.waits); });
  return result;
}

void store_element(const char* name, void* symmetric, size_t bytes, uint64_t bits, int pe) {
  const void* site = TILEPOD_CALLER;
  on_a_core({name, true}, site, [&] { store_element(Call(name, site), symmetric, bytes, bits, pe); });
}

uint64_t load_element(const char* name, const void* symmetric, size_t bytes, int pe) {
  const void* site = TILEPOD_CALLER;
  std::uint64_t bits = 0;
  on_a_core({name, true}, site, [&] { bits = load_element(Call(name, site), symmetric, bytes, pe); });
  return bits;
}

}  // namespace tilepod::shmem
