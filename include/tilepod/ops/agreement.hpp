// Ranks that pass different arguments would hang or corrupt each other, so every operator first compares them.
#pragma once

#include "tilepod/ops/parts/rank_barrier.hpp"
#include "tilepod/ops/parts/views.hpp"
#include "tilepod/ops/team.hpp"
#include "utils/debug/asc_printf.h"

namespace tilepod::ops::internal {

enum Operation : uint8_t {
  kAllReduce,
  kReduceScatter,
  kAllGather,
  kAllToAll,
  kBroadcast,
  kReduce,
  kGemmAllReduce,
  kGemmReduceScatter,
  kAllGatherGemm,
  kAllToAllV,
  kMoeDispatch,
  kMoeCombine
};

// clang-format off
enum Field : uint8_t {
  kOperation, kType, kCount, kReduction, kRoot, kAlgorithm, kServer, kRows, kCols, kBlockRows, kBlockCols, kSwizzle,
  kTokens, kHidden, kTopk, kExperts, kForm, kSource, kDestination, kBlocks, kSignals, kDigest
};
// clang-format on
static_assert(kDigest < kCallFields);

/// Any other type travels as bytes.
template <typename T>
constexpr int64_t type_code() {
  constexpr bool kMatches[] = {std::is_same_v<T, half>,    std::is_same_v<T, bfloat16_t>, std::is_same_v<T, float>,
                               std::is_same_v<T, int32_t>, std::is_same_v<T, int8_t>,     true};
  int64_t code = 0;
  while (!kMatches[code]) ++code;
  return code;
}

struct Call {
  int64_t fields[kCallFields];

  void seal() {
    uint64_t digest = 0;
    for (int field = 0; field < kDigest; ++field) {
      digest = (digest ^ static_cast<uint64_t>(fields[field])) * 0x9e3779b97f4a7c15U;
      digest ^= digest >> 29;
    }
    fields[kDigest] = static_cast<int64_t>(digest);
  }
};

/// Null for a field that is a plain number.
OPS_HOST_AND_DEVICE inline const __gm__ char* name_of_value(int field, int64_t value) {
  const __gm__ char* operations[] = {"AllReduce",      "ReduceScatter", "AllGather",      "AllToAll",
                                     "Broadcast",      "Reduce",        "GEMM+AllReduce", "GEMM+ReduceScatter",
                                     "AllGather+GEMM", "AllToAllV",     "MoE dispatch",   "MoE combine"};
  const __gm__ char* types[] = {"half", "bfloat16", "float", "int32", "int8", "bytes"};
  const __gm__ char* reductions[] = {"Sum", "Max", "Min"};
  const __gm__ char* algorithms[] = {"Auto",    "Ring",    "MeshAtomic", "MeshReduce",
                                     "OneShot", "BuiltIn", "TwoShot",    "Tiered"};
  const __gm__ char* forms[] = {"Auto", "Latency", "Throughput"};
  if (field == kOperation) return operations[value];
  if (field == kType) return types[value];
  if (field == kReduction) return reductions[value];
  if (field == kForm) return forms[value];
  return field == kAlgorithm ? algorithms[value] : nullptr;
}

AICORE inline RankBarrier barrier_of(const Links& links) {
  return {links.peers, reinterpret_cast<__gm__ int32_t*>(links.barrier), kSignalTileOffset};
}

/// A digest of the arguments travels in the barrier's own signals, so agreeing costs nothing more.
class Agreement {
 public:
  AICORE Agreement(const Links& links, const Call& call)
      : peers_(links.peers),
        call_(call),
        calls_(reinterpret_cast<__gm__ int64_t*>(links.calls)),
        complaints_(reinterpret_cast<__gm__ int32_t*>(links.complaints)) {}

  /// Stops the kernel if the ranks disagree, and prints the first field that differs.
  AICORE OPS_INLINE void meet(RankBarrier& barrier, bool has_worked = true) const {
    const auto judge = [this](bool all_agree) {
      if (!all_agree) stop();
    };
    barrier.compare(static_cast<uint32_t>(call_.fields[kDigest]), judge, has_worked);
  }

 private:
  AICORE void exchange_arguments() const {
    VecTile<int64_t, 1, kCallFields> tile(1, kCallFields);
    pto::TASSIGN(tile, 0);
    for (int field = 0; field < kCallFields; ++field) tile.SetValue(field, call_.fields[field]);
    set_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
    for (int peer = 0; peer < peers_.ranks; ++peer) {
      Rows<int64_t> record = row_at(on_peer(peers_, calls_ + peers_.rank * kCallFields, peer), kCallFields);
      pto::TSTORE(record, tile);
      finish_transfers();
      add_to_signal(on_peer(peers_, complaints_, peer), 1);
    }
    await_signal(complaints_, WaitCmp::GE, peers_.ranks);
  }

  /// Every rank comes here, since each has seen a digest other than its own.
  AICORE __attribute__((noinline)) void stop() const {
    exchange_arguments();
    int peer = 0;
    while (theirs(peer, kDigest) == call_.fields[kDigest]) ++peer;
    int field = 0;
    while (theirs(peer, field) == call_.fields[field]) ++field;
    complain(peer, field);
    trap();
  }

  AICORE int64_t theirs(int peer, int field) const { return ld_dev(calls_ + peer * kCallFields + field, 0); }

  AICORE void complain(int peer, int field) const {
    // clang-format off
    const __gm__ char* subjects[] = {
        "operator", "element type", "count", "reduction", "root", "algorithm", "ranks in a server", "rows of the matrix",
        "columns of the matrix", "rows of the L1 tile", "columns of the L1 tile", "swizzle (2 x offset + direction)",
        "most tokens", "hidden size", "top-k", "experts", "form",
        "source's offset in the window (-1 if it is staged)", "destination's offset in the window (-1 if it is staged)",
        "blocks", "order in which operators were made (an offset in the window)", "digest"};
    // clang-format on
    const __gm__ char* operation = name_of_value(kOperation, call_.fields[kOperation]);
    const int64_t ours = call_.fields[field];
    if (const __gm__ char* name = name_of_value(field, ours)) {
      printf("%s: the ranks disagree on the %s: rank %d has %s, and rank %d has %s\n", operation, subjects[field],
             peers_.rank, name, peer, name_of_value(field, theirs(peer, field)));
    } else {
      printf("%s: the ranks disagree on the %s: rank %d has %lld, and rank %d has %lld\n", operation, subjects[field],
             peers_.rank, static_cast<long long>(ours), peer, static_cast<long long>(theirs(peer, field)));
    }
  }

  const Peers& peers_;
  const Call& call_;
  __gm__ int64_t* calls_;
  __gm__ int32_t* complaints_;
};

/// Blocks that wait for each other must all have a core.
inline void check_vector_blocks(const char* operation, int blocks) {
  const int most = static_cast<int>(smaller(vector_cores(), kMaxBlocks));
  if (blocks < 1 || blocks > most)
    refuse(operation, ": ", blocks, " vector blocks were asked for, but 1 to ", most, " fit");
}

}  // namespace tilepod::ops::internal
