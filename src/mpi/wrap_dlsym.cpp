// Linked into every program, whose calls of dlsym the linker sends here.
#include <dlfcn.h>

#include <cstring>

extern "C" {

void* __real_dlsym(void* handle, const char* name);
void* tilepod_forwarded_mpi_function(const char* name, void* original);

void* __wrap_dlsym(void* handle, const char* name) {
  void* found = __real_dlsym(handle, name);
  const bool is_mpi = found != nullptr && handle != RTLD_NEXT && std::strncmp(name, "MPI_", 4) == 0;
  return is_mpi ? tilepod_forwarded_mpi_function(name, found) : found;
}
}
