#include "toolchain/environment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "toolchain/command_line.hpp"
#include "toolchain/mpi_installation.hpp"

namespace tilepod::toolchain {
namespace {

std::string shell_quoted(const std::filesystem::path& path) {
  std::string text = "'";
  for (const char c : path.string()) text += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return text + "'";
}

}  // namespace

std::string shell_command(const Arguments& words) {
  std::string text;
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char letter) {
      return std::isalnum(letter) != 0 || std::strchr("-_./,:+", letter) != nullptr;
    });
    text += (text.empty() ? "" : " ") + (is_plain ? word : shell_quoted(word));
  }
  return text;
}

std::string shell_exports(const Installation& installation, const std::string& pto_headers) {
  const std::filesystem::path toolkit = installation.toolkit_folder();
  return fmt::format(
      "export PATH={}\"${{PATH:+:$PATH}}\"\n"
      "export ASCEND_HOME_PATH={}\n"
      "export ASCEND_TOOLKIT_HOME=\"$ASCEND_HOME_PATH\"\n"
      "export SHMEM_HOME_PATH=\"$ASCEND_HOME_PATH\"\n"
      "export LD_LIBRARY_PATH={}\"${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}\"\n"
      "export PYTHONPATH=\"${{PYTHONPATH:+$PYTHONPATH:}}\"{}\n"
      "export MPI_LIB_PATH={}\n"
      "export {}={}\n",
      shell_quoted(toolkit / "bin"), shell_quoted(toolkit), shell_quoted(installation.library_folder()),
      shell_quoted(installation.python_folder()), shell_quoted(usual_mpi_library(MpiFlavour::Mpich)),
      kPtoHeadersVariable, shell_quoted(pto_headers.empty() ? "" : checked_pto_headers(pto_headers)));
}

}  // namespace tilepod::toolchain
