// HCCL's collectives: their arguments are checked here, and the operators do the work.
#include <dlfcn.h>

#include "collectives/request.hpp"
#include "fabric/own_libraries.hpp"
#include "host/acl/allocations.hpp"
#include "host/hccl/communicator.hpp"

namespace tilepod::host {
namespace {

using collectives::Kind;

struct TypeFacts {
  const char* name;
  std::uint64_t bytes;
  bool is_reduced = false;
};

const TypeFacts& facts_of(HcclDataType type) {
  static constexpr TypeFacts kFacts[] = {{"INT8", 1},       {"INT16", 2},  {"INT32", 4, true}, {"FP16", 2, true},
                                         {"FP32", 4, true}, {"INT64", 8},  {"UINT64", 8},      {"UINT8", 1},
                                         {"UINT16", 2},     {"UINT32", 4}, {"FP64", 8},        {"BFP16", 2, true},
                                         {"INT128", 16}};
  const auto number = static_cast<std::size_t>(type);
  if (number >= std::size(kFacts)) throw CallError(HCCL_E_PARA, "{} is no HcclDataType", number);
  return kFacts[number];
}

collectives::Launcher& load_launcher() {
  void* library = fabric::load_own_library("libtilepod_collectives.so", RTLD_NOW);
  if (library == nullptr) throw CallError(HCCL_E_UNAVAIL, "{}", dlerror());
  return *reinterpret_cast<collectives::Launcher*>(dlsym(library, collectives::kLauncherSymbol));
}

/// The operator would find this too, but could not name the program's line.
void check_operand(const Call& call, const char* role, const void* address, std::uint64_t bytes) {
  if (bytes == 0) return;
  if (address == nullptr) throw CallError(HCCL_E_PTR, "the {} is null", role);
  const fabric::Buffer* buffer = call.pod().memory().find(address);
  if (buffer == nullptr) throw CallError(HCCL_E_PARA, "the {}, {}, is not device memory", role, address);
  check_bounds(call, role, *buffer, address, bytes);
}

constexpr std::uint64_t kMostElements = std::uint64_t{1} << 44;

ops::Shares shares_in_bytes(const char* role, const void* counts, const void* offsets, HcclDataType type,
                            std::uint32_t ranks) {
  if (counts == nullptr || offsets == nullptr) throw CallError(HCCL_E_PTR, "the {}'s counts or offsets are null", role);
  const auto in_bytes = [&](const char* what, const void* values) {
    std::vector<std::int64_t> bytes(ranks);
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
      const std::uint64_t value = static_cast<const std::uint64_t*>(values)[rank];
      if (value > kMostElements) {
        throw CallError(HCCL_E_PARA, "the {}'s {} for rank {} is {}, but at most {}; the arrays hold uint64_t", role,
                        what, rank, value, kMostElements);
      }
      bytes[rank] = static_cast<std::int64_t>(value * facts_of(type).bytes);
    }
    return bytes;
  };
  return {in_bytes("count", counts), in_bytes("offset", offsets)};
}

std::uint64_t end_of(const ops::Shares& shares) {
  std::int64_t end = 0;
  for (std::size_t rank = 0; rank < shares.counts.size(); ++rank) {
    if (shares.counts[rank] > 0) end = std::max(end, shares.offsets[rank] + shares.counts[rank]);
  }
  return end;
}

struct Collective {
  Kind kind;
  const void* src;
  void* dst;
  std::uint64_t count;
  HcclDataType type;
  HcclReduceOp reduction = HCCL_REDUCE_SUM;
  std::uint32_t root = 0;
  ops::Shares sent{};  // of an AllToAllV, in bytes
  ops::Shares received{};

  bool reduces() const { return kind <= Kind::Reduce; }

  void check(const Call& call, const Communicator& group) const {
    const TypeFacts& facts = facts_of(type);
    if (reduces() && !facts.is_reduced) {
      throw CallError(HCCL_E_NOT_SUPPORT, "tilepod reduces FP16, BFP16, FP32 and INT32, but not {}", facts.name);
    }
    if (reduction == HCCL_REDUCE_PROD)
      throw CallError(HCCL_E_NOT_SUPPORT, "tilepod has SUM, MAX and MIN, but not PROD");
    if (reduction > HCCL_REDUCE_MIN) throw CallError(HCCL_E_PARA, "{} is no HcclReduceOp", static_cast<int>(reduction));
    if (count > kMostElements) throw CallError(HCCL_E_PARA, "the count is {}, but at most {}", count, kMostElements);
    const std::uint64_t bytes = count * facts.bytes;
    const std::uint64_t for_all = bytes * group.ranks();
    const bool is_root = group.rank() == root;
    if (kind >= Kind::Scatter && root >= group.ranks())
      throw CallError(HCCL_E_PARA, "there is no rank {} among {} ranks", root, group.ranks());
    if (kind >= Kind::Send && is_root) throw CallError(HCCL_E_PARA, "rank {} names itself as its peer", root);
    if (kind == Kind::AllToAllV) {
      check_operand(call, "source", src, end_of(sent));
      return check_operand(call, "destination", dst, end_of(received));
    }
    const bool reads_for_all = kind == Kind::ReduceScatter || kind == Kind::AllToAll || kind == Kind::Scatter;
    if (kind != Kind::Receive && (kind != Kind::Scatter || is_root))
      check_operand(call, "source", src, reads_for_all ? for_all : bytes);
    if (kind == Kind::Send || (kind == Kind::Reduce && !is_root)) return;
    check_operand(call, "destination", dst, kind == Kind::AllGather || kind == Kind::AllToAll ? for_all : bytes);
  }

