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
  kAllGatherGemm
};

// clang-format off
enum Field : uint8_t {
  kOperation, kType, kCount, kReduction, kRoot, kAlgorithm, kRows, kCols, kBlockRows, kBlockCols, kSwizzle,
  kSource, kDestination, kBlocks, kSignals, kDigest
};
// clang-format on
static_assert(kDigest + 1 == kCallFields);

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
  const __gm__ char* operations[] = {"AllReduce", "ReduceScatter",  "AllGather",          "AllToAll",      "Broadcast",
                                     "Reduce",    "GEMM+AllReduce", "GEMM+ReduceScatter", "AllGather+GEMM"};
  const __gm__ char* types[] = {"half", "bfloat16", "float", "int32", "int8", "bytes"};
  const __gm__ char* reductions[] = {"Sum", "Max", "Min"};
  const __gm__ char* algorithms[] = {"Auto", "Ring", "MeshAtomic", "MeshReduce", "OneShot", "BuiltIn"};
  if (field == kOperation) return operations[value];
  if (field == kType) return types[value];
  if (field == kReduction) return reductions[value];
  return field == kAlgorithm ? algorithms[value] : nullptr;
}

AICORE inline RankBarrier barrier_of(const Links& links) {
  return {links.peers, reinterpret_cast<__gm__ int32_t*>(links.barrier)};
}

/// Each rank leaves its arguments with all ranks before a barrier, so comparing them costs no further round.
class Agreement {
 public:
  AICORE Agreement(const Links& links, const Call& call, const RankBarrier& barrier)
      : peers_(links.peers),
        call_(call),
        // Two sets in turn, since a peer may be one call ahead.
        calls_(reinterpret_cast<__gm__ int64_t*>(links.calls) + barrier.round() % 2 * kMaxRanks * kCallFields) {
    if (get_block_idx() != 0) return;
    VecTile<int64_t, 1, kCallFields> tile(1, kCallFields);
    pto::TASSIGN(tile, 0);
    for (int field = 0; field < kCallFields; ++field) tile.SetValue(field, call.fields[field]);
    set_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_S, PIPE_MTE3, EVENT_ID0);
    for (int peer = 0; peer < peers_.ranks; ++peer) {
      Rows<int64_t> record = row_at(on_peer(peers_, calls_ + peers_.rank * kCallFields, peer), kCallFields);
      if (peer != peers_.rank) pto::TSTORE(record, tile);
    }
  }

  /// For block 0, in the barrier. It stops the kernel, and the first field that differs is printed.
  AICORE void verify() const {
    for (int peer = 0; peer < peers_.ranks; ++peer) {
      if (peer == peers_.rank || theirs(peer, kDigest) == call_.fields[kDigest]) continue;
      int field = 0;
      while (theirs(peer, field) == call_.fields[field]) ++field;
      complain(peer, field);
      trap();
    }
  }

 private:
  AICORE int64_t theirs(int peer, int field) const { return ld_dev(calls_ + peer * kCallFields + field, 0); }

  AICORE void complain(int peer, int field) const {
    // clang-format off
    const __gm__ char* subjects[] = {
        "operator", "element type", "count", "reduction", "root", "algorithm", "rows of the matrix", "columns of the matrix",
        "rows of the L1 tile", "columns of the L1 tile", "swizzle (2 x offset + direction)",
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
};

/// Blocks that wait for each other must all have a core.
inline void check_vector_blocks(const char* operation, int blocks) {
  const int most = static_cast<int>(smaller(vector_cores(), kMaxBlocks));
  if (blocks < 1 || blocks > most)
    refuse(operation, ": ", blocks, " vector blocks were asked for, but 1 to ", most, " fit");
}

}  // namespace tilepod::ops::internal
