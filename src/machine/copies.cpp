// Copies and fills.
#include "machine/arithmetic.hpp"
#include "machine/flows.hpp"
#include "machine/operands.hpp"
#include "machine/pitches.hpp"
#include "machine/stores.hpp"
#include "machine/value_checks.hpp"

namespace tilepod::machine {
namespace {

Pipe pipe_of_move(Space to, Space from) {
  if (to == Space::Global) return Pipe::Mte3;
  if (from == Space::Global) return Pipe::Mte2;
  if (from == Space::Ub) return to == Space::Ub ? Pipe::V : Pipe::Mte3;
  return to == Space::Scaling ? Pipe::Fix : Pipe::Mte1;
}

/// Whether the copy between the two may be a poll, or the store that a poll waits for.
bool may_be_flags(const Region& global, const Region& tile) {
  if (global.space != Space::Global || tile.space != Space::Ub || global.bytes() > kMostPolledBytes) return false;
  return global.element < ElementType::F16 && global.is_one_run() && tile.is_one_run();
}

void begin_polling_load(Core& core, const events::Step& work, const Region& dst, const Region& src) {
  runtime::PollSet::Load& load = core.polls.load;
  const bool is_repeat = load.bytes == src.bytes() && load.source == first_byte(src) && load.is_read;
  is_repeat ? core.step_in_poll(work) : core.step(work);
  load = {first_byte(src), first_byte(dst), src.bytes(), core.last_site(), is_repeat, false};
  report_access(core, Use::Read, src, 0, events::Role::MayPoll);
}

void begin_store_of_flags(Core& core, const events::Step& work, const Region& dst) {
  if (core.is_checked()) core.let_polls_go_first(events::Precedence::WriteByPipe);
  if (!core.ops) return core.step(work);
  core.note_free_store(dst.buffer);
  // Narrower integers are data. A waiter is held until the last store that it sees, so a second may not come early.
  const bool are_words = size_of(dst.element) >= sizeof(std::int32_t);
  if (are_words && core.ops->stores_flags_again(dst)) core.take_turn();
  core.step(work);
  if (are_words) core.ops->note_flags();
}

void pad_side(Core& core, const Region& side, const Region& rows, const isa::Padding& padding) {
  if (side.is_empty()) return;
  report_aside(core, events::Role::Padding, side);
  if (!padding.repeats_first_element) return fill_any_layout(side, padding.bits);
  if (side.rows > 1) return compute(simd::UnaryOp::Copy, side, across(rows));
  const std::byte* first = first_byte(rows);
  std::byte* out = first_byte(side);
  for (std::size_t at = 0, last = size_of(side.element) - 1; at < side.bytes(); ++at) out[at] = first[at & last];
}

Region dma_bytes(Core& core, isa::Address address, std::int64_t bytes, Use use) {
  return resolve(core, isa::Operand::plain(Space::Global, ElementType::U8, address, bytes), 1, bytes, use);
}

events::Dma dma_event(events::DmaPhase phase, const void* queue, std::uint64_t handle) {
  return {phase, isa::address_of(queue), handle};
}

}  // namespace

}  // namespace tilepod::machine

