// What the runtime asks of the library that holds the operators' kernels. That library is built with `tilepod cc`, so
// it comes after the runtime and is loaded at first use.
#pragma once

#include <cstdint>
#include <string>

#include "hccl/hccl.h"
#include "tilepod/ops/shares.hpp"
#include "tilepod/ops/topology.hpp"

namespace tilepod::collectives {

enum class Kind : std::uint8_t {
  AllReduce,
  ReduceScatter,
  Reduce,
  AllGather,
  AllToAll,
  AllToAllV,
  Broadcast,
  Scatter,
  Send,
  Receive
};

struct Request {
  Kind kind;
  const void* src;
  void* dst;
  std::int64_t count;  // of elements where they are reduced, else of bytes
  HcclDataType type;
  HcclReduceOp reduction;
  int root;  // or the peer
  aclrtStream stream;
  ops::Peers windows;  // zero at first, and used by nothing else
  ops::internal::Topology topology;
  const ops::Shares* sent;  // of an AllToAllV, in bytes
  const ops::Shares* received;
};

/// Queues the kernel. If it cannot, it leaves the reason in `refusal`.
using Launcher = void(const Request& request, std::string& refusal);
inline constexpr const char* kLauncherSymbol = "tilepod_launch_collective";

}  // namespace tilepod::collectives
