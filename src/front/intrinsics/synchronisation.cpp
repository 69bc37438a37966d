// The intrinsics for flags and barriers.
#include "tilepod/intrinsics/synchronisation.hpp"
#include "front/intrinsics/call.hpp"

namespace tilepod::intrinsics {

using isa::Origin;
using isa::Pipe;
using Mode = isa::SetCrossCoreFlag::Mode;

void set_flag(pipe_t source, pipe_t destination, int id) {
  TILEPOD_THIS_INTRINSIC.issue(isa::SetFlag{Pipe(source), Pipe(destination), id, Origin::Program});
}

void wait_flag(pipe_t source, pipe_t destination, int id) {
  TILEPOD_THIS_INTRINSIC.issue(isa::WaitFlag{Pipe(source), Pipe(destination), id, Origin::Program});
}

void pipe_barrier(pipe_t pipe) { TILEPOD_THIS_INTRINSIC.issue(isa::Barrier{Pipe(pipe), Origin::Program}); }

int draw_event_id(pipe_t source, pipe_t destination) {
  return isa::draw_flag_id(isa::calling_core("Event", TILEPOD_CALLER), Pipe(source), Pipe(destination));
}

void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
  TILEPOD_THIS_INTRINSIC.issue(
      isa::SetCrossCoreFlag{Pipe(pipe), Mode(isa::bits_of(message, 4, 2)), isa::bits_of(message, 8, 4)});
}

void wait_flag_dev(int64_t id) { TILEPOD_THIS_INTRINSIC.issue(isa::WaitCrossCoreFlag{Pipe::S, id}); }
void wait_flag_dev(pipe_t pipe, int64_t id) { TILEPOD_THIS_INTRINSIC.issue(isa::WaitCrossCoreFlag{Pipe(pipe), id}); }

void set_intra_block(pipe_t pipe, uint64_t id) {
  TILEPOD_THIS_INTRINSIC.issue(isa::SetCrossCoreFlag{Pipe(pipe), Mode::OnePartner, static_cast<std::int64_t>(id)});
}

void wait_intra_block(pipe_t pipe, uint64_t id) {
  TILEPOD_THIS_INTRINSIC.issue(isa::WaitCrossCoreFlag{Pipe(pipe), static_cast<std::int64_t>(id), true});
}

}  // namespace tilepod::intrinsics
