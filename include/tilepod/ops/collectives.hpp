// Collectives. Each queues one kernel on the team's stream and returns; bad arguments throw ops::Error.
#pragma once

#include "tilepod/ops/all_to_all_v.hpp"
#include "tilepod/ops/collectives/reductions.hpp"
#include "tilepod/ops/collectives/slices.hpp"

namespace tilepod::ops {

struct CollectiveOptions {
  Algorithm algorithm = Algorithm::Auto;
  int blocks = 0;            // 0 chooses by size
  int ranks_per_server = 0;  // for Tiered; 0 is the system's
};

namespace internal {

template <typename T>
class CollectiveLaunch {
 public:
  CollectiveLaunch(const Team& team, Operation operation, const T* src, T* dst, int64_t count) : team_(team) {
    constexpr int64_t kMostBytes = int64_t{1} << 48;
    work_.links = team.links();
    work_.operation = operation;
    work_.src = reinterpret_cast<uint64_t>(src);
    work_.dst = reinterpret_cast<uint64_t>(dst);
    work_.src_arrays = operation == kReduceScatter || operation == kAllToAll ? team.size() : 1;
    dst_arrays_ = operation == kAllGather || operation == kAllToAll ? team.size() : 1;
    if (count < 0 || count > kMostBytes / int64_t{sizeof(T)}) refuse(name(), ": the count is ", count);
    bytes_ = count * sizeof(T);
    work_.call.fields[kCount] = type_code<T>() == type_code<void>() ? bytes_ : count;
  }

  CollectiveLaunch& with_root(int root) {
    if (root < 0 || root >= team_.size())
      refuse(name(), ": the root is ", root, ", but there are ", team_.size(), " ranks");
    work_.root = root;
    return *this;
  }

  void move(const CollectiveOptions& options) {
    choose_algorithm(options);
    const int blocks = plan(options, 1);
    if (is_sliced()) {
      sliced_collective<uint8_t><<<blocks, nullptr, team_.stream()>>>(work_);
    } else {
      move_collective<uint8_t><<<blocks, nullptr, team_.stream()>>>(work_);
    }
  }

  void reduce(ReduceOp reduction, const CollectiveOptions& options) {
    static_assert(type_code<T>() <= type_code<int32_t>(), "The reductions take half, bfloat16_t, float or int32_t");
    if (reduction > ReduceOp::Min) refuse(name(), ": ", static_cast<int>(reduction), " is no ReduceOp");
    work_.reduction = reduction;
    choose_algorithm(options);
    const int blocks = plan(options, sizeof(T));
    if (is_sliced()) {
      sliced_collective<T><<<blocks, nullptr, team_.stream()>>>(work_);
    } else {
      reduce_collective<T><<<blocks, nullptr, team_.stream()>>>(work_);
    }
  }

 private:
  const char* name() const { return name_of_value(kOperation, work_.operation); }
  int arrays() const { return static_cast<int>(larger(work_.src_arrays, dst_arrays_)); }
  bool has_one_array() const { return work_.operation == kAllReduce || work_.operation >= kBroadcast; }
  bool is_sliced() const { return has_one_array() && work_.algorithm >= Algorithm::TwoShot; }

  /// Except in an AllReduce, the result may be Auto, which then means one direct step between all ranks.
  void choose_algorithm(const CollectiveOptions& options) {
    const int ranks = team_.size();
    Algorithm wanted = options.algorithm;
    if (wanted > Algorithm::Tiered) refuse(name(), ": ", static_cast<int>(wanted), " is no Algorithm");
    Topology topology = team_.topology();
    if (options.ranks_per_server != 0) {
      if (options.ranks_per_server < 0 || ranks % options.ranks_per_server != 0)
        refuse(name(), ": ", ranks, " ranks do not fill servers of ", options.ranks_per_server);
      topology.ranks_per_server = options.ranks_per_server;
      topology.is_slow_between_servers = true;
    }
    if (wanted == Algorithm::Auto && gains_by_tiers(topology, ranks, bytes_ * arrays())) wanted = Algorithm::Tiered;
    const bool has_tiers = ranks > topology.ranks_per_server && ranks % topology.ranks_per_server == 0;
    if (wanted == Algorithm::Tiered && (!has_tiers || work_.operation == kAllToAll)) wanted = Algorithm::TwoShot;
    work_.ranks_per_server = wanted == Algorithm::Tiered ? topology.ranks_per_server : ranks;
    if (work_.operation == kAllReduce) return choose_for_all_reduce(wanted);
    constexpr int64_t kLeastBytesInSlices = 128 << 10;
    if (wanted == Algorithm::Auto && bytes_ >= kLeastBytesInSlices && ranks > 1) wanted = Algorithm::TwoShot;
    const bool applies = wanted == Algorithm::Tiered || (wanted == Algorithm::TwoShot && has_one_array());
    work_.algorithm = applies ? wanted : Algorithm::Auto;
  }

