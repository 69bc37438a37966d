#include "front/ascend_c/state.hpp"

#include "report/source_lines.hpp"

namespace tilepod::ascend_c {

State::State(Core& core) : core_(core) {
  if (core.launch().kernel.synchronises_itself && !core.place().is_cube) flags_.emplace(core);
}

void State::begin_call(std::initializer_list<Tensor> operands) {
  site_ = core_.last_site();
  operands_.assign(operands);
  for (const Tensor& tensor : operands) check_is_allocated(tensor);
}

void State::note_step(Pipe on) {
  if (flags_) flags_->begin_step(on);
}

void State::note_access(Use use, const Region& region) {
  if (core_.last_site() != site_) return;  // of an intrinsic
  const Region::Span span = region.span();
  if (flags_) flags_->note_operand(use, span);
  if (region.space == Space::Global || !core_.is_checked()) return;
  const std::byte* base = core_.buffer_base(region.space);
  const Tensor* nearest = nullptr;
  for (const Tensor& tensor : operands_) {
    const bool may_hold = tensor.space() == region.space && base + tensor.address <= span.begin;
    if (may_hold &&
        (nearest == nullptr || std::pair(tensor.address, tensor.bytes) > std::pair(nearest->address, nearest->bytes)))
      nearest = &tensor;
  }
  if (nearest != nullptr) check_bounds(*nearest, use, span.end - base);
}

void State::note_element(Tensor tensor, Use use, Region::Span span) {
  // Which of the queued operations the compiler would wait for is not known before they run.
  if (flags_ && core_.queues) core_.queues->catch_up();
  if (flags_) flags_->note_element(use, span);
  check_is_allocated(tensor);
  if (tensor.space() == Space::Ub) check_bounds(tensor, use, span.end - core_.buffer_base(Space::Ub));
}

void State::note_barrier(Pipe on) {
  if (flags_) flags_->note_barrier(on);
}

void State::check_is_allocated(const Tensor& tensor) {
  const Buffer* buffer = core_.is_checked() ? find(tensor.buffer) : nullptr;
  if (buffer == nullptr || buffer->stage != Buffer::Stage::Freed || tensor.address - buffer->address >= buffer->bytes)
    return;
  core_.report({Fault::UseAfterFree,
                fmt::format("{} uses the tensor at offset {} of {}, which FreeTensor at {} has given back to its queue",
                            core_.instruction(), tensor.address, name_of(tensor.space()),
                            report::line_of_call(buffer->freed_at)),
                "call FreeTensor after the tensor's last use"});
}

void State::check_bounds(const Tensor& tensor, Use use, std::int64_t end) {
  const Buffer* buffer = find(tensor.buffer);
  if (!core_.is_checked() || (buffer == nullptr && tensor.buffer != kSizedByHand)) return;
  const std::int64_t first = buffer != nullptr ? buffer->address : static_cast<std::int64_t>(tensor.address);
  const std::int64_t bytes = buffer != nullptr ? buffer->bytes : isa::round_up(tensor.bytes, isa::kBlockBytes);
  // A program may have given the tensor another address, and then its buffer says nothing.
  const auto offset = static_cast<std::int64_t>(tensor.address) - first;
  if (end <= first + bytes || offset < 0 || (offset >= bytes && tensor.bytes != 0)) return;
  core_.report({Fault::OutOfBounds,
                fmt::format("{} {} {} bytes past the end of the {} of {} bytes at offset {} of {}", core_.instruction(),
                            use == Use::Read ? "reads" : "writes", end - first - bytes,
                            buffer != nullptr ? "buffer" : "tensor", bytes, first, name_of(tensor.space())),
                buffer != nullptr ? "check the count and the offset, or give InitBuffer more bytes"
                                  : "check the count and the offset, or make the tensor larger"},
               use != Use::Read && buffer != nullptr ? Severity::Error : Severity::Warning);
}

}  // namespace tilepod::ascend_c
