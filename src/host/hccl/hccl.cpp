// HCCL's calls for making and asking communicators.
#include "hccl/hccl.h"

#include <cstring>
#include <list>

#include "host/acl/devices.hpp"
#include "host/acl/streams.hpp"
#include "host/hccl/communicator.hpp"
#include "supervise/other_hosts.hpp"

namespace tilepod::host {
namespace {

constexpr std::uint32_t kClosTopology = 0;
constexpr std::uint32_t kMeshTopology = 1;

struct RootInfo {
  static constexpr std::uint64_t kTag = 0x746f6f72'646f7074;

  std::uint64_t tag = kTag;
  fabric::SharedName job;
  fabric::SharedName meeting;
  // Over the network:
  fabric::JobKey key{};
  std::uint64_t meeting_id = 0;
};

/// The maker of a root info holds its meeting open until the ranks have come.
class OpenMeetings {
 public:
  static OpenMeetings& get() {
    static OpenMeetings& instance = *new OpenMeetings;
    return instance;
  }
  fabric::SharedName open() {
    const std::lock_guard guard(mutex_);
    return meetings_.emplace_back("tilepod-meeting").file().name();
  }
  void close(const fabric::SharedName& name) {
    const std::lock_guard guard(mutex_);
    meetings_.remove_if([&name](const auto& meeting) { return meeting.file().name().inode == name.inode; });
  }

 private:
  std::mutex mutex_;
  std::list<fabric::Shared<Meeting>> meetings_;
};

std::shared_ptr<Communicator> take_seat(const Call& call, const RootInfo& root, std::uint32_t rank,
                                        std::uint32_t ranks) {
  if (root.tag != RootInfo::kTag) {
    throw CallError(HCCL_E_PARA, "the root info does not come from HcclGetRootInfo; were all its {} bytes broadcast?",
                    sizeof(HcclRootInfo));
  }
  if (supervise::OtherHosts* others = supervise::other_hosts()) {
    if (root.key != others->network().options().key) {
      throw CallError(HCCL_E_PARA,
                      "the root info lacks this job's key; it must come from one of its ranks, after MPI_Init");
    }
    return std::make_shared<Communicator>(copy_of_meeting(root.meeting_id), rank, ranks, call.device());
  }
  if (call.pod().settings().wants_tcp && ranks > 1) {
    throw CallError(HCCL_E_NOT_SUPPORT, "TILEPOD_TRANSPORT=tcp needs ranks that have called MPI_Init");
  }
  try {
    if (!call.pod().scheduler().join(root.job, 1)) {
      throw CallError(HCCL_E_NOT_SUPPORT, "the root belongs to another job; start all ranks under one `tilepod run`");
    }
    return std::make_shared<Communicator>(open_meeting(root.meeting), rank, ranks, call.device());
  } catch (const std::system_error& error) {
    throw CallError(HCCL_E_PARA, "the root info was used before, or its maker has exited or is on another host ({})",
                    error.what());
  }
}

HcclComm handle_of_group(const char* group) {
  const std::string_view name = &non_null(group, "group");
  HcclComm handle = communicators().find_if([name](const Communicator& other) { return other.name() == name; });
  if (handle == nullptr) throw CallError(HCCL_E_NOT_FOUND, "no communicator is named '{}'", name);
  return handle;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

HcclResult HcclGetRootInfo(HcclRootInfo* root_info) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    HcclRootInfo& result = non_null(root_info, "root_info") = {};
    RootInfo root{.job = call.pod().scheduler().job().name(), .meeting = {}};
    if (supervise::OtherHosts* others = supervise::other_hosts()) {
      static std::atomic<std::uint64_t> made = 0;
      root.key = others->network().options().key;
      root.meeting_id = std::uint64_t(others->network().options().own) << 32 | ++made;
    } else {
      root.meeting = OpenMeetings::get().open();
    }
    std::memcpy(result.internal, &root, sizeof root);
  });
}

HcclResult HcclCommInitRootInfo(uint32_t ranks, const HcclRootInfo* root_info, uint32_t rank, HcclComm* comm) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    HcclComm& handle = non_null(comm, "comm");
    RootInfo root;
    std::memcpy(&root, non_null(root_info, "root_info").internal, sizeof root);
    const auto communicator = take_seat(call, root, rank, ranks);
    communicator->open_windows(call);
    OpenMeetings::get().close(root.meeting);
    handle = communicators().add(communicator);
  });
}

HcclResult HcclCommInitAll(uint32_t ranks, int32_t* devices, HcclComm* comms) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    non_null(devices, "devices");
    non_null(comms, "comms");
    const fabric::Shared<Meeting> meeting("tilepod-meeting");
    std::vector<std::shared_ptr<Communicator>> made;
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
      made.push_back(std::make_shared<Communicator>(open_meeting(meeting.file().name()), rank, ranks,
                                                    device_numbered(devices[rank])));
    }
    Communicator::open_all_windows(call, made);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) comms[rank] = communicators().add(made[rank]);
  });
}

HcclResult HcclCommDestroy(HcclComm comm) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) { communicators().take(comm)->close(call); });
}

HcclResult HcclGetCommName(HcclComm comm, char* name) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call&) {
    const std::string text = communicators().at(comm)->name();
    std::memcpy(&non_null(name, "name"), text.c_str(), text.size() + 1);
  });
}

HcclResult HcclGetRankSize(HcclComm comm, uint32_t* ranks) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call&) { non_null(ranks, "ranks") = communicators().at(comm)->ranks(); });
}

HcclResult HcclGetRankId(HcclComm comm, uint32_t* rank) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call&) { non_null(rank, "rank") = communicators().at(comm)->rank(); });
}

HcclResult HcclBarrier(HcclComm comm, aclrtStream stream) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    stream_of(call, stream)->enqueue(call.host(), communicators().at(comm)->barrier_task(call.name(), call.site()));
  });
}

const char* HcclGetErrorString(HcclResult result) {
  static constexpr std::array kTexts = {"no error",           "bad parameter", "null pointer", "out of memory",
                                        "internal error",     "not supported", "not found",    "resource unavailable",
                                        "system call failed", "timeout"};
  return static_cast<std::size_t>(result) < kTexts.size() ? kTexts[result] : "unknown error";
}

// Programs declare the next three themselves, with types of their own, so hccl.h must not.

HcclResult HcomGetCommHandleByGroup(const char* group, HcclComm* comm) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    HcclComm& handle = non_null(comm, "comm") = handle_of_group(group);
    // Where one process holds several ranks of the group, the thread's device tells which is meant.
    const auto is_own = [&](const Communicator& other) {
      return other.name() == group && &other.device() == call.host().device();
    };
    if (HcclComm own = communicators().find_if(is_own)) handle = own;
  });
}

HcclResult HcomGetL0TopoTypeEx(const char* group, uint32_t* topology, uint32_t /*flags*/) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call&) {
    non_null(topology, "topology") =
        communicators().at(handle_of_group(group))->is_mesh() ? kMeshTopology : kClosTopology;
  });
}

HcclResult HcclAllocComResourceByTiling(HcclComm comm, void* /*stream*/, void* /*tiling*/, void** context) {
  return hccl_call(TILEPOD_THIS_CALL,
                   [&](Call&) { non_null(context, "context") = communicators().at(comm)->ask_for_context(); });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
