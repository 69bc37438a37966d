#include "stream_order.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/empty_strided.h>
#include <c10/core/DeviceGuard.h>
#include <c10/core/Event.h>

#include "cpu_kernels.hpp"
#include "devices.hpp"
#include "formats.hpp"
#include "generators.hpp"
#include "operands.hpp"

namespace tilepod::npu {
namespace {

bool is_on_npu(const at::Tensor& tensor) { return tensor.device().type() == kNpu; }

void order(c10::Stream first, c10::Stream second) {
  c10::Event event(kNpu);
  event.record(first);
  event.block(second);
}

/// An operator that a stream runs later.
struct QueuedCall {
  c10::OperatorHandle op;
  c10::Stack values;
  std::vector<at::Tensor> outputs;  // those that are no arguments

  static const char* run(void* context) try {
    const std::unique_ptr<QueuedCall> call(static_cast<QueuedCall*>(context));
    call_on_cpu(call->op, call->values);
    auto output = call->outputs.begin();
    for (std::size_t index = 0; index < call->values.size(); ++index) {
      if (is_written(call->op.schema().returns()[index])) continue;
      with_tensors_changed(call->values[index], [&](const at::Tensor& result) { return (output++)->copy_(result); });
    }
    return nullptr;
  } catch (const c10::Error& error) {
    return (new std::string(std::string("a queued operator has failed: ") + error.what_without_backtrace() + "\n"))
        ->c_str();
  }
};

class OperatorCall {
 public:
  OperatorCall(const c10::OperatorHandle& op, c10::Stack arguments)
      : op_(op),
        name_(op.schema().name().c_str()),
        arguments_(std::move(arguments)),
        is_copy_(op.schema().name() == "aten::copy_") {
    for (std::size_t index = 0; index < arguments_.size(); ++index) {
      if (arguments_[index].isDevice() && !device_) device_ = current_stream(arguments_[index].toDevice()).device();
      with_tensors_changed(arguments_[index], [&](const at::Tensor& tensor) {
        look_at(tensor, writes(index));
        return tensor;
      });
    }
    if (!device_) device_ = current_device();
  }

  c10::Stack run() {
    const c10::DeviceGuard guard(*device_);
    const c10::Stream stream = current_stream(*device_);
    if (source_device_) order(current_stream(*source_device_), stream);
    c10::Stack results = run_on(handle_of(stream));
    if (source_device_) order(stream, current_stream(*source_device_));
    if (holds_host()) stream.synchronize();
    return results;
  }

 private:
  bool writes(std::size_t index) const { return is_written(op_.schema().arguments()[index]); }

  /// The CPU's kernel would take any mixture of devices, and the chip's does not.
  void look_at(const at::Tensor& tensor, bool is_output) {
    if (!is_on_npu(tensor)) {
      const bool may_be_indices = at::isIntegralType(tensor.scalar_type(), true);
      TORCH_CHECK(is_copy_ || (!is_output && (tensor.dim() == 0 || may_be_indices)),
                  "Expected all tensors to be on the same device, but ", name_, " got tensors on an npu and on ",
                  tensor.device());
      can_be_queued_ = can_be_queued_ && !is_output;
      copies_with_host_ = is_copy_;
      return;
    }
    can_be_queued_ = can_be_queued_ && !is_in_nz(tensor);
    if (!device_) device_ = tensor.device();
    if (tensor.device() == *device_) return;
    TORCH_CHECK(is_copy_, "Expected all tensors to be on the same device, but ", name_, " got tensors on ", *device_,
                " and on ", tensor.device());
    source_device_ = tensor.device();
  }

  /// As on the chip, where the host waits for a value or for the size of a result.
  bool holds_host() const {
    if (copies_with_host_) return !arguments_.back().toBool();
    const bool has_data_in_size = op_.hasTag(at::Tag::dynamic_output_shape) && op_.schema().name() != "aten::index";
    return has_data_in_size || op_.hasTag(at::Tag::data_dependent_output);
  }

  c10::Stack run_on(aclrtStream stream) {
    if (!entry::tilepod_await_stream(name_, stream, can_be_queued_ && !holds_host())) {
      if (std::optional<c10::Stack> results = queue_on(stream)) return *std::move(results);
      entry::tilepod_await_stream(name_, stream, false);
    }
    raise_fault();
    c10::Stack values = arguments_on_cpu();
    call_on_cpu(op_, values);
    operands_.write_back();
    const auto on_device = [this](const at::Tensor& result) { return operands_.on_device(result, *device_); };
    for (c10::IValue& value : values) value = is_copy_ ? arguments_.front() : with_tensors_changed(value, on_device);
    const std::vector<entry::Touched> touched = operands_.touched();
    const entry::OperatorTask task{name_, stream, touched.data(), touched.size()};
    check(entry::tilepod_note_operator(&task));
    return values;
  }

