// What Ascend C gives the scalar unit: elements, results, and variables of its own.
#include <cstring>

#include "front/ascend_c/masks.hpp"
#include "simd/convert.hpp"

namespace tilepod::ascend_c {

void* reach_element(Tensor tensor, uint32_t bytes, bool may_write) {
  Core& core = Core::calling(may_write ? "SetValue" : "GetValue", TILEPOD_CALLER);
  auto* element = static_cast<std::byte*>(pointer_to(tensor));
  if (tensor.space() == Space::Ub) {
    if (is_other_kind(core, false)) [[unlikely]]
      return &(State::of(core).nowhere = 0);
    if (tensor.address + bytes > core.buffer_bytes(Space::Ub)) [[unlikely]] {
      core.fail(Fault::OutOfBounds, "the element lies at offset {} of UB, which holds {} bytes on the {}",
                tensor.address, core.buffer_bytes(Space::Ub), core.chip().name);
    }
    element = core.buffer_base(Space::Ub) + tensor.address;
  } else if (tensor.position != TPosition::GM) [[unlikely]] {
    Call(core.instruction(), TILEPOD_CALLER, {}).refuse_place(tensor, "the tensor", "UB");
  }
  if (core.is_observed()) [[unlikely]]
    State::of(core).note_element(tensor, may_write ? Use::Write : Use::Read, {element, element + bytes});
  return element;
}

uint64_t read_result(Result result) {
  static constexpr std::array kRegisters = {Register::Sum, Register::Extreme, Register::MergeCounts};
  static constexpr std::array kNames = {"GetReduceRepeatSumSpr", "GetReduceRepeatMaxMinSpr", "GetMrgSortResult"};
  const Call call(kNames.at(static_cast<int>(result)), TILEPOD_CALLER, {});
  if (State::of(call.core).synchronises_itself()) call.order(Pipe::V, Pipe::S);
  return call.value_of(kRegisters.at(static_cast<int>(result)));
}

uint64_t round_float(float value, ElementType to, AscendC::RoundMode rounding) {
  std::uint64_t bits = 0;
  simd::convert({to, ElementType::F32, rounding_of(rounding)}, &bits, &value, 1);
  return bits;
}

int32_t& tag_of(uint16_t number) {
  State& state = State::of(isa::calling_core("GetUserTag", TILEPOD_CALLER));
  Buffer* buffer = state.find(number);
  return buffer != nullptr ? buffer->tag : state.tag_of_others;
}

uint16_t keep_shape(const AscendC::ShapeInfo& shape) {
  Core& core = Core::calling("SetShapeInfo", TILEPOD_CALLER);
  std::vector<AscendC::ShapeInfo>& shapes = State::of(core).shapes;
  const auto known = std::ranges::find_if(shapes, [&shape](const AscendC::ShapeInfo& other) {
    return other.shapeDim == shape.shapeDim && other.originalShapeDim == shape.originalShapeDim &&
           other.dataFormat == shape.dataFormat && std::ranges::equal(other.shape, shape.shape) &&
           std::ranges::equal(other.originalShape, shape.originalShape);
  });
  if (known != shapes.end()) return known - shapes.begin() + 1;
  if (shapes.size() == UINT16_MAX) core.fail("tilepod holds {} different shapes for a core", UINT16_MAX);
  shapes.push_back(shape);
  return shapes.size();
}

AscendC::ShapeInfo shape_numbered(uint16_t number) {
  const std::vector<AscendC::ShapeInfo>& shapes = State::of(isa::calling_core("GetShapeInfo", TILEPOD_CALLER)).shapes;
  return number > 0 && number <= shapes.size() ? shapes[number - 1] : AscendC::ShapeInfo();
}

void* copy_for_this_core(const void* first, size_t bytes) {
  if (Core::current() == nullptr) return const_cast<void*>(first);
  const auto [copy, is_new] =
      State::of(*Core::current()).variables.try_emplace(first, bytes / sizeof(std::max_align_t) + 1);
  if (is_new) std::memcpy(copy->second.data(), first, bytes);
  return copy->second.data();
}

Workspaces& workspaces() { return State::of(isa::calling_core("GetSysWorkSpacePtr", TILEPOD_CALLER)).workspaces; }

}  // namespace tilepod::ascend_c
