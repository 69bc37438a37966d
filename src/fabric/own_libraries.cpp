#include "fabric/own_libraries.hpp"

#include <dlfcn.h>

#include <filesystem>

namespace tilepod::fabric {

void* load_own_library(const std::string& name, int flags) {
  Dl_info runtime;
  dladdr(reinterpret_cast<void*>(&load_own_library), &runtime);
  return dlopen(std::filesystem::canonical(runtime.dli_fname).replace_filename(name).c_str(), flags);
}

}  // namespace tilepod::fabric
