// Runs a lambda as a kernel on an array, and gives the array back. Its calls decide which kind of core it gets.
#pragma once

#include <gtest/gtest.h>
#include <kernel_operator.h>

#include <cmath>
#include <numeric>

#include "../support/device.hpp"
#include "../support/numbers.hpp"

using namespace AscendC;

template <typename T, typename Body>
__global__ __aicore__ void run_body(__gm__ T* data, Body body) {
  InitSocState();
  GlobalTensor<T> global;
  global.SetGlobalBuffer(data);
  body(global);
  PipeBarrier<PIPE_ALL>();
}

template <typename T, typename Body>
std::vector<T> after(const std::vector<T>& values, Body body, int blocks = 1) {
  CHECK(aclrtSetDevice(0));
  const DeviceArray<T> data(values);
  run_body<<<blocks>>>(data.data(), body);
  CHECK(aclrtSynchronizeDevice());
  return data.read();
}

/// The body gets the array at the start of UB. It is a whole number of blocks.
template <typename T, typename Body>
std::vector<T> after_in_ub(const std::vector<T>& values, Body body) {
  return after(values, [body, count = static_cast<uint32_t>(values.size())](GlobalTensor<T> global) {
    const LocalTensor<T> ub(TPosition::VECCALC, 0, count);
    DataCopy(ub, global, count);
    PipeBarrier<PIPE_ALL>();
    body(ub);
    PipeBarrier<PIPE_ALL>();
    DataCopy(global, ub, count);
  });
}

/// Beyond every array.
template <typename T = uint8_t>
__aicore__ inline LocalTensor<T> spare(uint32_t kibibytes = 0) {
  return {TPosition::VECCALC, (128 + kibibytes) << 10, 8192 / sizeof(T)};
}

template <typename T>
std::vector<float> floats_of(const std::vector<T>& values, int first, int count) {
  return {values.begin() + first, values.begin() + first + count};
}

using Floats = std::vector<float>;
