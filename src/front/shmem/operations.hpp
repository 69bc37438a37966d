// What the calls that hosts can make too do on a core.
#pragma once

#include "front/shmem/call.hpp"

namespace tilepod::shmem {

/// Through the library's own staging buffer.
void transfer_on_core(const char* name, const void* site, const Transfer& data, bool waits, const Signal* signal);
void quiet(const Call& call);
void send_signal(const Call& call, const Signal& signal);
std::int32_t await_signal(const Call& call, const std::int32_t* word, int comparison, std::int32_t value);
std::size_t compare(const Call& call, const Condition& condition, bool waits);
void store_element(const Call& call, void* symmetric, std::size_t bytes, std::uint64_t bits, int pe);
std::uint64_t load_element(const Call& call, const void* symmetric, std::size_t bytes, int pe);
void barrier(const Call& call, aclshmem_team_t handle, bool has_cube_cores);

}  // namespace tilepod::shmem
