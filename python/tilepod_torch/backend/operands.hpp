// The device's tensors in one call, and tensors of the CPU over the same bytes.
#pragma once

#include <ATen/core/Tensor.h>

#include <map>

#include "tilepod/entry/python.hpp"

namespace tilepod::npu {

/// The bytes of its storage, whatever their format.
at::Tensor bytes_on_cpu(const c10::Storage& storage);

class Operands {
 public:
  /// The result does not keep the device's memory alive. For a tensor in NZ it is a copy.
  at::Tensor on_cpu(const at::Tensor& tensor, bool is_written);
  /// Passes on what the operator has done to copies, and to the sizes of its outputs.
  void write_back();
  /// The operand for which `result` stands, or else a new tensor with its values: contiguous, as on the chip.
  at::Tensor on_device(const at::Tensor& result, c10::Device device);

  std::vector<entry::Touched> touched() const;

 private:
  struct Operand {
    at::Tensor on_device;
    at::Tensor on_cpu;
    bool is_written;
  };

  std::vector<Operand> operands_;
  std::map<const c10::StorageImpl*, c10::Storage> storages_;  // so that the CPU's checks see overlaps
};

}  // namespace tilepod::npu