namespace tilepod::isa {

using namespace machine;

void issue(Core& core, const Copy& copy) {
  if (copy.rows <= 0 || copy.cols <= 0) return;
  const Pipe pipe = pipe_of_move(copy.dst.space, copy.src.space);
  if (core.defers(pipe, copy)) return;
  const Padding& padding = copy.padding;
  core.aim_at(pipe);
  const Region padded = resolve_unsettled(core, copy.dst, copy.rows, padding.before + copy.cols + padding.after,
                                          use_of_store(core, copy.dst.space));
  const Region dst = padded.part(0, padding.before, copy.rows, copy.cols);
  const Region src = resolve_unsettled(core, copy.src, copy.rows, copy.cols, Use::Read);
  const bool is_deferred = padded.cols == dst.cols && core.deferred.defer_copy(dst, src, core.buffer_base(Space::L1));
  if (!is_deferred) core.deferred.settle(padded), core.deferred.settle(src);

  const events::Step work{pipe, dst.bytes(), events::Cost::Plain, events::Flow::Elementwise};
  if (may_be_flags(src, dst)) {
    begin_polling_load(core, work, dst, src);
  } else {
    if (core.is_observed() && may_be_flags(dst, src)) [[unlikely]] {
      begin_store_of_flags(core, work, dst);
    } else {
      core.step(work);
    }
    report_access(core, Use::Read, src);
  }
  if (pipe == Pipe::Mte1 || dst.space == Space::L1 || !dst.has_plain_rows() || !src.has_plain_rows())
    report_flow(core, dst, src);
  is_deferred ? report_access(core, Use::Write, dst) : store(core, dst, src);
  if (core.ops && pipe == Pipe::Mte1 && dst.space != Space::Bias && is_skipped(src)) core.ops->note_skipped();
  if (padded.cols > dst.cols) {
    pad_side(core, padded.part(0, 0, copy.rows, padding.before), dst, padding);
    pad_side(core, dst.part(0, copy.cols, copy.rows, padding.after), dst, padding);
  }
  note_pitch(core, dst);
  if (dst.space == Space::L1 && src.space == Space::Global && src.has_plain_rows() && !is_deferred) {
    core.lookahead.note_load(core.last_site(), first_byte(src), src.cols * src.view.cols.stride, src.rows,
                             src.view.rows.stride);
  }
}

void issue(Core& core, const TurnPairs& turn) {
  if (core.defers(Pipe::Mte1, turn)) return;
  core.aim_at(Pipe::Mte1);
  const Region dst = resolve(core, turn.dst, 2 * turn.cols, turn.rows / 2, Use::Write);
  const Region src = resolve(core, turn.src, turn.rows, turn.cols, Use::Read);
  if (dst.is_empty()) return;
  core.step({Pipe::Mte1, dst.bytes(), events::Cost::Plain, events::Flow::Rearranging});
  report_access(core, Use::Read, src);
  report_access(core, Use::Write, dst);
  turn_pairs(dst, src);
  note_pitch(core, dst.space == Space::L0B ? dst.transposed() : dst);
}

void issue(Core& core, const Fill& fill) {
  const Pipe pipe = fill.dst.space == Space::L1 ? Pipe::Mte2 : Pipe::Mte1;
  if (core.defers(pipe, fill)) return;
  core.aim_at(pipe);
  const Region dst = resolve(core, fill.dst, fill.rows, fill.cols, Use::Write);
  if (dst.is_empty()) return;
  core.step({pipe, dst.bytes()});
  report_access(core, Use::Write, dst);
  fill_any_layout(dst, fill.bits);
  note_pitch(core, dst);
}

void issue(Core& core, const PostDma& post) {
  // The model takes a prefetch for a copy of the bytes onto themselves.
  const Region dst =
      dma_bytes(core, post.dst != 0 ? post.dst : post.src, post.bytes, post.dst != 0 ? Use::Write : Use::Read);
  const Region src = dma_bytes(core, post.src, post.bytes, Use::Read);
  core.dma.make_room();
  core.emit(events::Dma{events::DmaPhase::Posted, address_of(post.queue), post.handle, post.is_rdma});
  if (core.is_timed()) {
    report_access(core, Use::Read, src);
    report_access(core, Use::Write, dst);
  }
  core.note_scalar_work();
  core.dma.post(post.queue, post.handle, [&core, post, dst, src] {
    core.emit(dma_event(events::DmaPhase::Moved, post.queue, post.handle));
    if (post.dst == 0) return;
    report_access(core, Use::Read, src);
    report_access(core, Use::Write, dst, digest_of(core, src));
    copy_region(dst, src);
    announce_write(core, dst);
  });
}

bool issue(Core& core, const AwaitDma& await) {
  if (await.waits) core.dma.finish(await.queue, await.handle);
  const bool is_done = await.waits || core.dma.test(await.queue, await.handle);
  if (is_done) core.emit(dma_event(events::DmaPhase::Awaited, await.queue, await.handle));
  return is_done;
}

}  // namespace tilepod::isa
