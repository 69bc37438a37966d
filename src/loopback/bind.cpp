// Preloaded into Open MPI's launcher for a job on one host. It has no option that keeps it from listening on every
// address, or from waiting for ever on a stranger who has connected.
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bitset>
#include <cerrno>
#include <cstring>

namespace {

/// By descriptor. Those sockets are for daemons on other hosts, of which there are none.
std::bitset<1024> is_for_other_hosts;

int bind_as_given(int socket, const void* address, socklen_t bytes) {
  return static_cast<int>(syscall(SYS_bind, socket, address, bytes));
}

template <typename Address, typename Host>
int bind_to_loopback(int socket, const sockaddr* given, Host Address::*host, const Host& loopback) {
  // A connection is accepted only once it has sent something, and then has little time for the rest.
  constexpr int kSilentSeconds = 3600;
  constexpr timeval kTimeForGreeting{2, 0};
  setsockopt(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, &kSilentSeconds, sizeof kSilentSeconds);
  setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &kTimeForGreeting, sizeof kTimeForGreeting);
  Address address{};
  std::memcpy(&address, given, sizeof address);
  if (static_cast<std::size_t>(socket) < is_for_other_hosts.size())
    is_for_other_hosts[socket] = std::memcmp(&(address.*host), &loopback, sizeof loopback) != 0;
  address.*host = loopback;
  return bind_as_given(socket, &address, sizeof address);
}

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int bind(int socket, const sockaddr* address, socklen_t bytes) noexcept {
  if (address->sa_family == AF_INET && bytes >= sizeof(sockaddr_in))
    return bind_to_loopback(socket, address, &sockaddr_in::sin_addr, in_addr{htonl(INADDR_LOOPBACK)});
  if (address->sa_family == AF_INET6 && bytes >= sizeof(sockaddr_in6))
    return bind_to_loopback(socket, address, &sockaddr_in6::sin6_addr, in6addr_loopback);
  return bind_as_given(socket, address, bytes);
}

int accept(int socket, sockaddr* address, socklen_t* bytes) {
  const int connection = accept4(socket, address, bytes, 0);
  if (connection < 0 || static_cast<std::size_t>(socket) >= is_for_other_hosts.size() || !is_for_other_hosts[socket])
    return connection;
  close(connection);
  errno = EAGAIN;
  return -1;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop
