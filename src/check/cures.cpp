#include "check/cures.hpp"

namespace tilepod::check {
namespace {

const char* hint_for_transfer(const Action& by_dma) {
  return by_dma.call.is_of_shmem()
             ? "call aclshmemx_sdma_quiet before the transfer's buffers are used, signalled or left by the kernel"
             : "Wait() for the transfer's event before its buffers are used, signalled or left by the kernel";
}

/// Stream 0 stands for the host.
std::string hint_for_streams(const Identity& one, const Identity& other) {
  if (one.stream == 0 || other.stream == 0) {
    return fmt::format(
        "let the host wait first: aclrtSynchronizeStream on stream {}, or aclrtSynchronizeEvent on an "
        "event behind that work",
        std::max(one.stream, other.stream));
  }
  return fmt::format(
      "order streams {} and {} with an event: aclrtRecordEvent behind the earlier work, and "
      "aclrtStreamWaitEvent before the later",
      std::min(one.stream, other.stream), std::max(one.stream, other.stream));
}

/// For one line that writes the same bytes from two cores.
std::string hint_for_collision(const Touch& write, const Touch& other) {
  const Identity& one = *write.action->who;
  const Identity& two = *other.action->who;
  const char* index = one.spelling.either("get_block_idx()", "GetBlockIdx()");
  const auto [who, by] = one.rank != two.rank     ? std::pair("rank", "its rank")
                         : one.block != two.block ? std::pair("block", index)
                                                  : std::pair("core", one.spelling.either("get_subblockid()", index));
  const std::int64_t apart = std::abs(write.extent.span().begin - other.extent.span().begin);
  if (apart == 0) return fmt::format("give each {} its own bytes: add an offset by {}, or let only one write", who, by);
  return fmt::format(
      "the offsets of the two {}s are {} bytes apart, but each writes {} in a row: space them wider, or "
      "shorten the write",
      who, apart, write.extent.run(0).size());
}

}  // namespace

const char* hint_for(Fault fault, events::Spelling spelling) {
  switch (fault) {
    case Fault::Deadlock:
      return "match each wait with its signal: the rank that it goes to, the count, and the blocks that take part";
    case Fault::OutOfBounds:
      return "check the offset, the shape and the strides against the buffer's size, above all in the last tile";
    case Fault::UseAfterFree:
      return "free the memory only after the streams that use it have been synchronised";
    case Fault::Misaligned:
      return spelling.either(
          "give TASSIGN a multiple of 32 bytes, and a tensor a multiple of its element's size",
          "start a LocalTensor at a multiple of 32 bytes, and a GlobalTensor at a multiple of its element's size");
    case Fault::PipeHazard:
      return "give each tile its own range of UB with TASSIGN";
    case Fault::Overflow:
      return "accumulate in float, or scale the values down first";
    default:
      if (spelling.has_shmem)
        return "see the call's rules in the manual of SHMEM or Ascend C, and docs/reference/shmem.md";
      return spelling.either("see the instruction's rules in docs/reference/pto.md",
                             "see the call's page in the manual of Ascend C, and docs/reference/ascend-c.md");
  }
}

const Action* overtaken_of(const Action& one, const Action& other) {
  for (const auto& [first, second] : {std::pair(&one, &other), std::pair(&other, &one)}) {
    const Stamp stamp = first->stamp;
    if (first->who->is_core() && stamp.lane != kScalar && second->past.knows({stamp.slot, kScalar, stamp.time}))
      return first;
  }
  return nullptr;
}

std::string hint_for_race(const Touch& write, const Touch& touch) {
  const Action& writer = *write.action;
  const Action& other = *touch.action;
  const bool has_shmem = writer.who->spelling.has_shmem || other.who->spelling.has_shmem;
  if (writer.who->is_dma || other.who->is_dma) return hint_for_transfer(writer.who->is_dma ? writer : other);
  if (const Action* first = overtaken_of(writer, other)) {
    const events::Spelling& spelling = first->who->spelling;
    if (spelling.has_shmem) {
      return fmt::format("a signal or a barrier can overtake the {}: put aclshmem_quiet() between the two{}",
                         op_of(*first), first == &writer ? ", or send both with aclshmem_putmem_signal" : "");
    }
    return fmt::format("the signal can overtake the {}: put {}{} between it and the signal", op_of(*first),
                       spelling.barrier(Pipe::All), first == &writer ? fmt::format(" and {}", spelling.fence()) : "");
  }
  if (writer.who->rank == other.who->rank && writer.who->stream != other.who->stream)
    return hint_for_streams(*writer.who, *other.who);
  if (writer.call.site == other.call.site && writer.who->is_core() && touch.use != Use::Read)
    return hint_for_collision(write, touch);
  if (!writer.who->is_core() || !other.who->is_core()) {
    return fmt::format("put {} between the ranks, with their streams synchronised before it",
                       has_shmem ? "aclshmem_barrier_all" : "a barrier");
  }
  if (has_shmem && writer.who->rank != other.who->rank) {
    return "order the two: aclshmem_quiet() after the first, and then aclshmem_barrier_all(), or aclshmemx_signal_op "
           "with an aclshmem_signal_wait_until before the second";
  }
  if (writer.who->spelling.is_ascend_c) {
    return "give each block its own range, or order the two: SyncAll between them, or CrossCoreSetFlag on the first's "
           "pipe after it and CrossCoreWaitFlag before the second";
  }
  return "order the two: pipe_barrier(PIPE_ALL), dsb(DSB_DDR) and TNOTIFY after the first, and a TWAIT that only this "
         "signal can satisfy before the second";
}

const char* hint_for_release(const Allocation& allocation, const Action& use, const Action& release) {
  if (use.who->is_dma) return hint_for_transfer(use);
  if (allocation.facts.is_heap)
    return "synchronise the streams of all ranks first: SHMEM waits for their hosts, not their kernels";
  return release.who->kind == events::ActorKind::Stream
             ? "keep the tensor until its own stream has waited for this one, or tell PyTorch with record_stream"
             : "synchronise the stream first: freeing does not wait for kernels";
}

}  // namespace tilepod::check