  void choose_for_all_reduce(Algorithm wanted) {
    if (wanted == Algorithm::MeshAtomic && work_.reduction != ReduceOp::Sum) {
      refuse(name(), ": MeshAtomic can only add, but the reduction is ",
             name_of_value(kReduction, static_cast<int>(work_.reduction)));
    }
    if (wanted == Algorithm::BuiltIn && !kHasBuiltInReduce<T>) {
      refuse(name(), ": BuiltIn does not take bfloat16 before the 950, since TREDUCE does not");
    }
    work_.algorithm = wanted == Algorithm::Auto ? best_all_reduce(team_.topology(), team_.size(), bytes_) : wanted;
    if (work_.algorithm == Algorithm::Ring && team_.size() == 1) work_.algorithm = Algorithm::MeshReduce;
    // Hosts take turns in a chain, so the mesh wins where they are many and small.
    const int locals = team_.topology().ranks_per_host;
    if (work_.algorithm == Algorithm::MeshReduce && team_.size() <= locals * locals) work_.ranks_per_host = locals;
  }

  /// Whether the buffers overlap in the one way that the operation allows.
  bool check_buffers() const {
    const bool is_root = team_.rank() == work_.root;
    const bool uses_src = bytes_ > 0 && (work_.operation != kBroadcast || is_root);
    const bool uses_dst = bytes_ > 0 && (work_.operation != kReduce || is_root);
    if (uses_src && work_.src == 0) refuse(name(), ": the source is null");
    if (uses_dst && work_.dst == 0) refuse(name(), ": the destination is null");
    const auto distance = static_cast<int64_t>(work_.dst - work_.src);
    if (!uses_src || !uses_dst || distance >= bytes_ * work_.src_arrays || -distance >= bytes_ * dst_arrays_)
      return false;
    const int64_t own = team_.rank() * bytes_;
    const int64_t in_place = (work_.src_arrays > 1 ? own : 0) - (dst_arrays_ > 1 ? own : 0);
    if (distance != in_place) {
      refuse(name(), ": the buffers overlap; the destination is ", distance,
             " bytes after the source, and in place it would be ", in_place);
    }
    return true;
  }

  void choose_staging() {
    const Algorithm algorithm = work_.algorithm;
    const bool is_in_place = check_buffers();
    const bool reads_src = work_.operation != kBroadcast && algorithm != Algorithm::MeshAtomic;
    const bool reaches_dst = is_sliced() || work_.operation == kBroadcast ||
                             (work_.operation == kAllReduce && algorithm != Algorithm::OneShot);
    int64_t src = team_.offset_in_window(reinterpret_cast<void*>(work_.src), bytes_ * work_.src_arrays);
    int64_t dst = team_.offset_in_window(reinterpret_cast<void*>(work_.dst), bytes_ * dst_arrays_);
    if (algorithm == Algorithm::OneShot || (is_in_place && work_.operation == kAllToAll)) src = -1;
    if (work_.operation == kReduce) dst = -1;
    work_.is_in_place = is_in_place && work_.operation == kAllGather && dst >= 0;
    work_.stages_src = reads_src ? src < 0 : is_sliced();
    work_.stages_dst = reaches_dst && dst < 0;
    work_.call.fields[kSource] = reads_src && !work_.is_in_place ? src : 0;
    work_.call.fields[kDestination] = reaches_dst || work_.is_in_place ? dst : 0;
  }

