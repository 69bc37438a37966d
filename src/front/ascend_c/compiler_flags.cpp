#include "front/ascend_c/compiler_flags.hpp"

namespace tilepod::ascend_c {

using isa::Origin;
using isa::Pipe;
using machine::Use;

void CompilerFlags::end_step() {
  for (const auto& [use, span] : operands_) {
    to_scalar_[partner_].add(use, span);
    if (kPartners[partner_] == Pipe::V) within_vector_.add(use, span);
  }
  operands_.clear();
}

void CompilerFlags::begin_step(Pipe pipe) {
  end_step();
  partner_ = std::ranges::find(kPartners, pipe) - kPartners.begin();
}

void CompilerFlags::note_operand(Use use, Span span) {
  if (partner_ == kPartners.size()) return;
  const Pipe pipe = kPartners[partner_];
  if (from_scalar_[partner_].conflicts_with(use, span)) {
    for (const bool is_set : {true, false})
      core_.emit_before_step(events::Flag{is_set, Pipe::S, pipe, machine::PipeFlags::kIds, Origin::Instruction});
    from_scalar_[partner_].clear();
  }
  if (pipe == Pipe::V && !core_.chip().is_a5 && within_vector_.conflicts_with(use, span)) {
    core_.emit_before_step(events::Barrier{Pipe::V, Origin::Instruction});
    within_vector_.clear();
  }
  operands_.emplace_back(use, span);
}

void CompilerFlags::note_element(Use use, Span span) {
  end_step();
  for (std::size_t partner = 0; partner < kPartners.size(); ++partner) {
    // A load has its value before the scalar unit goes on.
    if (use != Use::Read) from_scalar_[partner].add(use, span);
    if (!to_scalar_[partner].conflicts_with(use, span)) continue;
    core_.emit_call(core_.instruction(), core_.last_site());
    isa::order(core_, kPartners[partner], Pipe::S, machine::PipeFlags::kIds);
    to_scalar_[partner].clear();
  }
}

void CompilerFlags::note_barrier(Pipe pipe) {
  end_step();
  if (pipe == Pipe::V || pipe == Pipe::All) within_vector_.clear();
  for (std::size_t partner = 0; pipe == Pipe::All && partner < kPartners.size(); ++partner) {
    to_scalar_[partner].clear();
    from_scalar_[partner].clear();
  }
}

}  // namespace tilepod::ascend_c
