#include "host/shmem/invitation.hpp"

#include <cstring>
#include <random>
#include <sstream>

#include "events/mix.hpp"
#include "host/group/rendezvous.hpp"
#include "host/group/tcp_world.hpp"
#include "host/mpi/call.hpp"
#include "supervise/other_hosts.hpp"

namespace tilepod::host {
namespace {

constexpr std::string_view kUniqueIdTag = "tilepod-id";

struct Invitation {
  std::string name;  // the same on all of its ranks
  std::string text;  // for messages
  // Where rank 0 listens, if the ranks are on several hosts.
  std::string host = {};
  std::string port = {};

  /// Takes "host:port" or "[host]:port".
  bool set_address(std::string_view address) {
    const std::size_t colon = address.rfind(':');
    if (colon == 0 || colon == std::string_view::npos) return false;
    host = address.starts_with('[') ? address.substr(1, colon - 2) : address.substr(0, colon);
    port = address.substr(colon + 1);
    return !port.empty() && port.size() <= 5 && port.find_first_not_of("0123456789") == std::string::npos;
  }
};

std::string variable_or_nothing(const char* name) { return std::getenv(name) != nullptr ? std::getenv(name) : ""; }

/// Each instance has a port of its own.
int port_in_range(std::uint64_t instance) {
  const std::string range = variable_or_nothing("SHMEM_INSTANCE_PORT_RANGE");
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  char colon = 0;
  if (!(std::istringstream(range) >> first >> colon >> last) || last > UINT16_MAX || first > last ||
      instance > last - first) {
    throw CallError(ACLSHMEM_INVALID_PARAM,
                    "port 0 needs a SHMEM_INSTANCE_PORT_RANGE of FIRST:LAST with room for instance {}, but it is '{}'",
                    instance, range);
  }
  return static_cast<int>(first + instance);
}

Invitation invitation_by_string(const aclshmemx_init_attr_t& attributes) {
  constexpr int kLastReservedPort = 1024;
  const std::string text(attributes.ip_port, strnlen(attributes.ip_port, sizeof attributes.ip_port));
  Invitation invitation{text, text};
  const bool has_scheme = text.starts_with("tcp://") || text.starts_with("tcp6://[");
  const int port =
      has_scheme && invitation.set_address(text.substr(text.find("//") + 2)) ? std::stoi(invitation.port) : -1;
  if (port != 0 && (port <= kLastReservedPort || port > UINT16_MAX)) {
    throw CallError(
        ACLSHMEM_INVALID_PARAM,
        "ip_port is '{}', but must be tcp://HOST:PORT or tcp6://[HOST]:PORT, with a port from 1025 to 65535", text);
  }
  if (port != 0 && attributes.instance_id != 0) {
    throw CallError(ACLSHMEM_INVALID_PARAM, "ip_port is '{}', but instance {} needs the port 0", text,
                    attributes.instance_id);
  }
  if (port == 0) invitation.port = std::to_string(port_in_range(attributes.instance_id));
  return invitation;
}

Invitation invitation_by_id(const aclshmemx_uniqueid_t* id) {
  std::string tag;
  std::string address;
  Invitation invitation{{}, "this unique id"};
  if (id != nullptr)
    std::istringstream({id->internal, strnlen(id->internal, sizeof id->internal)}) >> tag >> invitation.name >> address;
  if (tag != kUniqueIdTag) {
    throw CallError(
        ACLSHMEM_INVALID_PARAM,
        "comm_args is no id from aclshmemx_get_uniqueid; were all its {} bytes broadcast, or is ip_port missing?",
        sizeof *id);
  }
  invitation.set_address(address);
  return invitation;
}

Invitation invitation_by_mpi(const aclshmemx_init_attr_t& attributes) {
  const DescribeMpiGroup describe = mpi_group_describer();
  if (describe == nullptr) {
    throw CallError(ACLSHMEM_BOOTSTRAP_ERROR,
                    "ACLSHMEMX_INIT_WITH_MPI needs MPI_Init first, in a program that tilepod cc has linked");
  }
  const MpiGroup group = describe(attributes.comm_args);
  if (group.rank != attributes.my_pe || group.size != attributes.n_pes) {
    throw CallError(ACLSHMEM_INVALID_PARAM, "it is given rank {} of {}, but MPI's is rank {} of {}", attributes.my_pe,
                    attributes.n_pes, group.rank, group.size);
  }
  return {fmt::format("MPI {}", group.identity), "this MPI communicator"};
}

Invitation invitation_of(aclshmemx_bootstrap_t way, const aclshmemx_init_attr_t& attributes) {
  if (way == ACLSHMEMX_INIT_WITH_MPI) return invitation_by_mpi(attributes);
  if (way == ACLSHMEMX_INIT_WITH_DEFAULT && attributes.ip_port[0] != '\0') return invitation_by_string(attributes);
  if (way != ACLSHMEMX_INIT_WITH_DEFAULT && way != ACLSHMEMX_INIT_WITH_UNIQUEID)
    throw CallError(ACLSHMEM_INVALID_PARAM, "{} is no ACLSHMEMX_INIT_WITH_ value", static_cast<unsigned>(way));
  return invitation_by_id(static_cast<const aclshmemx_uniqueid_t*>(attributes.comm_args));
}

/// Only ranks that are known to be on several hosts open an outside port. MPI's have a network already.
void start_network_if_needed(const Call& call, const Invitation& invitation, const aclshmemx_init_attr_t& attributes,
                             bool wants_encryption) {
  const runtime::Settings& settings = call.pod().settings();
  if (attributes.n_pes == 1 || supervise::other_hosts() != nullptr || mpi_group_describer() != nullptr) return;
  const bool spans_hosts =
      settings.may_span_hosts ||
      (settings.ranks_on_host > 0 && settings.ranks_on_host < std::min(settings.world_size, attributes.n_pes));
  if (!spans_hosts && !settings.wants_tcp) return;
  if (invitation.port.empty()) {
    throw CallError(
        ACLSHMEM_BOOTSTRAP_ERROR,
        "to meet through the network, a unique id needs MPI_Init, or SHMEM_UID_SESSION_ID=HOST:PORT where it is made");
  }
  if (spans_hosts && wants_encryption)
    throw CallError(ACLSHMEM_NOT_SUPPORTED, "the program asks for TLS, but tilepod encrypts nothing between hosts");
  try {
    enter_world_by_tcp({spans_hosts ? invitation.host : "127.0.0.1", invitation.port,
                        std::hash<std::string>()(invitation.name), attributes.my_pe, attributes.n_pes,
                        static_cast<int>(std::min<std::uint32_t>(attributes.option_attr.shm_init_timeout, INT32_MAX))});
  } catch (const std::system_error& error) {
    throw CallError(error.code() == std::errc::timed_out ? ACLSHMEM_TIMEOUT_ERROR : ACLSHMEM_BOOTSTRAP_ERROR, "{}",
                    error.what());
  }
}

/// Over the network nothing ends with a meeting, so each use of a name gets its own.
MeetingPlace meeting_over_network(const std::string& name) {
  static auto& uses = *new std::map<std::string, int>;
  return copy_of_meeting(events::key_of(std::hash<std::string>()(name), ++uses[name]));
}

Patience patience_of(const Call& call, const Group& group, const Invitation& invitation, std::uint32_t seconds) {
  if (group.has_no_strangers()) return {};
  const bool is_supervised = call.pod().scheduler().job()->has_supervisor;
  return {
      static_cast<double>(seconds), fmt::format("shm_init_timeout ({} s) to {}", seconds, invitation.text),
      fmt::format("all must give {}, and run {}", invitation.text,
                  is_supervised ? "under the same tilepod command" : "on this host, or with TILEPOD_TRANSPORT=hosts")};
}

}  // namespace

void fill_unique_id(aclshmemx_uniqueid_t& id) {
  std::random_device source;
  std::uniform_int_distribution<std::uint64_t> draw;
  id = ACLSHMEM_UNIQUEID_INITIALIZER;
  fmt::format_to_n(id.internal, sizeof id.internal - 1, "{} {:x} {}", kUniqueIdTag, draw(source),
                   variable_or_nothing("SHMEM_UID_SESSION_ID"));
}

std::shared_ptr<Group> meet_ranks(const Call& call, aclshmemx_bootstrap_t way, const aclshmemx_init_attr_t& attributes,
                                  bool wants_encryption) {
  Invitation invitation = invitation_of(way, attributes);
  invitation.name += fmt::format(" instance {}", attributes.instance_id);
  start_network_if_needed(call, invitation, attributes, wants_encryption);

  runtime::Scheduler& scheduler = call.pod().scheduler();
  std::optional<Rendezvous> rendezvous;
  if (supervise::other_hosts() == nullptr) {
    // Jobs that hold all their ranks may use one string at the same time.
    const fabric::Job& job = scheduler.job();
    const bool is_whole = job->has_supervisor || job->world_size >= attributes.n_pes;
    rendezvous.emplace(fmt::format("{} in {}", invitation.name, is_whole ? job.name().inode : 0), job.name());
    if (!is_whole && !scheduler.join(rendezvous->place().meeting->job, 1)) {
      throw CallError(ACLSHMEM_BOOTSTRAP_ERROR, "the ranks at {} belong to another job; start all of them in one way",
                      invitation.text);
    }
  }
  auto group = std::make_shared<Group>(rendezvous ? rendezvous->place() : meeting_over_network(invitation.name),
                                       attributes.my_pe, attributes.n_pes, call.device(),
                                       Group::Terms{invitation.text, ACLSHMEM_INVALID_PARAM, ACLSHMEM_TIMEOUT_ERROR});
  if (call.pod().settings().world_size == 1 && call.device().connections().get()->shmem_instances.empty()) {
    call.device().suggest_rank(attributes.my_pe);
    scheduler.become_rank(attributes.my_pe,
                          scheduler.job()->is_networked ? scheduler.job()->world_size.load() : attributes.n_pes);
  }
  const std::vector<Offer> offers =
      group->exchange(call, {.bytes = attributes.local_mem_size},
                      patience_of(call, *group, invitation, attributes.option_attr.shm_init_timeout));
  for (std::size_t rank = 1; rank < offers.size(); ++rank) {
    if (offers[rank].bytes == offers[0].bytes) continue;
    throw CallError(ACLSHMEM_INVALID_VALUE,
                    "local_mem_size must be the same on all ranks, but is {} on rank 0 and {} on rank {}",
                    offers[0].bytes, offers[rank].bytes, rank);
  }
  return group;
}

}  // namespace tilepod::host
