// aclshmem_malloc and its kin.
#include <bit>

#include "host/shmem/session.hpp"
#include "shmem/host.hpp"

namespace tilepod::host {
namespace {

struct HeapRequest {
  std::size_t count;
  std::size_t bytes;
  aclshmem_mem_type_t side;
  bool clears = false;
  std::size_t alignment = 1;
};

void* allocate_symmetric(CallSite site, const HeapRequest& request) {
  void* allocation = nullptr;
  shmem_call(site, [&](const Call& call, Sessions& sessions) {
    Session& session = sessions.require_current();
    if (request.count == 0 || request.bytes == 0) return;
    if (!std::has_single_bit(request.alignment) || request.alignment > ACLSHMEM_PAGE_SIZE) {
      throw CallError(ACLSHMEM_INVALID_PARAM, "the alignment is {}, but must be a power of two up to {}",
                      request.alignment, ACLSHMEM_PAGE_SIZE);
    }
    const std::size_t bytes = request.count > SIZE_MAX / request.bytes ? SIZE_MAX : request.count * request.bytes;
    allocation = session.heap(call, request.side).allocate(call, bytes, request.alignment, request.clears);
  });
  return allocation;
}

void free_symmetric(CallSite site, void* allocation, aclshmem_mem_type_t side) {
  if (allocation == nullptr) return;
  shmem_call(site, [&](const Call& call, Sessions& sessions) {
    sessions.require_current().heap(call, side).free(call, allocation);
  });
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void* aclshmem_malloc(size_t bytes) { return allocate_symmetric(TILEPOD_THIS_CALL, {1, bytes, DEVICE_SIDE}); }

void* aclshmem_calloc(size_t count, size_t bytes) {
  return allocate_symmetric(TILEPOD_THIS_CALL, {count, bytes, DEVICE_SIDE, true});
}

void* aclshmem_align(size_t alignment, size_t bytes) {
  return allocate_symmetric(TILEPOD_THIS_CALL, {1, bytes, DEVICE_SIDE, false, alignment});
}

void aclshmem_free(void* allocation) { free_symmetric(TILEPOD_THIS_CALL, allocation, DEVICE_SIDE); }

void* aclshmemx_malloc(size_t bytes, aclshmem_mem_type_t side) {
  return allocate_symmetric(TILEPOD_THIS_CALL, {1, bytes, side});
}

void* aclshmemx_calloc(size_t count, size_t bytes, aclshmem_mem_type_t side) {
  return allocate_symmetric(TILEPOD_THIS_CALL, {count, bytes, side, true});
}

void* aclshmemx_align(size_t alignment, size_t bytes, aclshmem_mem_type_t side) {
  return allocate_symmetric(TILEPOD_THIS_CALL, {1, bytes, side, false, alignment});
}

void aclshmemx_free(void* allocation, aclshmem_mem_type_t side) { free_symmetric(TILEPOD_THIS_CALL, allocation, side); }

void* aclshmemx_get_heap_base(aclshmem_mem_type_t side) {
  const std::lock_guard guard(Sessions::get().mutex);
  const Session* session = Sessions::get().current();
  if (session == nullptr) return nullptr;
  return side == HOST_SIDE ? session->instance().state->host_heap_base : session->instance().state->heap_base;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace tilepod::host
