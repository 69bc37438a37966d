#include "toolchain/linker.hpp"

#include <fmt/core.h>

#include "toolchain/mpi_installation.hpp"
#include "toolchain/mpi_linking.hpp"

namespace tilepod::toolchain {
namespace {

/// The runtime stands in for all of these. CMakeLists.txt has the list, since it also lays out the toolkit folder.
bool is_toolkit_library(const std::string& item) { return is_one_of(item, {TILEPOD_TOOLKIT_LIBRARY_FLAGS}); }

/// Kept even if no object names a symbol in it.
Arguments always_needed(const std::filesystem::path& library) {
  return {"-Wl,--push-state,--no-as-needed", library, "-Wl,--pop-state"};
}

}  // namespace

Arguments link_command(const Build& build, const Arguments& objects) {
  const CommandLine& line = build.line;
  const Installation& installation = build.installation;
  Arguments items = line.link_items;
  for (std::size_t index = 0; index < objects.size(); ++index) items[line.sources[index].link_index] = objects[index];
  std::erase_if(items, is_toolkit_library);

  Arguments command = build.base_command();
  if (!line.output.empty()) append(command, {"-o", line.output});
  if (std::count(items.begin(), items.end(), "-r") > 0) return joined(std::move(command), items);

  // gold links in half the time, which matters for a source that is built on the way to each run.
  if (!build.header_cache.folder.empty() && find_program("ld.gold")) command.emplace_back("-fuse-ld=gold");
  // The forwarding library comes first, so that it gets the program's MPI calls.
  const auto mpi = choose_mpi_library(line, joined(objects, line.link_inputs));
  if (mpi) {
    append(command,
           always_needed(installation.library_folder() / fmt::format("libtilepod_{}.so", mpi_name(mpi->flavour))));
    std::erase(items, "-lmpi");
  }
  append(command, items);
  if (mpi) append(command, always_needed(mpi->path));
  for (const char* wrapped : {"dlsym", "clock", "clock_gettime", "gettimeofday", "nanosleep", "usleep",
                              "_ZNSt6chrono3_V212steady_clock3nowEv", "_ZNSt6chrono3_V212system_clock3nowEv"}) {
    command.push_back(fmt::format("-Wl,--wrap={}", wrapped));
  }
#ifdef __SANITIZE_ADDRESS__
  command.emplace_back("-fsanitize=address,undefined");  // as the runtime was built: their libraries must come first
#endif
  append(command, always_needed(installation.runtime_library()));
  command.push_back(installation.wrap_library());
  append(command, {"-Xlinker", "-rpath", "-Xlinker", installation.library_folder()});
  return command;
}

}  // namespace tilepod::toolchain
