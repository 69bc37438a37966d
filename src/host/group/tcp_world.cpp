#include "host/group/tcp_world.hpp"

#include <fmt/format.h>
#include <netdb.h>
#include <poll.h>

#include <cstring>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "fabric/doorbell.hpp"
#include "host/group/socket.hpp"
#include "host/group/world.hpp"

namespace tilepod::host {
namespace {

using namespace std::chrono_literals;

struct Greeting {
  std::uint64_t name;
  std::int32_t rank;
  std::int32_t ranks;
};

void limit_waits(const Socket& link, int seconds) {
  const timeval limit{seconds, 0};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(link.descriptor(), SOL_SOCKET, option, &limit, sizeof limit);
}

bool send_all(const Socket& link, const void* data, std::size_t bytes) {
  return std::cmp_equal(send(link.descriptor(), data, bytes, MSG_NOSIGNAL), bytes);
}

bool receive_all(const Socket& link, void* data, std::size_t bytes) {
  return std::cmp_equal(recv(link.descriptor(), data, bytes, MSG_WAITALL), bytes);
}

/// Every rank has a link to rank 0.
class Star {
 public:
  explicit Star(const TcpInvitation& invitation) : invitation_(invitation), links_(invitation.ranks) {
    addrinfo wanted{};
    wanted.ai_socktype = SOCK_STREAM;
    addrinfo* found = nullptr;
    if (const int error = getaddrinfo(invitation.host.c_str(), invitation.port.c_str(), &wanted, &found); error != 0)
      throw failure(EHOSTUNREACH, gai_strerror(error));
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> address(found, freeaddrinfo);
    invitation.rank == 0 ? admit_others(*address) : reach_first(*address);
  }

  void gather(const void* own, std::size_t bytes, void* all) const {
    if (invitation_.rank != 0) {
      if (send_all(links_[0], own, bytes) && receive_all(links_[0], all, bytes * links_.size())) return;
      throw failure(ETIMEDOUT, "rank 0 has turned this rank away, or has given up on others");
    }
    std::memcpy(all, own, bytes);
    for (std::size_t rank = 1; rank < links_.size(); ++rank) {
      if (!receive_all(links_[rank], static_cast<char*>(all) + rank * bytes, bytes))
        throw failure(ECONNRESET, fmt::format("rank {} has left", rank));
    }
    for (const Socket& link : std::span(links_).subspan(1)) send_all(link, all, bytes * links_.size());
  }

 private:
  std::system_error failure(int code, const std::string& cause) const {
    return {code, std::generic_category(), fmt::format("{}, at {} port {}", cause, invitation_.host, invitation_.port)};
  }

  std::vector<int> missing_ranks() const {
    std::vector<int> missing;
    for (int rank = 1; rank < invitation_.ranks; ++rank) {
      if (!links_[rank].is_open()) missing.push_back(rank);
    }
    return missing;
  }

  void admit_others(const addrinfo& address) {
    const Socket door(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    setsockopt(door.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (bind(door.descriptor(), address.ai_addr, address.ai_addrlen) != 0 || listen(door.descriptor(), SOMAXCONN) != 0)
      throw failure(errno, "rank 0 cannot listen");
    for (std::vector<int> missing; !(missing = missing_ranks()).empty();) {
      if (fabric::Clock::now() > deadline_) {
        throw failure(ETIMEDOUT, fmt::format("rank{} {} of {} did not come within {} s", missing.size() == 1 ? "" : "s",
                                             fmt::join(missing, ", "), invitation_.ranks, invitation_.seconds));
      }
      if (pollfd knock{door.descriptor(), POLLIN, 0}; poll(&knock, 1, 100) != 1) continue;
      Socket link(accept4(door.descriptor(), nullptr, nullptr, SOCK_CLOEXEC));
      limit_waits(link, 2);  // a stranger may say nothing
      Greeting greeting{};
      if (!receive_all(link, &greeting, sizeof greeting) || greeting.name != invitation_.name ||
          greeting.ranks != invitation_.ranks || std::ranges::count(missing, greeting.rank) == 0)
        continue;
      limit_waits(link, invitation_.seconds);
      links_[greeting.rank] = std::move(link);
    }
  }

  void reach_first(const addrinfo& address) {
    const Greeting greeting{invitation_.name, invitation_.rank, invitation_.ranks};
    for (; fabric::Clock::now() < deadline_; std::this_thread::sleep_for(20ms)) {
      links_[0] = Socket(socket(address.ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
      limit_waits(links_[0], invitation_.seconds);
      if (connect(links_[0].descriptor(), address.ai_addr, address.ai_addrlen) == 0 &&
          send_all(links_[0], &greeting, sizeof greeting))
        return;
    }
    throw failure(ETIMEDOUT,
                  fmt::format("rank 0 of {} did not come within {} s", invitation_.ranks, invitation_.seconds));
  }

  const TcpInvitation& invitation_;
  fabric::Clock::time_point deadline_ = fabric::Clock::now() + std::chrono::seconds(invitation_.seconds);
  std::vector<Socket> links_;  // by the rank at the other end
};

}  // namespace

void enter_world_by_tcp(const TcpInvitation& invitation) {
  const Star star(invitation);
  enter_world({invitation.rank, invitation.ranks,
               [&star](const void* own, int bytes, void* all) { star.gather(own, bytes, all); }});
}

}  // namespace tilepod::host
