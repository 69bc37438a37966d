#include "machine/vector/repeats.hpp"

namespace tilepod::machine {
namespace {

std::int64_t width_of(const isa::VectorOperand& operand) { return operand.is_int4 ? 4 : 8 * bytes_of(operand.element); }

}  // namespace

bool check_mask_is_own(Core& core) {
  const Registers& registers = core.registers;
  const bool inherits_mode = registers.is_inherited(Register::Control);
  if (!inherits_mode && !registers.is_inherited(Register::MaskLow) && !registers.is_inherited(Register::MaskHigh))
      [[likely]] {
    return true;
  }
  core.violate(
      {Fault::Misuse,
       inherits_mode ? fmt::format("the vector unit is in counter mode, as {} has left it", registers.earlier_kernel())
                     : fmt::format("the vector mask is {:#x}, {:#x}, as {} has left it", registers[Register::MaskHigh],
                                   registers[Register::MaskLow], registers.earlier_kernel()),
       core.spelling().either(
           "call set_mask_norm() and set_vector_mask(-1, -1) at the end of that kernel, or at the start of this one",
           "call SetMaskNorm() and ResetMask() at the end of that kernel, or InitSocState() at the start of this "
           "one")});
  return false;
}

Repeats::Repeats(Core& core, std::int64_t repeats, Masking masking, std::initializer_list<isa::VectorOperand> operands)
    : core_(core) {
  core.aim_at(Pipe::V);
  for (const isa::VectorOperand& operand : operands) {
    elements_ = std::min(elements_, 8 * isa::kRepeatBytes / width_of(operand));
    if (operand.block_pitch != 1) unbroken_ = std::min(unbroken_, 8 * isa::kBlockBytes / width_of(operand));
  }
  if (masking == Masking::Ignored) {
    add({0, repeats, 0, elements_});
    return;
  }
  check_mask_is_own(core);
  const std::int64_t count = isa::bits_of(core.registers[Register::MaskLow], 0, 32);
  if (!core.registers.has(isa::kCounterMode)) {
    add_masked(repeats);
  } else if (count > static_cast<std::int64_t>(core.buffer_bytes(Space::Ub)) * 8) {
    core.fail({Fault::OutOfBounds,
               fmt::format("in counter mode the mask asks for {} elements, which UB cannot hold", count),
               core.spelling().either("set the count with set_vector_mask(0, count), or call set_mask_norm()",
                                      "check the count, or call SetMaskNorm() first")});
  } else if (masking == Masking::CountsEachRepeat) {
    add({0, repeats, 0, count});
  } else {
    add({0, count / elements_, 0, elements_});
    add({count / elements_, 1, 0, count % elements_});
  }
}

void Repeats::add_masked(std::int64_t repeats) {
  if (core_.registers.admits_everything()) return add({0, repeats, 0, elements_});
  const auto admits = [this](std::int64_t element) {
    return isa::bits_of(core_.registers[element < 64 ? Register::MaskLow : Register::MaskHigh], element % 64, 1) != 0;
  };
  for (std::int64_t first = 0, end = 0; first < elements_; first = ++end) {
    while (end < elements_ && admits(end)) ++end;
    add({0, repeats, first, end - first});
  }
}

void Repeats::add(Piece piece) {
  if (piece.repeats <= 0) return;
  for (const std::int64_t end = piece.first + piece.count; piece.first < end; piece.first += piece.count) {
    piece.count = std::min(end - piece.first, unbroken_ - piece.first % unbroken_);
    pieces_.push_back(piece);
    count_ = piece.first_repeat + piece.repeats;
  }
}

Region Repeats::region(const isa::VectorOperand& operand, const Piece& piece) const {
  const std::int64_t per_element = operand.is_int4 ? 2 : 1;
  const std::int64_t size = bytes_of(operand.element);
  const std::int64_t byte = piece.first / per_element * size;
  const isa::Address block = operand.address + byte / isa::kBlockBytes * operand.block_pitch * isa::kBlockBytes;
  const auto rows = isa::Operand::plain(Space::Ub, operand.element, block, operand.repeat_pitch * isa::kBlockBytes);
  return resolve(core_, rows.from(piece.first_repeat, byte % isa::kBlockBytes / size), piece.repeats,
                 isa::divide_up(piece.count, per_element), Use::Read);
}

void Repeats::step(events::Cost cost, events::Flow flow) const {
  std::uint64_t elements = 0;
  for (const Piece& piece : pieces_) elements += piece.repeats * piece.count;
  core_.step(
      {.pipe = Pipe::V, .amount = elements, .cost = cost, .flow = flow, .repeats = static_cast<std::uint32_t>(count_)});
}

Region Repeats::read_all(const isa::VectorOperand& operand, std::uint64_t absent, Scratch& scratch) const {
  const Region all =
      scratch.rows(count_, std::max(elements_, pieces_.back().first + pieces_.back().count), operand.element);
  if (pieces_.size() > 1 || pieces_.front().count < elements_) fill(all, absent);
  for (const Piece& piece : pieces_) {
    const Region part = region(operand, piece);
    report_access(core_, Use::Read, part);
    copy_region(all.part(piece.first_repeat, piece.first, piece.repeats, piece.count), part);
  }
  return all;
}

}  // namespace tilepod::machine
