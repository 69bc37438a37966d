// Starts SHMEM as a shell loop's programs do.
#pragma once

#include <shmem.h>

#include <cstdio>
#include <cstdlib>

#include "../support/device.hpp"

inline constexpr uint64_t kHeapBytes = 1 << 30;

/// `words` are the count of ranks, this one, and the string.
inline aclshmemx_init_attr_t attributes_from(char** words) {
  aclshmemx_init_attr_t attributes{};
  attributes.n_pes = std::atoi(words[0]);
  attributes.my_pe = std::atoi(words[1]);
  std::snprintf(attributes.ip_port, sizeof attributes.ip_port, "%s", words[2]);
  attributes.local_mem_size = kHeapBytes;
  attributes.option_attr.data_op_engine_type = data_op_engine_type_t(ACLSHMEM_DATA_OP_MTE | ACLSHMEM_DATA_OP_SDMA);
  return attributes;
}

inline void start_shmem(char** words) {
  aclshmemx_init_attr_t attributes = attributes_from(words);
  CHECK(aclrtSetDevice(attributes.my_pe));
  CHECK(aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes));
}

inline void synchronize_ranks() {
  CHECK(aclrtSynchronizeDevice());
  aclshmem_barrier_all();
}

/// Zeros in the heap.
template <typename T>
class Symmetric {
 public:
  explicit Symmetric(size_t count) : data_(static_cast<T*>(aclshmem_calloc(count, sizeof(T)))), count_(count) {}
  explicit Symmetric(const std::vector<T>& values) : Symmetric(values.size()) {
    CHECK(aclrtMemcpy(data_, count_ * sizeof(T), values.data(), count_ * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE));
    aclshmem_barrier_all();
  }
  Symmetric(const Symmetric&) = delete;
  ~Symmetric() { aclshmem_free(data_); }

  T* data() const { return data_; }
  std::vector<T> read() const {
    std::vector<T> values(count_);
    CHECK(aclrtMemcpy(values.data(), count_ * sizeof(T), data_, count_ * sizeof(T), ACL_MEMCPY_DEVICE_TO_HOST));
    return values;
  }

 private:
  T* data_;
  size_t count_;
};
