// PROGRAM KERNEL MODE FILE...: runs the kernel on the files' bytes, and writes them back.
#include <filesystem>
#include <fstream>
#include <list>
#include <map>

#include "../../support/device.hpp"
#include "arrays.hpp"

namespace {

std::map<std::string, void (*)(Arrays)>& kernels() {
  static std::map<std::string, void (*)(Arrays)> all;
  return all;
}

}  // namespace

bool add_kernel(const char* name, void (*launch)(Arrays)) { return kernels().emplace(name, launch).second; }

int main(int argc, char** argv) try {
  CHECK(aclrtSetDevice(0));
  Arrays arrays{{}, {}, std::stoi(argv[2])};
  std::list<DeviceArray<char>> memory;
  for (int index = 0; index < argc - 3; ++index) {
    std::vector<char> bytes(std::filesystem::file_size(argv[3 + index]));
    arrays.bytes[index] = static_cast<std::int64_t>(bytes.size());
    std::ifstream(argv[3 + index]).read(bytes.data(), arrays.bytes[index]);
    arrays.at[index] = memory.emplace_back(bytes).data();
  }
  kernels().at(argv[1])(arrays);
  CHECK(aclrtSynchronizeDevice());
  for (int index = 0; index < argc - 3; ++index)
    std::ofstream(argv[3 + index]).write(std::next(memory.begin(), index)->read().data(), arrays.bytes[index]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
