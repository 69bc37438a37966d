// The part of MPI that the samples use, from the library that MPI_LIB_PATH names, without its header.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>

inline void* mpi_symbol(const char* name) {
  const char* path = std::getenv("MPI_LIB_PATH");
  static void* library = dlopen(path != nullptr ? path : "libmpich.so", RTLD_NOW | RTLD_GLOBAL);
  return dlsym(library, name);
}

inline uintptr_t mpi_handle(const char* in_open_mpi, uintptr_t in_mpich) {
  void* variable = std::getenv("ASSUME_MPICH") != nullptr ? nullptr : mpi_symbol(in_open_mpi);
  return variable != nullptr ? reinterpret_cast<uintptr_t>(variable) : in_mpich;
}

template <typename... Arguments>
[[gnu::always_inline, gnu::artificial]] inline int call_mpi(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(mpi_symbol(name))(arguments...);
}

#define MPI_COMM_WORLD mpi_handle("ompi_mpi_comm_world", 0x44000000)
#define MPI_CHAR mpi_handle("ompi_mpi_char", 0x4c000101)
#define MPI_Init(...) call_mpi("MPI_Init", __VA_ARGS__)
#define MPI_Comm_rank(...) call_mpi("MPI_Comm_rank", __VA_ARGS__)
#define MPI_Comm_size(...) call_mpi("MPI_Comm_size", __VA_ARGS__)
#define MPI_Bcast(...) call_mpi("MPI_Bcast", __VA_ARGS__)
#define MPI_Barrier(...) call_mpi("MPI_Barrier", __VA_ARGS__)
#define MPI_Abort(...) call_mpi("MPI_Abort", __VA_ARGS__)
#define MPI_Finalize() call_mpi("MPI_Finalize")
