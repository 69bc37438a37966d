// shmem_start RANKS RANK STRING WAY [SECONDS]: starts SHMEM in one of its ways, and passes a value round the ring.
#include <mpi.h>
#include <unistd.h>

#include <string>

#include "ranks.hpp"

namespace {

void pass_value() {
  const Symmetric<int32_t> word(1);
  const char* base = std::getenv("RING_VALUE");
  const int rank = aclshmem_my_pe();
  aclshmem_int32_p(word.data(), (base != nullptr ? std::atoi(base) : 100) + rank, (rank + 1) % aclshmem_n_pes());
  aclshmem_barrier_all();
  std::printf("rank %d of %d got %d\n", rank, aclshmem_n_pes(), word.read()[0]);
  std::fflush(stdout);
}

int start(const std::string& way, aclshmemx_init_attr_t& attributes) {
  if (way == "mpi") return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_MPI, &attributes);
  if (way != "id") return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &attributes);
  aclshmemx_uniqueid_t id = ACLSHMEM_UNIQUEID_INITIALIZER;
  if (attributes.my_pe == 0) CHECK(aclshmemx_get_uniqueid(&id));
  MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, MPI_COMM_WORLD);
  CHECK(aclshmemx_set_attr_uniqueid_args(attributes.my_pe, attributes.n_pes, kHeapBytes, &id, &attributes));
  return aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_UNIQUEID, &attributes);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) return 2;
  const std::string way = argv[4];
  aclshmemx_init_attr_t attributes = attributes_from(argv + 1);
  if (argc > 5) attributes.option_attr.shm_init_timeout = std::atoi(argv[5]);
  const bool has_mpi = way == "mpi" || way == "id";
  if (has_mpi) {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &attributes.my_pe);
  }
  CHECK(aclrtSetDevice(attributes.my_pe));
  for (int turn = 0; turn < (way == "twice" ? 2 : 1); ++turn) {
    if (const int code = start(way, attributes); code != 0) return std::printf("code %d\n", code), 1;
    pass_value();
    if (way == "pause") pause();
    if (way == "instances") {
      std::snprintf(attributes.ip_port, sizeof attributes.ip_port, "tcp://127.0.0.1:0");
      attributes.instance_id = 1;
      attributes.my_pe = attributes.n_pes - 1 - attributes.my_pe;
      CHECK(start(way, attributes));
      pass_value();
      CHECK(aclshmemx_finalize(1));
    }
    CHECK(aclshmem_finalize());
  }
  return has_mpi ? MPI_Finalize() : 0;
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
