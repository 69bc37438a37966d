// One MPI process with its device, a stream and a window that the other ranks can reach.
#pragma once

#include <hccl/hccl.h>
#include <mpi.h>

#include "acl_support.hpp"
#include "tilepod/ops/window_request.hpp"
#include "windows.hpp"

class Rank {
 public:
  Rank(int* argc, char*** argv) {
    MPI_Init(argc, argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &id_);
    MPI_Comm_size(MPI_COMM_WORLD, &count_);
    CHECK(aclInit(nullptr));
    CHECK(aclrtSetDevice(id_));
    CHECK(aclrtCreateStream(&stream_));
    HcclRootInfo root{};
    if (id_ == 0) CHECK(HcclGetRootInfo(&root));
    MPI_Bcast(&root, sizeof root, MPI_BYTE, 0, MPI_COMM_WORLD);
    CHECK(HcclCommInitRootInfo(count_, &root, id_, &comm_));
    open_windows();
  }

  ~Rank() {
    barrier();
    HcclCommDestroy(comm_);
    aclrtDestroyStream(stream_);
    aclrtResetDevice(id_);
    aclFinalize();
    MPI_Finalize();
  }

  Rank(const Rank&) = delete;
  Rank& operator=(const Rank&) = delete;

  int id() const { return id_; }
  int count() const { return count_; }
  aclrtStream stream() const { return stream_; }
  HcclComm comm() const { return comm_; }
  Windows* windows() const { return device_windows_; }

  static void barrier() { MPI_Barrier(MPI_COMM_WORLD); }
  void synchronize() const { CHECK(aclrtSynchronizeStream(stream_)); }

  /// Zeroed room at the same place in every rank's window. All ranks call it.
  template <typename T>
  T* take_from_window(size_t count) {
    constexpr size_t kAlignment = 512;
    const size_t end = used_ + count * sizeof(T);
    if (end > windows_.bytes) {
      std::fprintf(stderr, "the window needs %zu MB; set HCCL_BUFFSIZE to that\n", (end >> 20) + 1);
      std::exit(1);
    }
    T* place = reinterpret_cast<T*>(windows_.bases[id_] + used_);
    used_ = (end + kAlignment - 1) / kAlignment * kAlignment;
    clear(place, count);
    barrier();
    return place;
  }

 private:
  void open_windows() {
    tilepod::ops::WindowRequest tiling;
    CHECK(HcclGetCommName(comm_, tiling.group));
    barrier();
    CHECK(HcclAllocComResourceByTiling(comm_, stream_, &tiling, reinterpret_cast<void**>(&device_windows_)));
    windows_ = download(device_windows_, 1).front();
  }

  int id_ = 0;
  int count_ = 0;
  aclrtStream stream_ = nullptr;
  HcclComm comm_ = nullptr;
  Windows* device_windows_ = nullptr;
  Windows windows_{};
  size_t used_ = 0;
};
