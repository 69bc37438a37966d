// How processes of one user on one host find a meeting by a name. No port is opened, and nothing outlives them.
#pragma once

#include <string>

#include "host/group/meeting.hpp"
#include "host/group/socket.hpp"

namespace tilepod::host {

/// The first to come makes the meeting, and others can find it for as long as that one's Rendezvous lives.
class Rendezvous {
 public:
  /// `job` is the one that all are to join, if this process is the first. Throws std::system_error.
  Rendezvous(const std::string& name, const fabric::SharedName& job);

  const MeetingPlace& place() const { return place_; }

 private:
  Socket claim_;
  MeetingPlace place_;
};

}  // namespace tilepod::host
