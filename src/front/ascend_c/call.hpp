// One call of Ascend C. A kernel holds those of both kinds of core, and each core skips the other's.
#pragma once

#include "front/ascend_c/state.hpp"
#include "front/intrinsics/lowering.hpp"

/// Declares `call`, or returns. The rest are its tensors.
#define TILEPOD_BEGIN_ON(is_for_cube, name, ...)                    \
  if (is_for_other_kind(is_for_cube, name, TILEPOD_CALLER)) return; \
  const Call call(name, TILEPOD_CALLER, {__VA_ARGS__})
#define TILEPOD_BEGIN_ON_VECTOR(...) TILEPOD_BEGIN_ON(false, __VA_ARGS__)
#define TILEPOD_BEGIN_ON_CUBE(...) TILEPOD_BEGIN_ON(true, __VA_ARGS__)

namespace tilepod::ascend_c {

using isa::kBlockBytes;
using isa::Operand;

/// A kernel that holds nothing to tell its kind runs on one core that stands for either.
inline bool is_other_kind(const Core& core, bool is_cube) {
  return core.place().is_cube != is_cube && core.launch().kernel.kind_is_stated && !core.launch().is_plain_call;
}

/// Warns if no core of the kernel will do the work.
[[gnu::noinline]] void note_skipped(bool is_for_cube, const char* name, const void* site);

inline bool is_for_other_kind(bool is_for_cube, const char* name, const void* site) {
  if (!is_other_kind(isa::calling_core(name, site), is_for_cube)) [[likely]]
    return false;
  note_skipped(is_for_cube, name, site);
  return true;
}

inline bool lacks_pipe(const Core& core, Pipe pipe) {
  if (pipe == Pipe::V) return is_other_kind(core, false);
  return (pipe == Pipe::M || pipe == Pipe::Mte1 || pipe == Pipe::Fix) && is_other_kind(core, true);
}

inline bool exists(const Tensor& tensor) { return tensor.position != TPosition::MAX; }
inline void* pointer_to(const Tensor& tensor) { return reinterpret_cast<void*>(tensor.address); }
inline std::string type_of(const Tensor& tensor) { return tensor.is_int4 ? "int4b_t" : name_of(tensor.element); }

class Call : public intrinsics::Call {
 public:
  Call(const char* name, const void* site, std::initializer_list<Tensor> operands) : intrinsics::Call(name, site) {
    if (core.is_observed()) [[unlikely]]
      State::of(core).begin_call(operands);
  }

  /// Stops the job unless the tensor lies there.
  void expect(const Tensor& tensor, const char* role, Space space) const {
    if (tensor.space() != space) [[unlikely]]
      refuse_place(tensor, role, name_of(space));
  }
  [[noreturn]] void refuse_place(const Tensor& tensor, const char* role, const char* allowed) const;

  /// The flag has an id that programs cannot use.
  void order(Pipe source, Pipe destination) const { isa::order(core, source, destination, machine::PipeFlags::kIds); }
};

/// A set of element types.
using Types = unsigned;
constexpr Types types_with(ElementType element) { return 1U << static_cast<int>(element); }
inline constexpr Types kHalf = types_with(ElementType::F16);
inline constexpr Types kFloats = kHalf | types_with(ElementType::F32);
inline constexpr Types kShort = types_with(ElementType::I16);
inline constexpr Types kInt = types_with(ElementType::I32);
inline constexpr Types kShorts = kShort | types_with(ElementType::U16);
inline constexpr Types kSigned = kFloats | kShort | kInt;
inline constexpr Types kIntegers = kShorts | kInt | types_with(ElementType::U32);
inline constexpr Types kWords = kFloats | kIntegers | types_with(ElementType::BF16);
inline constexpr Types kBytes = types_with(ElementType::I8) | types_with(ElementType::U8);

[[noreturn]] void refuse_type(const Call& call, const Tensor& tensor, Types types);

inline void expect_type(const Call& call, const Tensor& tensor, Types types) {
  if ((types_with(tensor.element) & types) == 0 || tensor.is_int4) [[unlikely]]
    refuse_type(call, tensor, types);
}

}  // namespace tilepod::ascend_c
