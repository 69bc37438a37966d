// Runs a lambda as a kernel on an array, and gives the array back.
#pragma once

#include <numeric>
#include <pto/pto-inst.hpp>

#include "../cores/support.hpp"
#include "../support/numbers.hpp"

#define DRAIN() pipe_barrier(PIPE_ALL)

template <typename T, typename Body>
__global__ __vector__ void on_vector_core(__gm__ T* data, Body body) {
  body(data);
  DRAIN();
}

template <typename T, typename Body>
__global__ __cube__ void on_cube_core(__gm__ T* data, Body body) {
  body(data);
  DRAIN();
}

template <bool kOnCube = false, typename T, typename Body>
std::vector<T> after(const std::vector<T>& values, Body body) {
  const DeviceArray<T> data(values);
  if constexpr (kOnCube) {
    on_cube_core<<<1>>>(data.data(), body);
  } else {
    on_vector_core<<<1>>>(data.data(), body);
  }
  CHECK(aclrtSynchronizeDevice());
  return data.read();
}

/// The body gets the array at the start of UB. It is a whole number of blocks.
template <typename T, typename Body>
std::vector<T> after_in_ub(const std::vector<T>& values, Body body) {
  return after(values, [body, blocks = values.size() * sizeof(T) / 32](__gm__ T* data) {
    auto* ub = reinterpret_cast<__ubuf__ T*>(uint64_t{0});
    copy_gm_to_ubuf(ub, data, 0, 1, blocks, 0, 0);
    DRAIN();
    body(ub);
    DRAIN();
    set_mask_norm();
    set_vector_mask(-1, -1);
    copy_ubuf_to_gm(data, ub, 0, 1, blocks, 0, 0);
  });
}

template <typename T>
std::vector<T> part_of(const std::vector<T>& values, int first, int count) {
  return {values.begin() + first, values.begin() + first + count};
}
