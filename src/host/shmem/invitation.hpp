// Where the ranks of an instance meet: at a tcp:// string, at a unique id, or in an MPI communicator.
#pragma once

#include "host/group/group.hpp"
#include "shmem/types.hpp"

namespace tilepod::host {

void fill_unique_id(aclshmemx_uniqueid_t& id);

/// Returns once all ranks have come and agree on the size of the heap. Throws CallError.
std::shared_ptr<Group> meet_ranks(const Call& call, aclshmemx_bootstrap_t way, const aclshmemx_init_attr_t& attributes,
                                  bool wants_encryption);

}  // namespace tilepod::host
