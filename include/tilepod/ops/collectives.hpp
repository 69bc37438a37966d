// Collectives. Each queues one kernel on the team's stream and returns; bad arguments throw ops::Error.
#pragma once

#include "tilepod/ops/collectives/reductions.hpp"

namespace tilepod::ops {

struct CollectiveOptions {
  Algorithm algorithm = Algorithm::Auto;  // of an AllReduce
  int blocks = 0;                         // 0 chooses by size
};

/// One-shot saves a barrier, but every rank reads all the data.
inline Algorithm best_all_reduce(int64_t bytes, int ranks) {
  constexpr int64_t kMostBytesReadInOneShot = 64 << 10;
  return bytes * ranks <= kMostBytesReadInOneShot ? Algorithm::OneShot : Algorithm::MeshReduce;
}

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
    const int blocks = plan(options, 1);
    move_collective<uint8_t><<<blocks, nullptr, team_.stream()>>>(work_);
  }

  void reduce(ReduceOp reduction, const CollectiveOptions& options) {
    static_assert(type_code<T>() <= type_code<int32_t>(), "The reductions take half, bfloat16_t, float or int32_t");
    if (reduction > ReduceOp::Min) refuse(name(), ": ", static_cast<int>(reduction), " is no ReduceOp");
    work_.reduction = reduction;
    if (work_.operation == kAllReduce) choose_algorithm(options.algorithm);
    const int blocks = plan(options, sizeof(T));
    reduce_collective<T><<<blocks, nullptr, team_.stream()>>>(work_);
  }

 private:
  const char* name() const { return name_of_value(kOperation, work_.operation); }

  void choose_algorithm(Algorithm wanted) {
    if (wanted > Algorithm::BuiltIn) refuse(name(), ": ", static_cast<int>(wanted), " is no Algorithm");
    if (wanted == Algorithm::MeshAtomic && work_.reduction != ReduceOp::Sum) {
      refuse(name(), ": MeshAtomic can only add, but the reduction is ",
             name_of_value(kReduction, static_cast<int>(work_.reduction)));
    }
    if (wanted == Algorithm::BuiltIn && !kHasBuiltInReduce<T>) {
      refuse(name(), ": BuiltIn does not take bfloat16 before the 950, since TREDUCE does not");
    }
    work_.algorithm = wanted == Algorithm::Auto ? best_all_reduce(bytes_, team_.size()) : wanted;
    if (work_.algorithm == Algorithm::Ring && team_.size() == 1) work_.algorithm = Algorithm::MeshReduce;
    const int locals = work_.links.ranks_per_host;
    // One add has no order to vary, and takes fewer copies and longer puts.
    constexpr int64_t kLeastBytesForOneAdd = 512 << 10;
    const bool is_one_add = team_.size() == 2 && std::is_same_v<T, SumOf<T>> && work_.reduction == ReduceOp::Sum;
    if (wanted == Algorithm::Auto && is_one_add && bytes_ >= kLeastBytesForOneAdd)
      work_.algorithm = Algorithm::MeshAtomic;
    // Hosts take turns in a chain, so the mesh wins where they are many and small.
    work_.chains_hosts = work_.algorithm == Algorithm::MeshReduce && team_.size() <= locals * locals;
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
    const bool peers_read = work_.operation != kBroadcast && algorithm != Algorithm::MeshAtomic;
    const bool peers_write =
        work_.operation == kBroadcast || (work_.operation == kAllReduce && algorithm != Algorithm::OneShot);
    int64_t src = team_.offset_in_window(reinterpret_cast<void*>(work_.src), bytes_ * work_.src_arrays);
    const int64_t dst = team_.offset_in_window(reinterpret_cast<void*>(work_.dst), bytes_ * dst_arrays_);
    if (algorithm == Algorithm::OneShot || (is_in_place && work_.operation == kAllToAll)) src = -1;
    work_.is_in_place = is_in_place && work_.operation == kAllGather && dst >= 0;
    work_.stages_src = peers_read && src < 0;
    work_.stages_dst = peers_write && dst < 0;
    work_.call.fields[kSource] = peers_read && !work_.is_in_place ? src : 0;
    work_.call.fields[kDestination] = peers_write || work_.is_in_place ? dst : 0;
  }

  /// Returns the number of blocks.
  int plan(const CollectiveOptions& options, int64_t element_bytes) {
    constexpr int64_t kBytesPerBlock = 512 << 10;
    constexpr int64_t kMostDefaultBlocks = 24;
    constexpr int64_t kMostPieceBytes = 1 << 30;  // a tensor's extents are 32 bits on the chip
    choose_staging();
    int64_t piece_bytes = kMostPieceBytes;
    if (work_.stages_src || work_.stages_dst)
      piece_bytes = work_.links.staging_half_bytes / work_.src_arrays / 512 * 512;
    if (work_.algorithm == Algorithm::OneShot) piece_bytes = kInboxBytes;
    if (work_.chains_hosts) {
      const int64_t spare_bytes = work_.links.staging_half_bytes * (work_.stages_src || work_.stages_dst ? 1 : 2);
      const int64_t slice_bytes = spare_bytes / sizeof(SumOf<T>) * element_bytes / 512 * 512;
      piece_bytes = smaller(piece_bytes, work_.links.ranks_per_host * slice_bytes);
    }
    work_.count = bytes_ / element_bytes;
    work_.piece_count = piece_bytes / element_bytes;

    const int64_t moved = smaller(bytes_, piece_bytes) * larger(work_.src_arrays, dst_arrays_);
    const auto by_size = static_cast<int>(smaller(larger(moved / kBytesPerBlock, 1), kMostDefaultBlocks));
    if (options.blocks != 0) check_vector_blocks(name(), options.blocks);
    int64_t* fields = work_.call.fields;
    fields[kOperation] = work_.operation;
    fields[kType] = type_code<T>();
    fields[kReduction] = static_cast<int64_t>(work_.reduction);
    fields[kRoot] = work_.root;
    fields[kAlgorithm] = static_cast<int64_t>(work_.algorithm);
    fields[kBlocks] = options.blocks != 0 ? options.blocks : by_size;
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