  c10::Stack arguments_on_cpu() {
    static const c10::TypePtr kGenerator = c10::OptionalType::create(c10::GeneratorType::get());
    c10::Stack values = arguments_;
    for (std::size_t index = 0; c10::IValue & value : values) {
      if (value.isDevice()) value = c10::Device(c10::kCPU);
      if (value.isGenerator()) {
        value = on_cpu(value.toGenerator());
      } else if (value.isNone() && *op_.schema().arguments()[index].type() == *kGenerator) {
        value = on_cpu(default_generator(device_->index()));
      }
      value = with_tensors_changed(value, [&](const at::Tensor& tensor) {
        return is_on_npu(tensor) ? operands_.on_cpu(tensor, writes(index)) : tensor;
      });
      ++index;
    }
    return values;
  }

  /// For a stream that waits for something which the host has yet to launch. Empty if the results' sizes are unknown.
  std::optional<c10::Stack> queue_on(aclrtStream stream) {
    std::vector<std::pair<at::Tensor, at::Tensor>> outputs;  // each with its stand-in
    c10::Stack results = arguments_;
    for (std::size_t index = 0; c10::IValue & value : results) {
      if (value.isDevice()) value = c10::Device(c10::kMeta);
      if (value.isGenerator()) value = {};
      value = with_tensors_changed(value, [&](const at::Tensor& tensor) {
        if (!is_on_npu(tensor) && tensor.dim() == 0) return tensor;
        at::Tensor shape = at::empty_strided(tensor.sizes(), tensor.strides(), tensor.options().device(c10::kMeta));
        if (writes(index)) outputs.emplace_back(tensor, shape);
        return shape;
      });
      ++index;
    }
    try {
      op_.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::Meta), &results);
    } catch (const std::exception&) {
      return std::nullopt;
    }
    for (const auto& [output, shape] : outputs) output.resize_(shape.sizes());

    // The host may change its own tensors before the stream gets there.
    for (c10::IValue& value : arguments_) {
      value = with_tensors_changed(value, [](const at::Tensor& tensor) {
        return is_on_npu(tensor) || tensor.unsafeGetTensorImpl()->is_wrapped_number() ? tensor : tensor.clone();
      });
    }
    auto call = std::make_unique<QueuedCall>(QueuedCall{op_, arguments_on_cpu(), {}});
    for (c10::IValue& value : results) {
      value = with_tensors_changed(value, [&](const at::Tensor& result) {
        for (const auto& [output, shape] : outputs) {
          if (shape.is_same(result)) return output;
        }
        at::Tensor output = at::empty(result.sizes(), result.options().device(*device_));
        call->outputs.push_back(operands_.on_cpu(output, true));
        return output;
      });
    }
    const std::vector<entry::Touched> touched = operands_.touched();
    const entry::OperatorTask task{name_, stream, touched.data(), touched.size()};
    check(entry::tilepod_queue_operator(&task, QueuedCall::run, call.release()));
    return results;
  }

  const c10::OperatorHandle& op_;
  const char* name_;
  c10::Stack arguments_;
  bool is_copy_;
  bool copies_with_host_ = false;
  bool can_be_queued_ = true;
  std::optional<c10::Device> device_;
  std::optional<c10::Device> source_device_;  // of a copy between two
  Operands operands_;
};

}  // namespace

void run_in_stream_order(const c10::OperatorHandle& op, c10::Stack* stack) {
  const auto is_view = [](const c10::Argument& result) {
    return result.alias_info() != nullptr && !is_written(result);
  };
  if (std::any_of(op.schema().returns().begin(), op.schema().returns().end(), is_view))
    return op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
  TORCH_CHECK_NOT_IMPLEMENTED(op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU), op.operator_name(),
                              " has no kernel for the npu, and none for the CPU that could run in its place");
  c10::Stack results = OperatorCall(op, torch::jit::pop(*stack, op.schema().arguments().size())).run();
  stack->insert(stack->end(), results.begin(), results.end());
}

}  // namespace tilepod::npu
