// MPICH speaks the line protocol PMI-1 on a socket, and Open MPI's launcher speaks PMIx. A thread translates.
#include "mpi/pmi_bridge.hpp"

#include <pmix.h>
#include <sys/socket.h>

#include <array>
#include <climits>
#include <cstdio>
#include <map>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

#include "fabric/pmi.hpp"

namespace tilepod::mpi {
namespace {

using fabric::pmi::Fields;
using fabric::pmi::fields_of;
using fabric::pmi::kLongestLine;

class Bridge {
 public:
  explicit Bridge(int ranks) : ranks_(ranks) {
    if (const pmix_status_t status = PMIx_Init(&self_, nullptr, 0); status != PMIX_SUCCESS) {
      throw std::runtime_error(std::string("cannot reach Open MPI's launcher: ") + PMIx_Error_string(status));
    }
    known_["PMI_process_mapping"] = hosts_of_ranks();
  }

  void serve(int socket) {
    std::FILE* requests = fdopen(socket, "r");
    for (std::array<char, kLongestLine> line{}; std::fgets(line.data(), line.size(), requests) != nullptr;) {
      const std::string reply = "cmd=" + answer(fields_of(line.data())) + "\n";
      send(socket, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
    std::fclose(requests);
    while (true) pause();  // a thread that ended unnoticed would upset the census of threads
  }

 private:
  /// In MPICH's notation: runs of (host, 1, ranks).
  std::string hosts_of_ranks() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), HOST_NAME_MAX);
    unshared_ += "host." + std::to_string(self_.rank) + "=" + name.data() + " ";
    if (!share()) throw std::runtime_error("cannot reach the other ranks through Open MPI's launcher");
    std::map<std::string, std::size_t> numbers;
    std::vector<std::size_t> hosts(ranks_);
    for (pmix_rank_t rank = 0; rank < ranks_; ++rank) {
      hosts[rank] = numbers.try_emplace(known_["host." + std::to_string(rank)], numbers.size()).first->second;
    }
    std::string mapping = "(vector";
    for (auto first = hosts.begin(), end = first; first != hosts.end(); first = end) {
      while (end != hosts.end() && *end == *first) ++end;
      mapping += ",(" + std::to_string(*first) + ",1," + std::to_string(end - first) + ")";
    }
    return mapping + ")";
  }

  std::string answer(Fields request) {
    const std::string command = request["cmd"];
    if (command == "put") {
      unshared_ += request["key"] + "=" + request["value"] + " ";
      return "put_result rc=0";
    }
    if (command == "barrier_in") return share() ? "barrier_out" : "barrier_failed";
    if (command == "finalize") return PMIx_Finalize(nullptr, 0) == PMIX_SUCCESS ? "finalize_ack" : "finalize_failed";
    if (command == "abort") PMIx_Abort(std::stoi(request["exitcode"]), "", nullptr, 0);
    return fabric::pmi::answer_to_query(request, known_);
  }

  /// A barrier, after which every rank knows what the others have put.
  bool share() {
    const std::string key = "tilepod." + std::to_string(++barriers_);
    pmix_value_t own{};
    own.type = PMIX_STRING;
    own.data.string = unshared_.data();
    if (PMIx_Put(PMIX_GLOBAL, key.c_str(), &own) != PMIX_SUCCESS || PMIx_Commit() != PMIX_SUCCESS) return false;
    unshared_ = " ";
    if (PMIx_Fence(nullptr, 0, nullptr, 0) != PMIX_SUCCESS) return false;
    pmix_proc_t peer = self_;
    for (peer.rank = 0; peer.rank < ranks_; ++peer.rank) {
      pmix_value_t* value = nullptr;
      if (PMIx_Get(&peer, key.c_str(), nullptr, 0, &value) != PMIX_SUCCESS) return false;
      for (const auto& [name, text] : fields_of(value->data.string)) known_[name] = text;
      std::free(value->data.string);
      std::free(value);
    }
    return true;
  }

  pmix_rank_t ranks_;
  pmix_proc_t self_{};
  Fields known_;
  std::string unshared_ = " ";  // PMIx turns an empty string into none
  int barriers_ = 0;
};

}  // namespace

void bridge_to_open_mpi_launcher() {
  const char* ranks = std::getenv("OMPI_COMM_WORLD_SIZE");
  const char* rank = std::getenv("OMPI_COMM_WORLD_RANK");
  if (ranks == nullptr || rank == nullptr || std::getenv("PMI_RANK") != nullptr) return;
  Bridge bridge(std::stoi(ranks));
  std::array<int, 2> sockets{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket for MPICH");
  }
  setenv("PMI_FD", std::to_string(sockets[0]).c_str(), 1);
  setenv("PMI_RANK", rank, 1);
  setenv("PMI_SIZE", ranks, 1);
  std::thread(&Bridge::serve, std::move(bridge), sockets[1]).detach();
}

bool sign_off_from_launcher() {
  const char* socket = std::getenv("PMI_FD");
  if (socket == nullptr) return false;
  for (const std::string_view request : {"cmd=barrier_in\n", "cmd=finalize\n"}) {
    send(std::atoi(socket), request.data(), request.size(), MSG_NOSIGNAL);
    for (char letter = 0; read(std::atoi(socket), &letter, 1) == 1 && letter != '\n';) continue;
  }
  return true;
}

}  // namespace tilepod::mpi
