// HCCL's collectives, on the operators.
#include "messages.hpp"
#include "request.hpp"
#include "tilepod/ops/collectives.hpp"

namespace {

namespace ops = tilepod::ops;
using tilepod::collectives::Kind;
using tilepod::collectives::Request;

template <typename T>
void reduce(const ops::Team& team, const Request& request) {
  const auto* src = static_cast<const T*>(request.src);
  auto* dst = static_cast<T*>(request.dst);
  const ops::ReduceOp reduction = request.reduction == HCCL_REDUCE_SUM   ? ops::ReduceOp::Sum
                                  : request.reduction == HCCL_REDUCE_MAX ? ops::ReduceOp::Max
                                                                         : ops::ReduceOp::Min;
  if (request.kind == Kind::AllReduce) return ops::all_reduce(team, src, dst, request.count, reduction);
  if (request.kind == Kind::ReduceScatter) return ops::reduce_scatter(team, src, dst, request.count, reduction);
  ops::reduce(team, src, dst, request.count, request.root, reduction);
}

void exchange(const ops::Team& team, const Request& request) {
  using tilepod::collectives::Message;
  const auto src = reinterpret_cast<uint64_t>(request.src);
  const bool scatters = request.kind == Kind::Scatter && team.rank() == request.root;
  if (request.count == 0) return;
  if (!scatters && request.kind != Kind::Send) {
    const Message message{team.unused_windows(), reinterpret_cast<uint64_t>(request.dst), request.count, request.root};
    return tilepod::collectives::hccl_receive<<<1, nullptr, team.stream()>>>(message);
  }
  const Message message{team.unused_windows(), src, request.count, scatters ? 0 : request.root};
  tilepod::collectives::hccl_send<<<scatters ? team.size() : 1, nullptr, team.stream()>>>(message);
  if (!scatters) return;
  const char* own = static_cast<const char*>(request.src) + team.rank() * request.count;
  ops::check(
      aclrtMemcpyAsync(request.dst, request.count, own, request.count, ACL_MEMCPY_DEVICE_TO_DEVICE, team.stream()),
      "aclrtMemcpyAsync");
}

void launch(const Request& request) {
  const ops::Team team(ops::internal::ZeroedWindows{request.windows, request.topology}, request.stream);
  if (request.kind >= Kind::Scatter) return exchange(team, request);
  const auto* src = static_cast<const uint8_t*>(request.src);
  auto* dst = static_cast<uint8_t*>(request.dst);
  if (request.kind == Kind::AllGather) return ops::all_gather(team, src, dst, request.count);
  if (request.kind == Kind::AllToAll) return ops::all_to_all(team, src, dst, request.count);
  if (request.kind == Kind::AllToAllV) return ops::all_to_all_v(team, src, *request.sent, dst, *request.received);
  if (request.kind == Kind::Broadcast) return ops::broadcast(team, src, dst, request.count, request.root);
  if (request.type == HCCL_DATA_TYPE_FP16) return reduce<half>(team, request);
  if (request.type == HCCL_DATA_TYPE_BFP16) return reduce<bfloat16_t>(team, request);
  if (request.type == HCCL_DATA_TYPE_FP32) return reduce<float>(team, request);
  reduce<int32_t>(team, request);
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void tilepod_launch_collective(const Request& request,
                                                                                 std::string& refusal) {
  try {
    launch(request);
  } catch (const ops::Error& error) {
    refusal = error.what();
  }
}
