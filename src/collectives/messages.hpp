// Sends and receives. Each rank's window has an inbox for every sender, through which a message goes piece by piece.
#pragma once

#include "tilepod/ops/parts/copy.hpp"
#include "tilepod/ops/parts/signals.hpp"
#include "utils/debug/asc_printf.h"

namespace tilepod::collectives {

/// Block b exchanges the b-th stretch of `bytes` at `data` with rank `first_peer + b`.
struct Message {
  ops::Peers windows;  // the room for messages
  uint64_t data;
  int64_t bytes;
  int32_t first_peer;
};

/// One sender's place in a window. A send waits for its receive, as on the chip.
class Inbox {
 public:
  AICORE Inbox(const ops::Peers& windows, int owner, int sender)
      : bytes_(static_cast<int64_t>(windows.window_bytes) / windows.ranks / kHeadBytes * kHeadBytes - kHeadBytes),
        head_(windows.windows[owner] + sender * (bytes_ + kHeadBytes)) {}

  AICORE int64_t bytes() const { return bytes_; }
  AICORE __gm__ uint8_t* data() const { return reinterpret_cast<__gm__ uint8_t*>(head_ + kHeadBytes); }
  /// Counts the pieces that the sender has put here.
  AICORE __gm__ int32_t* filled() const { return word(0); }
  /// Counts the pieces that the sender has asked of this window's owner, when the two change roles.
  AICORE __gm__ int32_t* asked() const { return word(1); }
  /// The length of the message, in two halves.
  AICORE __gm__ int32_t* length(int half) const { return word(2 + half); }
  /// The owner's own counts of the pieces that it has received from the sender, and sent to it.
  AICORE __gm__ int32_t* received() const { return word(4); }
  AICORE __gm__ int32_t* sent() const { return word(5); }

 private:
  static constexpr int64_t kHeadBytes = 512;

  AICORE __gm__ int32_t* word(int line) const {
    return reinterpret_cast<__gm__ int32_t*>(head_) + line * ops::kSignalWords;
  }

  int64_t bytes_;
  uint64_t head_;
};

AICORE inline int32_t count_up(__gm__ int32_t* counter) {
  const int32_t next = ld_dev(counter, 0) + 1;
  st_dev(next, counter, 0);
  return next;
}

inline __global__ __vector__ AICORE void hccl_send(Message message) {
  const ops::Peers& windows = message.windows;
  const int peer = message.first_peer + static_cast<int>(get_block_idx());
  if (peer == windows.rank) return;
  const Inbox ours(windows, windows.rank, peer);
  const Inbox theirs(windows, peer, windows.rank);
  __gm__ uint8_t* data = reinterpret_cast<__gm__ uint8_t*>(message.data) + get_block_idx() * message.bytes;
  for (int64_t done = 0; done < message.bytes; done += theirs.bytes()) {
    ops::await_signal(ours.asked(), ops::WaitCmp::EQ, count_up(ours.sent()));
    for (int half = 0; done == 0 && half < 2; ++half)
      ops::set_signal(theirs.length(half), static_cast<int32_t>(message.bytes >> (32 * half)));
    ops::copy_elements(theirs.data(), data + done, ops::smaller(message.bytes - done, theirs.bytes()));
    ops::finish_transfers();
    ops::add_to_signal(theirs.filled(), 1);
  }
}

AICORE inline void check_length(const Message& message, const Inbox& inbox) {
  const int64_t sent = int64_t{ld_dev(inbox.length(1), 0)} << 32 | static_cast<uint32_t>(ld_dev(inbox.length(0), 0));
  if (sent == message.bytes) return;
  printf("rank %d sends %lld bytes, but rank %d receives %lld\n", message.first_peer, static_cast<long long>(sent),
         message.windows.rank, static_cast<long long>(message.bytes));
  trap();
}

inline __global__ __vector__ AICORE void hccl_receive(Message message) {
  const ops::Peers& windows = message.windows;
  const Inbox ours(windows, windows.rank, message.first_peer);
  const Inbox theirs(windows, message.first_peer, windows.rank);
  auto* data = reinterpret_cast<__gm__ uint8_t*>(message.data);
  for (int64_t done = 0; done < message.bytes; done += ours.bytes()) {
    ops::finish_transfers();
    ops::add_to_signal(theirs.asked(), 1);
    ops::await_signal(ours.filled(), ops::WaitCmp::EQ, count_up(ours.received()));
    if (done == 0) check_length(message, ours);
    ops::copy_elements(data + done, ours.data(), ops::smaller(message.bytes - done, ours.bytes()));
  }
}

}  // namespace tilepod::collectives
