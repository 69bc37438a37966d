// What the ranks of a group share. On one host it is one page. Over the network each process has a copy.
#pragma once

#include <memory>

#include "fabric/dma_workspace.hpp"
#include "fabric/shared_file.hpp"

namespace tilepod::host {

/// A buffer that a rank lets its peers reach. No bytes means that the rank has none to give.
struct Offer {
  fabric::SharedName name = {};
  std::uint32_t window = 0;  // its id, for peers that cannot map it
  std::uint64_t bytes = 0;
  std::int64_t offset = 0;                  // of the place that the rank means
  std::array<std::uint64_t, 4> terms = {};  // of a call that all ranks must make alike
};

struct Meeting {
  struct alignas(64) Seat {
    std::atomic<bool> is_taken;
    std::atomic<int> process;  // in MPI's world, for a copy
    std::atomic<std::uint64_t> exchanges;
    std::array<Offer, 2> offers;  // in turns, since a peer may be one exchange behind
    std::atomic<std::uint64_t> barriers;
  };

  fabric::SharedName job;  // of its maker, where ranks find it by a name
  std::atomic<std::uint32_t> ranks;
  std::array<Seat, fabric::kMaxRanksInCommunicator> seats;
};

struct MeetingPlace {
  std::shared_ptr<Meeting> meeting;
  std::uint64_t id;
  bool is_copy;
};

/// Throws std::system_error.
MeetingPlace open_meeting(const fabric::SharedName& name);
MeetingPlace copy_of_meeting(std::uint64_t id);

/// Lets all ranks see a change of the seat.
void publish_seat(const MeetingPlace& place, std::uint32_t rank);
/// Takes in what `publish_seat` has sent from another process.
void receive_seat(int process, std::string_view text);

}  // namespace tilepod::host
