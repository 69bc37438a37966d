// What a test's function gets on each rank.
#pragma once

#include "tilepod/ops/team.hpp"

namespace tilepod::testing {

/// Its memory lasts until all ranks have returned. A call that fails throws ops::Error, which fails the test.
class Rank {
 public:
  explicit Rank(HcclComm comm) : team_(comm, stream_.get()) {}

  int id() const { return team_.rank(); }
  int count() const { return team_.size(); }
  aclrtStream stream() const { return stream_.get(); }
  /// For the operators.
  ops::Team& team() { return team_; }
  /// For kernels, which pass it to ops::on_peer.
  const ops::Peers& peers() const { return team_.peers(); }

  /// Uninitialised, at the same place in every rank's window. All ranks ask for the same sizes in the same order.
  template <typename T>
  OPS_INLINE T* symmetric(size_t count) {
    return team_.allocate<T>(count);
  }
  /// Returns once every rank's values are in place.
  template <typename T>
  OPS_INLINE T* symmetric(const std::vector<T>& values) {
    T* place = symmetric<T>(values.size());
    upload(place, values);
    barrier();
    return place;
  }
  /// Symmetric, and zero on all ranks. Keep signals ops::kSignalWords apart.
  OPS_INLINE int32_t* signals(size_t words = 1) {
    int32_t* place = team_.allocate_signals(words);
    synchronize();
    return place;
  }
  /// The same place in the window of `peer`.
  template <typename T>
  T* remote(T* symmetric_place, int peer) const {
    if (peer < 0 || peer >= count()) ops::internal::refuse("there is no rank ", peer, " among ", count());
    if (team_.offset_in_window(symmetric_place, 0) < 0) ops::internal::refuse("remote() takes a symmetric pointer");
    return ops::on_peer(peers(), symmetric_place, peer);
  }

  /// Uninitialised device memory, which no peer reaches.
  template <typename T>
  OPS_INLINE T* device(size_t count) {
    const auto array = std::make_shared<ops::DeviceArray<T>>(ops::DeviceArray<T>(count));
    arrays_.push_back(array);
    return array->data();
  }
  template <typename T>
  OPS_INLINE T* device(const std::vector<T>& values) {
    T* place = device<T>(values.size());
    upload(place, values);
    return place;
  }

  /// This and `download` first wait for the rank's stream.
  template <typename T>
  OPS_INLINE void upload(T* place, const std::vector<T>& values) const {
    synchronize();
    ops::upload(place, values);
  }
  template <typename T>
  OPS_INLINE std::vector<T> download(const T* place, size_t count) const {
    synchronize();
    return ops::download(place, count);
  }

  OPS_INLINE void synchronize() const { stream_.synchronize(); }
  /// Returns once every rank has come here and its stream has drained.
  OPS_INLINE void barrier() const { team_.barrier(); }

 private:
  ops::Stream stream_;
  ops::Team team_;
  std::vector<std::shared_ptr<void>> arrays_;
};

}  // namespace tilepod::testing
