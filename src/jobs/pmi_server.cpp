#include "jobs/pmi_server.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <system_error>
#include <utility>

#include "fabric/pmi.hpp"

namespace tilepod::jobs {
namespace {

void reply(int socket, const std::string& text) {
  const std::string line = "cmd=" + text + "\n";
  send(socket, line.data(), line.size(), MSG_NOSIGNAL);
}

}  // namespace

PmiServer::PmiServer(int ranks) : clients_(ranks) {
  values_["PMI_process_mapping"] = fmt::format("(vector,(0,1,{}))", ranks);
}

int PmiServer::connect(int rank) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::system_error(errno, std::generic_category(), fmt::format("cannot make a socket for rank {}", rank));
  clients_[rank].socket = ends[0];
  return ends[1];
}

void PmiServer::serve(int other) {
  constexpr int kMostMilliseconds = 100;
  std::vector<pollfd> sockets(clients_.size() + 1, {other, POLLIN, 0});
  for (std::size_t rank = 0; rank < clients_.size(); ++rank) sockets[rank].fd = clients_[rank].socket;
  poll(sockets.data(), sockets.size(), kMostMilliseconds);
  for (std::size_t rank = 0; rank < clients_.size(); ++rank) {
    if (sockets[rank].revents != 0) read_from(clients_[rank]);
  }
}

std::optional<int> PmiServer::missed_rank() const {
  const auto gone = std::ranges::find(clients_, -1, &Client::socket);
  if (gone == clients_.end() || std::ranges::none_of(clients_, &Client::is_in_barrier)) return std::nullopt;
  return gone - clients_.begin();
}

void PmiServer::read_from(Client& client) {
  std::array<char, fabric::pmi::kLongestLine> bytes{};
  const ssize_t count = read(client.socket, bytes.data(), bytes.size());
  if (count <= 0) return void(close(std::exchange(client.socket, -1)));
  client.unanswered.append(bytes.data(), count);
  for (std::size_t end = 0; (end = client.unanswered.find('\n')) != std::string::npos;) {
    answer(client, client.unanswered.substr(0, end));
    client.unanswered.erase(0, end + 1);
  }
}

void PmiServer::answer(Client& client, const std::string& line) {
  fabric::pmi::Fields request = fabric::pmi::fields_of(line);
  const std::string& command = request["cmd"];
  if (command == "barrier_in") {
    enter_barrier(client);
  } else if (command == "abort") {
    abort_status_ = std::atoi(request["exitcode"].c_str());
  } else if (command == "put") {
    values_[request["key"]] = request["value"];
    reply(client.socket, "put_result rc=0");
  } else {
    reply(client.socket, command == "finalize" ? "finalize_ack" : fabric::pmi::answer_to_query(request, values_));
  }
}

void PmiServer::enter_barrier(Client& client) {
  client.is_in_barrier = true;
  if (!std::ranges::all_of(clients_, &Client::is_in_barrier)) return;
  for (Client& waiter : clients_) {
    waiter.is_in_barrier = false;
    reply(waiter.socket, "barrier_out");
  }
}

}  // namespace tilepod::jobs
