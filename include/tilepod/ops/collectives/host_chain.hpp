// MeshReduce where a network lies between hosts: the same terms in the same order, with far less on the network.
#pragma once

#include "tilepod/ops/collectives/pieces.hpp"

namespace tilepod::ops::internal {

/// The ranks of a host share the data out. A slice's running sum passes from host to host, each adding its own ranks'
/// terms, and the last host sends the result back to each of the others once.
template <typename T>
class HostChain {
 public:
  AICORE HostChain(const Collective& work, const Piece<T>& piece)
      : work_(work),
        peers_(work.links.peers),
        piece_(piece),
        locals_(work.ranks_per_host),
        seat_(peers_.rank % locals_),
        own_(piece.block_share(seat_, locals_)),
        running_(reinterpret_cast<__gm__ Sum*>(piece.spare) + own_.first -
                 split_evenly(piece.count, locals_, seat_, kShareUnit<T>).first),
        arrivals_(reinterpret_cast<__gm__ int32_t*>(work.links.ring) + get_block_idx() * kSignalWords) {}

  AICORE void run() const {
    if (own_.count == 0) return;
    __gm__ T* result = piece_.dst + own_.first;
    const bool is_first = peers_.rank < locals_;
    if (!is_first) await_arrival();
    if (peers_.rank + locals_ >= peers_.ranks) {
      Places<T> results;
      add_local_places(results, result);
      add_terms<Sum>(results, Places<T>(reinterpret_cast<__gm__ T*>(running_)));
      for (int peer = seat_; peer != peers_.rank; peer += locals_) send(result, peer);
      return;
    }
    if (is_first) {
      add_terms<T>(Places<Sum>(running_), {});
    } else {
      add_terms<Sum>(Places<Sum>(running_), Places<T>(reinterpret_cast<__gm__ T*>(running_)));
    }
    send(running_, peers_.rank + locals_);
    await_arrival();
    for (int step = 1; step < locals_; ++step) {
      copy_elements(on_peer(peers_, result, peers_.rank - seat_ + (seat_ + step) % locals_), result, own_.count);
    }
  }

 private:
  using Sum = SumOf<T>;

  AICORE void add_local_places(Places<T>& places, __gm__ T* local) const {
    for (int seat = 0; seat < locals_; ++seat) places.add(on_peer(peers_, local, peers_.rank - seat_ + seat));
  }

  template <typename First, typename Out>
  AICORE void add_terms(const Places<Out>& targets, Places<T> terms) const {
    add_local_places(terms, piece_.src + own_.first);
    Reducer<T, Out, First> reducer(work_.reduction);
    reducer.reduce(targets, terms, own_.count);
    reducer.finish();
  }

  template <typename Element>
  AICORE void send(__gm__ Element* data, int peer) const {
    copy_elements(on_peer(peers_, data, peer), data, own_.count);
    finish_transfers();
    add_to_signal(on_peer(peers_, arrivals_, peer), 1);
  }

  AICORE void await_arrival() const {
    await_signal(arrivals_, WaitCmp::GE, 1);
    add_to_signal(arrivals_, -1);
  }

  const Collective& work_;
  const Peers& peers_;
  const Piece<T>& piece_;
  int locals_;
  int seat_;
  Range own_;
  __gm__ Sum* running_;
  __gm__ int32_t* arrivals_;
};

}  // namespace tilepod::ops::internal
