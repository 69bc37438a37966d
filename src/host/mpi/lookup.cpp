// Hands a program that loads MPI with dlopen our forwarding functions in place of MPI's own.
#include <dlfcn.h>

#include <filesystem>

#include "fabric/own_libraries.hpp"
#include "runtime/supervision.hpp"

namespace tilepod::host {
namespace {

std::filesystem::path file_of(const void* address) {
  Dl_info image{};
  return dladdr(address, &image) != 0 ? image.dli_fname : "";
}

}  // namespace

extern "C" __attribute__((visibility("default"))) void* tilepod_forwarded_mpi_function(const char* name,
                                                                                       void* original) {
  const std::filesystem::path library = file_of(original);
  if (library.filename().string().starts_with("libtilepod")) return original;
  // The forwarder names no MPI library, so it finds this one's symbols only if they are global.
  void* mpi = dlopen(library.c_str(), RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);
  if (mpi == nullptr || dlsym(mpi, "PMPI_Init") == nullptr) return original;

  const bool is_open_mpi = dlsym(mpi, "ompi_mpi_comm_world") != nullptr;
  void* forwarders = fabric::load_own_library(is_open_mpi ? "libtilepod_openmpi.so" : "libtilepod_mpich.so", RTLD_LAZY);
  if (forwarders == nullptr) runtime::exit_alone(fabric::kBadUsage, dlerror());
  void* forwarded = dlsym(forwarders, name);
  dlerror();  // the program's own lookup succeeded
  return forwarded != nullptr ? forwarded : original;
}

}  // namespace tilepod::host
