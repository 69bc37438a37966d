// SHMEMI_PROF_START and SHMEMI_PROF_END.
#include "front/shmem/call.hpp"

namespace tilepod::shmem {

void count_cycles(int frame, bool starts) {
  const char* name = starts ? "SHMEMI_PROF_START" : "SHMEMI_PROF_END";
  State& state = State::of(Core::calling(name, TILEPOD_CALLER));
  aclshmem_prof_pe_t* counts = state.instance().state->profs;
  if (counts == nullptr) return;
  Core& core = Core::begin(name, TILEPOD_CALLER);
  if (frame < 0 || frame >= ACLSHMEM_CYCLE_PROF_FRAME_CNT)
    core.fail("the frame is {}, but frames run from 0 to {}", frame, ACLSHMEM_CYCLE_PROF_FRAME_CNT - 1);
  const std::int64_t block = core.place().index();
  if (block >= ACLSHMEM_CYCLE_PROF_MAX_BLOCK) return;
  const std::int64_t now = isa::read_counter(core);
  if (starts) {
    state.frame_starts[frame] = now;
  } else if (const auto start = state.frame_starts.extract(frame)) {
    std::atomic_ref(counts->block_prof[block].cycles[frame]) += now - start.mapped();
    ++std::atomic_ref(counts->block_prof[block].ccount[frame]);
  }
}

}  // namespace tilepod::shmem
