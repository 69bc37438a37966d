// The launcher's side of PMI-1, the line protocol through which MPICH's ranks find each other.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tilepod::jobs {

/// Each rank inherits one end of a pair of sockets, so there is nothing that a stranger could connect to.
class PmiServer {
 public:
  explicit PmiServer(int ranks);

  /// Returns the rank's end, for the caller to close.
  int connect(int rank);
  /// Answers the requests that have come, once there is one or `other` is readable. It waits for at most 100 ms.
  void serve(int other);

  /// The status that a rank has given to MPI_Abort.
  std::optional<int> abort_status() const { return abort_status_; }
  /// A rank that has gone, while others wait for it in MPI_Init or MPI_Finalize.
  std::optional<int> missed_rank() const;

 private:
  struct Client {
    int socket = -1;
    std::string unanswered;
    bool is_in_barrier = false;
  };

  void read_from(Client& client);
  void answer(Client& client, const std::string& line);
  void enter_barrier(Client& client);

  std::vector<Client> clients_;
  std::map<std::string, std::string> values_;
  std::optional<int> abort_status_;
};

}  // namespace tilepod::jobs
