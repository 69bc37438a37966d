// Kernels that send and wait for signals.
#pragma once

#include <pto/pto-inst.hpp>

__global__ AICORE void add_to(__gm__ int32_t* word, int32_t value) {
  pto::comm::Signal signal(word);
  pto::comm::TNOTIFY(signal, value, pto::comm::NotifyOp::AtomicAdd);
}

__global__ AICORE void wait_for(__gm__ int32_t* word, int32_t value) {
  pto::comm::Signal signal(word);
  pto::comm::TWAIT(signal, value, pto::comm::WaitCmp::GE);  // @wait
}
