#include "jobs/rank_keeper.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "jobs/process_tree.hpp"

namespace tilepod::jobs {
namespace {

/// Launchers take words such as ":" for their own, wherever they stand.
constexpr char kShield = '=';

int told_by_launcher(const char* mpich_name, const char* open_mpi_name) {
  for (const char* variable : {mpich_name, open_mpi_name}) {
    if (const char* text = std::getenv(variable)) return std::stoi(text);
  }
  throw std::invalid_argument("keep-rank is only for `tilepod run` to call");
}

int report_on_other_host(int rank, int status) {
  if (status == 0) return fabric::kClean;
  fmt::print(stderr, "tilepod: rank {} {}\n", rank, describe_ending(status));
  std::this_thread::sleep_for(std::chrono::milliseconds(100));  // the launcher drops what it has not forwarded
  return fabric::kProgramFailed;
}

}  // namespace

toolchain::Arguments keeper_arguments(const toolchain::Arguments& command) {
  toolchain::Arguments arguments{kKeepRankCommand};
  for (const std::string& word : command) arguments.push_back(kShield + word);
  return arguments;
}

toolchain::Arguments command_of_rank(toolchain::Arguments command, int rank, int ranks) {
  const std::pair<std::string_view, std::string> spellings[] = {
      {"${rank}", "${rank}"},   {"${ranks}", "${ranks}"},         {"{{rank}}", "{rank}"},
      {"{{ranks}}", "{ranks}"}, {"{rank}", std::to_string(rank)}, {"{ranks}", std::to_string(ranks)}};
  for (std::string& word : std::span(command).subspan(1)) {
    for (std::size_t at = 0; (at = word.find_first_of("${", at)) != std::string::npos;) {
      const auto* found = std::ranges::find_if(spellings, [&](const auto& spelling) {
        return word.compare(at, spelling.first.size(), spelling.first) == 0;
      });
      if (found != std::end(spellings)) word.replace(at, found->first.size(), found->second);
      at += found != std::end(spellings) ? found->second.size() : 1;
    }
  }
  return command;
}

void tell_of_ending(const fabric::Job& job, int rank, int wait_status) {
  job->rank_wait_statuses.at(rank) = wait_status;
  if (int none = 0; wait_status != 0) job->first_failed_rank_plus_one.compare_exchange_strong(none, rank + 1);
  if (!job->has_entered_mpi[rank]) job->rank_that_skipped_mpi_plus_one = rank + 1;
  job.note_ended(rank);
  ++job->ranks_ended;
  job->launcher_bell.ring();
}

int keep_rank(const toolchain::Arguments& arguments) {
  const int rank = told_by_launcher("PMI_RANK", "OMPI_COMM_WORLD_RANK");
  toolchain::Arguments command;
  for (const std::string& word : arguments) command.push_back(word.substr(1));
  command = command_of_rank(command, rank, told_by_launcher("PMI_SIZE", "OMPI_COMM_WORLD_SIZE"));

  setenv(fabric::kKeptVariable, "1", 1);
  int status = 0;
  waitpid(start_child(command, SIGKILL, CtrlC::Delivered), &status, 0);
  const char* job_name = std::getenv(fabric::kJobVariable);
  if (job_name == nullptr) return report_on_other_host(rank, status);
  const fabric::Job job(fabric::SharedName::from_text(job_name));
  tell_of_ending(job, rank, status);
  job->keeper_bell.ring();
  for (std::uint32_t rings = job->keeper_bell.rings(); job->ranks_ended < job->ranks_kept;
       rings = job->keeper_bell.rings()) {
    job->keeper_bell.sleep(rings);
  }
  return 0;
}

}  // namespace tilepod::jobs
