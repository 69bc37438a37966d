// Starting and ending SHMEM.
#include <cstring>

#include "host/shmem/invitation.hpp"
#include "host/shmem/session.hpp"
#include "machine/cross_core.hpp"
#include "report/source_lines.hpp"
#include "runtime/supervision.hpp"
#include "shmem/host.hpp"

namespace tilepod::host {
namespace {

void check_attributes(const aclshmemx_init_attr_t& attributes) {
  constexpr unsigned kAllEngines = 2 * ACLSHMEM_DATA_OP_MAX - 1;
  if (attributes.n_pes < 1 || attributes.n_pes > fabric::kMaxRanksInCommunicator) {
    throw CallError(ACLSHMEM_INVALID_VALUE, "n_pes is {}, but tilepod takes 1 to {}", attributes.n_pes,
                    fabric::kMaxRanksInCommunicator);
  }
  if (attributes.my_pe < 0 || attributes.my_pe >= attributes.n_pes) {
    throw CallError(ACLSHMEM_INVALID_VALUE, "my_pe is {}, but there are the ranks 0 to {}", attributes.my_pe,
                    attributes.n_pes - 1);
  }
  if (attributes.local_mem_size == 0 || attributes.local_mem_size > ACLSHMEM_MAX_LOCAL_SIZE) {
    throw CallError(ACLSHMEM_INVALID_VALUE, "local_mem_size is {}, but must be from 1 to {}", attributes.local_mem_size,
                    ACLSHMEM_MAX_LOCAL_SIZE);
  }
  const aclshmem_init_optional_attr_t& options = attributes.option_attr;
  if (const unsigned engines = options.data_op_engine_type; engines == 0 || engines > kAllEngines) {
    throw CallError(ACLSHMEM_INVALID_VALUE, "data_op_engine_type is {}, which is no set of ACLSHMEM_DATA_OP_ values",
                    engines);
  }
  if (std::min({options.shm_init_timeout, options.shm_create_timeout, options.control_operation_timeout}) == 0)
    throw CallError(ACLSHMEM_INVALID_VALUE, "one of the three timeouts in option_attr is 0");
}

void finalize(const Call& call, Sessions& sessions, std::uint64_t id) {
  const auto ended = sessions.by_id.extract(id);
  if (ended.empty()) throw CallError(ACLSHMEM_NOT_INITED, "instance {} is not initialised", id);
  sessions.choose(0);
  ended.mapped()->close(call);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int aclshmemx_get_uniqueid(aclshmemx_uniqueid_t* id) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions&) { fill_unique_id(non_null(id, "the id")); });
}

int aclshmemx_set_attr_uniqueid_args(int pe, int pes, int64_t heap_bytes, aclshmemx_uniqueid_t* id,
                                     aclshmemx_init_attr_t* attributes) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions&) {
    non_null(attributes, "the attributes").comm_args = &non_null(id, "the id");
    attributes->my_pe = id->my_pe = pe;
    attributes->n_pes = id->n_pes = pes;
    attributes->local_mem_size = heap_bytes;
    check_attributes(*attributes);
  });
}

int aclshmemx_init_attr(aclshmemx_bootstrap_t way, aclshmemx_init_attr_t* attributes) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call& call, Sessions& sessions) {
    check_attributes(non_null(attributes, "the attributes"));
    const std::uint64_t id = attributes->instance_id;
    if (sessions.by_id.contains(id))
      return call.warn(fmt::format("instance {} is initialised already, and stays as it is", id));
    auto session =
        std::make_unique<Session>(call, meet_ranks(call, way, *attributes, sessions.wants_encryption), *attributes);
    sessions.by_id[id] = std::move(session);
    sessions.choose(id);
  });
}

int aclshmemx_init_status() {
  const std::lock_guard guard(Sessions::get().mutex);
  return Sessions::get().current() != nullptr ? ACLSHMEM_STATUS_IS_INITIALIZED : ACLSHMEM_STATUS_NOT_INITIALIZED;
}

int aclshmem_finalize() {
  return shmem_call(TILEPOD_THIS_CALL,
                    [](const Call& call, Sessions& sessions) { finalize(call, sessions, sessions.current_id); });
}

int aclshmemx_finalize(uint64_t instance) {
  return shmem_call(TILEPOD_THIS_CALL,
                    [&](const Call& call, Sessions& sessions) { finalize(call, sessions, instance); });
}

aclshmem_instance_ctx* aclshmemx_instance_ctx_get() {
  const std::lock_guard guard(Sessions::get().mutex);
  Session* session = Sessions::get().current();
  return session != nullptr ? &session->context() : nullptr;
}

void aclshmem_global_exit(int status) {
  const Call call(TILEPOD_THIS_CALL);
  runtime::stop_job(fabric::kProgramFailed,
                    fmt::format("tilepod: rank {} called aclshmem_global_exit with {}, at {}\n", call.host().rank(),
                                status, report::line_of_call(call.site())),
                    status);
}

void aclshmem_info_get_version(int* major, int* minor) {
  shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions&) {
    non_null(major, "major") = ACLSHMEM_MAJOR_VERSION;
    non_null(minor, "minor") = ACLSHMEM_MINOR_VERSION;
  });
}

void aclshmem_info_get_name(char* name) {
  constexpr std::string_view kName = "ACLSHMEM on tilepod";
  shmem_call(TILEPOD_THIS_CALL,
             [&](const Call&, Sessions&) { std::memcpy(&non_null(name, "name"), kName.data(), kName.size() + 1); });
}

uint64_t util_get_ffts_config() { return isa::address_of(&machine::flag_register); }

int32_t aclshmemx_set_extern_logger(void (*logger)(int level, const char* message)) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions& sessions) { sessions.logger = logger; });
}

int32_t aclshmemx_set_log_level(int level) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions&) {
    if (level < 0 || level > 4)
      throw CallError(ACLSHMEM_INVALID_VALUE, "the level is {}, but levels run from 0 to 4", level);
  });
}

int32_t aclshmemx_set_conf_store_tls(bool enables, const char* /*settings*/, uint32_t /*bytes*/) {
  return shmem_call(TILEPOD_THIS_CALL, [&](const Call&, Sessions& sessions) { sessions.wants_encryption = enables; });
}

int32_t aclshmemx_set_config_store_tls_key(const char* /*key*/, uint32_t /*key_bytes*/, const char* /*password*/,
                                           uint32_t /*password_bytes*/, aclshmem_decrypt_handler /*decrypt*/) {
  return shmem_call(TILEPOD_THIS_CALL, [](const Call&, Sessions& sessions) { sessions.wants_encryption = true; });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
