// The runtime's side of the communication instructions.
#pragma once

#include "tilepod/front/descriptors.hpp"

#pragma GCC visibility push(default)
namespace tilepod::front {

/// The one or two tiles that data passes through. The runtime leaves the last chunks' valid extents in them.
struct Staging {
  TileRef tiles[2];
  int count;
  bool is_scratch = false;
};

struct GroupRef {
  const void* tensors;
  TensorRef (*describe)(const void* tensors, int rank);
  int size;
  int root;
};

enum class Reduction : std::uint8_t { Sum, Max, Min };

// These leave later loads of the core after their last store, and order nothing else: not even a signal.
void put(TensorRef dst, TensorRef src, Staging& staging, bool atomic_add);
void get(TensorRef dst, TensorRef src, Staging& staging);
void gather(const GroupRef& group, const TensorRef& dst, Staging& staging);
void scatter(const GroupRef& group, const TensorRef& src, Staging& staging);
void broadcast(const GroupRef& group, const TensorRef& src, Staging& staging);
void reduce(const GroupRef& group, const TensorRef& dst, TileRef& accumulator, Staging& staging, Reduction reduction);

/// Drains the pipes only after it has written the signal.
void notify(std::int32_t* signal, std::int32_t value, bool add);
/// Later work of the core comes after the writers of the signals. A test that passes orders the same.
void wait(TensorRef signals, std::int32_t value, isa::Comparison comparison);
bool test(TensorRef signals, std::int32_t value, isa::Comparison comparison);

struct DmaSession {
  void* workspace = nullptr;
  void* scratch = nullptr;
  std::uint32_t scratch_bytes = 0;
  std::uint32_t sync_id = 0;
  std::uint64_t block_bytes = 0;
  std::uint64_t offset = 0;
  std::uint32_t queues = 0;
  std::uint32_t group = 0;
  std::uint32_t peer = 0;
  bool is_urma = false;
  bool is_built = false;
};

/// Checks the fields that the caller filled in, and sets `is_built`.
bool build_session(DmaSession& session);
/// Publishes the core's earlier writes to the engine. Returns the event's handle, or 0 if there is nothing to wait for.
std::uint64_t post(const TensorRef& dst, const TensorRef& src, const DmaSession& session, std::uint32_t peer,
                   bool is_put, bool is_urma);
/// Brings the tensor into L2.
std::uint64_t post_prefetch(const TensorRef& src, const DmaSession& session);
/// Once it returns true, later work comes after the copy.
bool await_post(std::uint64_t handle, const DmaSession& session, bool blocking);
std::uint64_t urma_peer_base(const void* workspace, std::uint32_t peer);

}  // namespace tilepod::front
#pragma GCC visibility pop