  void run(const Call& call, HcclComm comm, aclrtStream stream) const {
    static collectives::Launcher& launch = load_launcher();
    const auto group = communicators().at(comm);
    check(call, *group);
    const auto queue = stream_of(call, stream);
    if (&queue->device() != &group->device()) {
      throw CallError(HCCL_E_PARA, "the stream is on device {}, but the communicator on device {}",
                      queue->device().id(), group->device().id());
    }
    // A communicator's collectives share its window, so each follows the one before, on whatever stream.
    StreamPoint& last = group->last_collective();
    if (last.stream && last.stream->was_cut_short(last.task)) {
      throw CallError(HCCL_E_UNAVAIL,
                      "a fault or a deadlock has cut its last collective short; make a new communicator");
    }
    if (last.stream && last.stream != queue) hold_stream(call, *queue, last, "an earlier collective");
    const auto units = static_cast<std::int64_t>(reduces() ? count : count * facts_of(type).bytes);
    std::string refusal;
    launch({kind, src, dst, units, type, reduction, static_cast<int>(root), stream, group->collective_windows(),
            group->topology(), &sent, &received},
           refusal);
    if (!refusal.empty()) throw CallError(HCCL_E_PARA, "{}", refusal);
    last = StreamPoint::end_of(queue);
  }
};

HcclResult run_collective(CallSite site, const Collective& collective, HcclComm comm, aclrtStream stream) {
  return hccl_call(site, [&](Call& call) { collective.run(call, comm, stream); });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

HcclResult HcclAllReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp reduction, HcclComm comm,
                         aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::AllReduce, src, dst, count, type, reduction}, comm, stream);
}

HcclResult HcclReduceScatter(void* src, void* dst, uint64_t dst_count, HcclDataType type, HcclReduceOp reduction,
                             HcclComm comm, aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::ReduceScatter, src, dst, dst_count, type, reduction}, comm, stream);
}

HcclResult HcclReduce(void* src, void* dst, uint64_t count, HcclDataType type, HcclReduceOp reduction, uint32_t root,
                      HcclComm comm, aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::Reduce, src, dst, count, type, reduction, root}, comm, stream);
}

HcclResult HcclAllGather(void* src, void* dst, uint64_t src_count, HcclDataType type, HcclComm comm,
                         aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::AllGather, src, dst, src_count, type}, comm, stream);
}

HcclResult HcclBroadcast(void* data, uint64_t count, HcclDataType type, uint32_t root, HcclComm comm,
                         aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::Broadcast, data, data, count, type, HCCL_REDUCE_SUM, root}, comm,
                        stream);
}

HcclResult HcclScatter(void* src, void* dst, uint64_t dst_count, HcclDataType type, uint32_t root, HcclComm comm,
                       aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::Scatter, src, dst, dst_count, type, HCCL_REDUCE_SUM, root}, comm,
                        stream);
}

HcclResult HcclSend(void* src, uint64_t count, HcclDataType type, uint32_t receiver, HcclComm comm,
                    aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::Send, src, nullptr, count, type, HCCL_REDUCE_SUM, receiver}, comm,
                        stream);
}

HcclResult HcclRecv(void* dst, uint64_t count, HcclDataType type, uint32_t sender, HcclComm comm, aclrtStream stream) {
  return run_collective(TILEPOD_THIS_CALL, {Kind::Receive, nullptr, dst, count, type, HCCL_REDUCE_SUM, sender}, comm,
                        stream);
}

HcclResult HcclAlltoAll(const void* src, uint64_t src_count, HcclDataType src_type, const void* dst, uint64_t dst_count,
                        HcclDataType dst_type, HcclComm comm, aclrtStream stream) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    if (src_count != dst_count || src_type != dst_type) {
      throw CallError(HCCL_E_PARA, "it sends {} of {} to each rank, but receives {} of {}", src_count,
                      facts_of(src_type).name, dst_count, facts_of(dst_type).name);
    }
    Collective{Kind::AllToAll, src, const_cast<void*>(dst), src_count, src_type}.run(call, comm, stream);
  });
}

HcclResult HcclAlltoAllV(const void* src, const void* src_counts, const void* src_offsets, HcclDataType src_type,
                         const void* dst, const void* dst_counts, const void* dst_offsets, HcclDataType dst_type,
                         HcclComm comm, aclrtStream stream) {
  return hccl_call(TILEPOD_THIS_CALL, [&](Call& call) {
    const std::uint32_t ranks = communicators().at(comm)->ranks();
    Collective collective{Kind::AllToAllV, src, const_cast<void*>(dst), 0, src_type};
    collective.sent = shares_in_bytes("source", src_counts, src_offsets, src_type, ranks);
    collective.received = shares_in_bytes("destination", dst_counts, dst_offsets, dst_type, ranks);
    collective.run(call, comm, stream);
  });
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