  /// Of one array.
  int64_t most_piece_bytes(int64_t element_bytes) const {
    constexpr int64_t kMostPieceBytes = 1 << 30;  // a tensor's extents are 32 bits on the chip
    const int64_t half_bytes = work_.links.staging_half_bytes;
    if (work_.algorithm == Algorithm::OneShot) return kInboxBytes;
    if (is_sliced()) return work_.stages_dst ? half_bytes : kMostPieceBytes;
    const bool stages = work_.stages_src || work_.stages_dst;
    const int64_t spare_bytes = stages ? half_bytes : 2 * half_bytes;
    const int64_t bytes = stages ? half_bytes / work_.src_arrays / 512 * 512 : kMostPieceBytes;
    if (work_.algorithm == Algorithm::Tiered)
      return smaller(bytes, spare_bytes / (team_.size() / work_.ranks_per_server) / 512 * 512);
    if (work_.ranks_per_host == 0) return bytes;
    return smaller(bytes, work_.ranks_per_host * (spare_bytes / sizeof(SumOf<T>) * element_bytes / 512 * 512));
  }

  int default_blocks(int64_t piece_bytes) const {
    const int peers = work_.ranks_per_server - 1;
    const bool has_slices = is_sliced() || (work_.operation == kAllReduce && work_.algorithm != Algorithm::OneShot);
    const int64_t from_each = has_slices ? piece_bytes / (peers + 1) : piece_bytes;
    const bool fetches = is_sliced() || work_.operation == kAllGather || work_.operation == kAllToAll;
    return fetches ? blocks_to_fetch(from_each, peers) : blocks_to_reduce(from_each, peers);
  }

  /// Returns the number of blocks.
  int plan(const CollectiveOptions& options, int64_t element_bytes) {
    choose_staging();
    const int64_t piece_bytes = most_piece_bytes(element_bytes);
    work_.count = bytes_ / element_bytes;
    work_.piece_count = piece_bytes / element_bytes;
    if (options.blocks != 0) check_vector_blocks(name(), options.blocks);
    int64_t* fields = work_.call.fields;
    fields[kOperation] = work_.operation;
    fields[kType] = type_code<T>();
    fields[kReduction] = static_cast<int64_t>(work_.reduction);
    fields[kRoot] = work_.root;
    fields[kAlgorithm] = static_cast<int64_t>(work_.algorithm);
    fields[kServer] = work_.ranks_per_server;
    fields[kBlocks] = options.blocks != 0 ? options.blocks : default_blocks(smaller(bytes_, piece_bytes));
    work_.call.seal();
    return static_cast<int>(fields[kBlocks]);
  }

  const Team& team_;
  Collective work_{};
  int dst_arrays_;
  int64_t bytes_;  // of one array
};

}  // namespace internal

/// `count` elements in, `count` out.
template <typename T>
void all_reduce(const Team& team, const T* src, T* dst, int64_t count, ReduceOp reduction = ReduceOp::Sum,
                const CollectiveOptions& options = {}) {
  internal::CollectiveLaunch(team, internal::kAllReduce, src, dst, count).reduce(reduction, options);
}

/// `count` for each rank in, `count` out.
template <typename T>
void reduce_scatter(const Team& team, const T* src, T* dst, int64_t count, ReduceOp reduction = ReduceOp::Sum,
                    const CollectiveOptions& options = {}) {
  internal::CollectiveLaunch(team, internal::kReduceScatter, src, dst, count).reduce(reduction, options);
}

/// Only the root's `dst` is used.
template <typename T>
void reduce(const Team& team, const T* src, T* dst, int64_t count, int root, ReduceOp reduction = ReduceOp::Sum,
            const CollectiveOptions& options = {}) {
  internal::CollectiveLaunch(team, internal::kReduce, src, dst, count).with_root(root).reduce(reduction, options);
}

/// `count` in, `count` from each rank out.
template <typename T>
void all_gather(const Team& team, const T* src, T* dst, int64_t count, const CollectiveOptions& options = {}) {
  internal::CollectiveLaunch(team, internal::kAllGather, src, dst, count).move(options);
}

/// `count` for each rank in, `count` from each rank out.
template <typename T>
void all_to_all(const Team& team, const T* src, T* dst, int64_t count, const CollectiveOptions& options = {}) {
  internal::CollectiveLaunch(team, internal::kAllToAll, src, dst, count).move(options);
}

/// Only the root's `src` is used.
template <typename T>
void broadcast(const Team& team, const T* src, T* dst, int64_t count, int root, const CollectiveOptions& options = {}) {
  internal::CollectiveLaunch(team, internal::kBroadcast, src, dst, count).with_root(root).move(options);
}

}  // namespace tilepod::ops
