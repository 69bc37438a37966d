#include "cpu_kernels.hpp"

#include <set>

namespace tilepod::npu {
namespace {

/// The cube sums products of 16-bit floats in float. So does this, which is also far faster on most CPUs.
std::optional<at::ScalarType> type_to_widen(const c10::OperatorHandle& op, const c10::Stack& values) {
  static const std::set<std::string> kProducts = {"aten::mm",     "aten::bmm",        "aten::addmm",
                                                  "aten::addmm_", "aten::baddbmm",    "aten::baddbmm_",
                                                  "aten::addmv",  "aten::convolution"};
  if (!kProducts.contains(op.schema().name())) return std::nullopt;
  std::set<at::ScalarType> types;
  for (const c10::IValue& value : values) {
    if (value.isTensor() && value.toTensor().defined()) types.insert(value.toTensor().scalar_type());
  }
  const bool is_narrow = types == std::set{at::kHalf} || types == std::set{at::kBFloat16};
  return is_narrow ? std::optional(*types.begin()) : std::nullopt;
}

}  // namespace

c10::IValue with_tensors_changed(const c10::IValue& value, const std::function<at::Tensor(const at::Tensor&)>& change) {
  if (value.isTensor()) return value.toTensor().defined() ? change(value.toTensor()) : value;
  if (!value.isTensorList() && !value.isOptionalTensorList()) return value;
  c10::impl::GenericList changed(value.toList().elementType());
  for (const c10::IValue& element : value.toListRef()) changed.push_back(with_tensors_changed(element, change));
  return changed;
}

bool is_written(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

void call_on_cpu(const c10::OperatorHandle& op, c10::Stack& values) {
  const c10::impl::ExcludeDispatchKeyGuard only_kernels(c10::autocast_dispatch_keyset | c10::autograd_dispatch_keyset);
  const c10::DispatchKeySet cpu(c10::DispatchKey::CPU);
  const std::optional<at::ScalarType> narrow = type_to_widen(op, values);
  if (!narrow) return op.redispatchBoxed(cpu, &values);
  at::Tensor output;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (is_written(op.schema().arguments()[index])) output = values[index].toTensor();
    values[index] = with_tensors_changed(values[index], [](const at::Tensor& tensor) { return tensor.to(at::kFloat); });
  }
  op.redispatchBoxed(cpu, &values);
  const at::Tensor sums = values.front().toTensor();
  values.front() = output.defined() ? output.resize_(sums.sizes()).copy_(sums) : sums.to(*narrow);
}

}  // namespace tilepod::npu
