// The collectives that combine: ReduceScatter, and AllReduce and Reduce where they are not made in slices.
#pragma once

#include "tilepod/ops/collectives/host_chain.hpp"
#include "tilepod/ops/collectives/moves.hpp"

namespace tilepod::ops::internal {

template <typename T>
inline constexpr bool kHasBuiltInReduce =
#ifdef PTO_NPU_ARCH_A5
    true;
#else
    !std::is_same_v<T, bfloat16_t>;
#endif

template <typename T>
class Reductions {
 public:
  AICORE explicit Reductions(const Collective& work) : work_(work), peers_(work.links.peers) {}

  /// Peers add into the owner's slice, which starts as the owner's own part.
  AICORE void prepare(const Piece<T>& piece) const {
    if (work_.algorithm != Algorithm::MeshAtomic) return;
    const Range own = piece.block_share(peers_.rank, peers_.ranks);
    copy_elements(piece.dst + own.first, piece.src + own.first, own.count);
  }

  AICORE void run(const Piece<T>& piece, RankBarrier& barrier) const {
    if (work_.algorithm == Algorithm::Ring) return ring(piece);
    if (work_.algorithm == Algorithm::MeshAtomic) return mesh_with_atomics(piece, barrier);
    if (work_.algorithm == Algorithm::BuiltIn) return built_in(piece);
    if (work_.ranks_per_host > 0) return HostChain<T>(work_, piece).run();
    if (work_.algorithm == Algorithm::Tiered) return scatter_by_tiers(piece, barrier);
    if (work_.algorithm == Algorithm::MeshReduce) {
      // Only the owner touches a slice, on any rank, so the all-gather needs no barrier of its own.
      const Range own = piece.block_share(peers_.rank, peers_.ranks);
      const auto first_target = static_cast<int>((peers_.rank + get_block_idx()) % peers_.ranks);
      return reduce({peers_, piece.dst + own.first, first_target}, {peers_, piece.src + own.first}, own.count);
    }
    if (work_.operation == kReduce && peers_.rank != work_.root) return;
    const Range own = piece.block_share();
    const int64_t array = work_.operation == kReduceScatter ? peers_.rank : 0;
    reduce(Places<T>(piece.dst + own.first), {peers_, piece.src + array * piece.src_pitch + own.first}, own.count);
  }

 private:
  AICORE void reduce(const Places<T>& targets, const Places<T>& sources, int64_t count) const {
    reduce_places(work_.reduction, targets, sources, count);
  }

  /// A rank sums, over its server, the arrays for its seat in every server. Their owners then sum those.
  AICORE void scatter_by_tiers(const Piece<T>& piece, RankBarrier& barrier) const {
    const RankGroup server = RankGroup::of_server(peers_, work_.ranks_per_server);
    const RankGroup seat = RankGroup::of_seat(peers_, work_.ranks_per_server);
    const Range own = piece.block_share();
    __gm__ T* const sums = reinterpret_cast<__gm__ T*>(piece.spare) + own.first;
    BatchReducer<T> reducer(work_.reduction);
    for (int member = 0; member < seat.size; ++member) {
      __gm__ T* array = piece.src + (member * server.size + server.own) * piece.src_pitch;
      reducer.reduce(Places<T>(sums + member * work_.piece_count), server.places(array + own.first), own.count);
    }
    reducer.flush();
    barrier.wait();
    reducer.reduce(Places<T>(piece.dst + own.first), seat.places(sums + seat.own * work_.piece_count), own.count);
    reducer.finish();
  }

  /// Each block forms a ring with its namesakes, and fetches from the rank before once that has done the step before.
  AICORE void ring(const Piece<T>& piece) const {
    const int ranks = peers_.ranks;
    const int before = (peers_.rank + ranks - 1) % ranks;
    const int steps = 2 * (ranks - 1);
    auto* steps_before = reinterpret_cast<__gm__ int32_t*>(work_.links.ring) + get_block_idx() * kSignalWords;
    for (int step = 0; step < steps; ++step) {
      if (step > 0) {
        finish_transfers();
        add_to_signal(on_peer(peers_, steps_before, (peers_.rank + 1) % ranks), 1);
        await_signal(steps_before, WaitCmp::GE, step);
      }
      const Range own = piece.block_share((before + 2 * ranks - step) % ranks, ranks);
      __gm__ T* so_far = on_peer(peers_, (step == 0 ? piece.src : piece.dst) + own.first, before);
      if (step < ranks - 1) {
        Places<T> terms(so_far);
        terms.add(piece.src + own.first);
        reduce(Places<T>(piece.dst + own.first), terms, own.count);
      } else {
        copy_elements<Transfer::Get>(piece.dst + own.first, so_far, own.count);
      }
    }
    add_to_signal(steps_before, 1 - steps);
  }

  AICORE void mesh_with_atomics(const Piece<T>& piece, RankBarrier& barrier) const {
    for (int step = 0; step + 1 < peers_.ranks; ++step) {
      const int owner =
          static_cast<int>((peers_.rank + 1 + (get_block_idx() + step) % (peers_.ranks - 1)) % peers_.ranks);
      const Range share = piece.block_share(owner, peers_.ranks);
      copy_elements<Transfer::AtomicAdd>(on_peer(peers_, piece.dst + share.first, owner), piece.src + share.first,
                                         share.count);
    }
    barrier.wait();
    const Range own = piece.block_share(peers_.rank, peers_.ranks);
    send_to_all(peers_, piece.dst + own.first, piece.dst + own.first, own.count);
  }

  /// All data passes through rank 0.
  AICORE void built_in(const Piece<T>& piece) const {
    const Range own = piece.block_share();
    if (peers_.rank != 0 || own.count == 0) return;
    reduce_by_instruction(piece, own);
    send_to_all(peers_, piece.dst + own.first, piece.dst + own.first, own.count);
  }

  /// A group takes a third of the stack, so this one is gone before the next is made.
  AICORE __attribute__((noinline)) void reduce_by_instruction(const Piece<T>& piece, Range own) const {
    if constexpr (kHasBuiltInReduce<T>) {
      using Tiles = CopyTiles<T, 1>;
      Tiles received(1, own.count);
      typename Tiles::Chunk sum = received.ping;
      UbPlanAt<Tiles::Plan::kEnd, typename Tiles::Chunk>::template place<0>(sum);
      Group<T> sources(peers_, piece.src + own.first, own.count);
      Rows<T> result = row_at(piece.dst + own.first, own.count);
      pto::comm::TREDUCE(sources.group, result, sum, received.ping, received.pong, work_.reduction);
    }
  }

  const Collective& work_;
  const Peers& peers_;
};

template <typename T>
__global__ __vector__ AICORE void reduce_collective(Collective work) {
  run_in_pieces<T>(work, Reductions<T>(work));
}

}  // namespace tilepod::ops::internal
