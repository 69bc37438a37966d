// Flags and barriers between cores.
#include "ascend_c/entries/moves.hpp"
#include "front/ascend_c/events.hpp"
#include "machine/operands.hpp"
#include "machine/scalar_unit.hpp"

namespace tilepod::ascend_c {

void sync_all(bool vector_cores_only) {
  Core& core = Core::begin("SyncAll", TILEPOD_CALLER);
  issue(core, isa::CoreBarrier{vector_cores_only ? isa::CoreSet::Vector : isa::CoreSet::All});
}

void signal_cores(int mode, pipe_t pipe, int id) {
  issue(Core::begin("CrossCoreSetFlag", TILEPOD_CALLER),
        isa::SetCrossCoreFlag{Pipe(pipe), isa::SetCrossCoreFlag::Mode(mode), id});
}

void await_cores(int mode, pipe_t pipe, int id) {
  Core& core = Core::begin("CrossCoreWaitFlag", TILEPOD_CALLER);
  issue(core,
        isa::WaitCrossCoreFlag{Pipe(pipe), id,
                               core.chip().is_a5 && mode == static_cast<int>(isa::SetCrossCoreFlag::Mode::OnePartner)});
}

void await_word(const char* name, const int32_t* word, int32_t awaited, bool exactly) {
  for (;;) {
    const auto value =
        static_cast<std::int32_t>(issue(Core::begin(name, TILEPOD_CALLER), isa::LoadWord{word, sizeof *word}));
    if (exactly ? value == awaited : value >= awaited) return;
  }
}

void publish_word(const char* name, int32_t* word, int32_t value) {
  Core& core = Core::begin(name, TILEPOD_CALLER);
  drain(core, isa::Origin::Instruction);
  issue(core, isa::StoreWord{word, sizeof *word, static_cast<std::uint32_t>(value)});
}

void on_vector::meet(const char* name, Tensor workspace, int32_t cores) {
  TILEPOD_BEGIN_ON_VECTOR(name);
  const isa::Place& place = call.core.place();
  const std::int64_t own = place.index();
  const std::int64_t all = cores > 0 ? cores : place.cores();
  if (exists(workspace) && own < all) {
    // The chip counts arrivals in the workspace, so each core's word must have been cleared.
    drain(call.core, isa::Origin::Instruction);
    machine::check_global(call.core, pointer_to(workspace), all * kBlockBytes, Use::Write);
    machine::access_global(call.core, static_cast<std::byte*>(pointer_to(workspace)) + own * kBlockBytes, sizeof cores,
                           Use::Read, events::ScalarPath::Plain, TILEPOD_CALLER);
  }
  call.issue(isa::CoreBarrier{isa::CoreSet::Vector, nullptr, cores, true});
}

void refuse_call(const char* name, const char* cause) { isa::refuse(Core::calling(name, TILEPOD_CALLER), cause); }

}  // namespace tilepod::ascend_c
