#include "front/pto/automatic_flags.hpp"

namespace tilepod::front {

template <typename Order>
void AutomaticFlags::note(machine::Use use, Span span, Order order) {
  for (std::size_t source = 0; source < kPipes.size(); ++source) {
    if (!touched_[source][pipe_].conflicts_with(use, span)) continue;
    order(kPipes[source]);
    touched_[source][pipe_].clear();
  }
  operands_.emplace_back(use, span);
}

void AutomaticFlags::note_step(isa::Pipe pipe) {
  // These run in order by themselves.
  const bool is_in_order = kPipes[pipe_] == isa::Pipe::S || kPipes[pipe_] == isa::Pipe::M ||
                           (kPipes[pipe_] == isa::Pipe::V && core_.chip().is_a5);
  for (std::size_t other = 0; other < kPipes.size(); ++other) {
    if (other == pipe_ && is_in_order) continue;
    for (const auto& [use, span] : operands_) touched_[pipe_][other].add(use, span);
  }
  operands_.clear();
  pipe_ = std::ranges::find(kPipes, pipe) - kPipes.begin();
}

void AutomaticFlags::note_access(machine::Use use, const machine::Region& region) {
  note(use, region.span(), [this](isa::Pipe source) {
    if (source == kPipes[pipe_]) return core_.emit_before_step(events::Barrier{source, isa::Origin::Instruction});
    for (const bool is_set : {true, false}) {
      core_.emit_before_step(
          events::Flag{is_set, source, kPipes[pipe_], machine::PipeFlags::kIds, isa::Origin::Instruction});
    }
  });
}

void AutomaticFlags::note_element(machine::Use use, Span span) {
  note_step(isa::Pipe::S);
  note(use, span, [this](isa::Pipe source) {
    core_.emit_call(core_.instruction(), core_.last_site());
    isa::order(core_, source, isa::Pipe::S, machine::PipeFlags::kIds);
  });
}

}  // namespace tilepod::front
