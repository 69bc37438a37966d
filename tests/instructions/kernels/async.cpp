// Kernels for the asynchronous transfers.
#include "typed.hpp"

namespace {

using comm::DmaEngine;

template <DmaEngine kEngine>
AICORE comm::AsyncEvent post(const AsyncCopy& copy, int64_t first, const comm::AsyncSession& session) {
  const int64_t n = copy.words / copy.rows;
  const Tensor<int32_t> dst(copy.dst + first, {1, 1, 1, copy.rows, n - copy.missing_in_dst}, {n, n, n, n, 1});
  const Tensor<int32_t> src(copy.src + first, {1, 1, 1, copy.rows, n}, {n, n, n, n, 1});
#ifdef PTO_NPU_ARCH_A5
  if (copy.names_peer_in_post && copy.is_put) return comm::TPUT_ASYNC<kEngine>(dst, src, session, copy.peer);
  if (copy.names_peer_in_post) return comm::TGET_ASYNC<kEngine>(dst, src, session, copy.peer);
#endif
  if (copy.is_put) return comm::TPUT_ASYNC<kEngine>(dst, src, session);
  return comm::TGET_ASYNC<kEngine>(dst, src, session);
}

template <DmaEngine kEngine>
__global__ AICORE void async_copy(AsyncCopy copy) {
  AsyncOutcome& outcome = copy.outcome[get_block_idx()];
  auto* workspace = static_cast<uint8_t*>(copy.workspace);
  comm::AsyncSession session;
  if constexpr (kEngine == DmaEngine::SDMA) {
    Tile<TileType::Vec, uint8_t, 1, comm::sdma::UB_ALIGN_SIZE> scratch;
    TASSIGN(scratch, 0);
    outcome.is_built = comm::BuildAsyncSession(scratch, workspace, session, copy.sync_id,
                                               {copy.block_bytes, copy.offset, copy.queues}, copy.group);
  } else if (copy.names_peer_in_post) {
    outcome.is_built = comm::BuildAsyncSession<kEngine>(workspace, session);
  } else {
    outcome.is_built = comm::BuildAsyncSession<kEngine>(workspace, copy.peer, session);
  }
  if (!outcome.is_built && !copy.posts_if_unbuilt) return;

  const int64_t first = get_block_idx() * copy.posts * copy.words;
  comm::AsyncEvent event;
  for (int index = 0; index < copy.posts; ++index) event = post<kEngine>(copy, first + index * copy.words, session);
  int32_t* last_word = copy.dst + first + (copy.words > 0 ? copy.posts * copy.words - 1 : 0);
  outcome.is_valid = event.valid();
  outcome.last_word_after_post = ld_dev(last_word, 0);

  if (copy.completion == Completion::WaitForLast) outcome.is_done = event.Wait(session);
  for (; copy.completion == Completion::TestLast && !outcome.is_done && outcome.tests < 100; ++outcome.tests) {
    outcome.is_done = event.Test(session);
  }
  if (copy.completion == Completion::AwaitEchoByWait) comm::TWAIT(comm::Signal(copy.echo), 1, comm::WaitCmp::EQ);
  while (copy.completion == Completion::AwaitEchoByTest &&
         !comm::TTEST(comm::Signal(copy.echo), 1, comm::WaitCmp::EQ)) {
  }
  outcome.first_word_at_end = ld_dev(copy.dst + first, 0);
  outcome.last_word_at_end = ld_dev(last_word, 0);
  copy_ub_bytes(outcome.scratch, 0, sizeof outcome.scratch, false);
}

__global__ AICORE void peer_base(uint64_t* base, uint8_t* workspace, uint32_t peer) {
  *base = comm::urma::UrmaPeerMrBaseAddr(workspace, peer);
}

}  // namespace

void launch_async(const AsyncCopy& copy, void* stream, int blocks) {
#ifdef PTO_URMA_SUPPORTED
  if (copy.is_urma) async_copy<DmaEngine::URMA><<<blocks, nullptr, stream>>>(copy);
#endif
  if (!copy.is_urma) async_copy<DmaEngine::SDMA><<<blocks, nullptr, stream>>>(copy);
}

void launch_peer_base(uint64_t* base, void* workspace, uint32_t peer) {
  peer_base<<<1, nullptr, nullptr>>>(base, static_cast<uint8_t*>(workspace), peer);
}
