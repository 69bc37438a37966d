// A group as HCCL makes it: with its windows, and the records through which kernels find them.
#pragma once

#include "host/acl/streams.hpp"
#include "host/group/group.hpp"
#include "host/handles.hpp"
#include "tilepod/ops/topology.hpp"

namespace tilepod::host {

class Communicator : public Group {
 public:
  /// Takes a seat. This and the other members throw CallError.
  Communicator(MeetingPlace place, std::uint32_t rank, std::uint32_t ranks, runtime::Device& device);

  std::string name() const;

  /// Makes this rank's windows and maps all others. Every rank calls it.
  void open_windows(const Call& call);
  /// The same for all ranks at once, where one thread owns them.
  static void open_all_windows(const Call& call, const std::vector<std::shared_ptr<Communicator>>& ranks);
  bool is_mesh() const { return ranks() <= ops::internal::kMaxRanksInMesh; }
  /// Returns its record in device memory, and puts it among the first that GetHcclContext finds.
  void* ask_for_context();
  /// Windows that the program does not see, for HCCL's collectives.
  ops::Peers collective_windows() const;
  const ops::internal::Topology& topology() const { return topology_; }
  StreamPoint& last_collective() { return last_collective_; }
  void close(const Call& call);

 private:
  enum WindowKind : std::uint8_t { kIn, kOut, kForCollectives, kWindowKinds };

  fabric::Buffer& make_window(const Call& call, std::size_t kind);
  void write_contexts(const Call& call);

  std::array<std::vector<fabric::Buffer*>, kWindowKinds> windows_;  // by rank
  ops::internal::Topology topology_;
  StreamPoint last_collective_;
  fabric::Buffer* contexts_ = nullptr;
};

Handles<Communicator>& communicators();

}  // namespace tilepod::host
